import csv
import io
import json
import zlib

import pytest
from markupsafe import Markup
from streamlit.testing.v1 import AppTest

from han_viz.data.corpus import Row
from han_viz.data.findings import Filter
from han_viz.data.predictions import Predictions
from han_viz.data.strongest_phrases import StrongestPhrases
from han_viz.ui.session import Session
from han_viz.ui.views.dataset.downloads import _table_file
from han_viz.ui.views.dataset.study import Study
from tests.dataset.samples import counting, deliveries

LABELLED = """text,shop,label
The film was superb.,a,1
The box was tasty.,a,0
The film was awful.,b,0
The driver was late and cold.,b,1
It is a film.,b,spam
The pizzas were kind.,b,
"""


def dataset_page():
    from han_viz.ui.views.dataset.page import dataset_page

    dataset_page()


@pytest.fixture
def opened(app):
    def open_file(text, model=None):
        page = AppTest.from_function(dataset_page, default_timeout=120)
        page.session_state["session"] = Session(uploads={model.name: model} if model else {})
        page.run().file_uploader[0].set_value(("a.csv", text.encode(), "text/csv")).run()
        if model:
            page.selectbox("first-model").select(model.name).run()
        assert not page.exception
        return page

    return open_file


def markup(page, key=""):
    assert not page.exception
    parts = (part for part in page.get("bidi_component") if part.proto.id.endswith(key))
    return " ".join(
        json.loads(zlib.decompress(part.proto.bytes)).get("markup", "") for part in parts
    )


def said(page, key=""):
    return Markup(markup(page, key).replace("<", " <")).striptags()


def study(page):
    return page.session_state.session.part(Study)


def listed(page):
    """The number of listed texts, as the page gives it."""
    box = page.selectbox("texts-kind")
    return int(box.options[box.index].split("· ")[1].replace(",", ""))


def click(page, **selection):
    study(page).on_count({"kind": "select", "value": json.dumps(selection)})
    return page.run()


def test_a_stopped_run_goes_on_and_gives_the_librarys_numbers():
    texts = ["The film was superb.", "", "It was awful."] * 400
    run, reports = Predictions(counting(), [Row(n, t, "", ()) for n, t in enumerate(texts)]), []
    with pytest.raises(ZeroDivisionError):
        run.finish(lambda share: 1 / 0)
    run.finish(reports.append)
    assert (reports, len(run.unread.lines), run.of(1)) == ([1], 400, None)
    assert [run.of(0), run.of(1199)] == counting().predict([texts[0], texts[2]])


def test_the_page_opens_on_the_surge_and_filters_combine_in_any_order(opened):
    frame = deliveries()
    page = opened(frame.to_csv(index=False), counting())
    is_late, is_station = frame.review.str.contains("late"), frame.shop == "Station"
    surge = (is_late & is_station & frame.date.str.startswith("2026-03")).sum()
    first_line = f"Station, 2026-03 “delivery” is blamed in {surge} of 30 texts"
    assert said(page, "subjects").startswith(first_line)
    assert "Quotes from Station, 2026-03" in said(page, "subject")
    click(page, subject="delivery", side="negative", where={"column 1": ["Station"]})
    assert listed(page) == (is_late & is_station).sum()

    page.text_input("texts-search").set_value("COLD").run()
    is_cold = frame.review.str.contains("cold")
    assert listed(page) == (is_late & is_station & is_cold).sum()
    page.button("selection").click().run()
    page.multiselect("filter-prediction").select("negative").run()
    page.selectbox("filter-column").select("column 1").run()
    page.multiselect("filter-column 1").select("Market").run()
    assert listed(page) == (is_cold & (frame.shop == "Market")).sum()
    assert "is blamed in" not in said(page)
    page.text_input("texts-search").set_value("").run()
    page.button("clear-prediction").click().run()
    page.multiselect("filter-column 1").set_value(["Station"]).run()
    assert first_line in said(page, "subjects")


