import re
import sys

import pytest
from playwright.sync_api import expect

from han_viz.render.wording import percent
from tests.browser.actions import (
    drop,
    explain,
    go_to,
    part,
    pick,
    set_option,
    settle,
    submit,
    switch,
    wait_for,
)
from tests.browser.server import serving
from tests.samples import AWKWARD, FROZEN, ROOT

TEXT = f"The plot is not good. {AWKWARD}"


def numbers(page):
    settle(page)
    return page.locator(
        ".hv-probability, .hv-bar, .hv-legend, .hv-word.hv-unread"
    ).all_text_contents()


def link(page):
    settle(page)
    page.get_by_role("button", name="Copy link").click()
    address = page.get_by_role("textbox", name="The link").input_value()
    page.keyboard.press("Escape")
    return address


def test_a_link_and_a_reload_keep_the_place(visit, address):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    explain(page, TEXT)
    switch(page, "sase", "4")
    part(page, "heatmap-han").locator(".hv-word", has_text="not").click()
    expect(part(page, "verdict-sase")).to_contain_text("without “not”")
    assert "at=" not in page.url
    expected, copied = numbers(page), link(page)
    assert page.evaluate("navigator.clipboard.readText()") == copied
    other = visit(copied)
    wait_for(other, TEXT)
    assert (numbers(other), "at=" in other.url) == (expected, False)

    page.reload()
    wait_for(page, TEXT)
    assert numbers(page) == expected
    go_to(page, "Compare")
    pick(page, "Model B", "han-en-topic")
    expect(part(page, "verdict-B")).to_contain_text("han-en-topic")
    other.goto(link(page))
    expect(part(other, "verdict-B")).to_contain_text("han-en-topic")
    expect(other.get_by_role("textbox", name="Text")).to_have_value(TEXT)
    other.goto(copied[:-25])
    expect(other.get_by_role("alert").first).to_contain_text("link is damaged")
    expect(part(other, "verdict-han")).to_be_visible()

    go_to(page, "Your models")
    drop(page, "checkpoint", "mine", (FROZEN / "checkpoint-1-han.safetensors").read_bytes())
    expect(part(page, "upload-0")).to_be_visible()
    go_to(page, "Inspect")
    expect(page.locator(".hv-model b").first).to_have_text("mine")
    settle(page)
    page.get_by_role("button", name="Copy link").click()
    expect(page.get_by_text("Send the HTML file instead")).to_be_visible()
    page.keyboard.press("Escape")
    settle(page)
    page.get_by_role("textbox", name="Text").fill("Typed, and never sent")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    page.reload()
    expect(page.get_by_role("alert").first).to_contain_text("but not your files: mine")
    expect(page.get_by_role("textbox", name="Text")).to_have_value("Typed, and never sent")
    assert asked == ["beforeunload"]


def test_two_wordings_stand_side_by_side_and_sentences_can_be_corrected(visit, bundled):
    page, texts = visit(), ["The film is good.", "The film is not good."]
    explain(page, texts[0])
    page.get_by_text("Edit and compare").click()
    expect(page.get_by_text("Now change the text")).to_be_visible()
    explain(page, texts[1])
    then, now = (percent(p["positive"]) for p in bundled("han-en").predict(texts))
    expect(part(page, "wording-shift")).to_contain_text(f"positive {then} → {now}")
    expect(part(page, "wordings").locator(".hv-changed")).to_have_text(["not"])
    page.get_by_text("Edit and compare").click()
    settle(page)
    page.get_by_role("button", name="Earlier texts").click()
    page.get_by_role("button", name=re.compile("The film is good")).click()
    wait_for(page, texts[0])

    submit(page, "A fine start. and then\na dull end")
    rows = part(page, "heatmap-han").locator(".hv-text")
    expect(rows.last).to_contain_text("dull end")
    set_option(page, "One sentence on each line")
    expect(rows).to_have_text(["A fine start. and then", "a dull end"])
    switch(page, "han", "Fix sentences")
    rows.locator(".hv-word", has_text="and").click()
    expect(rows).to_have_text(["A fine start.", "and then", "a dull end"])
    part(page, "heatmap-han").locator(".hv-number").last.click()
    expect(rows).to_have_count(2)


@pytest.mark.slow
def test_after_a_restart_the_page_gets_its_text_back_without_a_click(visit):
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"]
    with serving(command, ROOT) as (url, _):
        page = visit(url)
        explain(page, TEXT)
        before = page.evaluate("JSON.parse(sessionStorage['han-viz-place']).session")
    with serving(command, ROOT, port=int(url.rpartition(":")[2])):
        page.wait_for_function(
            "old => JSON.parse(sessionStorage['han-viz-place']).session !== old",
            arg=before,
            timeout=120_000,
        )
        wait_for(page, TEXT)
        with page.expect_download():
            page.get_by_role("button", name="Highlighted HTML").click()
