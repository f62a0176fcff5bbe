import io
import json

import numpy as np
import pandas as pd
import pytest
from markupsafe import Markup
from scipy.stats import fisher_exact

import han_viz
from han_viz import HanVizError
from han_viz.data.slices import date_slice
from han_viz.data.subjects import find_subjects
from han_viz.progress import Progress
from han_viz.render.subjects import summary_page
from tests.dataset.samples import counting, deliveries


def counts(texts, model, **options):
    found = han_viz.subjects(pd.DataFrame({"text": texts}), model, **options)
    return {name: tuple(rest) for name, *rest, _quote in found.to_numpy().tolist()}


def counter_of(frame):
    return find_subjects(frame, counting(), (), None, "month", {}, Progress(False)).counter


TEXTS = [
    "The pizza was tasty, but the delivery was late.",
    "The pizzas were cold. The driver was kind.",
    "The delivery was quick, and the driver was rude.",
    "The pizza is in the box. It was superb.",
    "The driver was rude, but the driver was quick.",
]


def test_a_subject_takes_the_side_of_its_own_clause():
    assert counts(TEXTS, counting()) == {
        "driver": (3, 2, 2),
        "pizza": (3, 1, 1),
        "delivery": (2, 1, 1),
    }


def test_a_korean_review_counts_once_each_way():
    texts = ["맛있는데 배달이 늦어요", "배달이 빠르고 맛있어요", "배달이 늦어서 식었어요"]
    assert counts(texts, counting("ko")) == {"배달": (3, 2, 1), "맛": (2, 0, 2)}
    assert counts(texts, counting("ko"), themes={"온도": ["식다"]})["온도"] == (1, 1, 0)


def test_a_theme_counts_each_text_once_and_takes_the_place_of_its_words():
    themes = {"service": ["Delivery", "drivers", "driver"], "packing": ["the box"]}
    assert counts(TEXTS, counting(), themes=themes) == {
        "service": (4, 3, 3),
        "packing": (1, 0, 0),
        "pizza": (3, 1, 1),
    }
    with pytest.warns(UserWarning, match="No text has a word of the theme “x”"):
        counts(TEXTS, counting(), themes={"x": ["delivry"]})
    for faulty in ({"x": "delivery"}, {"x": []}, ["delivery"]):
        with pytest.raises(HanVizError, match="Each theme needs a name and a list of words"):
            counts(TEXTS, counting(), themes=faulty)


def test_counts_by_columns_are_those_of_the_texts():
    frame = deliveries()
    found = han_viz.subjects(frame, counting(), by=["shop", "date"])
    assert [*found] == ["subject", "shop", "date", "texts", "negative", "positive", "quote"]
    late = frame.review.str.contains("late").groupby([frame.shop, frame.date.str[:7]]).sum()
    delivery = found[found.subject == "delivery"].set_index(["shop", "date"])
    assert delivery.negative.to_dict() == late.to_dict()
    assert delivery.quote["Station", "2026-03"] == "the delivery was late."
    with pytest.raises(HanVizError, match="no column 'town'"):
        han_viz.subjects(frame, counting(), by="town")
    with pytest.raises(HanVizError, match="a negative and a positive label"):
        han_viz.subjects(frame, counting(labels="abc"))


def test_a_planted_surge_comes_first_with_fishers_p_value():
    frame = deliveries()
    (surge,) = counter_of(frame).surges
    assert (surge.subject, [*surge.where.values()]) == ("delivery", [["Station"], ["2026-03"]])
    march = frame[frame.date.str.startswith("2026-03")]
    table = pd.crosstab(march.shop == "Station", march.review.str.contains("late"))
    assert surge.here == (table.loc[True, True], 30)
    assert surge.p_value == pytest.approx(fisher_exact(table, alternative="greater").pvalue)


def test_a_complaint_that_names_no_subject_of_its_own_is_found_by_its_word():
    frame = deliveries(surge=0)
    planted = frame.index[(frame.shop == "Market") & frame.date.str.startswith("2026-02")][:12]
    frame.loc[planted, "review"] = "The pizza was awful."
    counter = counter_of(frame)
    assert [surge.sentence() for surge in counter.surges] == [
        "Market, 2026-02: 12 of 30 texts (40%) complain with the word “awful”, most often of "
        "“pizza”, against 0% elsewhere."
    ]
    assert [subject.name for subject in counter.ranked] == ["awful", "pizza", "delivery"]
    assert "awful" not in han_viz.subjects(frame, counting()).subject.tolist()


