"""Compare and Many, with the visitor's own models and saved explanations."""

import copy
import json

import pytest
from streamlit.testing.v1 import AppTest

import han_viz
from han_viz.model import StoredModel
from han_viz.ui.uploads import renamed
from tests.results.test_comparison import written
from tests.samples import FROZEN, Markup

MINE, SAVED = "My own words, and lovely ones.", "Awful plot. And superb acting."


def script(page):
    from han_viz.errors import HanVizError
    from han_viz.ui.views.compare import compare_page
    from han_viz.ui.views.many import many_page
    from han_viz.ui.views.text_input import text_input
    from han_viz.ui.views.upload import upload_page
    from han_viz.ui.widgets import refusal

    if page == "models":
        upload_page("inspect", "compare")
        return
    try:
        {"compare": compare_page, "many": many_page}[page](*text_input())
    except HanVizError as error:
        refusal(str(error), "text")


@pytest.fixture
def visit(app):
    def run(name, uploads):
        page = AppTest.from_function(script, args=[name], default_timeout=120)
        page.session_state["uploads"], page.session_state["text"] = uploads, MINE
        return page.run()

    return run


def shown(page):
    assert not page.exception
    parts = (json.loads(each.proto.json or "{}") or {} for each in page.get("bidi_component"))
    return Markup("".join(part.get("markup", "") for part in parts))


def choose(page, first, second=None):
    page.selectbox[0].set_value(first)
    if second:
        page.selectbox[1].set_value(second)
    return shown(page.run())


def test_a_saved_explanation_brings_its_text_method_and_label(visit, bundled):
    seen = bundled("han-en").explain(SAVED, method="occlusion", target="negative")
    page = visit("compare", {"saved": renamed(seen, "saved")})
    page.button_group("method").set_value("gradients")
    drawn = choose(page, "saved", "han-en")
    assert page.text_area("text").value == SAVED
    assert "Occlusion, for negative" in drawn.all_text
    assert "They differ on no word" in drawn.all_text

    page.text_area("text").set_value("Another text.").run()
    assert "cannot read this one" in page.info[0].value
    assert not shown(page).words
    assert shown(page.button("saved-show").click().run()).heatmap_text.startswith("Awful plot.")
    assert shown(page.button("saved-back").click().run()).heatmap_text == "Another text." * 2
    assert "saved" not in [box.value for box in page.selectbox]


def test_a_saved_explanation_in_the_other_language_joins_that_pair(visit):
    page = visit("compare", {"saved": written("좋은\x00 날", [(0, 2, 0.5), (4, 5, 0.5)])})
    page.session_state["uploads"]["twin"] = page.session_state["uploads"]["saved"]
    page.run()
    assert choose(page, "saved", "twin").heatmap_text == "좋은\x00 날" * 2
    assert page.text_area("text").value == "좋은\ufffd 날"
    page.text_area("text").set_value(MINE).run()
    assert shown(page).heatmap_text == MINE * 2


def test_evidence_for_unrelated_labels_is_not_ranked_together(visit):
    page = visit("compare", {})
    page.button_group("method").set_value("contribution")
    assert "Contribution, for positive" in choose(page, "han-en", "sase-en").all_text
    drawn = choose(page, "han-en-topic")
    assert "answers different questions" in drawn.all_text
    assert "log-odds" not in drawn.all_text


def test_labels_that_differ_only_in_case_are_offered_once(visit):
    model = han_viz.load(FROZEN / "checkpoint-1-han.safetensors", "cpu")
    metadata = model.metadata.model_copy(update={"labels": ("NEGATIVE", "Positive")})
    page = visit("compare", {"mine": StoredModel("mine", metadata, model.network)})
    page.button_group("method").set_value("contribution")
    choose(page, "mine", "han-en")
    assert page.selectbox("target").options == ["for NEGATIVE", "for Positive"]


def test_compare_on_a_card_leaves_the_other_languages_pair(visit, monkeypatch):
    monkeypatch.setattr("streamlit.switch_page", lambda page: None)
    page = visit("models", {"mine": han_viz.load(FROZEN / "checkpoint-1-han.safetensors", "cpu")})
    page.session_state["model-A-ko-Everyday"] = "sase-ko"
    state = page.button("compare-mine").click().run().session_state
    assert (state["model-A-en-Everyday"], state["model-A-ko-Everyday"]) == ("mine", "sase-ko")
    assert "model-B-ko-Everyday" not in state


def test_uploaded_epochs_play_in_natural_order(visit, monkeypatch):
    model, models = han_viz.load(FROZEN / "checkpoint-1-han.safetensors", "cpu"), {}
    for name in ("epoch-10", "epoch-2", "epoch-1"):
        models[name] = copy.copy(model)
        models[name].name = name
    page = visit("many", models)
    page.button_group("method").set_value("occlusion").run()
    (frames,) = (json.loads(a["data-frames"]) for _, a in shown(page).tags if "data-frames" in a)
    assert [frame["name"] for frame in frames] == ["epoch-1", "epoch-2", "epoch-10"]
    assert "Occlusion, for" in shown(page).all_text
    assert (
        "Uniform"
        not in shown(page.button_group("many-order").set_value("unordered").run()).all_text
    )
    assert "Uniform" in shown(page.button_group("method").set_value("attention").run()).all_text

    monkeypatch.setattr("han_viz.ui.views.many.MAX_READ_CHARACTERS", 60)
    assert "up to 20 characters" in page.run().error[0].value
    page.session_state["many-models"] = ["epoch-2", "removed since"]
    assert "Choose two models or more" in page.run().info[0].value
