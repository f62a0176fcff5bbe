import json
import re

import pytest
from playwright.sync_api import expect
from safetensors.torch import load_file

import han_viz
from han_viz.checkpoints.catalogue import metadata_of
from tests.browser.actions import download, drop, go_to, part, settle
from tests.importing.saving import saved
from tests.importing.scripts import Script, finding
from tests.samples import FROZEN

THEIRS = Script(finding("[a-z']+"), max_words=30)


def drop_together(page, files):
    settle(page)
    listed = [{"name": n, "mimeType": "", "buffer": data} for n, data in files.items()]
    part(page, "drop-checkpoint").locator("input[type=file]").set_input_files(listed)


def reference_bert():
    """Our frozen one, whose format had the reference code's keys."""
    path = FROZEN / "checkpoint-2-bert.safetensors"
    return saved(load_file(path)), "\n".join(metadata_of(path).vocabulary).encode()


def test_an_unknown_layout_is_imported_by_examples_and_a_bert_by_its_form(visit, tmp_path):
    page = visit()
    go_to(page, "Your models")
    expect(part(page, "drop-checkpoint")).to_be_visible(timeout=120_000)  # after loading torch
    weights, words = saved(THEIRS.model.state_dict()), json.dumps(THEIRS.ids).encode()
    drop_together(page, {"epoch10.pt": weights, "a.json": words, "epoch2.pt": weights})
    expect(part(page, "recognised")).to_contain_text("epoch2.pt, epoch10.pt")
    expect(part(page, "recognised")).to_contain_text("From a.json")
    lines = part(page, "pending").locator("pre").inner_text()
    page.get_by_role("textbox", name="What they print").fill(THEIRS.run(lines))
    length, add = page.get_by_label("Words read of a text", exact=True), "Add 2 models"
    length.fill("-3")
    page.get_by_role("button", name=add).click()
    expect(page.get_by_role("alert")).to_contain_text("A length of -3 cannot be used")
    length.fill("30")
    page.get_by_role("button", name=add).click()
    expect(part(page, "upload-1")).to_contain_text("epoch10")
    expect(part(page, "upload-0")).to_contain_text("Checked.")
    settle(page)
    mine = han_viz.load(download(part(page, "upload-0"), "Converted file", tmp_path), "cpu")
    text = "Well, it arrived. Good box, bad lid."
    assert [*mine.predict([text])[0].values()] == pytest.approx(
        THEIRS.probabilities(text), abs=1e-5
    )

    remove = part(page, "upload-0").get_by_role("button", name="Remove").bounding_box()
    for _ in range(2):  # the second click comes after the page has changed
        page.mouse.click(remove["x"] + remove["width"] / 2, remove["y"] + remove["height"] / 2)
        expect(part(page, "upload-0")).to_contain_text("Removed")
        settle(page)
    expect(page.get_by_role("heading", name="Yours: 1")).to_be_visible()
    page.get_by_role("button", name="Undo").click()
    expect(page.get_by_role("heading", name="Yours: 2")).to_be_visible()

    bert, pieces = reference_bert()
    drop(page, "checkpoint", "bert.pt", bert)
    expect(part(page, "recognised")).to_contain_text("-layer BERT")
    drop(page, "vocabulary", "vocab.txt", pieces)
    heads = page.get_by_label("The BERT's attention heads", exact=True)
    heads.fill("7")
    page.get_by_role("button", name="Add model").click()
    expect(page.get_by_role("alert")).to_contain_text("the heads must divide")
    heads.fill("2")
    page.get_by_role("button", name="Add model").click()
    expect(part(page, "upload-2")).to_contain_text("bert")
    settle(page)
    mine = han_viz.load(download(part(page, "upload-2"), "Converted file", tmp_path), "cpu")
    assert mine.metadata.encoder.heads == 2

    page.get_by_role("button", name="See these 2 together").click()
    expect(page).to_have_url(re.compile("/compare"))
    expect(page.get_by_text("epoch10").first).to_be_visible()