def test_a_theme_joins_subjects_and_lasts_for_the_next_file(opened):
    page = opened(LABELLED, counting())
    page.multiselect("theme-words").set_value(["film", "pizza"])
    page.text_input("theme-name").set_value("goods")
    page.button("join-theme").click().run()
    assert "goods 4 1 2" in said(page, "subjects")
    page.button("close-file").click().run()
    assert (said(page), study(page).content) == ("", None)
    page.file_uploader[0].set_value(("b.txt", b"The pizza was cold.\n" * 2, "")).run()
    assert "goods 2 2 0" in said(page, "subjects")


def test_scores_follow_corrections_and_filters_and_are_sliced(opened):
    model = counting()
    model.caution = "Its vocabulary was guessed."
    page = opened(LABELLED, model)
    assert "counting: Its vocabulary was guessed." in said(page)
    assert "Accuracy" not in said(page)
    page.segmented_control("dataset-tab").set_value("check").run()
    for words in ("0 = negative, 1 = positive", "1 row is left out", "having no label: row 7"):
        assert words in said(page, "unscored")
    assert "Accuracy of counting 50.0%" in said(page)
    assert listed(click(page, cell=[0, 2])) == 1
    page.selectbox("meaning-0-2").select("neutral").run()
    assert "Accuracy of counting 60.0%" in said(page)
    assert "a 2 1 50.0% 9% – 91% b 3 1 66.7%" in said(page, "slices")
    assert listed(click(page, where={"column 1": ["b"]}, kind="errors")) == 1
    page.text_input("texts-search").set_value("film").run()
    assert "Accuracy of counting 100.0%" in said(page)

    page.selectbox("second-model").select("han-en").run()
    page.button("compare-attention").click().run()
    assert "Accuracy of han-en 100.0%" in said(page)
    assert "Disagreements 1" in said(page)
    assert "correlation over 3 texts" in said(page)
    page.button("measure").click().run()
    assert "Means over 3 texts" in said(page, "faithfulness")


def test_search_finds_every_form_and_a_word_can_be_removed(opened):
    texts = ["치킨이 식었어요", "식은 치킨이 늦어요", "식당이 맛있어요", "배달이 빠르다"]
    page = opened("\n".join(["text", *texts]), counting("ko"))
    page.text_input("texts-search").set_value("식다").run()
    assert listed(page) == listed(click(page, word="식다")) == 2
    page.button("remove-word").click().run()
    assert "flips in 1 of 2 texts" in page.button("flipped").label
    page.button("flipped").click().run()
    assert study(page).selection == Filter(word="식다", lines=[2])


def test_the_page_takes_the_everyday_model_and_never_changes_it(opened):
    page = opened(
        "text,label\nBoth strikers were injured.,sport\nThe chipmaker delayed its launch.,tech\n"
    )
    assert page.selectbox("first-model").value == "han-en-everyday"
    assert "labels (sport, tech) are not those of han-en-everyday" in said(page)
    assert "Or choose han-en-" in said(page)
    page.session_state.session.uploads["counting"] = counting(labels=["sport", "x", "tech"])
    assert page.run().selectbox("first-model").value == "han-en-everyday"
    page.selectbox("first-model").select("han-ko").run()
    assert "For English, use han-en-everyday" in page.error[0].value
    assert not markup(page, "listing")


def test_a_download_follows_the_filter_and_has_the_strongest_phrases(opened):
    content = study(opened(deliveries().to_csv(index=False), counting())).content
    place = next(n for n, row in enumerate(content.rows) if "tasty, but" in row.text)
    predictions = Predictions(counting(), content.rows)
    predictions.finish(print)
    (phrases := StrongestPhrases(predictions)).finish([place], print)
    data = _table_file(content.corpus.table, predictions, [place], phrases, "a.csv")
    (row,) = csv.DictReader(io.StringIO(data.decode("utf-8-sig")))
    assert row["review"] == content.rows[place].text
    assert (row["phrase_positive"].split()[-1], row["phrase_negative"].split()[-1]) == (
        "tasty",
        "late",
    )
