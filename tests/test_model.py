import itertools
import json
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import assume, given, reject, settings
from hypothesis import strategies as st

import han_viz
from han_viz import Explanation, HanVizError
from han_viz.checkpoints.catalogue import bundled_models
from han_viz.errors import UnreadableTextError
from han_viz.model import Model
from han_viz.render.draw import draw
from han_viz.ui.examples import EXAMPLES
from tests import bag_of_words
from tests.samples import ENGLISH, FROZEN, KOREAN

NAMES = ["han-en", "sase-en", "han-ko", "sase-ko"]
VERDICTS = {
    "en": {ENGLISH: "positive", "A dull, stupid waste of two hours.": "negative"},
    "ko": {KOREAN: "negative", "정말 감동적이고 아름다운 영화였다.": "positive"},
}


def assert_sums_to_one(seen):
    totals = [0.0] * len(seen.sentences)
    for token in seen.tokens:
        totals[token.sentence] += token.attention
    totals += [sum(s.attention for s in seen.sentences), sum(seen.probabilities.values())]
    totals += map(sum, seen.hops or ())
    assert totals == pytest.approx([1] * len(totals), abs=1e-4)


@pytest.mark.parametrize("name", NAMES)
def test_bundled_models_are_small_and_right_on_plain_reviews(bundled, name):
    model = bundled(name)
    assert bundled_models()[name].stat().st_size <= 10_000_000
    assert (f"{model.architecture}-{model.language}", model.labels) == (
        name,
        ("negative", "positive"),
    )
    texts = VERDICTS[model.language]
    for (text, label), predicted in zip(texts.items(), model.predict(texts), strict=True):
        seen = model.explain(text)
        assert seen.label == label
        assert seen.probabilities == pytest.approx(predicted, abs=1e-5)
        assert not seen.notices


@pytest.mark.parametrize("name", NAMES)
@settings(max_examples=25)
@given(text=st.text(st.characters() | st.sampled_from("좋다 the.\n<&"), max_size=60))
def test_any_text_is_explained_and_drawn_as_it_is(bundled, name, text):
    assume(any(character.isalnum() for character in text))
    try:
        seen = bundled(name).explain(text)
    except UnreadableTextError:
        reject()
    assert_sums_to_one(seen)
    assert Explanation.from_json(seen.to_json()) == seen
    signed = bundled(name).explain(text, method="phrases")
    assert Explanation.from_json(signed.to_json()) == signed
    (panel,) = draw(signed).panels
    rows = panel.spans(panel.layers["evidence"])
    drawn = ["".join(span.text for span in row).strip() for row in rows]
    assert re.fullmatch(r"\s*".join(map(re.escape, drawn)), seen.text.strip())


def test_sase_attention_is_the_mean_of_its_hops(bundled):
    seen = bundled("sase-en").explain(ENGLISH)
    shares = [token.attention * seen.sentences[token.sentence].attention for token in seen.tokens]
    assert shares == pytest.approx([sum(c) / len(c) for c in zip(*seen.hops, strict=True)])
    assert bundled("han-en").explain(ENGLISH).hops is None


@pytest.mark.parametrize("name", ["han-en", "sase-en"])
def test_a_text_at_the_limit_is_read_to_its_end(bundled, name):
    text = ((ENGLISH + " ") * 1000)[:99_995] + " last"
    seen = bundled(name).explain(text)
    assert (seen.tokens[-1].end, seen.tokens[-1].form) == (100_000, "last")
    assert_sums_to_one(seen)
    with pytest.raises(HanVizError, match="limit is 100,000"):
        bundled(name).explain(text + "!")


def test_bad_input_names_its_cause(bundled):
    model = bundled("han-en")
    for text in ("", " \n\u200b", "<br />"):
        with pytest.raises(HanVizError, match="empty"):
            model.explain(text)
    with pytest.raises(HanVizError, match=r"texts\[1\].*empty"):
        model.predict(["fine", ""])
    with pytest.raises(HanVizError, match=r"pass \[text\]"):
        model.predict("fine")
    assert model.predict([]) == []


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("han-en", "Этот фильм очень хороший", "neither Korean nor English"),
        ("han-en", "这部电影太糟糕了", "neither Korean nor English"),
        ("han-en", "Dieser Streifen war leider furchtbar langweilig.", "neither Korean nor"),
        ("han-en", "환불해 주세요. 쓰레기입니다.", "looks Korean.*han-ko-everyday"),
        ("sase-en", "TV 최악!!", "looks Korean"),
        ("han-ko", "I was charged twice and nobody answers.", "looks English.*han-en-everyday"),
    ],
)
def test_a_text_in_another_language_gets_no_verdict(bundled, name, text, message):
    with pytest.raises(UnreadableTextError, match=message):
        bundled(name).explain(text)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("han-ko", "새 MacBook Ultrabook 배송 빨라요"),
        ("han-ko", "good"),
        ("han-ko", "T_T 10/10 ^^"),
        ("han-en", "👍 :-) 10/10"),
        ("han-en", "The tteokbokki (떡볶이) was zxqv"),
        ("han-en", "Zxqv blorptastic"),
        ("han-en", "Zxqv blorp isn't vlim, so qwop"),
    ],
)
def test_loan_words_emoticons_and_rare_words_stay_readable(bundled, name, text):
    assert bundled(name).explain(text).text == text


