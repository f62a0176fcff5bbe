import csv

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.browser.actions import (
    assert_verdict,
    download,
    drop,
    go_to,
    panel,
    part,
    pick,
    plot,
    press,
    text_box,
)

WRONG = "정말 재밌었어요; 강력 추천합니다!"
ROWS = [
    ("정말 재밌고 감동적인 영화였다", 1),
    ("시간이 아까운 최악의 영화", 0),
    (WRONG, 0),
    ("", 1),
    ("=최악 <x> 지루하다<br />정말", 0),
    ("최고의 명작입니다", 0),
]


def listed(page):
    return part(page, "listing").locator("td.hv-column-row")


def test_the_example_leads_from_its_surge_to_the_texts_and_a_page_to_send_on(visit, tmp_path):
    page = visit(viewport={"width": 1280, "height": 720})
    go_to(page, "Dataset")
    press(page, "English example")
    surge = part(page, "subjects").locator(".hv-surges button").first
    expect(surge).to_contain_text("Station, 2026-03 “delivery” is blamed in")
    expect(surge).to_be_in_viewport()
    expect(part(page, "subject").locator("blockquote")).to_have_count(3)
    expect(part(page, "subject").locator("blockquote .hv-negative").first).to_be_visible()
    options = {"runOnly": ["wcag2a", "wcag2aa"]}
    found = Axe().run(page, context=".st-key-view-subjects", options=options)
    assert not found.violations_count, found.generate_report()

    surge.click()
    expect(part(page, "selection")).to_contain_text(
        "Blames “delivery” · date: 2026-03 · shop: Station"
    )
    expect(part(page, "listing")).to_be_in_viewport()
    expect(part(page, "listing").get_by_role("button", name="delivery")).to_have_count(10)
    press(part(page, "subjects"), "pizza")
    expect(part(page, "subject").get_by_role("heading")).to_have_text("pizza")

    page.get_by_role("textbox", name="Search").fill("late")
    page.keyboard.press("Enter")
    expect(part(page, "listing").get_by_role("button", name="late")).to_have_count(10)
    page.goto(download(page, "Page to send on", tmp_path).as_uri())
    expect(page.locator("main")).to_contain_text("Filters: Has “late”.")
    expect(page.locator(".hv-subject").first.locator("polyline")).to_have_count(2)


def test_a_cp949_file_goes_from_upload_to_a_report_and_no_choice_is_lost(visit, bundled, tmp_path):
    page = visit()
    go_to(page, "Dataset")
    lines = ["번호;리뷰;Label ", *(f'{i};"{t}";{n}' for i, (t, n) in enumerate(ROWS))]
    drop(page, "dataset", "리뷰.csv", "\r\n".join(lines).encode("cp949"))
    expect(part(page, "notices")).to_contain_text("No prediction for row 5")
    expect(part(page, "listing")).to_contain_text("=최악 <x> 지루하다 정말")
    page.get_by_role("radio", name="Check the model").click()
    expect(part(page, "scores")).to_contain_text("Accuracy of han-ko-everyday50.0%")
    expect(plot(page, "calibration")).to_be_visible()
    part(page, "confusion").get_by_role("button", name="2 negative, predicted positive").click()
    expect(listed(page)).to_have_count(2)
    part(page, "selection").get_by_role("button").click()
    expect(listed(page)).to_have_count(6)
    pick(page, "Kind of text", "Errors · 3")
    for order in ("ascending", "descending"):
        press(part(page, "listing"), "Row")
        expect(part(page, "listing").locator(f"[aria-sort={order}]")).to_be_visible()
    expect(listed(page)).to_have_text(["7", "5", "4"])
    page.get_by_role("checkbox", name="Tick row 7").click()
    page.get_by_role("button", name=WRONG).click()
    expect(part(page, "row-title")).to_contain_text("Row 4, labelled negative")
    assert_verdict(panel(page, "han-ko-everyday"), bundled("han-ko-everyday").explain(WRONG))

    page.get_by_role("button", name="Open in Inspect").click()
    expect(text_box(page)).to_have_value(WRONG)
    go_to(page, "Dataset")
    expect(listed(page)).to_have_text(["7", "5", "4"])
    expect(part(page, "listing")).to_be_in_viewport()
    expect(page.get_by_role("checkbox", name="Tick row 7")).to_be_checked()
    part(page, "downloads-menu").get_by_role("button").click()
    with download(page, "as CSV", tmp_path).open(encoding="utf-8-sig") as stream:
        rows = [(row["리뷰"], row["prediction"]) for row in csv.DictReader(stream)]
    assert rows == [(WRONG, "positive"), ("", ""), (ROWS[5][0], "positive")]
    report = download(page, "Report of 1 ticked row", tmp_path).read_text("utf-8")
    assert "Row 7, labelled negative" in report
    assert "Row 4" not in report
