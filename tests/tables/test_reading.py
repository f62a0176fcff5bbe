import csv
import datetime
import gzip
import io
import json
import os
import threading

import openpyxl
import pandas as pd
import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from han_viz import HanVizError
from han_viz.data.corpus import Corpus, open_corpus
from han_viz.data.layout import TableLayout
from han_viz.data.table import Table
from han_viz.progress import Progress
from tests.tables.samples import SAID, read, rewritten, workbook

ROWS = [("정말 좋다, 최고", "good"), ("NA", "bad"), ("007", "good")]
CSV = 'text,label\n"정말 좋다, 최고",good\nNA,bad\n007,good\n'
JSON = "".join(f'{{"text": "{text}", "label": "{label}"}}\n' for text, label in ROWS)
OBJECTS = [{"text": text, "label": label} for text, label in ROWS]
CELLS = [["text", "label"], *ROWS]


FRAME = pd.DataFrame(OBJECTS)
FORMS = {
    "csv": CSV.encode(),
    "byte-order mark": CSV.encode("utf-8-sig"),
    "utf-16": CSV.encode("utf-16"),
    "cp949": CSV.encode("cp949"),
    "crlf": CSV.replace("\n", "\r\n").encode(),
    "cr": CSV.replace("\n", "\r").encode(),
    "semicolons": "text;label\n정말 좋다, 최고;good\nNA;bad\n007;good".encode(),
    "tabs": "id\tdocument\tlabel\n1\t정말 좋다, 최고\tgood\n2\tNA\tbad\n3\t007\tgood\n".encode(),
    "title": f"Reviews, spring\n\n{CSV}".encode(),
    "empty rows": CSV.replace("NA", "\n,\nNA").encode(),
    "case and spaces": CSV.replace("text,label", " Text , LABEL").replace("7,g", "7, G").encode(),
    "json lines": JSON.encode("utf-8-sig"),
    "json array": json.dumps(OBJECTS).encode(),
    "indented json array": json.dumps(OBJECTS, indent=2, ensure_ascii=False).encode(),
    "markdown": "".join(f"| {a}| {b} |\n" for a, b in [CELLS[0], ("---", ":-:"), *ROWS]).encode(),
    "gzipped utf-16": gzip.compress(CSV.encode("utf-16")),
    "padded title": f"Reviews of spring,\n,\n{CSV}".encode(),
    "excel's separator line": f"sep=,\n{CSV}".encode(),
    "other names": CSV.replace("text,label", "comment,verdict").encode(),
    "other names under a title": CSV.replace("text,label", "Spring\ncomment,verdict").encode(),
    "no header": CSV.partition("\n")[2].encode(),
    "xlsx": workbook(CELLS),
    "xlsx with a title and empty rows": workbook(
        [["Reviews"], [], *CELLS[:2], [None, ""], *CELLS[2:]]
    ),
    "xlsx, second sheet": workbook([["Notes", "by", "whom"]], CELLS),
    "xlsx with other names": workbook([["Spring"], ["comment", "verdict"], *ROWS]),
    "xlsx, hidden sheet first": workbook([["text"], *zip(SAID)], CELLS, hidden=[1]),
    "xlsx, about first": workbook([["About this export"], *zip(SAID[:2])], [], CELLS),
    "xlsx, an empty fill": rewritten(
        workbook(CELLS),
        ("<fill><patternFill/></fill>", "<fill/>"),
        ("<fill><patternFill /></fill>", "<fill/>"),
    ),
    "xlsx, strict": rewritten(
        workbook(CELLS),
        ("schemas.openxmlformats.org/spreadsheetml/2006", "purl.oclc.org/ooxml/spreadsheetml"),
        (
            "schemas.openxmlformats.org/officeDocument/2006/rel",
            "purl.oclc.org/ooxml/officeDocument/rel",
        ),
    ),
    "r": b'"text" "label"\n'
    + "".join(f'"{n}" "{a}" "{b}"\n' for n, (a, b) in enumerate(ROWS)).encode(),
    "spaces after the commas": 'text, label\n"정말 좋다, 최고", good\nNA, bad\n007, good'.encode(),
    "a separator at each row's end": CSV.replace("d\n", "d,\n").encode(),
    "json of objects within objects": json.dumps(
        {"data": [{"id": n, "fields": row} for n, row in enumerate(OBJECTS)]}
    ).encode(),
    "fences": f"```csv\n{CSV}```\n".encode(),
    "joined files": CSV.replace("NA", "\ufefftext,label\nNA").encode(),
    "a row of groups above": f"Customer,Survey\n{CSV}".encode(),
    "facts above": f"Exported,2026-03-01\nRows,3\n{CSV}".encode(),
    "json under a key": json.dumps(
        {"message": "ok", "page": {"n": 1}, "data": {"items": OBJECTS}}
    ).encode(),
    "json in a fence": f"```json\n{json.dumps(OBJECTS, indent=1)}\n```\n".encode(),
    "json lines in a fence": f"```\n{JSON}```".encode(),
    "json by id, with a key more in one": json.dumps(
        {"x": OBJECTS[0], "y": OBJECTS[1] | {"note": 1}, "z": OBJECTS[2]}
    ).encode(),
    "json of columns in different orders": json.dumps(
        {"text": FRAME.text.to_dict(), "label": FRAME.label.iloc[[1, 0, 2]].to_dict()}
    ).encode(),
    "json of lists": json.dumps(FRAME.to_dict("list")).encode(),
    **{
        f"to_json, {way}": FRAME.to_json(orient=way).encode()
        for way in ("columns", "index", "split", "table", "values")
    },
    "gzip": gzip.compress(JSON.encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, form):
    assert read(tmp_path, FORMS[form]) == ROWS


def test_quotation_marks_and_line_breaks(tmp_path):
    stray = 'text\tlabel\n"so called\t0\n"a ""b"""\t1\nend"\t0\n'
    assert read(tmp_path, stray) == [('"so called', "0"), ('a "b"', "1"), ('end"', "0")]
    assert read(tmp_path, 'text\tlabel\n"two\nlines"\t1\n') == [("two\nlines", "1")]
    assert read(tmp_path, '{"text": "a\u2028b", "label": 0}') == [("a\u2028b", "0")]


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("utf-8", "좋다"),
        ("utf-16", "좋다"),
        ("cp949", "정말 좋은 영화였다"),
        ("cp1252", "It’s a café"),
    ],
)
def test_the_encoding_is_found_however_late_it_shows(tmp_path, capsys, encoding, text):
    content = "text,label\n" + "plain words,a\n" * 20_000 + f"{text},b\n"
    assert read(tmp_path, content.encode(encoding))[-1] == (text, "b")
    assert "broken" not in capsys.readouterr().err


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp949"])
@pytest.mark.parametrize("size", [400, 401, 402])
def test_the_detector_may_stop_within_a_character(tmp_path, monkeypatch, encoding, size):
    for module in ("files", "data.table"):
        monkeypatch.setattr(f"han_viz.{module}.ENCODING_BYTES", size)
    text = " ".join(["정말재미있는영화였다"] * 50)
    assert read(tmp_path, f"text,label\n{text},a".encode(encoding)) == [(text, "a")]


