"""The page's account of how it read a file, its questions, and its controls."""

import gzip

import pytest
from streamlit.testing.v1 import AppTest

from han_viz import HanVizError
from han_viz.ui.views.dataset.sheet import Sheet
from tests.tables.samples import SAID, read, workbook


def reading_page(needs_labels):
    import streamlit as st

    from han_viz.ui.views.dataset.layout import choose_layout
    from han_viz.ui.views.dataset.sheet import drop_sheet, open_sheets

    drop_sheet("A file", "train")
    sheet = st.session_state.shown = open_sheets().get("train")
    st.session_state.is_ready = sheet and choose_layout(sheet, needs_labels=needs_labels)


@pytest.fixture
def said(monkeypatch):
    """The lines and notices that the page last showed."""
    lines = []

    def notes(_key, plain, warnings):
        lines[:] = plain + warnings

    monkeypatch.setattr("han_viz.ui.views.dataset.layout.notes", notes)
    return lines


def dropped(data, needs_labels=False, page=None):
    page = page or AppTest.from_function(reading_page, args=[needs_labels], default_timeout=120)
    data = data if isinstance(data, bytes) else data.encode()
    page.run().file_uploader[0].set_value(("a.csv", data, "text/csv")).run()
    assert not page.exception
    return page


def texts(page):
    return [row.text for row in page.session_state.shown.content.rows]


def test_the_page_asks_in_doubt_and_every_guess_can_be_overruled(said):
    page = dropped("ask,reply\nIt isn’t any good,It is a fine place\n")
    assert "Which column holds the texts?" in page.markdown[0].value
    assert (page.session_state.is_ready, texts(page)) == (False, [])
    page.selectbox("text-column").select(0).run()
    assert said[0] == "UTF-8, header in row 1, text from 'ask', 1 row."
    assert not any("--" in line for line in said)
    page.selectbox("file-encoding").select("cp1252").run()
    assert texts(page) == ["It isnâ€™t any good"]
    page.selectbox("file-encoding").select("utf-8").run()
    page.selectbox("file-header").select(2).run()
    assert "has no rows" in page.error[0].value
    page.selectbox("file-separator").select(";").run()
    assert texts(page) == ["ask,reply", "It isn’t any good,It is a fine place"]


def test_the_page_asks_for_the_sheet_and_for_missing_labels(said):
    rows = [["text", "team"], *zip(SAID, "abab", strict=True)]
    page = dropped(workbook(rows, rows), needs_labels=True)
    assert "Which sheet" in page.markdown[0].value
    page.button("answer-1").click().run()
    assert "Which column holds the labels?" in page.markdown[0].value
    assert not page.session_state.is_ready
    page.button("answer-0").click().run()
    assert page.session_state.is_ready
    assert said == ["Sheet S2, header in row 1, text from 'text', labels from 'team', 4 rows."]


def test_a_refused_file_takes_the_last_one_away(said):
    page = dropped("\n".join(SAID).replace("e.", "e, isn’t it.").encode("utf-16"))
    assert "was read as UTF-16" in said[1]
    dropped("<html><table></table></html>", page=page)
    assert ("HTML" in page.error[0].value, page.session_state.shown) == (True, None)


@pytest.mark.parametrize("header", ["a,a\n", ",\n", '-x,"two\nlines"\n', ""])
def test_the_pages_flags_read_the_file_as_it_does(tmp_path, monkeypatch, header):
    monkeypatch.setattr("han_viz.ui.views.dataset.sheet.model_names", list)
    content = header + "".join(f"{n % 2},{text}\n" for n, text in enumerate(SAID))
    sheet = Sheet("a.csv", content.encode())
    sheet.set_label(0)
    flags = sheet.flags()
    assert not any(value.startswith("-") for value in flags.values())
    keywords = {flag[2:].replace("-", "_"): value for flag, value in flags.items()}
    assert read(tmp_path, content, **keywords) == [*zip(SAID, "0101", strict=True)]


@pytest.mark.parametrize("end", [b"\n", b"\r"])
def test_the_page_measures_a_file_as_it_unpacks(end):
    with pytest.raises(HanVizError, match="5,000,000 lines"):
        Sheet("a", gzip.compress(end * 5_000_001, 1))
