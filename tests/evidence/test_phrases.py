import math
from dataclasses import replace
from itertools import pairwise, permutations
from statistics import fmean

import pytest

from han_viz import Explanation
from han_viz.explain.joining import gathered, with_pairs_joined
from han_viz.explain.passages import MOST_PASSAGE_WORDS, passages
from han_viz.explain.phrases import phrases_of_each
from han_viz.explain.prediction import Target
from han_viz.explain.shapley import plan
from han_viz.model import Model, encode, explainer_of
from han_viz.render.reasons import reason_parts, reasons
from han_viz.results.explanation import Phrase
from han_viz.results.phrases import noise_floor
from han_viz.results.targets import with_common_target
from han_viz.text.clauses import clauses
from han_viz.text.grammar import bound_groups, whole_words
from han_viz.text.words import split_words
from tests import bag_of_words
from tests.importing.families import state_dict, vocabulary
from tests.samples import ENGLISH, KOREAN, even_explanation

MIXED = "The soup was delicious, but the waiter was rude. It isn't far (200 m) from here :)"


def by_wording(explanation):
    return {explanation.text[p.start : p.end]: p.evidence for p in explanation.phrases}


def damped_log_odds(probabilities, target, against):
    """As docs/evidence.md defines them."""
    first, second = probabilities[target], probabilities[against]
    added = sum(p for label, p in probabilities.items() if label not in (target, against)) / 4
    return math.log((first + added) / (second + added))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("han-en", ENGLISH),
        ("han-en-everyday", MIXED),
        ("sase-en-everyday", MIXED),
        ("sase-ko-everyday", KOREAN),
        ("han-en-topic", "Shares in the club rose after it won the cup. Profits had been falling."),
    ],
)
def test_a_sentences_phrases_add_up_to_its_log_odds_when_read_alone(bundled, name, text):
    model = bundled(name)
    found = model.explain(text, method="phrases")
    for sentence in found.sentences:
        alone = model.explain(text[sentence.start : sentence.end], sentences=[0]).probabilities
        expected = damped_log_odds(alone, found.target, found.against)
        total = sum(p.evidence for p in found.phrases if sentence.start <= p.start < sentence.end)
        assert (total, sentence.evidence) == pytest.approx((expected, expected), abs=1e-4)
    for phrase in found.phrases:
        parts = [t.evidence for t in found.tokens if phrase.start <= t.start < phrase.end]
        assert parts == pytest.approx([phrase.evidence / len(parts)] * len(parts))
    assert {t.evidence for t in found.tokens if t.form in (".", ",", "(")} == {0}
    assert all(first.end <= second.start for first, second in pairwise(found.phrases))
    assert found == model.explain(text, method="phrases") == Explanation.from_json(found.to_json())


def test_a_short_clause_gets_the_shapley_values_of_the_models_own_answers(bundled):
    model, words = bundled("sase-en"), ["the", "worst", "of", "endings"]

    def value(kept):
        if not kept:
            return 0
        (found,) = model.predict([" ".join(word for word in words if word in kept) + "."])
        return math.log(found["positive"] / found["negative"])

    values = {frozenset(o[:n]): 0 for o in permutations(words) for n in range(5)}
    values = {kept: value(kept) for kept in values}
    expected = {
        word: fmean(
            values[frozenset(order[: at + 1])] - values[frozenset(order[:at])]
            for order in permutations(words)
            for at in [order.index(word)]
        )
        for word in words
    }
    found = model.explain("the worst of endings.", method="phrases")
    assert " ".join(by_wording(found)).split() == words
    for wording, value in by_wording(found).items():
        assert value == pytest.approx(sum(map(expected.get, wording.split())), abs=1e-4)


@pytest.mark.parametrize("players", [1, 4, 5, 12])
def test_shapley_values_are_exact_where_players_act_alone_or_in_pairs(players):
    coalitions, weights = plan(players)
    game = [sum(each) + 6 * (0 in each and players - 1 in each) for each in coalitions]
    expected = [
        player + 3 * (player == 0) + 3 * (player == players - 1) for player in range(players)
    ]
    assert weights @ game == pytest.approx(expected)