def test_a_little_cp949_among_english_reads_right(tmp_path):
    labels = "긍정", "부정"
    rows = [*((text, labels[0]) for text in SAID * 20), ("Dull.", labels[1])]
    content = "\n".join(map(",".join, [("내용", "정답"), *rows])).encode("cp949")
    assert read(tmp_path, content, label_column="정답") == rows


def test_cells_stay_as_typed(tmp_path):
    assert read(tmp_path, workbook([CELLS[0], ["null", 1], ["a_x000D_\nb", 0]]), "text") == [
        ("null", "1"),
        ("a\r\nb", "0"),
    ]
    assert read(
        tmp_path, '{"Text": 1.50, "label": true}\n{"text ": "null", "label": null}', "text"
    ) == [
        ("1.50", "true"),
        ("null", None),
    ]
    assert read(tmp_path, '{"text": "NaN", "label": NaN}', "text") == [("NaN", None)]


@pytest.mark.parametrize("name", ["texts.txt", "texts.txt.gz", "texts"])
def test_a_text_on_each_line(tmp_path, name):
    texts = ['"Fine, I guess', "null", "Dull; slow, long, loud", "review"][
        : 4 if "." in name else 3
    ]
    for content in ("\n".join(texts), "\r\n\r\n".join(["Text", *texts])):
        assert read(tmp_path, content, name=name, labelled=False) == texts
    even = ["Slow, but good", "Fast, and bad"]
    assert read(tmp_path, "\n".join(even), name="even.txt", labelled=False) == even


