import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from han_viz.ui.examples import EXAMPLES
from tests.browser.actions import go_to, open_drawer, part, press, settle, text_box

NAMES = r"(han|sase)-\S+|han-\s*viz( \w+)?|\S+\.(csv|safetensors)|--[\w-]+|fact_check"
TERMS = {
    *("HAN", "SASE", "BERT", "HTML", "JSON", "CSV", "TSV", "SVG", "PNG", "PDF", "LaTeX", "xlsx"),
    *("English", "Ctrl", "Enter", "Shift", "UTF", "PyTorch", "Excel"),
}
# Both are Streamlit's. axe knows a skip link by its place before other links, and cannot see ours.
_NOT_OURS = {"presentation-role-conflict": "stFileUploaderDropzone", "region": "stSkipToContent"}
SHOWN = """root => {
  const words = node => {
    if (node.nodeType === Node.TEXT_NODE) return node.data;
    const hidden = "style, script, textarea, code, table[role=grid], [data-testid=stIconMaterial]";
    if (node.matches?.(hidden)) return "";
    const style = node.nodeType === Node.ELEMENT_NODE && getComputedStyle(node);
    if (style && (style.display === "none" || style.fontSize === "0px")) return "";
    const own = node.value ? "" : (node.getAttribute?.("placeholder") ?? "");
    return [own, ...[...(node.shadowRoot ?? node).childNodes].map(words)].join(" ");
  };
  return words(root);
}"""


def english_in(text):
    return sorted({*re.findall(r"[A-Za-z]{3,}", re.sub(NAMES, "", text))} - TERMS)


def faults_of_ours(page):
    found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    return [
        (fault["id"], node["html"][:120])
        for fault in found
        for node in fault["nodes"]
        if fault["id"] not in _NOT_OURS or _NOT_OURS[fault["id"]] not in node["html"]
    ]


def test_the_page_follows_a_korean_browser_leaves_no_english_and_is_accessible(visit):
    page = visit(locale="ko-KR", viewport={"width": 390, "height": 800}, color_scheme="dark")

    def check():
        settle(page)
        main = page.get_by_test_id("stMain")
        assert english_in(main.evaluate(SHOWN)) == []
        assert main.evaluate("main => main.scrollWidth <= main.clientWidth")
        assert faults_of_ours(page) == []

    page.locator(".hv-segments button").last.click()
    page.locator(".hv-opener").first.click()
    page.locator("button.hv-name").first.click()
    part(page, "trust").locator("label").click()
    expect(part(page, "curve-1").locator(".scatterlayer")).to_be_visible()
    file = {"name": "그림", "mimeType": "text/plain", "buffer": b"\x89\0\0\1\0"}
    page.locator(".editor input[type=file]").set_input_files(file)
    expect(page.get_by_role("alert")).to_contain_text("텍스트 파일")
    page.locator("[popovertarget=examples]").click()
    check()
    page.keyboard.press("Escape")
    go_to(page, "비교")
    expect(page.locator(".hv-figures")).to_be_visible()
    page.locator(".hv-opener").last.click()
    page.locator("[popovertarget=models]").click()
    check()
    page.keyboard.press("Escape")
    go_to(page, "데이터셋")
    page.get_by_role("button", name="한국어 예시").click()
    expect(part(page, "subject").locator("blockquote").first).to_be_visible()
    check()


def test_the_english_page_is_accessible_and_its_example_follows_the_language(visit):
    page = visit()
    open_drawer(page, "More")
    settle(page)
    assert faults_of_ours(page) == []
    press(page, "한국어")
    expect(text_box(page)).to_have_value(EXAMPLES["Everyday"]["배달"])
    expect(page.locator(".hv-name").first).to_have_text("han-ko-everyday")
    text_box(page).fill("직접 쓴 글")
    press(page, "English")
    expect(page.get_by_role("link", name="Inspect")).to_be_visible()
    expect(text_box(page)).to_have_value("직접 쓴 글")