@pytest.mark.parametrize("seed", range(5))
def test_with_the_shops_shuffled_nothing_is_flagged(seed):
    frame = deliveries()
    frame["shop"] = np.random.default_rng(seed).permutation(frame.shop)
    assert counter_of(frame).surges == []


def test_a_few_texts_are_no_surge_and_without_shops_a_month_can_be_one():
    calm = deliveries(surge=0)
    calm.loc[len(calm)] = ["2026-03-01", "Kiosk", "The delivery was late."]
    assert counter_of(pd.concat([calm, calm.tail(1), calm.tail(1)])).surges == []
    frame = deliveries(surge=0.8)
    (surge,) = counter_of(frame[frame.shop == "Station"]).surges
    assert [*surge.where.values()] == [["2026-03"]]


def test_the_page_to_send_on_has_counts_trends_quotes_and_filters_as_text():
    frame = deliveries().replace("Station", "<img src=x>")
    counter = counter_of(frame)
    page = summary_page("<b>.csv", "counting", ["shop: <i>"], [], *counter.summary())
    words = Markup(page[page.index("<main") : page.index("</main")]).striptags()
    assert "<img src=x>, 2026-03 “delivery” is blamed in" in words
    assert "600 texts, read by counting. Filters: shop: <i>." in words
    assert (page.count("<blockquote"), page.count("<polyline")) == (4, 4)
    assert "<img src=x" not in page
    assert "<button" not in page[page.index("<main") : page.index("</main")]


@pytest.mark.parametrize(
    "cells",
    [
        ["2026-03-31", "2026-04-01 00:10:00+09:00", "2026-04-14T23:00:00Z"],
        ["2026. 3. 31. 오후 2:10", "2026년 4월 1일", "2026/04/14"],
        ["31/03/2026", "01/04/2026", "14/04/2026"],
        ["3/31/26 9:15 PM", "4/1/26 9:15 AM", "4/14/26"],
        ["March 31, 2026", "April 1, 2026", "April 14, 2026"],
        ["20260331", "20260401", "20260414"],
    ],
)
def test_dates_as_people_write_them_go_by_month_or_week(cells):
    months, weeks = (date_slice("", "", [*cells, ""], period) for period in ("month", "week"))
    assert (months.groups, [*months.codes]) == (["2026-03", "2026-04", ""], [0, 1, 1, 2])
    assert (weeks.groups[:2], np.ptp(weeks.positions)) == (["2026-03-30", "2026-04-13"], 2)
    assert not months.notice


def test_other_numbers_are_no_dates_and_a_doubt_is_said():
    for cells in (["1.2.10", "3.4.11"], ["202611", "202612"], ["4.5", "3"], ["2025", "2026"]):
        assert date_slice("", "", cells, "month") is None
    assert "month first" in date_slice("", "", ["01/02/2026", "03/04/2026"], "month").notice


def test_the_command_takes_the_everyday_model_and_writes_a_table_or_a_page(cli, tmp_path):
    texts = ["The pizza was delicious, but the delivery was terrible."] * 2
    pd.DataFrame({"shop": ["=a", "b"], "review": texts}).to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "t.json").write_text(json.dumps({"음식": ["pizza"]}), "utf-8")
    printed = cli("subjects", "a.csv", "--by", "shop", "--themes", "t.json")
    assert "han-en-everyday" in printed.err
    assert pd.read_csv(io.StringIO(printed.out)).iloc[::2, :5].to_numpy().tolist() == [
        ["음식", "'=a", 1, 0, 1],
        ["delivery", "'=a", 1, 1, 0],
    ]
    cli("subjects", "a.csv", "-o", "a.html")
    assert "praise and blame in a.csv" in (tmp_path / "a.html").read_text("utf-8")
    assert "one of the inputs" in cli("subjects", "a.csv", "-o", "a.csv", status=2).err
