import json
import re
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from han_viz.render.rows import pages
from han_viz.render.wording import percent
from han_viz.ui.examples import EXAMPLES
from tests.browser.actions import (
    assert_shaded,
    assert_verdict,
    download,
    explain,
    part,
    plot,
    set_option,
    submit,
    switch,
    wait_for,
)
from tests.browser.server import serving
from tests.samples import AWKWARD, ENGLISH, FROZEN, KOREAN


def shares(seen):
    return [token.attention * seen.sentences[token.sentence].attention for token in seen.tokens]


def balanced(seen):
    peaks = [
        max(token.attention for token in seen.tokens if token.sentence == index)
        for index in range(len(seen.sentences))
    ]
    return [share / peaks[t.sentence] for share, t in zip(shares(seen), seen.tokens, strict=True)]


@pytest.mark.parametrize(("language", "text"), [("en", ENGLISH), ("ko", KOREAN)], ids=["en", "ko"])
def test_the_pictures_and_the_export_hold_the_librarys_numbers(
    visit, browser, bundled, tmp_path, language, text
):
    han, sase = (bundled(f"{arch}-{language}").explain(text) for arch in ("han", "sase"))
    page = visit()
    explain(page, text)
    assert_verdict(part(page, "verdict-han"), han)
    assert_verdict(part(page, "verdict-sase"), sase)
    assert_shaded(part(page, "heatmap-han"), han, balanced(han))
    assert_shaded(part(page, "heatmap-sase"), sase, shares(sase))

    ticks = part(page, "matrix-sase").locator(".xtick text")
    expect(ticks).to_have_text([text[token.start : token.end] for token in sase.tokens])
    matrix = plot(page, "matrix-sase").evaluate("p => p.calcdata[0][0].z.map(row => [...row])")
    np.testing.assert_allclose(matrix, sase.hops, atol=1e-4)
    expect(part(page, "bars-han").locator(".bars .point")).to_have_count(3)
    bars, line = plot(page, "bars-han").evaluate("p => [p.data[0].y, p.layout.shapes[0].y0]")
    assert bars == pytest.approx([sentence.attention for sentence in han.sentences], abs=1e-4)
    assert line == pytest.approx(1 / 3)

    switch(page, "han", "Within sentence")
    expect(part(page, "heatmap-han")).to_contain_text("Weight within the sentence")
    switch(page, "sase", "3")
    expect(part(page, "heatmap-sase")).to_contain_text("Hop 3")
    page.get_by_role("button", name="Figures and data").click()
    expect(page.get_by_role("button", name="Heatmap as SVG").first).to_be_focused()
    fields = json.loads(download(part(page, "figures-1"), "as JSON", tmp_path).read_bytes())
    np.testing.assert_allclose(fields["hops"], sase.hops, atol=1e-4)
    page.keyboard.press("Escape")  # by now the server has heard of both switches
    saved = download(page, "Highlighted HTML", tmp_path)
    expect(page.get_by_role("textbox", name="Text")).to_have_value(text)

    with browser.new_context(offline=True) as context:
        export, asked, logged = context.new_page(), [], []
        export.on("request", lambda request: asked.append(request.url))
        export.on("console", lambda message: logged.append(message.text))
        export.goto(saved.as_uri())
        first, second = export.locator(".hv-section").all()
        assert_verdict(first, han)
        assert_verdict(second, sase)
        for heatmap in (first, part(page, "heatmap-han")):
            assert_shaded(heatmap, han, [token.attention for token in han.tokens])
            expect(heatmap.locator(".hv-bar:visible")).to_have_text(
                [percent(sentence.attention) for sentence in han.sentences]
            )
        for heatmap in (second, part(page, "heatmap-sase")):
            assert_shaded(heatmap, sase, sase.hops[2])
        expect(second.locator(".hv-matrix svg")).to_be_visible()
        first.locator(".hv-word").first.hover()
        expect(export.locator(".hv-tip").first).to_contain_text(f"Read as {han.tokens[0].form}")
        assert (asked, logged) == ([saved.as_uri()], [])


def test_markup_appears_as_typed(visit, browser, tmp_path):
    page = visit()
    explain(page, AWKWARD)
    ticks = part(page, "matrix-sase").locator(".xtick text")
    expect(ticks.nth(1)).to_have_text("<")
    read = re.sub(" |</?i>", "", AWKWARD)  # a tag that only styles its text is drawn, but no token
    assert "".join(ticks.all_text_contents()) == read

    hovers = []
    for bar in part(page, "bars-han").locator(".bars .point").all():
        bar.hover(force=True)
        tip = part(page, "bars-han").locator(".hovertext")
        expect(tip).to_contain_text(f"Sentence {len(hovers) + 1}")
        hovers.append("".join(tip.locator("tspan.line").all_text_contents()[1:]))
    assert re.sub(" |</?i>", "", "".join(hovers)) == read

    cells = part(page, "matrix-sase").locator(".nsewdrag")
    cells.hover(
        force=True, position={"x": 1.5 * cells.bounding_box()["width"] / ticks.count(), "y": 9}
    )
    expect(part(page, "matrix-sase").locator(".hovertext tspan.line").first).to_have_text("<")

    with browser.new_context(offline=True) as context:
        export = context.new_page()
        export.goto(download(page, "Highlighted HTML", tmp_path).as_uri())
        assert "".join(export.locator(".hv-text").all_text_contents()) == AWKWARD * 2


