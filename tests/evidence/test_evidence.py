import copy
from dataclasses import replace

import pytest
import torch
from captum.attr import IntegratedGradients

import han_viz
from han_viz import Explanation, HanVizError
from han_viz.model import Model, encode
from han_viz.models import leave_one_out
from han_viz.models.batches import run
from tests import bag_of_words
from tests.contract import log_odds, occlusion_is_deletion
from tests.evidence.peers import feature_ablation, odds_of
from tests.importing.families import state_dict, vocabulary
from tests.samples import ENGLISH, KOREAN

FAMILIES = ["han", "sase", "sgrvinod", "freda", "uvipen"]
CUTS = [
    [
        ["we", "loved", "it", "zzz", "the", "film"],
        ["good"],
        ["not", "bad"],
        ["it", "is", "."],
        ["."],
    ],
    [["good"], ["not", "bad", "."]],
    [["not", "good"]],
    [["good"]],
]


@pytest.mark.parametrize("family", FAMILIES)
def test_occlusion_is_deleting_and_running_again_also_past_a_length_limit(imported, family):
    is_sase = family in ("sase", "freda")
    flags = ["--max-words", 9] if is_sase else ["--max-words", 4, "--max-sentences", 3]
    model = imported(state_dict(family), vocabulary(family), *flags)
    for sentences in CUTS:
        occlusion_is_deletion(model, sentences, "class 1")


@pytest.mark.parametrize("name", ["han-en", "sase-en"])
def test_occlusion_is_the_same_when_worked_in_parts(bundled, monkeypatch, name):
    monkeypatch.setattr(leave_one_out, "_EDITS_AT_ONCE", 7)
    monkeypatch.setattr(leave_one_out, "_WORDS_AT_ONCE", 11)
    sentences = [part.split() for part in f"{ENGLISH} Wow. {ENGLISH}".split(".")[:-1]]
    occlusion_is_deletion(bundled(name), sentences, "negative")


@pytest.mark.parametrize(("name", "text"), [("han-en", ENGLISH), ("sase-ko", KOREAN)])
def test_occlusion_equals_captums_ablation(bundled, name, text):
    model = bundled(name)
    expected = feature_ablation(model, encode(model, text), 1, 8).tolist()
    seen = model.explain(text, method="occlusion", target="Positive ")
    assert [token.evidence for token in seen.tokens] == pytest.approx(expected, abs=1e-4)
    assert Explanation.from_json(seen.to_json()) == seen


@pytest.mark.parametrize("name", ["han-en", "sase-en"])
def test_gradients_equal_captums(name):
    model, text = han_viz.load(name, "cpu"), "The acting is wonderful, but the plot is not good."
    seen = model.explain(text, method="gradients")
    ids, target = encode(model, text).token_ids, model.labels.index(seen.label)

    def forward(vectors):
        with model.network.embedding.register_forward_hook(lambda *its: vectors.view_as(its[2])):
            return odds_of(run(model.network, [ids] * len(vectors)).logits, model, target)

    words = model.network.embedding(ids.ids)[None]
    expected = IntegratedGradients(forward).attribute(words, n_steps=200).sum(2)[0].tolist()
    assert [token.evidence for token in seen.tokens] == pytest.approx(expected, rel=0.02, abs=0.01)
    assert (seen.target, seen.sentences[0].evidence) == (
        seen.label,
        pytest.approx(sum(expected), abs=0.1),
    )


@pytest.mark.parametrize("family", FAMILIES)
def test_gradients_add_up_to_the_change_from_blank_words(imported, family):
    weights, words = state_dict(family), vocabulary(family)
    sentences = [["we", "loved", "it"], ["not", "bad"]]
    model = imported(weights, words)
    with torch.inference_mode():  # as a caller's own code may be
        seen = model.explain_tokens(sentences, method="gradients", target="class 2")
    next(iter(weights.values()))[1:] = 0  # every word's vector, but not the padding's
    change = log_odds(model, sentences, "class 2") - log_odds(
        imported(weights, words), sentences, "class 2"
    )
    assert sum(token.evidence for token in seen.tokens) == pytest.approx(change, rel=0.05)


@pytest.mark.parametrize("method", ["contribution", "gradients"])
def test_gradients_that_do_not_add_up_are_refused(method):
    class HalfDetached(type(bag_of_words.classifier)):
        def logits_from_pooled(self, text, vectors):
            return super().logits_from_pooled(text, (vectors + vectors.detach()) / 2)

        def logits_from_embeddings(self, text, vectors):
            return super().logits_from_embeddings(text, (vectors + vectors.detach()) / 2)

    classifier = copy.copy(bag_of_words.classifier)
    classifier.__class__ = HalfDetached
    model = Model("odd", classifier, bag_of_words.model.labels)
    with pytest.raises(HanVizError, match=r"miss the change in its log-odds by \d\d%. Use phrases"):
        model.explain("good good so", method=method)


def test_saved_evidence_that_does_not_add_up_opens_with_a_notice(bundled):
    saved = replace(bundled("han-en").explain(ENGLISH, method="contribution"), unexplained=0.3)
    (notice,) = Explanation.from_json(saved.to_json()).notices
    assert "misses the change in log-odds by 30%" in notice


def test_what_cannot_be_done_is_refused_with_the_way_out(bundled):
    with pytest.raises(
        HanVizError, match="Choose from: attention, phrases, contribution, occlusion"
    ):
        bundled("han-en").explain("Fine", method="lime")
    with pytest.raises(HanVizError, match=r"no label 'good'.*negative, positive"):
        bundled("han-en").explain("Fine", method="occlusion", target="good")
    with pytest.raises(HanVizError, match=r"4,001 tokens.*limit is 4,000.*Use phrases"):
        bundled("sase-en").explain("a " * 4001, method="occlusion")
    with pytest.raises(HanVizError, match=r"8,000 sentences.*Use phrases"):
        bundled("han-en").explain_tokens([["a"]] * 8000, method="occlusion")


def test_the_commands_give_evidence(cli, bundled):
    text, flags = "This film is not good.", ["--method", "occlusion", "--device", "cpu"]
    printed = cli(
        "explain", text, *flags, "--model", "han-en", "--target", "positive", "--format", "json"
    ).out
    expected = bundled("han-en").explain(text, method="occlusion", target="positive")
    assert Explanation.from_json(printed) == expected
    both = cli("compare", "han-en", "sase-en", text, "--method", "phrases").out
    assert both.count("Negative because of “not good”.") == 2
    assert "--method" in cli("explain", text, "--target", "positive", status=2).err
