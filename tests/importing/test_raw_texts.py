"""An import gives its own script's answer on raw text, or is refused with the cause."""

import json
import random
import re
import string

import pytest

import han_viz
from han_viz.text.analysers import okt
from tests.importing.scripts import ENGLISH, KOREAN, Script, finding, splitting

LETTERS, AFTER_MARKS = finding("[a-z']+"), splitting(r"(?<=[.!?])\s+")
STOP_WORDS = ["이", "가", "은", "는", "을", "의", "도", "하다"]
OTHER_TEXTS = [
    "Well, it arrived. Good box, bad lid.",
    "It's \"not\" GOOD... I didn't like the well-made lid (10/10)!\nVery cheap: 3.5 days?",
    "The lid is small, " * 30 + "but it works. " * 20,
]
OTHER_KOREAN = ["영화가 정말 좋았어요!! 배우의 연기는 별로... ㅋㅋ", "OST 음악은 10점, 결말도 최고"]


def keras(text):
    filters = '!"#$%&()*+,-./:;<=>?@[\\]^_`{|}~\t\n'
    spaced = text.lower().translate(str.maketrans(dict.fromkeys(filters, " ")))
    return [word for word in spaced.split(" ") if word]


def basic_english(text):
    text = re.sub("[;:]", " ", text.lower().replace('"', ""))
    return re.sub(r"(['.,()!?])", r" \1 ", text).split()


def without_punctuation(text):
    return text.lower().translate(str.maketrans("", "", string.punctuation)).split()


def korean(text):
    tagged = okt().pos(re.sub("[^ㄱ-ㅎㅏ-ㅣ가-힣 ]", "", text), stem=True)
    return [form for form, _ in tagged if form not in STOP_WORDS]


SCRIPTS = {
    "a student's HAN": lambda: Script(LETTERS, AFTER_MARKS, max_words=30),
    "both lengths": lambda: Script(
        finding(r"\w+|[^\w\s]"), splitting("[.!?]"), unknown=0, max_words=17, max_sentences=12
    ),
    "Keras": lambda: Script(keras, unknown=None, max_words=100, pads="left"),
    "torchtext, a dead vector": lambda: Script(
        basic_english, max_words=50, pads="right", has_dead_vector=True
    ),
    "no punctuation, an epsilon": lambda: Script(without_punctuation, max_words=200, epsilon=1e-3),
    "capitals kept": lambda: Script(str.split),
}


@pytest.fixture
def attempt(run_import, tmp_path):
    """Imports a script's files, with examples that our lines print unless some are given."""

    def run(script, *flags, examples=None, ids=None, status=0):
        files = script.model.state_dict(), ids or script.ids
        examples = examples or script.run(run_import(*files, "--example", status=2))
        (tmp_path / "examples.json").write_text(examples, encoding="utf-8")
        return run_import(*files, "--example", "examples.json", *flags, status=status)

    return run


def assert_same(script, texts=OTHER_TEXTS):
    model = han_viz.load("ours.safetensors", "cpu")
    for text, found in zip(texts, model.predict(texts), strict=True):
        assert [*found.values()] == pytest.approx(script.probabilities(text), abs=1e-5)


@pytest.mark.parametrize("name", SCRIPTS)
def test_the_lines_settle_everything_from_a_string_to_the_scores(attempt, name):
    script = SCRIPTS[name]()
    said = attempt(script)
    assert re.search(r"Checked: +It gives your code's numbers for \d+ raw texts\.\n", said)
    assert_same(script)


def test_a_few_texts_of_ones_own_settle_what_they_show_and_the_rest_is_named(attempt):
    script = SCRIPTS["a student's HAN"]()
    texts = ["I didn't like it! The teapot broke, 2 days after.", "Small, CHEAP... well-made. Good"]
    said = attempt(script, examples=script.examples(texts))
    assert re.search("They do not show all that it does with: .*long texts", said)
    assert "Words read:     all (assumed" in said
    assert_same(script, OTHER_TEXTS[:1])


def test_examples_already_cut_check_only_the_network(attempt):
    script = SCRIPTS["a student's HAN"]()
    texts = [[["good", "box"], ["the", "lid", "zzz"]], [["bad"], ["it", "works", "well"]]]
    examples = [
        {"sentences": text, "probabilities": script.probabilities(". ".join(map(" ".join, text)))}
        for text in texts
    ]
    said = attempt(script, examples=json.dumps(examples))
    assert "Network only:" in said
    assert "Checked" not in said


def test_korean_stop_words_are_asked_for_and_then_give_the_scripts_numbers(attempt, tmp_path):
    script = Script(korean, vocabulary=KOREAN, max_words=30, pads="right")
    assert "list of stop words" in attempt(script, status=2)
    (tmp_path / "stop.txt").write_text(str(STOP_WORDS), encoding="utf-8")
    assert "Checked:" in attempt(script, "--stop-words", "stop.txt")
    assert_same(script, OTHER_KOREAN)


def test_a_pattern_of_ones_own_is_asked_for_and_can_be_given(attempt):
    script = Script(finding("[a-z]+|[,&]"))
    assert "treats punctuation in a way" in attempt(script, status=2)
    attempt(script, "--tokenizer", "[a-z]+|[,&]")
    assert_same(script)


def test_the_vocabulary_of_another_run_is_named_as_the_cause(attempt):
    script, words = Script(LETTERS), ENGLISH.split()
    random.Random(0).shuffle(words)
    ids = {word: row for row, word in enumerate(words, start=2)}
    assert "vocabulary is not its own" in attempt(script, "--max-words", 0, ids=ids, status=2)


def test_stop_words_are_not_taken_for_unknown_words_that_are_left_out(attempt):
    script = Script(lambda text: [word for word in LETTERS(text) if word not in ("so", "an")])
    examples = script.examples(["so good, an arrived box", "The lid is so small", "It works"])
    assert "leaves out so, an" in attempt(script, examples=examples, status=2)


def test_the_search_is_limited_by_its_work(attempt, monkeypatch):
    monkeypatch.setattr("han_viz.importing.trials.MAX_WORK", 1e8)
    assert "too large for us to try everything" in attempt(Script(LETTERS), status=2)


def test_a_vocabulary_longer_than_the_embedding_needs_examples(attempt, run_import):
    script = Script(keras)
    ids = script.ids | {f"rare{n}": len(script.ids) + 2 + n for n in range(20)}
    said = run_import(script.model.state_dict(), ids, "--assume", "usual", status=2)
    assert "as Keras does" in said
    attempt(script, ids=ids)
    assert_same(script)


def test_the_papers_han_is_assumed_as_the_paper_has_it(run_import):
    script = Script(LETTERS, AFTER_MARKS, vocabulary=ENGLISH.partition(" 10")[0])
    weights = dict(sorted(script.model.state_dict().items()))  # as safetensors keeps them
    said = run_import(weights, script.ids, "--assume", "usual")
    assert "Not checked:" in said
    assert_same(script, ["Well, it arrived. I didn't like the teapot."])


def test_each_setting_can_be_given(run_import):
    script = Script(without_punctuation, splitting(r"\."), unknown=0, max_words=9, pads="right")
    flags = ["--assume", "mask=none", "--tokenizer", "whitespace", "--delete", r"[^\w\s]"]
    flags += ["--sentences", "at-stops", "--unknown-row", 0, "--padding-row", 0, "--max-words", 9]
    run_import(script.model.state_dict(), script.ids, *flags)
    assert_same(script)
    said = run_import(script.model.state_dict(), script.ids, *flags, "--unknown-row", 99, status=2)
    assert "has no row 99" in said