def test_one_column_of_a_spreadsheet(tmp_path):
    content = 'text\n"two\nlines, quoted"\n""\n\nslow, but good\n'
    texts = ["two\nlines, quoted", "", "slow, but good"]
    for above in ("", "sep=,\n", "```csv\n", "# Exported\nRows: 3\n", "Spring\n\n"):
        assert read(tmp_path, above + content, name="one.csv", labelled=False) == texts


def test_a_guess_is_said(tmp_path, capsys):
    read(tmp_path, FORMS["other names"])
    read(tmp_path, workbook([["Count", 3]], [["Spring"], [], *CELLS, ["Total", 3]]))
    assert capsys.readouterr().err.splitlines() == [
        "data: UTF-8, header in row 1, text from 'comment', labels from 'verdict', 3 rows.",
        "data: Sheet S2, header in row 3, text from 'text', labels from 'label', 4 rows.",
        "data: Not read as data, being above the header or a header again: row 1. "
        "If that is wrong, set the header row (--header-row).",
    ]


@pytest.mark.parametrize(
    ("header", "others"),
    [
        ("id,channel,message", ["1,Mail,", "2,Text,", "3,review,", "4,Chat,"]),
        ("번호,구분,내용", ["1,문의,", "2,리뷰,", "3,리뷰,", "4,기타,"]),
        ("kind,utterance", ["ask,", "review,", "spam,", "Text,"]),
        (
            "Timestamp,How did you find your stay with us this last spring?",
            ["2026/03/01 10:15:00,"] * 4,
        ),
        ("Name,Tell us in your own words how you found your stay", ["Ann,", "Bo,", "Cy,", "Di,"]),
        ("review_text", [""] * 4),
        ("guest_opinion", [""] * 4),
        ("리뷰내용", [""] * 4),
        ("Comments", [""] * 4),
        ("내용", [""] * 4),
        (None, [""] * 4),
        (None, ["1,Mail,", "2,Text,", "3,Chat,", "4,Chat,"]),
    ],
)
def test_no_row_is_taken_for_the_header_and_no_header_for_a_text(tmp_path, header, others):
    lines = [*filter(None, [header]), *map(str.__add__, others, SAID)]
    for content in ("\n".join(lines), workbook([line.split(",") for line in lines])):
        assert read(tmp_path, content, name="a.csv", labelled=False) == SAID


def test_every_part_of_the_layout_can_be_set(tmp_path):
    assert read(tmp_path, "Review\nDull\n", labelled=False, header_row="none") == ["Review", "Dull"]
    assert read(tmp_path, "a,b\nc,d\nFine,x\n", "c", "d", header_row=2) == [("Fine", "x")]
    russian = "text\nЖук".encode("cp1251")
    assert read(tmp_path, russian, "text", labelled=False, encoding="cp1251") == ["Жук"]
    assert read(tmp_path, "text~label\nFine, too~x\n", separator="~") == [("Fine, too", "x")]
    uncut = read(tmp_path, "1,Fine\n2,Dull\n", "text", labelled=False, separator="none")
    assert uncut == ["1,Fine", "2,Dull"]
    assert read(tmp_path, "a,a\nFine,Dull\n", "column 2", "column 1", header_row=1) == [
        ("Dull", "Fine")
    ]
    both = workbook(
        CELLS, [CELLS[0], ["Other words here", "bad"]], [CELLS[0], ["Hid", "bad"]], hidden=[3]
    )
    assert read(tmp_path, both, sheet="s3") == [("Hid", "bad")]
    for layout, message in [({}, "S. or S.*--sheet"), ({"sheet": "x"}, "are: S1, S2, S3")]:
        with pytest.raises(HanVizError, match=message):
            read(tmp_path, both, **layout)
    for layout, message in [
        ({"encoding": "x"}, "cannot be read as x"),
        ({"header_row": 9}, "no rows"),
        ({"separator": "commas"}, "one character, or one of: tab"),
    ]:
        with pytest.raises(HanVizError, match=message):
            read(tmp_path, CSV, **layout)


def test_a_flag_or_a_city_is_no_label_unless_a_model_knows_its_values(tmp_path):
    content = "text,verified,city\n" + "".join(
        f"{t},{i % 2},{['Ulm', 'Rome'][i % 2]}\n" for i, t in enumerate(SAID)
    )
    with pytest.raises(HanVizError, match=r"no 'label' column.*--label-column"):
        read(tmp_path, content, known_labels=["negative", "positive"])
    assert read(tmp_path, content, known_labels=["rome", "ulm"])[0] == (SAID[0], "Ulm")


