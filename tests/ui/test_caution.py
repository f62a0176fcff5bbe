from streamlit.testing.v1 import AppTest

import han_viz
from han_viz.ui.session import Session
from tests.samples import FROZEN
from tests.test_dataset import dataset_page, said


def test_the_dataset_page_gives_a_models_caution_with_its_scores(app):
    model = han_viz.load(FROZEN / "checkpoint-1-han.safetensors", "cpu")
    model.caution = "Its vocabulary was guessed."
    page = AppTest.from_function(dataset_page, default_timeout=120)
    page.session_state["session"] = Session(uploads={model.name: model})
    page.run().file_uploader[0].set_value(("a.csv", b"text,label\nA good one.,good\n", "")).run()
    page.selectbox("first-model").select(model.name).run()
    assert f"{model.name}: Its vocabulary was guessed." in said(page)
