import csv
import gzip
from itertools import pairwise

from playwright.sync_api import expect

from tests.browser.actions import (
    assert_verdict,
    download,
    drop,
    go_to,
    part,
    plot,
    settle,
    wait_for,
)
from tests.samples import Markup

WRONG = "정말 재밌었어요; 강력 추천합니다!"
ROWS = [
    ("정말 재밌고 감동적인 영화였다", 1),
    ("시간이 아까운 최악의 영화", 0),
    (WRONG, 0),
    ("", 1),
    ("=최악 <b>지루하다</b>", 0),
    ("최고의 명작입니다", 0),
]


def kind(page, name):
    settle(page)
    page.get_by_role("radio", name=name).click()


def shown(page):
    return part(page, "row-heatmap-0").locator(".hv-text")


def click_row(page, place):
    """The table is a canvas."""
    settle(page)
    page.locator(".dvn-scroller").click(position={"x": 300, "y": 52 + 35 * place})


def test_a_cp949_file_goes_from_upload_to_a_confident_errors_heatmap(visit, bundled, tmp_path):
    page = visit()
    go_to(page, "Dataset")
    lines = [
        "겨울 리뷰 모음",
        "",
        "번호;리뷰;Label ",
        *(f'{i};"{t}";{n}' for i, (t, n) in enumerate(ROWS)),
    ]
    drop(page, "dataset", "리뷰.csv", "\r\n".join(lines).encode("cp949"))
    expect(part(page, "scores")).to_contain_text("Accuracy of han-ko50.0%")
    expect(page.get_by_role("alert")).to_contain_text("line 7")
    expect(plot(page, "calibration")).to_be_visible()

    drop(page, "dataset", "photo.csv", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00")
    expect(part(page, "refusal-dataset")).to_contain_text("not a text file")
    kind(page, "Confident errors · 2")
    errors = sorted(
        map(bundled("han-ko").explain, [WRONG, ROWS[5][0]]),
        key=lambda s: s.probabilities["negative"],
    )
    expect(shown(page)).to_have_text([errors[0].text])
    click_row(page, 1)
    expect(shown(page)).to_have_text([errors[1].text])
    assert_verdict(part(page, "row-verdict-0"), errors[1])

    report = Markup(download(page, "Report of 2 rows", tmp_path).read_text("utf-8"))
    assert report.heatmap_text == errors[0].text + errors[1].text
    with download(page, "Predictions as CSV", tmp_path).open(encoding="utf-8-sig") as stream:
        rows = [*csv.DictReader(stream)]
    assert [row["리뷰"] for row in rows[2:5]] == [WRONG, "", "'=최악 <b>지루하다</b>"]
    assert [row["prediction"] for row in rows[2:5]] == ["positive", "", "negative"]

    page.get_by_role("button", name="Open in Inspect").click()
    wait_for(page, errors[1].text)
    go_to(page, "Dataset")
    expect(part(page, "scores")).to_contain_text("50.0%")


def test_the_example_leads_from_a_cell_and_a_word_to_their_texts(visit):
    page = visit()
    go_to(page, "Dataset")
    page.get_by_role("button", name="English example").click()
    part(page, "confusion").get_by_title("negative, predicted positive").click()
    expect(part(page, "row-title")).to_contain_text("labelled negative")
    expect(part(page, "row-verdict-0").locator(".hv-label")).to_have_text("positive")
    settle(page)
    part(page, "attended").get_by_role("button", name="waste").click()
    expect(shown(page).filter(has_text="waste")).to_have_count(1)

    page.get_by_role("combobox", name="Second model").click()
    page.get_by_role("option", name="sase-en", exact=True).click()
    expect(part(page, "scores")).to_contain_text("Accuracy of sase-en")
    expect(page.get_by_role("radio", name="Disagreements")).to_be_visible()
    settle(page)
    page.get_by_role("combobox", name="Label column").click()
    page.get_by_role("option", name="No labels").click()
    expect(plot(page, "distribution").locator(".point")).to_have_count(2)

    drop(page, "dataset", "many.txt", b"a text\n" * 50_001)
    expect(part(page, "refusal-dataset")).to_contain_text("han-viz predict")
    drop(page, "dataset", "hollow.gz", gzip.compress(b"\n" * 10_000_000) * 100)
    expect(part(page, "refusal-dataset")).to_contain_text("5,000,000 lines")


def test_figures_download_and_the_svg_fits_its_frame(visit, browser, tmp_path):
    page = visit()
    settle(page)
    with page.expect_download() as started:
        plot(page, "bars-han").hover()
        plot(page, "bars-han").locator(".modebar-btn").first.click()
    assert started.value.path().read_bytes().startswith(b"\x89PNG")
    page.get_by_role("button", name="Figures").click()
    assert download(page, "Matrix as SVG", tmp_path).name == "sase-en-matrix.svg"
    with page.expect_download() as started:
        page.get_by_role("button", name="Heatmap as SVG").first.click()
    page.set_content(started.value.path().read_text("utf-8"))
    boxes = page.locator(".words text").evaluate_all(
        "words => words.map(word => word.getBoundingClientRect().toJSON())"
    )
    assert max(box["right"] for box in boxes) < 720
    neighbours = [(a, b) for a, b in pairwise(boxes) if a["top"] == b["top"]]
    assert max(a["right"] - b["left"] for a, b in neighbours) < 2