def test_a_survey_with_questions_and_ids_below_its_header(tmp_path, capsys):
    ids = ",".join(f'"{{""ImportId"":""{name}""}}"' for name in ("startDate", "progress", "QID1"))
    answers = [f"2026-03-0{day} 10:00:00,100,{text}" for day, text in enumerate(SAID, 1)]
    head = ["StartDate,Progress,Q1", "Start Date,Progress,How was your stay with us?", ids]
    assert read(tmp_path, "\n".join(head + answers), labelled=False) == SAID
    assert "rows 2, 3" in capsys.readouterr().err


def test_one_label_has_one_spelling(tmp_path):
    content = "text,label\na,1.0\nb,1\nc,0.0\nd,\ne,Bad\u200b\nf,b\u200dad\ng,Bad\nh,\u200b\n"
    assert [label for _, label in read(tmp_path, content)] == [*"110", None, *["Bad"] * 3, None]


def test_a_broken_character_is_named_by_its_row(tmp_path, capsys):
    korean = 'text,label\n"두\n줄",a\n'.encode() + "정말 좋아".encode()[:-1] + b",b\nnul\0,a\n"
    assert [text for text, _ in read(tmp_path, korean)] == ["두\n줄", "정말 좋\ufffd", "nul\0"]
    assert "broken in rows 3, 4." in capsys.readouterr().err
    english = "text\ncafé".encode()[:-1] + "\nIt isn’t good\n".encode()
    read(tmp_path, english, labelled=False)
    assert "was read as CP1252, not as UTF-8" in capsys.readouterr().err
    mended = read(tmp_path, english, labelled=False, encoding="utf-8")
    assert mended == ["caf\ufffd", "It isn’t good"]
    assert "broken in row 2." in capsys.readouterr().err


def test_json_of_strings_and_a_key_that_comes_late(tmp_path):
    for value in (SAID, {"reviews": SAID}):
        assert read(tmp_path, json.dumps(value, indent=1), labelled=False) == SAID
    late = '{"text": "a"}\n' * 300 + '{"text": "b", "label": 1, "spans": [{"a": 1}]}'
    assert read(tmp_path, late, checked=False)[-2:] == [("a", None), ("b", "1")]


def test_a_workbooks_cells_are_their_values_however_they_are_displayed():
    shown = [
        (0.125, "0%", "0.125"),
        (-1234.567, '"$"#,##0.00', "-1234.567"),
        (202603011200345, "General", "202603011200345"),
        (0.1 + 0.2, "General", "0.3"),
        (datetime.datetime(2026, 3, 1), "d mmm yy", "2026-03-01"),
        ("_x005F_x0041_", "General", "_x0041_"),
        ("#N/A", "General", "#N/A"),
    ]
    book, buffer = openpyxl.Workbook(), io.BytesIO()
    book.active["B2"] = "text"
    for column, (value, form, _) in enumerate(shown, 2):
        book.active.cell(3, column, value).number_format = form
    book.save(buffer)
    (record,) = Table(buffer.getvalue(), "a", TableLayout(header_row=2)).records()
    assert (record.line, record.cells[1:]) == (3, [text for *_, text in shown])


def test_the_ordinary_files_that_pandas_misreads(tmp_path):
    """Why the reader parses with csv and json."""
    options = {"dtype": str, "na_filter": False}
    tabs = 'id\ttext\tlabel\n1\t"best\t0\n2\tfine\t1\n3\tdull\n4\tso so"\t1\n5\t"a\nb"\t1\n'
    assert [
        len(pd.read_csv(io.StringIO(tabs), sep="\t", quoting=q, **options)) for q in (0, 3)
    ] == [2, 6]
    assert [text for text, _ in read(tmp_path, tabs)] == ['"best', "fine", "dull", 'so so"', "a\nb"]
    stray = 'text,label\n"so called,0\nfine,1\nso so",0\n"a" b,1\n'
    assert pd.read_csv(io.StringIO(stray), **options)["text"][1] == "a b"
    assert read(tmp_path, stray)[-1] == ('"a" b', "1")
    titled = "Exported on May 1, 2026, by Ann, Sales\ntext,label\nfine,1\n"
    assert "fine" not in pd.read_csv(io.StringIO(titled), names=[0, 1], **options).to_numpy()
    assert read(tmp_path, titled) == [("fine", "1")]
    ids = '{"text": "a", "label": 12345678901234567}\n{"text": "b"}'
    assert int(pd.read_json(io.StringIO(ids), lines=True, dtype=False)["label"][0]) % 10 != 7
    assert read(tmp_path, ids)[0] == ("a", "12345678901234567")


