"""Which models Inspect and Compare show, with the visitor's own and saved explanations."""

import copy
import gc
import weakref

import pytest
from streamlit.testing.v1 import AppTest

import han_viz
from han_viz.model import StoredModel
from han_viz.render.wording import percent
from han_viz.ui.components import chart_pdf
from han_viz.ui.place import Wording
from han_viz.ui.uploads import renamed
from tests.samples import FROZEN
from tests.ui.reading import drawing, messages, names, run, visitor, words_of

MINE, SAVED = "My own words, and lovely ones.", "Awful plot. And superb acting."
EVERYDAY = ["han-en-everyday", "sase-en-everyday"]


def tiny(name="mine", labels=None):
    model = han_viz.load(FROZEN / "checkpoint-1-han.safetensors", "cpu")
    metadata = model.metadata.model_copy(update={"labels": labels or model.labels})
    return StoredModel(name, metadata, model.network)


@pytest.fixture
def place(app):
    visitor(app).place.text = MINE
    return visitor(app).place


def test_no_upload_or_removal_changes_the_models_by_itself(app, place):
    visitor(app).uploads["mine"] = tiny()
    assert names(run(app)) == EVERYDAY
    assert names(run(app, "compare"), "compare")[:2] == EVERYDAY
    place.inspected = ["mine"]
    assert names(run(app)) == ["mine"]
    del visitor(app).uploads["mine"]
    assert (drawing(run(app)), "mine" in app.warning[0].value) == (None, True)
    assert names(app.button("without-gone").click().run()) == EVERYDAY


def test_a_text_that_the_chosen_model_cannot_read_is_offered_models_that_fit(app, place):
    place.text, place.inspected = "환불해 주세요. 정말 실망했습니다.", ["han-en"]
    assert (drawing(run(app)), "cannot read this text" in app.error[0].value) == (None, True)
    app.button("use-fitting").click().run()
    assert names(app) == ["han-ko-everyday", "sase-ko-everyday"]


def test_two_uploads_of_one_name_are_both_kept():
    def script(first, second):
        import streamlit as st

        from han_viz.ui.uploads import keep

        st.json([keep("model", first), keep("model", second), keep("han-en", second)])

    first, second = tiny(), tiny().explain(MINE)
    page = AppTest.from_function(script, args=[first, second]).run()
    kept = visitor(page).uploads
    assert list(kept) == ["model", "model (2)", "han-en (2)"]
    assert (kept["model"], kept["model (2)"].model.name) == (first, "model (2)")


def test_a_model_that_is_replaced_leaves_no_numbers_and_no_memory(app, place, bundled):
    place.inspected, place.earlier = ["mine"], Wording(text=SAVED)
    visitor(app).uploads["mine"] = tiny()
    old = weakref.ref(visitor(app).uploads["mine"].classifier)
    run(app)
    new = visitor(app).uploads["mine"] = copy.copy(bundled("han-en"))
    new.name = "mine"
    before = drawing(run(app), "wordings")["panels"][0]["heading"]
    expected = new.explain(SAVED).probabilities.values()
    assert [each["number"] for each in before["probabilities"]] == [*map(percent, expected)]
    gc.collect()
    assert old() is None


def test_a_saved_explanation_brings_its_method_and_label(app, place, bundled):
    seen = bundled("han-en").explain(SAVED, method="occlusion", target="negative")
    visitor(app).uploads["saved"] = renamed(seen, "saved")
    place.compared, place.method = ["saved", "han-en"], "gradients"
    place.views["compare"] = {"side": "evidence"}
    assert "cannot read this one" in run(app, "compare").info[0].value
    app.button("saved-show").click()
    shown = words_of(run(app, "compare"), "compare")
    assert place.text == SAVED
    assert ("occlusion" in shown.lower(), 'gradients",' in shown) == (True, False)
    difference = drawing(app, "compare")["panels"][2]["layers"]["evidence"]
    assert not any(difference["shades"])

    place.text = MINE
    run(app, "compare").button("saved-drop").click()
    assert names(run(app, "compare"), "compare")[:2] == EVERYDAY


def test_evidence_for_unrelated_labels_is_not_set_on_one_scale(app, place):
    place.compared = ["han-en", "sase-en-everyday"]
    assert "evidence" in drawing(run(app, "compare"), "compare")["panels"][0]["layers"]
    place.compared = ["han-en", "han-en-topic"]
    assert "evidence" not in drawing(run(app, "compare"), "compare")["panels"][0]["layers"]
    assert "answers different questions" in words_of(app, "compare")


def test_labels_that_differ_only_in_case_are_offered_once(app, place):
    visitor(app).uploads["mine"] = tiny(labels=("NEGATIVE", "Positive"))
    place.compared = ["mine", "han-en"]
    choices = messages(run(app, "compare"))["compare"]["host"]["choices"]
    (target,) = (choice for choice in choices if choice["name"] == "target")
    assert [value for value, _ in target["options"]] == ["", "NEGATIVE", "Positive"]


def test_epochs_play_and_seeds_have_a_mean(app, place, monkeypatch):
    for kind, arrangement in (("epoch", "run"), ("seed", "mean")):
        place.compared = [f"{kind}-{number}" for number in (1, 2, 10)]
        visitor(app).uploads.update({name: tiny(name) for name in place.compared})
        assert drawing(run(app, "compare"), "compare")["arrangements"][0]["name"] == arrangement
    monkeypatch.setattr("han_viz.ui.views.compare.MAX_READ_CHARACTERS", 60)
    assert "up to 20 characters" in run(app, "compare").error[0].value
    place.compared = ["epoch-2", "removed since"]
    assert "Choose two models or more" in run(app, "compare").info[0].value


def test_a_long_text_gets_evidence_when_it_is_asked_for(app, place, monkeypatch):
    monkeypatch.setattr("han_viz.ui.views.evidence.MOST_UNASKED_TOKENS", 5)
    assert "evidence" not in drawing(run(app))["panels"][0]["layers"]
    place.views["inspect"] = {"side": "evidence"}
    assert "evidence" in drawing(run(app))["panels"][0]["layers"]


def test_the_first_heatmap_does_not_wait_for_the_phrases(app, place):
    sent = messages(run(app))
    assert "evidence" not in sent["inspect"]["drawing"]["panels"][0]["layers"]
    assert "evidence" in sent["inspect-update"]["drawing"]["panels"][0]["layers"]


def test_a_text_too_long_for_occlusion_is_offered_phrases(app, place, monkeypatch):
    monkeypatch.setattr("han_viz.explain.occlusion.MAX_OCCLUDED_TOKENS", 20)
    place.text, place.method = "A fine film, a dull plot. " * 3, "occlusion"
    place.views["inspect"] = {"side": "evidence"}
    assert "limit is 20 tokens" in run(app).info[0].value
    app.button("use-phrases-inspect").click().run()
    assert not app.info
    assert all("evidence" in panel["layers"] for panel in drawing(app)["panels"])


@pytest.mark.parametrize(
    "inside", ['<image href="secret.png"/>', "<!-- -->", "<g"], ids=["file", "declared", "broken"]
)
def test_a_charts_pdf_is_made_of_shapes_and_text_alone(inside):
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9">{}</svg>'
    with pytest.raises(han_viz.HanVizError, match="cannot be saved as a PDF"):
        chart_pdf(svg.format(inside))
