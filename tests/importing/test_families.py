import random
from types import SimpleNamespace

import pytest
import torch

import han_viz
from han_viz import HanVizError
from han_viz.results.explanation import shares
from han_viz.results.notices import notices
from tests.importing import families
from tests.importing.families import WORDS, state_dict, vocabulary
from tests.importing.saving import as_module

UVIPEN_LENGTHS = ("--max-sentences", 4, "--max-words", 6)


def text_of(lengths):
    generator = random.Random(0)
    return [generator.choices([*WORDS, "zzz"], k=length) for length in lengths]


TEXTS = [[["good"]], text_of([5, 1, 3]), text_of([70, 9, *[25] * 20])]


def close(expected):
    return pytest.approx(torch.as_tensor(expected).tolist(), abs=1e-5)


@pytest.mark.parametrize("family", ["han", "sgrvinod"])
def test_a_han_gives_its_own_numbers_and_marks_what_it_did_not_read(imported, family):
    weights = state_dict(family)
    model = imported(weights, vocabulary(family))
    for text in TEXTS:
        scores, words, sentences = getattr(families, family)(weights, text)
        seen = model.explain_tokens(text)
        assert [*seen.probabilities.values()] == close(scores.softmax(0))
        assert [t.attention for t in seen.tokens if t.read] == close(torch.cat(words))
        unread = [0] * (len(text) - len(sentences))
        assert [s.attention for s in seen.sentences] == close([*sentences, *unread])
        assert not any(token.attention for token in seen.tokens if not token.read)
        assert [not t.known for t in seen.tokens] == [w == "zzz" for s in text for w in s]
        assert seen.outside_attention == 0
    unread = sum(not token.read for token in seen.tokens)
    assert f"Not read: {unread} of 579 tokens" in notices(seen)[-1]
    assert f"Not read: {unread} of 579 tokens" in han_viz.to_html(seen)


@pytest.mark.parametrize("family", ["sase", "freda"])
def test_a_sase_gives_its_own_numbers(imported, family):
    weights = state_dict(family)
    model = imported(weights, vocabulary(family))
    for text in TEXTS:
        scores, hops = getattr(families, family)(weights, text)
        seen = model.explain_tokens(text)
        assert [*seen.probabilities.values()] == close(scores.softmax(0))
        is_read = torch.tensor([token.read for token in seen.tokens])
        assert torch.tensor(seen.hops)[:, is_read].flatten().tolist() == close(hops.flatten())
        assert shares(seen) == close(torch.tensor(seen.hops).mean(0))
    assert is_read.sum() == {"sase": 579, "freda": 500}[family]


def test_uvipen_gives_its_own_numbers_and_the_share_of_its_padding(imported):
    weights = state_dict("uvipen")
    model = imported(weights, WORDS, *UVIPEN_LENGTHS)
    for text in [*TEXTS[::-1], [["null", "film"]]]:
        scores, words, sentences = families.uvipen(weights, text)
        own = torch.cat([a * row[: len(s)] for a, row, s in zip(sentences, words, text)])  # noqa: B905
        seen = model.explain_tokens(text)
        assert [*seen.probabilities.values()] == close(scores.softmax(0))
        assert seen.outside_attention == close(1 - own.sum())
        read = [share for share, t in zip(shares(seen), seen.tokens, strict=True) if t.read]
        assert read == close(own / own.sum())
    assert seen.outside_attention > 0.5
    assert "of the attention went to padding" in han_viz.to_html(seen)


@pytest.mark.parametrize("family", ["han", "sase", "sgrvinod", "freda", "uvipen"])
def test_a_batch_gives_each_text_its_own_result(imported, family):
    model = imported(state_dict(family), vocabulary(family))
    texts = ["We loved it. The film is good.", "bad", "It is not good, zzz. " * 40]
    for text, predicted in zip(texts, model.predict(texts), strict=True):
        seen = model.explain(text)
        assert predicted == pytest.approx(seen.probabilities, abs=1e-5)
        assert han_viz.Explanation.from_json(seen.to_json()) == seen


def test_whole_modules_bring_their_vocabulary_and_lengths(imported, run_import):
    word_map = {word: index for index, word in enumerate(vocabulary("sgrvinod"))}
    dictionary = SimpleNamespace(idx2word=vocabulary("freda"))
    module = as_module(state_dict("sgrvinod"))
    optimizer = torch.optim.Adam(module.parameters())
    for family, checkpoint, words in [
        ("sgrvinod", {"model": module, "optimizer": optimizer, "word_map": word_map}, None),
        ("freda", as_module(state_dict("freda"), dictionary=dictionary), None),
        ("uvipen", as_module(state_dict("uvipen"), max_sent_length=4, max_word_length=6), WORDS),
    ]:
        seen = imported(checkpoint, words).explain_tokens(TEXTS[1])
        scores = getattr(families, family)(state_dict(family), TEXTS[1])[0]
        assert [*seen.probabilities.values()] == close(scores.softmax(0))
    assert "Words read:     6\n" in run_import(checkpoint, WORDS)
    assert "Words read:     35 (assumed;" in run_import(state_dict("uvipen"), WORDS)


def test_a_limit_can_be_lifted(imported):
    flags = ("--max-sentences", 0, "--max-words", 0)
    seen = imported(state_dict("han"), vocabulary("han"), *flags).explain_tokens(TEXTS[2])
    assert all(token.read for token in seen.tokens)


def test_one_output_is_a_sigmoid(imported):
    weights = state_dict("sase", classes=1)
    seen = imported(weights, vocabulary("sase"), "--labels", "no,yes").explain_tokens(TEXTS[1])
    assert seen.probabilities["yes"] == close(families.sase(weights, TEXTS[1])[0][0].sigmoid())


def test_a_text_of_unknown_words_alone_is_refused_where_they_are_left_out(imported):
    with pytest.raises(HanVizError, match="knows none of these words"):
        imported(state_dict("freda"), vocabulary("freda")).explain("zzz yyy")


def test_labels_come_from_the_user_then_the_file_and_are_never_invented(imported):
    weights, words = state_dict("han", classes=4), vocabulary("han")
    named = {"model": weights, "labels": ["a", "b", "c", "d"]}
    assert imported(named, words, "--labels", '1; 2;"3; x";넷').labels == ("1", "2", "3; x", "넷")
    assert imported(named, words).labels == ("a", "b", "c", "d")
    assert imported(weights, words).labels == ("class 0", "class 1", "class 2", "class 3")
    assert imported(state_dict("han"), words).labels == ("class 0", "class 1", "class 2")