@pytest.mark.parametrize("architecture", ["han", "sase"])
@pytest.mark.parametrize(
    ("task", "text", "good", "bad"),
    [
        ("en-everyday", "The soup was delicious, but the waiter was rude.", "delicious", "rude"),
        (
            "en-everyday",
            "The room was not clean. The view was wonderful.",
            "wonderful",
            "not clean",
        ),
        ("ko-everyday", "음식은 맛있지만 직원이 불친절해요.", "맛있지만", "불친절해요"),
        ("ko", "포장은 안 좋아요. 맛은 훌륭해요.", "훌륭해요", "안 좋아요"),
    ],
)
def test_both_sides_show_on_one_axis(bundled, architecture, task, text, good, bad):
    found = bundled(f"{architecture}-{task}").explain(text, method="phrases")
    assert (found.target, found.against) == ("positive", "negative")
    for opinion, sign in ((good, 1), (bad, -1)):
        (value,) = (value for wording, value in by_wording(found).items() if opinion in wording)
        assert sign * value >= noise_floor(found)


def test_other_labels_are_the_verdict_against_the_runner_up_and_either_can_be_named(bundled):
    model, text = bundled("han-en-topic"), "The striker scored twice in the final."
    found = model.explain(text, method="phrases")
    ranked = sorted(found.probabilities, key=found.probabilities.get, reverse=True)
    assert [found.target, found.against] == ranked[:2]
    assert model.explain(text, method="phrases", target=ranked[2]).against == ranked[0]
    turned = model.explain(text, method="phrases", against=ranked[0])
    assert turned.target == ranked[1]
    assert by_wording(with_common_target([found, turned])[1]) == pytest.approx(by_wording(found))


@pytest.mark.parametrize(
    "marked",
    [
        "It|was|not very clean|and|never rude",
        "I|don’t hate|it",
        "highly recommended|and|really clean",
        "No|it|is|fine",
        "a bit late|but|we|would|order again",
        "not|and|top-notch|3.5|:)|👍👍",
        "가격이|나쁘지 않다",
        "너무|안 좋다",
        "전혀 도움이 안 돼요|다시는|믿을 수 없다",
        "마음에 안 들어요|안경이|좋아요ㅎㅎ",
    ],
)
def test_grammar_binds_what_acts_together(marked):
    text = marked.replace("No|", "No, ").replace("|", " ")
    words = whole_words(text, [*split_words(text)])
    groups = bound_groups(text, words)
    assert "|".join(text[words[g[0]].start : words[g[-1]].end] for g in groups) == marked


@pytest.mark.parametrize(
    "marked",
    [
        "The pizza, pasta and salad were fine|but slow.",
        "The bed was soft,|the room was loud;|we left.",
        "The new owners have not yet fixed the roof.",
        "It was nothing but trouble for a while now.",
        "배송은 빠르고|맛은 별로인데|최고 인기라 먹고 싶었어요.",
    ],
)
def test_clauses(marked):
    text = marked.replace("|", " ")
    words = [*split_words(text)]
    parts = [words[clause] for clause in clauses(text, words)]
    assert "|".join(text[part[0].start : part[-1].end] for part in parts) == marked


@pytest.mark.parametrize(
    ("text", "values", "joined"),
    [
        ("treated us like royalty", [0.3, 0.2, 0.3, 0.6], [((0, 1, 2, 3), 1.4)]),
        ("the food was", [0.2, 0.3, 0.4], [((0,), 0.2), ((1,), 0.3), ((2,), 0.4)]),
        ("was superb", [0.5, 2], [((0,), 0.5), ((1,), 2)]),
        ("맛은 훌륭해요", [-0.7, 3.1], [((0, 1), 2.4)]),
        ("음식만 맛있었다", [-2.4, 3.1], [((0,), -2.4), ((1,), 3.1)]),
    ],
)
def test_neighbours_that_make_one_opinion_are_added_up(text, values, joined):
    model = bag_of_words.model
    (passage,) = passages(model.classifier.encode(model.tokenizer.read(text)), Target(1, 0))
    found = gathered(passage, [(index,) for index in range(len(values))], values)
    assert [(kept, round(value, 6)) for kept, value in found] == joined


def test_a_pair_is_joined_if_it_is_read_as_neither_of_its_words():
    (passage,) = passages(encode(bag_of_words.model, "fan stopped working"), Target(1, 0))
    passage.log_odds = {(0,): 0.1, (1,): -0.4, (2,): 0.8, (0, 1): -0.5, (1, 2): -2.5}
    assert with_pairs_joined(passage, [(0,), (1,), (2,)]) == [(0,), (1, 2)]


