import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.actions import download, go_to, part, settle
from tests.samples import Markup

NAMES = r"(han|sase)-\S+|han-viz( \w+)?|\S+\.(csv|safetensors)|--[\w-]+|fact_check"
TERMS = {
    *("HAN", "SASE", "BERT", "HTML", "JSON", "CSV", "TSV", "SVG", "PNG", "PDF", "LaTeX", "xlsx"),
    *("English", "Ctrl", "Enter", "Shift", "UTF", "PyTorch", "Excel"),
}
_STREAMLITS = "presentation-role-conflict", True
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
    """All that axe-core finds, but for the role that Streamlit gives to a drop zone."""
    found = Axe().run(page, options={"resultTypes": ["violations"]}).response["violations"]
    return [
        (fault["id"], node["html"][:120])
        for fault in found
        for node in fault["nodes"]
        if (fault["id"], "stFileUploaderDropzone" in node["html"]) != _STREAMLITS
    ]


def test_the_page_follows_a_korean_browser_leaves_no_english_and_is_accessible(visit, tmp_path):
    phone = {"viewport": {"width": 390, "height": 800}, "color_scheme": "dark"}
    page, other = visit(locale="ko-KR", **phone), visit()

    def check():
        settle(page)
        main = page.get_by_test_id("stMain")
        assert english_in(main.evaluate(SHOWN)) == []
        assert main.evaluate("main => main.scrollWidth <= main.clientWidth")
        assert faults_of_ours(page) == []

    expect(part(page, "verdict-han").locator(".hv-label")).to_have_text("긍정")
    part(page, "heatmap-han").get_by_role("button", name="찬성과 반대").click()
    page.get_by_text("이 그림을 믿어도 될까요?").first.click()
    expect(part(page, "findings-han")).to_contain_text("켄달")
    check()
    saved = download(page, "강조 표시 HTML", tmp_path).read_text("utf-8")
    assert english_in(Markup(re.sub(r"(?s)<(style|script)>.*?</\1>", "", saved)).all_text) == []
    go_to(page, "비교")
    expect(part(page, "pairs")).to_be_visible()
    check()
    go_to(page, "여러 모델")
    expect(part(page, "many-pictures")).to_be_visible()
    expect(page.get_by_role("radio", name="기여도")).to_be_checked()  # as on the page before
    check()
    go_to(page, "데이터셋")
    page.get_by_role("button", name="한국어 예시").click()
    expect(part(page, "row-heatmap-0")).to_be_visible()
    check()

    expect(other.get_by_role("link", name="Inspect")).to_be_visible()  # each visitor has their own
    other.get_by_role("button", name="한국어").click()
    expect(part(other, "verdict-han").locator(".hv-label")).to_have_text("긍정")
    expect(other.get_by_role("radio", name="기여도")).to_be_checked()