def test_the_keyboard_reaches_the_text_and_every_words_numbers(visit, bundled):
    text, page = "It’s zxqvly. A second sentence.", visit()
    page.get_by_role("textbox", name="Text").fill(text)
    page.keyboard.press("Control+Enter")
    wait_for(page, text)
    seen, heatmap = bundled("han-en").explain(text), part(page, "heatmap-han")
    heatmap.get_by_role("button", name="Share of text").focus()
    for key, shown in [
        ("Tab", f"Read as it {percent(seen.tokens[0].attention)} of its sentence"),
        ("ArrowRight", "Read as 's"),
        ("ArrowRight", "zxqvly: unknown to the model"),
        ("ArrowDown", "Read as a"),
    ]:
        page.keyboard.press(key)
        expect(heatmap.locator(".hv-tip")).to_contain_text(shown)
    expect(heatmap.locator(".hv-word.hv-unknown")).to_have_text(["zxqvly"])


def test_bad_input_is_explained_and_loses_nothing(visit):
    page = visit()
    box, chooser = page.get_by_role("textbox", name="Text"), page.locator("input[type=file]")
    submit(page, "  ")
    expect(page.get_by_text("Paste a text, drop a file")).to_be_visible()
    submit(page, "word " * 20_001)
    expect(page.get_by_role("alert")).to_contain_text("100,005 characters and the limit is 100,000")
    assert len(box.input_value()) == 100_005
    chooser.set_input_files({"name": "a.txt", "mimeType": "text/plain", "buffer": b"\x89\0\0\1\0"})
    expect(page.get_by_role("alert")).to_contain_text(["not a text file", "limit is 100,000"])

    explain(page, "Этот фильм очень хороший")
    expect(page.get_by_text("neither Korean nor English")).to_be_visible()
    box.fill("Not sent yet")
    name = "**a** `b` :smile:.txt"
    chooser.set_input_files({"name": name, "mimeType": "text/plain", "buffer": b"\x89\0\0\1\0"})
    expect(part(page, "refusal-file")).to_contain_text(f"{name} is not a text file")
    expect(box).to_have_value("Not sent yet")


def test_files_examples_and_the_language_override(visit):
    page, other = visit(), visit()
    file = {"name": "후기.txt", "mimeType": "text/plain", "buffer": KOREAN.encode("cp949")}
    page.locator("input[type=file]").set_input_files(file)
    wait_for(page, KOREAN)
    expect(part(page, "verdict-han")).to_contain_text("han-ko")
    set_option(page, "English")
    expect(part(page, "verdict-han")).to_contain_text("han-en")
    expect(page.get_by_text("looks Korean")).to_be_visible()
    page.get_by_role("radio", name="혹평").click()
    wait_for(page, EXAMPLES["Films"]["혹평"])
    expect(part(page, "verdict-han")).to_contain_text("han-ko")

    other.get_by_role("button", name="Explain").click()
    wait_for(other, EXAMPLES["Films"]["Mixed review"])


def test_a_long_text_is_paged_to_its_last_word(visit, bundled):
    text = ((ENGLISH + " ") * 1000)[:99_995] + " last"
    seen, page = bundled("han-en").explain(text), visit()
    submit(page, text)
    for key in ("han", "sase"):
        last = str(len(pages(seen)))
        part(page, f"next-{key}").get_by_role("button").click()
        expect(part(page, f"section-{key}")).to_contain_text(
            f"Sentences {pages(seen)[1].sentences.start + 1} to"
        )
        part(page, f"section-{key}").get_by_role("button", name=re.compile(rf"\b{last}$")).click()
        expect(part(page, f"heatmap-{key}").locator(".hv-word").last).to_have_text("last")
        expect(part(page, f"heatmap-{key}").locator(".hv-number").last).to_have_text(
            str(len(seen.sentences))
        )