def written(rows, form, encoding, titled):
    frame, above = pd.DataFrame(rows[1:], columns=rows[0]), [["Spring"], []] * titled
    if form == "xlsx":
        return workbook([["Sum", 1]], above + rows)
    if len(form) > 1:
        return frame.to_json(
            orient=form.replace("lines", "records"), lines=form == "lines"
        ).encode()
    csv.writer(text := io.StringIO(), delimiter=form).writerows(above + rows)
    return text.getvalue().encode(encoding)


WORDS = st.sampled_from(
    [
        *[
            "좋은",
            "영화였다",
            "fine",
            "Text",
            "review",
            "label",
            "NA",
            "007",
            "1.0",
            ",",
            ";",
            "|",
            "'",
            "{",
            "[",
            "?",
        ],
        '"',
        "\n",
        " ",
    ]
)


@given(
    st.lists(
        st.tuples(st.lists(WORDS, max_size=6).map("".join), st.sampled_from(["a", "b", ""])),
        min_size=1,
        max_size=8,
    ),
    st.permutations(range(3)),
    st.sampled_from([*",;|\t", "xlsx", "lines", "records", "columns", "index", "split"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp949"]),
    st.booleans(),
    st.sampled_from([bytes, gzip.compress]),
)
@settings(max_examples=120, phases=[Phase.generate])
def test_a_table_in_any_form_reads_back_whole(pairs, order, form, encoding, titled, pack):
    pairs = [("정말 재미있는 영화였다", "a"), *((text.strip(), label) for text, label in pairs)]
    rows = [["id", "text", "label"], *([f"{i:03}", *pair] for i, pair in enumerate(pairs))]
    rows = [[row[place] for place in order] for row in rows]
    table = Table(pack(written(rows, form, encoding, titled)), "data", TableLayout())
    found = [*Corpus(table, table.place("text"), table.place("label"))]
    assert [table.columns, *(row.cells for row in found)] == rows
    assert [(row.text, row.label) for row in found] == pairs


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_pipe_can_be_read(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_bytes, args=[CSV.encode()]).start()
    with open_corpus(tmp_path / "pipe", None, None, Progress(shown=False)) as corpus:
        assert [(row.text, row.label) for row in corpus] == ROWS


def test_columns_can_be_named(tmp_path):
    found = read(tmp_path, "Stars;Body\n5;Fine\n", text_column="body", label_column="stars")
    assert found == [("Fine", "5")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("text,label\n", "no rows"),
        (
            "ask,reply,label\nwhy not,why so,b\n",
            r"'ask' \(why not\), 'reply' \(why so\).*--text-column",
        ),
        ("text,stars,topic\na,1,x\nb,2,y\n", "'stars' .*'topic' .*--label-column"),
        ("A fine film.\nDull, and slow.\nSo it goes.\n", "no 'label' column"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old or locked Excel"),
        (workbook([["text"]])[:-30], "not a whole xlsx"),
        (rewritten(workbook(CELLS), ('"B4"', '"BZ1000000"')), "spans over 20,000,000 cells"),
        ('# notes\n{"text": "a", "label": "b"}\n', "line 1, is not whole JSON"),
        ("review,content,label\na,b,c\n", "'review' .*'content'"),
        ("text,text,label\na,b,c\n", '--text-column "column 1"'),
        ("<html><body><table><tr><td>It works well.</td></tr>", "is HTML, XML or RTF"),
        ('<?xml version="1.0"?>\n<Workbook><Cell>It works well.</Cell>', "is HTML, XML or RTF"),
        ("<!-- export -->\n<div><table><tr><td>It works well.</td></tr>", "is HTML"),
        ('text,label\n"[it, works, well]",1\n', "'text' are lists or objects"),
        (repr(OBJECTS), "as Python prints them"),
        ("\n".join(map(repr, OBJECTS)), "as Python prints them"),
        (repr(SAID), "as Python prints them"),
        ('{"text": ["It", "works"], "label": 1}\n' * 2, "'text' are lists or objects"),
        ("tokens,label\n\"['it', 'works']\",1\n", "'tokens' are lists or objects"),
        ('{"text": "a", "label": "b"}\n{"text"', "line 2, is not whole JSON"),
        ('[\n {"text": "a", "label": "b"},\n]', "line [23], is not whole JSON"),
        (gzip.compress(CSV.encode())[:-9], "damaged gzip"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x00\x01", "not a text file"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(HanVizError, match=message):
        read(tmp_path, content)
