import pytest

import han_viz
from tests import bag_of_words, contract
from tests.importing.families import state_dict, vocabulary
from tests.samples import FROZEN, ROOT, Markup

TEXT = "The film is good. The end is bad, bad."


@pytest.mark.parametrize(
    "kind", ["bag", "han-en", "sase-en", "bert", "sgrvinod", "freda", "uvipen"]
)
def test_every_kind_keeps_the_contract(kind, bundled, imported):
    sentences = contract.SENTENCES
    if kind == "bag":
        model = bag_of_words.model
    elif kind == "bert":
        model = han_viz.load(FROZEN / "checkpoint-2-bert.safetensors", "cpu")
    else:
        model = bundled(kind) if "-" in kind else imported(state_dict(kind), vocabulary(kind))
    for check in contract.CHECKS:
        check(model, sentences)


@pytest.mark.parametrize("method", ["attention", "contribution", "occlusion", "gradients"])
def test_a_new_kind_gets_every_method_comparison_and_export(method, bundled, tmp_path):
    found = bag_of_words.model.explain(TEXT, method=method)
    assert found.label == "negative"
    if method != "attention":
        evidence = {token.form: token.evidence for token in found.tokens}
        assert evidence["good"] < 0 < evidence["bad"]
    both = han_viz.compare(found, bundled("han-en").explain(TEXT, method=method))
    assert "Thefilmisgood." in "".join(Markup(han_viz.to_html(both)).figure_text.split())
    for suffix in ("html", "json", "csv", "svg", "tex"):
        han_viz.export(found, tmp_path / f"out.{suffix}")
        assert "bad" in (tmp_path / f"out.{suffix}").read_text("utf-8")


def test_the_guide_shows_that_same_code():
    source = (ROOT / "tests/bag_of_words.py").read_text("utf-8")
    assert len(source.splitlines()) < 60
    assert source in (ROOT / "docs/adding-a-model.md").read_text("utf-8")


def test_a_bert_too_reads_scraped_text_as_it_was_meant():
    model = han_viz.load(FROZEN / "checkpoint-2-bert.safetensors", "cpu")
    scraped, clean = model.predict(["We don&#39;t love it.", "We don't love it."])
    assert scraped == pytest.approx(clean)