def test_a_korean_phrase_is_never_less_than_a_typed_word(bundled):
    found = bundled("han-ko").explain("연기가 훌륭하고, 지루하지 않았다.", method="phrases")
    assert " ".join(by_wording(found)) == "연기가 훌륭하고 지루하지 않았다"


class Counting:
    """A classifier with nothing but logits and attention, which counts the ids that it reads."""

    encode, outputs = bag_of_words.classifier.encode, bag_of_words.classifier.outputs
    ids = 0

    def logits(self, batch):
        self.ids += sum(len(text.ids) for text in batch)
        return bag_of_words.classifier.logits(batch)


def test_work_grows_in_step_with_a_text_that_has_no_punctuation():
    work = []
    for count in (1, 3):
        model = Model("plain", Counting(), bag_of_words.model.labels)
        found = model.explain("good " * count * MOST_PASSAGE_WORDS, method="phrases")
        assert found.phrases[-1].end == found.tokens[-1].end
        work.append(model.classifier.ids)
    assert work[1] == 3 * work[0]


def test_progress_reaches_the_end_and_can_stop_the_work(monkeypatch):
    monkeypatch.setattr("han_viz.explain.phrases._WORDS_AT_ONCE", 4)
    explainer, shares = explainer_of(bag_of_words.model, "Good, bad. " * 8 + "\n\n..."), []
    with pytest.raises(ZeroDivisionError):
        explainer.explain("phrases", on_progress=lambda share: 1 / 0)
    explainer.explain("phrases", on_progress=shares.append)
    assert (len(shares) >= 4, shares[-1]) == (True, 1)
    assert shares == sorted(shares)


def test_words_that_were_not_read_and_bare_punctuation_get_nothing(imported):
    model = imported(state_dict("sase"), vocabulary("sase"), "--max-words", 3)
    found = model.explain_tokens([["we", "loved", "not", "bad"], ["good"]], method="phrases")
    assert [bool(token.evidence) for token in found.tokens] == [True] * 3 + [False] * 2
    assert bag_of_words.model.explain("?!", method="phrases").phrases == ()


def test_texts_in_a_batch_get_what_each_gets_alone(bundled):
    model, texts = bundled("sase-en"), [ENGLISH, "...", "Not bad at all!"]
    encoded = [encode(model, text) for text in texts]
    together = phrases_of_each(model.classifier, encoded, [Target(1, 0)] * 3)
    for text, phrases in zip(texts, together, strict=True):
        alone = model.explain(text, method="phrases").phrases
        assert [p.evidence for p in phrases] == pytest.approx([p.evidence for p in alone], abs=1e-4)


@pytest.mark.parametrize(
    ("label", "values", "line"),
    [
        ("positive", [3, -1, 2], "Positive because of “ace” and “top”, in spite of “bad”."),
        ("negative", [1, -3, 0.1], "Negative because of “bad”, in spite of “ace”."),
        ("negative", [0, -3, -0.5], "Negative because of “bad”."),
        ("neutral", [1, -1, 0], "For positive: “ace”. For negative: “bad”."),
        ("neutral", [0.2, -0.3, 0], "Nothing speaks strongly for positive or for negative."),
        ("negative", [2, 0, 0], "Nothing speaks strongly for negative. For positive: “ace”."),
    ],
)
def test_the_sentence_quotes_both_sides(label, values, line):
    phrases = tuple(Phrase(4 * i, 4 * i + 3, value) for i, value in enumerate(values))
    found = replace(even_explanation([1, 1, 1]), text="ace bad top", phrases=phrases, label=label)
    found = replace(found, target="positive", against="negative")
    assert reasons(found) == line
    for text, phrase in reason_parts(found):
        assert phrase is None or found.text[phrase.start : phrase.end] == text


def test_the_sentence_leaves_out_idle_words_and_what_only_tones_a_clause_down():
    phrases = (Phrase(0, 3, 1), Phrase(4, 7, 2), Phrase(8, 11, -1))
    found = replace(even_explanation([3]), text="the ace oil", phrases=phrases, label="positive")
    assert reasons(replace(found, target="positive", against="negative")) == (
        "Positive because of “ace”."
    )


def test_under_other_methods_the_sentence_names_words_and_never_punctuation():
    even = even_explanation([4])
    tokens = tuple(
        replace(t, evidence=v) for t, v in zip(even.tokens, [3, 0.1, -2, 9], strict=True)
    )
    found = replace(even, text="ace bad cut ...", tokens=tokens, target="no")
    assert reasons(found) == "For no: “ace”. Against it: “cut”."
