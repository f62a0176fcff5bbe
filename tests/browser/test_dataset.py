import csv
from itertools import pairwise

from playwright.sync_api import expect

from tests.browser.actions import (
    assert_verdict,
    download,
    drop,
    go_to,
    part,
    pick,
    plot,
    settle,
)
from tests.samples import Markup

WRONG = "정말 재밌었어요; 강력 추천합니다!"
ROWS = [
    ("정말 재밌고 감동적인 영화였다", 1),
    ("시간이 아까운 최악의 영화", 0),
    (WRONG, 0),
    ("", 1),
    ("=최악 <b>지루하다</b><br />정말", 0),
    ("최고의 명작입니다", 0),
]


def kind(page, name):
    settle(page)
    page.get_by_role("radio", name=name).click()


def shown(page):
    return part(page, "row-heatmap-0").locator(".hv-text")


def listed(page):
    return part(page, "listing").locator("td.hv-column-row")


def test_a_cp949_file_goes_from_upload_to_a_report_and_no_choice_is_lost(visit, bundled, tmp_path):
    page = visit()
    go_to(page, "Dataset")
    lines = [
        "겨울 리뷰 모음",
        "",
        "번호;리뷰;Label ",
        *(f'{i};"{t}";{n}' for i, (t, n) in enumerate(ROWS)),
    ]
    drop(page, "dataset", "리뷰.csv", "\r\n".join(lines).encode("cp949"))
    expect(part(page, "layout")).to_contain_text("CP949, header in row 3, text from '리뷰'")
    expect(part(page, "scores")).to_contain_text("Accuracy of han-ko50.0%")
    expect(part(page, "unscored")).to_contain_text("No prediction for row 7")
    expect(plot(page, "calibration")).to_be_visible()
    expect(part(page, "listing")).to_contain_text("=최악 <b>지루하다</b> 정말")
    drop(page, "dataset", "photo.csv", b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00")
    expect(part(page, "refusal-dataset")).to_contain_text("not a text file")

    kind(page, "Confident errors · 2")
    for order in ("ascending", "descending"):
        part(page, "listing").get_by_role("button", name="Row", exact=True).click()
        expect(part(page, "listing").locator(f"[aria-sort={order}]")).to_be_visible()
    expect(listed(page)).to_have_text(["9", "6"])
    settle(page)
    report = Markup(download(page, "Report of 2 rows", tmp_path).read_text("utf-8"))
    assert report.heatmap_text == ROWS[5][0] + WRONG
    page.get_by_role("checkbox", name="Tick row 9").click()
    page.get_by_role("button", name=WRONG).click()
    expect(shown(page)).to_have_text([WRONG])
    assert_verdict(part(page, "row-verdict-0"), bundled("han-ko").explain(WRONG))
    for search, count in (("강력", 1), ("", 2)):
        page.get_by_role("textbox", name="Search").fill(search)
        page.keyboard.press("Enter")
        expect(page.get_by_role("radio", name=f"Confident errors · {count}")).to_be_checked()
        expect(listed(page)).to_have_count(count)

    page.get_by_role("button", name="Open in Inspect").click()
    expect(page.get_by_role("textbox", name="Text")).to_have_value(WRONG)
    go_to(page, "Dataset")
    expect(listed(page)).to_have_text(["9", "6"])
    expect(page.get_by_role("checkbox", name="Tick row 9")).to_be_checked()
    expect(shown(page)).to_have_text([WRONG])
    kind(page, "For and against")
    expect(part(page, "row-heatmap-0").locator(".hv-evidence").first).to_be_visible()
    settle(page)
    with download(page, "Predictions as CSV", tmp_path).open(encoding="utf-8-sig") as stream:
        rows = [*csv.DictReader(stream)]
    assert [row["리뷰"] for row in rows[2:5]] == [WRONG, "", f"'{ROWS[4][0]}"]
    assert [row["prediction"] for row in rows[2:5]] == ["positive", "", "negative"]


def test_the_example_leads_from_a_cell_and_a_word_to_their_texts(visit):
    page = visit(viewport={"width": 1280, "height": 600})
    go_to(page, "Dataset")
    page.get_by_role("button", name="English example").click()
    part(page, "section-texts").get_by_role("button", name="Next").click()
    expect(listed(page).first).to_have_text("12")
    settle(page)
    part(page, "confusion").get_by_title("negative, predicted positive").click()
    expect(part(page, "row-title")).to_contain_text("labelled negative")
    expect(part(page, "listing")).to_be_in_viewport()
    expect(part(page, "row-verdict-0").locator(".hv-label")).to_have_text("positive")
    kind(page, "Speak most for each label")
    part(page, "attended").locator(".hv-of-contribution").get_by_role(
        "button", name="waste"
    ).click()
    expect(shown(page).filter(has_text="waste")).to_have_count(1)

    settle(page)
    page.get_by_role("combobox", name="Second model").click()
    choice = page.get_by_role("option", name="sase-en", exact=True)
    expect(choice).to_be_visible()
    page.get_by_test_id("stMain").dispatch_event("scroll")  # late news of a move before the click
    choice.click()
    expect(part(page, "scores")).to_contain_text("Accuracy of sase-en")
    expect(page.get_by_role("radio", name="Disagreements")).to_be_visible()
    page.get_by_text("Change how the file is read").click()
    pick(page, "Label column", "No labels")
    expect(plot(page, "distribution").locator(".point").first).to_be_visible()
    drop(page, "dataset", "many.txt", b"a text\n" * 50_001)
    expect(part(page, "refusal-dataset")).to_contain_text("han-viz predict")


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
