"""Small tables, and reading them as the commands do."""

import io
import zipfile

import openpyxl

from han_viz.data.corpus import open_corpus
from han_viz.progress import Progress

SAID = [
    "The parcel came early.",
    "Nobody replies to me.",
    "It works well enough.",
    "It broke in a week.",
]


def rewritten(data, *changes):
    buffer = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(buffer, "w") as new:
        for name in old.namelist():
            part = old.read(name).decode()
            for before, after in changes:
                part = part.replace(before, after)
            new.writestr(name, part)
    return buffer.getvalue()


def workbook(*sheets, hidden=()):
    book, buffer = openpyxl.Workbook(write_only=True), io.BytesIO()
    for number, rows in enumerate(sheets, 1):
        sheet = book.create_sheet(f"S{number}")
        sheet.sheet_state = "hidden" if number in hidden else "visible"
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


def read(
    tmp_path, content, text_column=None, label_column=None, name="data", labelled=True, **layout
):
    """The texts, with their labels if `labelled`. The layout and the notices are printed."""
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    progress = Progress(shown=True)
    options = text_column, label_column, progress
    with open_corpus(tmp_path / name, *options, labelled=labelled, **layout) as corpus:
        rows = [*corpus.respelt()]
    for notice in corpus.notices():
        progress.say(notice)
    return [(row.text, row.label or None) if labelled else row.text for row in rows]
