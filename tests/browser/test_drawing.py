"""The viewer: the same in the page and in a file, and usable in a file on its own."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from han_viz import compare, compare_many, to_html
from han_viz.render.draw import draw, draw_wordings
from han_viz.render.drawing import View
from han_viz.render.export import drawing_source
from han_viz.render.html_files import drawing_page
from tests.browser.actions import choose, explain, export, go_to, press, settle, shades
from tests.render.drawn import review, spoken, svg_shades, with_marks
from tests.samples import ENGLISH

# Each word with its place, shade and marks, and every caption, number and cell.
PICTURE = """viewer => ({
  words: [...viewer.querySelectorAll(".hv-word, .hv-cell, .hv-bar")]
    .map(each => [each.textContent, each.className.replace(" hv-twin", ""), each.style.cssText]),
  captions: [...viewer.querySelectorAll(
    ".hv-lead, .hv-heading, .hv-above, .hv-legend, .hv-pager, .hv-figures, figcaption, th"
  )].map(each => each.textContent),
})"""
# With the socket's mouth shut, whatever changes was already in the browser.
UNPLUG = "() => { window.sent = 0; WebSocket.prototype.send = () => { window.sent++ } }"


@pytest.fixture
def open_file(browser, tmp_path):
    """Opens HTML as a file. It may raise no error and ask for nothing."""
    contexts, faults = [], []

    def open_page(source, **options):
        path = tmp_path / f"opened-{len(contexts)}.html"
        path.write_text(source, encoding="utf-8")
        contexts.append(browser.new_context(**options))
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: faults.append(message.text))
        page.on("request", lambda asked: asked.url.startswith("http") and faults.append(asked.url))
        page.goto(path.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults


def picture(page):
    return page.locator(".hv-viewer").evaluate(PICTURE)


def assert_same_under(switches, page, open_file, folder):
    """Exports the page's viewer, and works each switch in both. Each must change the picture."""
    press(page, "For and against")
    expect(page.locator(".hv-reasons q").first).to_be_visible()
    file = open_file(export(page, "HTML", folder).read_text("utf-8"))
    settle(page)
    page.evaluate(UNPLUG)
    seen = [picture(page)]
    assert picture(file) == seen[0]
    for switch in switches:
        for each in (page, file):
            if isinstance(switch, str):
                each.get_by_role("button", name=switch).first.click()
            else:
                choose(each, *switch)
        assert picture(page) == picture(file), switch
        assert picture(page) != seen[-1], switch
        seen.append(picture(page))
    assert page.evaluate("window.sent") == 0


def test_the_page_and_its_file_show_the_same_under_every_switch(visit, open_file, tmp_path):
    page = visit()
    page.locator(".editor textarea").fill("Good.\n\n" * 150 + ENGLISH)
    page.locator(".editor .explain").click()
    expect(page.locator(".hv-pager").first).to_contain_text("of 153")
    switches = [
        "Attention",
        ("Scale", "Within sentence"),
        ("Scale", "Share of text"),
        ("Hop", "2"),
        "Only the 56 most attended tokens",
        "Next sentences",
        ("Scale", "Balanced"),
        ("Hop", "Mean of the hops"),
        "For and against",
        "Previous sentences",
    ]
    assert_same_under(switches, page, open_file, tmp_path)


def test_a_comparison_and_its_file_show_the_same(visit, open_file, tmp_path):
    page = visit()
    explain(page, ENGLISH)
    go_to(page, "Compare")
    expect(page.locator(".hv-badge")).to_have_text(["A", "B"])
    assert_same_under(["Difference", "Attention", "Side by side"], page, open_file, tmp_path)