def test_predict_gives_unreadable_texts_equal_probabilities_and_warns_once(bundled):
    with pytest.warns(UserWarning, match=r"2 of 3 texts.*texts\[1\].*han-ko-everyday") as caught:
        found = bundled("han-en").predict([ENGLISH, KOREAN, "Очень плохо"])
    assert len(caught) == 1
    assert found[0]["positive"] > 0.5
    assert found[1] == found[2] == {"negative": 0.5, "positive": 0.5}


def test_a_models_caution_reaches_every_door():
    model = Model("mine", bag_of_words.classifier, bag_of_words.model.labels, caution="Unchecked.")
    with pytest.warns(UserWarning, match="mine: Unchecked."):
        model.predict(["good"])
    with pytest.warns(UserWarning, match="mine: Unchecked."):
        seen = model.explain("good")
    assert seen.notices == json.loads(seen.to_json())["notices"] == ["Unchecked."]


def test_a_word_that_is_read_as_another_is_marked(bundled):
    seen = bundled("han-en-everyday").explain("Sooo good, but the delivery was terrbile.")
    assert [(t.form, t.known) for t in seen.tokens if t.corrected] == [("terrible", True)]


def test_threads_can_share_a_model(bundled):
    model, texts = bundled("han-ko"), [f"{KOREAN} {chr(0xAC00 + 600 * n)}좋았네" for n in range(16)]
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(model.explain, texts))
    for seen, text in zip(together, texts, strict=True):
        assert seen.text == text
        assert seen.probabilities == pytest.approx(model.explain(text).probabilities, abs=1e-6)


def test_help_and_drawing_a_saved_explanation_do_not_import_torch():
    script = f"""
import pathlib, sys, han_viz, han_viz.cli
saved = pathlib.Path({str(FROZEN / "explanation-1-sase.json")!r}).read_bytes()
han_viz.to_html(han_viz.Explanation.from_json(saved))
han_viz.cli.main(["models"])
sys.exit("torch" in sys.modules or "streamlit" in sys.modules)
"""
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_the_public_names():
    assert [getattr(han_viz, name).__name__ for name in han_viz.__all__] == han_viz.__all__


def test_explain_tokens_takes_the_users_own_cut(bundled):
    model = bundled("sase-en")
    seen = model.explain_tokens([["We", "loved", "it", "."], [], ["Superb", "zxqv"]])
    expected = model.explain("We loved it. Superb zxqv")
    assert (seen.text, seen.hops) == ("We loved it . Superb zxqv", expected.hops)
    assert [(t.form, t.known) for t in seen.tokens[-2:]] == [("superb", True), ("zxqv", False)]


@pytest.mark.parametrize(
    ("sentences", "message"),
    [
        ("a text", "list of sentences"),
        (["a", "flat", "list"], "list of sentences"),
        ([[]], "empty"),
        ([["fine", " "]], r"sentences\[0\]\[1\] is blank"),
        ([[3]], "must be a str"),
        ([itertools.repeat("endless")], "limit of 100,000"),
    ],
)
def test_explain_tokens_names_what_is_wrong(bundled, sentences, message):
    with pytest.raises(HanVizError, match=message):
        bundled("han-en").explain_tokens(sentences)


def test_each_bundled_model_is_within_10_mb_and_all_within_90():
    sizes = [path.stat().st_size for path in bundled_models().values()]
    assert max(sizes) <= 10_000_000
    assert sum(sizes) <= 90_000_000


@pytest.mark.parametrize("arch", ["han", "sase"])
@pytest.mark.parametrize(
    ("task", "text", "label"),
    [
        ("en", "This film is not good.", "negative"),
        ("en", "This film is not bad.", "positive"),
        ("en", "The plot is thin, but the acting is superb.", "positive"),
        ("en", "The acting is superb, but the plot is awful.", "negative"),
        ("ko", "안 좋다", "negative"),
        ("ko", "지루하지 않다", "positive"),
        ("ko", "음악은 좋았는데 너무 지루했다.", "negative"),
        ("en-topic", EXAMPLES["Topic"]["Business"], "business"),
        ("en-topic", EXAMPLES["Topic"]["Sport"], "sport"),
        ("ko-topic", EXAMPLES["Topic"]["교통"], "교통/건축/국토"),
        ("ko-topic", EXAMPLES["Topic"]["교육"], "육아/교육"),
    ],
)
def test_what_people_try_first_comes_out_right(bundled, arch, task, text, label):
    assert bundled(f"{arch}-{task}").explain(text).label == label


@pytest.mark.parametrize("architecture", ["han", "sase"])
def test_the_everyday_models_read_the_pages_examples(bundled, architecture):
    for language, names in [
        ("en", ("Product", "App", "Plain fact", "Delivery", "Hotel")),
        ("ko", ("상품", "앱", "단순 사실", "배달", "숙소")),
    ]:
        model = bundled(f"{architecture}-{language}-everyday")
        said = [model.explain(EXAMPLES["Everyday"][name]).label for name in names]
        assert said == ["negative", "negative", "neutral", "positive", "positive"]


@pytest.mark.parametrize("architecture", ["han", "sase"])
def test_the_everyday_models_read_a_complaint_with_some_praise_in_it(bundled, architecture):
    delivery = (
        "I ordered the noodles at seven. The driver was late and the soup had leaked everywhere. "
        "The dumplings were delicious, though. I won't be ordering again."
    )
    assert bundled(f"{architecture}-en-everyday").explain(delivery).label == "negative"
