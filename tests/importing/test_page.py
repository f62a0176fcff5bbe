"""Your models, without a browser."""

import json
import pickle

import pytest
import torch
from safetensors.torch import save
from streamlit.testing.v1 import AppTest

import han_viz
from tests.importing import families
from tests.importing.anybody import FORMS, Anybody, examples_of
from tests.importing.scripts import Script, finding
from tests.samples import FROZEN

OURS = (FROZEN / "checkpoint-2-padded.safetensors").read_bytes()
SAVED = (FROZEN / "explanation-1-han.json").read_bytes()
THEIRS, WORDS = Anybody(head=("tanh",)), json.dumps(FORMS).encode()


def script():
    from han_viz.ui.views.upload import upload_page

    upload_page()


@pytest.fixture
def page(app):
    return AppTest.from_function(script, default_timeout=120).run()


def drop(page, **files):
    page.file_uploader[0].set_value([(name, data, "") for name, data in files.items()]).run()
    return problems(page)


def problems(page):
    assert not page.exception
    return " ".join(error.value for error in page.error)


def press(page, label, index=0):
    [button for button in page.button if button.label == label][index].click().run()
    return problems(page)


def test_a_file_of_another_kind_is_told_what_it_is_and_costs_no_other(page):
    seen = han_viz.Explanation.from_json(SAVED)
    others = {
        "is a comparison": han_viz.compare(seen, seen).to_json().encode(),
        "is a comparison,": han_viz.compare_many([seen, seen]).to_json().encode(),
        "is JSON, but not an explanation. If it is a vocabulary": b'{"text": 0, "tokens": 1}',
        "is not a checkpoint. If it is a vocabulary": b"one\ntwo\n",
        "is not a checkpoint. If": pickle.dumps(FORMS),
        "is JSON, but not an explanation. If": b'{"the": 0, "accuracy": 1}',
        "is a report": b'{"model": "a", "accuracy": 0.5}',
        "holds rows of data": b'{"text": "a"}\n{"text": "b"}\n',
        "holds examples": json.dumps(examples_of(THEIRS)).encode(),
        "is not a usable": OURS[:-9],
    }
    files = {f"file{index}": data for index, data in enumerate(others.values())}
    said = drop(page, **files, e10=OURS, e9=OURS, e1=OURS, e2=OURS, saved=SAVED)
    assert [cause for i, cause in enumerate(others) if f"file{i} {cause}" not in said] == []
    assert [*page.session_state.session.uploads] == ["e1", "e2", "e9", "e10", "saved"]


def test_uploads_are_limited_by_their_size_and_a_removed_one_frees_its_room(page, monkeypatch):
    monkeypatch.setattr("han_viz.ui.uploads.MAX_UPLOADED_BYTES", 2_000_000)
    assert "c needs 1 MB, and 0 of your 2 MB are free" in drop(page, a=OURS, b=OURS, c=OURS)
    press(page, "Remove")
    press(page, "Undo")
    assert [*page.session_state.session.uploads] == ["a", "b"]
    press(page, "Remove")
    assert not drop(page, c=OURS)
    assert [*page.session_state.session.uploads] == ["b", "c"]
    assert "Undo" not in [button.label for button in page.button]


def test_compare_on_a_card_puts_the_usual_model_beside_it(page):
    drop(page, mine=OURS)
    press(page, "Compare")
    assert page.session_state.session.place.compared == ["mine", "han-en-everyday"]


def drop_listed(page, files):
    page.file_uploader[0].set_value([(name, data, "") for name, data in files]).run()
    return problems(page)


def test_two_checkpoints_of_one_name_both_stay_and_one_dropped_twice_counts_once(page):
    first = families.state_dict("han")
    second = {key: -tensor for key, tensor in first.items()}
    words = {word: row for row, word in enumerate([*families.vocabulary("han")[:-1], "accuracy"])}
    files = [("model.pt", save(first)), ("model.pt", save(second)), ("model.pt", save(first))]
    assert not drop_listed(page, [*files, ("vocab.json", json.dumps(words).encode())])
    assert not press(page, "Add 2 models")
    one, other = page.session_state.session.uploads.values()
    assert (one.name, other.name) == ("model", "model (2)")
    assert torch.equal(one.network.embedding.weight, -other.network.embedding.weight)


def test_a_card_is_checked_only_until_its_way_of_reading_is_changed(page):
    script = Script(finding("[a-z']+"))
    examples = script.examples(["Well, it arrived.", "I didn't like the 10 teapots", "good box"])
    files = {"a": save(script.model.state_dict()), "words": json.dumps(script.ids).encode()}
    assert not drop(page, **files, examples=examples.encode())
    assert not press(page, "Add model")

    def save_settings():
        page.session_state["open-settings-a"] = True
        assert not press(page, "Save")
        return " ".join(caption.value for caption in page.caption)

    page.session_state["open-settings-a"] = True
    page.run()
    assert "**Checked.** It gives your code's numbers for 3 raw texts" in save_settings()
    page.session_state["open-settings-a"] = True
    next(box for box in page.run().number_input if "unknown" in box.label).set_value(-1)
    assert "**Network only.**" in save_settings()


def test_examples_may_be_dropped_with_the_rest_and_another_layout_is_left_out(page):
    files = {"a": save(THEIRS.state_dict()), "b": save(families.state_dict("han"))}
    examples = json.dumps(examples_of(THEIRS)).encode()
    assert "b has another layout" in drop(page, **files, examples=examples, words=WORDS)
    assert not press(page, "Add model")
    assert page.session_state.session.uploads["a"].metadata.layout.choices.head == "tanh"


def test_the_form_marks_its_model_as_not_checked(page):
    drop(page, a=save(THEIRS.state_dict()), words=WORDS)
    assert "Paste what the lines print" in press(page, "Add model")
    page.button_group[0].set_value("form").run()
    next(box for box in page.selectbox if "head" in box.label).set_value("tanh")
    assert not press(page, "Add model")
    seen = page.session_state.session.uploads["a"].explain_tokens([["good", "film"]])
    expected = THEIRS.probabilities([["good", "film"]])
    assert [*seen.probabilities.values()] == pytest.approx(expected, abs=1e-5)
    assert "not checked" in seen.model.caution


def test_a_card_changes_its_settings_and_refuses_a_length_that_cannot_be(page):
    weights = families.state_dict("uvipen")
    drop(page, a=save(weights), words=json.dumps(families.WORDS).encode())
    page.number_input[0].set_value(0)
    assert "A length of 0 cannot be used" in press(page, "Add model")
    page.number_input[0].set_value(2)
    press(page, "Add model")

    def save_settings(sentences, words):
        page.session_state["open-settings-a"] = True
        page.run().text_area[0].set_value("x\ny\nz")
        page.number_input[0].set_value(sentences)
        page.number_input[1].set_value(words)
        page.session_state["open-settings-a"] = True
        return press(page, "Save")

    assert "A length of -3 cannot be used" in save_settings(4, -3)
    assert page.session_state.session.uploads["a"].metadata.max_words == 35
    assert not save_settings(4, 6)
    seen = page.session_state.session.uploads["a"].explain_tokens([["good", "film"]])
    expected = families.uvipen(weights, [["good", "film"]])[0].softmax(0).tolist()
    assert seen.probabilities == pytest.approx(dict(zip("xyz", expected, strict=True)), abs=1e-5)