def test_a_dense_matrix_opens_on_its_peaks_and_can_show_every_token(visit, bundled):
    text = " ".join([ENGLISH] * 40)
    seen, page = bundled("sase-en").explain(text), visit()
    explain(page, text)
    expect(part(page, "matrix-sase").locator(".xtick text")).to_have_count(64)
    drawn = "p => p.calcdata[0][0].z.map(row => [...row])"
    peaks = np.max(plot(page, "matrix-sase").evaluate(drawn), axis=0)
    np.testing.assert_allclose(np.sort(peaks), np.sort(np.max(seen.hops, axis=0))[-64:], atol=1e-4)
    page.get_by_text("Only the 64 most attended tokens").click()
    expect(part(page, "matrix-sase").locator(".xtick text")).to_have_count(64)
    frame = part(page, "matrix-sase").get_by_role("figure")
    page.wait_for_function(
        "p => p.data[0].x.length > 64", arg=plot(page, "matrix-sase").element_handle()
    )
    frame.press("End")
    expect(part(page, "matrix-sase").locator(".xtick text").last).to_have_text(".")
    assert (
        plot(page, "matrix-sase").evaluate("p => p.layout.xaxis.range[1]") == len(seen.tokens) - 0.5
    )
    np.testing.assert_allclose(plot(page, "matrix-sase").evaluate(drawn), seen.hops, atol=1e-4)
    page.evaluate("() => { Plotly.downloadImage = figure => { window.pictured = figure } }")
    plot(page, "matrix-sase").locator(".modebar-btn").first.dispatch_event("click")
    assert page.evaluate("pictured.layout.xaxis.rangeslider.visible") is False
    assert "sase-en" in page.evaluate("pictured.layout.title.text")


FITTED = """p => p.layout.width === p.parentElement.clientWidth && p.querySelectorAll(
  '.cartesianlayer .xtick').length === p.layout.xaxis.range[1] + 0.5"""


def test_a_chart_follows_the_windows_width(visit):
    page = visit()
    chart = plot(page, "matrix-sase").locator(".main-svg").first
    page.set_viewport_size({"width": 600, "height": 900})
    expect(chart).to_have_attribute("width", "568")
    for width in (600, 820, 1024):  # every column in view has its word
        page.set_viewport_size({"width": width, "height": 900})
        page.wait_for_function(FITTED, arg=plot(page, "matrix-sase").element_handle())


CONTRAST = """word => {
  const canvas = new OffscreenCanvas(1, 1).getContext("2d");
  const luminance = colour => {
    canvas.fillStyle = colour;
    canvas.fillRect(0, 0, 1, 1);
    const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data]
      .map(c => ((c / 255 + .055) / 1.055) ** 2.4);
    return .2126 * r + .7152 * g + .0722 * b + .05;
  };
  const style = getComputedStyle(word);
  return luminance(style.color) / luminance(style.backgroundColor);
}"""


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_phone_in_either_theme_is_legible_and_does_not_scroll_sideways(visit, scheme):
    page = visit(color_scheme=scheme, viewport={"width": 375, "height": 800})
    for key in ("han", "sase"):
        darkest = part(page, f"heatmap-{key}").locator('.hv-word[style="--shade:1.00"]').first
        ratio = darkest.evaluate(CONTRAST)
        assert (ratio if scheme == "dark" else 1 / ratio) >= 4.5
    assert page.get_by_test_id("stMain").evaluate("main => main.scrollWidth <= main.clientWidth")
    page.get_by_role("button", name="Explain").click()
    expect(part(page, "verdict-han")).to_be_in_viewport(ratio=0.9)


@pytest.mark.slow
def test_the_command_serves_a_users_model_from_any_folder_and_stops_on_ctrl_c(visit, tmp_path):
    model = tmp_path / "my *own*.safetensors"
    model.write_bytes((FROZEN / "checkpoint-1-sase.safetensors").read_bytes())
    command = [str(Path(sys.executable).parent / "han-viz"), "app", "--model", model.name, "--port"]
    with serving(command, tmp_path) as (url, process):
        page = visit(url)
        expect(page.get_by_test_id("stApp")).to_have_css("color", "rgb(29, 35, 48)")  # our theme
        explain(page, KOREAN)
        expect(page.locator(".hv-model b")).to_have_text(["my *own*", "han-ko", "sase-ko"])
        expect(page.get_by_role("heading", name="my *own*")).to_be_visible()
        process.send_signal(signal.SIGINT)
        assert process.wait(timeout=60) == 0


def test_the_topic_task_has_its_own_examples_and_ranks_eleven_labels(visit, bundled):
    page, examples = visit(), EXAMPLES["Topic"]
    page.get_by_role("radio", name="Topic").click()
    wait_for(page, examples["Business"])
    page.get_by_role("radio", name="교통").click()
    wait_for(page, examples["교통"])
    assert_verdict(part(page, "verdict-sase"), bundled("sase-ko-topic").explain(examples["교통"]))
    explain(page, KOREAN)
    page.get_by_role("radio", name="Films").click()  # a typed text stays
    assert_verdict(part(page, "verdict-han"), bundled("han-ko").explain(KOREAN))
