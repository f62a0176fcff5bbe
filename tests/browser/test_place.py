import sys
import unicodedata

from playwright.sync_api import expect

from han_viz.render.wording import percent
from tests.browser.actions import (
    assert_verdict,
    choose,
    drop,
    explain,
    export,
    go_to,
    open_drawer,
    panel,
    part,
    press,
    submit,
    text_box,
    toggle_models,
    wait_for,
)
from tests.browser.server import serving
from tests.samples import FROZEN, ROOT

HAN = "han-en-everyday"
TEXT = "The plot is not good. We left."
DECOMPOSED = unicodedata.normalize("NFD", "배송은 정말 느렸어요. 그래도 맛은 좋네요.")


def numbers(page):
    return page.locator(".hv-probability, .hv-bar, .hv-legend, .hv-word.hv-unread")


def link(page):
    open_drawer(page, "Export")
    press(page, "Copy link")
    return page.get_by_role("textbox", name="Link to this view").input_value()


def test_a_link_and_a_reload_keep_the_place(visit):
    page = visit(permissions=["clipboard-read", "clipboard-write"])
    explain(page, DECOMPOSED)
    for word in ("정말", "그래도"):
        page.locator(".hv-word", has_text=word).first.click()
        expect(page.locator(".hv-without").last).to_contain_text(word)
    choose(page, "Hop", "4")
    expected, copied = numbers(page).all_text_contents(), link(page)
    assert (page.evaluate("navigator.clipboard.readText()"), "at=" in page.url) == (copied, False)
    other = visit(copied)
    expect(numbers(other)).to_have_text(expected)
    assert "at=" not in other.url

    page.reload()
    expect(numbers(page)).to_have_text(expected)
    press(page, "Undo")
    expect(page.locator(".hv-word.hv-unread")).to_have_text(["정말"] * 2)
    go_to(page, "Compare")
    toggle_models(page, "sase-ko-everyday", "han-ko")
    expect(page.locator(".hv-name")).to_have_text(["han-ko-everyday", "han-ko"])
    other.goto(link(page))
    expect(other.locator(".hv-name")).to_have_text(["han-ko-everyday", "han-ko"])
    other.goto(copied[:-25])
    expect(other.get_by_role("alert")).to_contain_text("link is damaged")
    wait_for(other, DECOMPOSED)  # its own place stays


def test_a_reload_keeps_what_is_typed_and_names_the_files_that_went(visit):
    page = visit()
    go_to(page, "Your models")
    drop(page, "checkpoint", "mine", (FROZEN / "checkpoint-1-han.safetensors").read_bytes())
    press(part(page, "upload-0"), "Inspect")
    expect(page.locator(".hv-name")).to_have_text(["mine"])
    open_drawer(page, "Export")
    expect(page.get_by_text("Send the HTML file instead")).to_be_visible()
    text_box(page).fill("Typed, and never sent")
    asked = []
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.accept()))
    page.reload()
    expect(page.get_by_text("but not your files: mine")).to_be_visible()
    expect(text_box(page)).to_have_value("Typed, and never sent")
    assert asked == ["beforeunload"]
    press(page, "Use the task's models")
    expect(panel(page, HAN)).to_be_visible()


def test_corrected_sentences_hold_in_a_copy_and_in_edit_and_compare(visit, bundled):
    page, text = visit(), "A fine start. Then\na dull end and a good song"
    explain(page, text)
    heatmap = part(page, "inspect").locator(".hv-panel").first
    rows = heatmap.locator(".hv-text")
    heatmap.locator(".hv-word", has_text="fine").click()
    choose(page, "Sentences", "One sentence on each line")
    expect(rows).to_have_text(["A fine start. Then", "a dull end and a good song"])
    heatmap.locator(".hv-word.hv-unread", has_text="fine").click()  # the strike was kept
    press(page, "Fix sentences")
    heatmap.locator(".hv-word", has_text="and").click()
    corrected = ["A fine start. Then", "a dull end", "and a good song"]
    expect(rows).to_have_text(corrected)
    before = bundled(HAN).explain(text, sentences=[0, 19, 30])
    assert_verdict(heatmap, before)

    other = visit()
    submit(other, page.get_by_role("textbox", name="What the model read").input_value())
    expect(panel(other, HAN).locator(".hv-text")).to_have_text(corrected)
    assert_verdict(panel(other, HAN), before)

    press(page, "Edit and compare")
    expect(page.get_by_text("Now change the text")).to_be_visible()
    submit(page, changed := text.replace("good", "bad"))
    after = bundled(HAN).explain(changed, sentences=[0, 19, 30])
    then, now = (percent(each.probabilities[before.label]) for each in (before, after))
    for _before_and_after_a_reload in range(2):
        expect(part(page, "wordings")).to_contain_text(f"{before.label} {then} → {now}")
        expect(part(page, "wordings").locator(".hv-changed")).to_have_text(["good", "bad"])
        page.reload()


def test_after_a_restart_the_tab_gives_its_place_back_without_a_click(visit, tmp_path):
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"]
    session = "JSON.parse(sessionStorage['han-viz-tab']).session"
    with serving(command, ROOT) as (url, _):
        page = visit(url)
        explain(page, TEXT)
        before = page.evaluate(session)
    with serving(command, ROOT, port=int(url.rpartition(":")[2])):
        page.wait_for_function(f"old => {session} !== old", arg=before, timeout=120_000)
        wait_for(page, TEXT)
        assert TEXT in export(page, f"{HAN}: JSON", tmp_path).read_text("utf-8")