def test_the_viewer_and_a_figure_choose_the_same_shades(open_file):
    drawing = draw([review(), review(name="other", hops=2)])
    views = [View(), View("attention"), View("attention", "sentence"), View("attention", "text", 2)]
    for view in views:
        in_viewer = [abs(each) for each in shades(open_file(drawing_page(drawing, view))) if each]
        in_figure = svg_shades(drawing_source(drawing, "svg", "heatmap", view))
        assert in_viewer == pytest.approx([opacity for _fill, opacity in in_figure], abs=0.011)


def test_a_file_shows_its_picture_without_scripts(open_file):
    source = to_html(review(hops=2))
    static = open_file(source, java_script_enabled=False)
    expect(static.locator("svg .word")).to_have_text(review().text.split())
    expect(static.locator("svg").last).to_be_visible()
    expect(open_file(source).locator("svg").first).to_be_hidden()


def test_a_notebook_has_a_viewer_for_each_output(open_file):
    outputs = review()._repr_html_() + spoken("😀 <b>ok</b> 좋다")._repr_html_()
    page = open_file(f'<meta charset="utf-8"><body style="color: #eee; background: #111">{outputs}')
    first, second = page.locator(".hv-viewer").all()
    expect(second.locator(".hv-word")).to_have_text(["😀", "<b>ok</b>", "좋다"])
    assert shades(first) == [0, 0, 0, 1, 0, 0, -0.5]
    expect(first).to_have_css("color-scheme", "dark")
    press(first, "Attention")
    expect(first.locator(".hv-word")).to_have_count(9)


def test_words_and_terms_explain_themselves_on_hover_focus_and_tap(open_file):
    explanation = with_marks(review(), soup={"corrected": True, "form": "soap"})
    page = open_file(to_html(explanation), has_touch=True)
    tip, term = page.locator(".hv-tip"), page.locator(".hv-term")
    page.locator(".hv-word").first.focus()
    page.keyboard.press("ArrowRight")
    expect(tip).to_contain_text("Taken for a typo, and read as soap")
    page.keyboard.press("End")
    expect(tip).to_have_text("very late −1.00 toward negative")
    for show in (lambda: page.keyboard.press("Tab"), term.hover, term.tap):
        page.keyboard.press("Escape")
        expect(tip).to_be_hidden()
        show()
        expect(tip).to_contain_text("0 is fifty-fifty")


def test_a_run_of_changed_words_has_one_frame(open_file):
    drawing = draw_wordings(review(), spoken("The soup was cold and thin", "It came very late"))
    page = open_file(drawing_page(drawing))
    expect(page.locator(".hv-changed")).to_have_text(["not bad", "cold and thin"])


def test_a_run_plays_and_its_matrix_chooses_a_model(open_file):
    page = open_file(to_html(compare_many([review(name=f"epoch-{n}") for n in (1, 2, 3)])))
    name = page.locator(".hv-name")
    page.locator("[data-name=matrix]").get_by_role("rowheader", name="epoch-2").click()
    expect(name).to_have_text("epoch-2")
    page.get_by_role("slider").press("ArrowLeft")
    expect(name).to_have_text("epoch-1")
    press(page, "Play")
    expect(name).to_have_text("epoch-3")
    press(page, "Every model")
    expect(name).to_have_count(3)


@pytest.mark.parametrize(("scheme", "width"), [("light", 390), ("dark", 1366)])
def test_a_file_passes_axe_and_fits_its_window(open_file, scheme, width):
    marked = with_marks(review(name="long-name-" * 8, hops=2), soup={"known": False})
    topics = spoken("a b", probabilities=dict.fromkeys("vwxyz", 0.2), outside_attention=0.1)
    results = [
        [marked, topics],
        compare(marked, review()),
        compare_many([marked] * 3, ordered=False),
    ]
    for result in results:
        window = {"width": width, "height": 700}
        page = open_file(drawing_page(draw(result)), color_scheme=scheme, viewport=window)
        for opener in page.locator("[aria-expanded]").all():
            opener.click()
        faults = Axe().run(page).response["violations"]
        assert [(fault["id"], fault["nodes"][0]["html"]) for fault in faults] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= width
