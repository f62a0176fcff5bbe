import gzip
import io
import json
import os
import threading

import openpyxl
import pytest

from han_viz import HanVizError
from han_viz.data.lines import is_larger
from han_viz.data.table import open_corpus
from han_viz.progress import Progress

ROWS = [("정말 좋다, 최고", "good"), ("NA", "bad"), ("007", "good")]
CSV = 'text,label\n"정말 좋다, 최고",good\nNA,bad\n007,good\n'
JSON = "".join(f'{{"text": "{text}", "label": "{label}"}}\n' for text, label in ROWS)
OBJECTS = [{"text": text, "label": label} for text, label in ROWS]
CELLS = [["text", "label"], *ROWS]


def workbook(*sheets):
    book, buffer = openpyxl.Workbook(write_only=True), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(buffer)
    return buffer.getvalue()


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
    "gzip": gzip.compress(JSON.encode()),
}


def read(tmp_path, content, text_column=None, label_column=None, name="data", labelled=True):
    (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    options = text_column, label_column, Progress(shown=True)
    with open_corpus(tmp_path / name, *options, labelled=labelled) as corpus:
        return [(row.text, row.label or None) if labelled else row.text for row in corpus.respelt()]


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, form):
    assert read(tmp_path, FORMS[form]) == ROWS


def test_quotation_marks_and_line_breaks(tmp_path):
    stray = 'text\tlabel\n"so called\t0\n"a ""b"""\t1\nend"\t0\n'
    assert read(tmp_path, stray) == [('"so called', "0"), ('a "b"', "1"), ('end"', "0")]
    assert read(tmp_path, 'text\tlabel\n"two\nlines"\t1\n') == [("two\nlines", "1")]
    assert read(tmp_path, '{"text": "a\u2028b", "label": 0}') == [("a\u2028b", "0")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp949"])
def test_the_encoding_is_found_however_late_it_shows(tmp_path, encoding):
    content = "text,label\n" + "plain words,a\n" * 80_000 + "정말 좋은 영화였다,b\n"
    assert read(tmp_path, content.encode(encoding))[-1] == ("정말 좋은 영화였다", "b")


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_is_measured_as_it_unpacks(pack, end):
    data = (b"a text" + end) * 300_000
    limits = (len(data), 300_000), (len(data) - 1, 300_000), (len(data), 299_999)
    assert [is_larger(io.BytesIO(pack(data)), "a", *most) for most in limits] == [False, True, True]


def test_cells_stay_as_typed(tmp_path):
    assert read(tmp_path, workbook([CELLS[0], ["null", 1], ["a_x000D_\nb", 0]])) == [
        ("null", "1"),
        ("a\r\nb", "0"),
    ]
    assert read(tmp_path, '{"Text": 1.50, "label": true}\n{"text ": "null", "label": null}') == [
        ("1.50", "true"),
        ("null", None),
    ]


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
    assert read(tmp_path, content, name="one.csv", labelled=False) == texts


def test_a_guess_is_said(tmp_path, capsys):
    read(tmp_path, FORMS["other names"])
    assert "taking 'verdict' as the label. --label-column" in capsys.readouterr().err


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
        ("ask,reply,label\nwhy not,why so,b\n", "both ask and reply.*--text-column"),
        ("text,stars,topic\na,1,x\nb,2,y\n", "both stars and topic.*--label-column"),
        ("A fine film.\nDull, and slow.\nSo it goes.\n", "no 'label' column"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old or locked Excel"),
        (workbook([["text"]])[:-30], "not a whole xlsx"),
        ('# notes\n{"text": "a", "label": "b"}\n', "line 1, is not a JSON object"),
        (
            b"text,label\n" + "좋다,1\n".encode() * 9000 + "좋다,1".encode("cp949"),
            "another encoding",
        ),
        ("review,content,label\na,b,c\n", "both review and content"),
        ("text,text,label\na,b,c\n", "two columns named 'text'"),
        ("text,label\nfine,good\nso, so,bad\n", "line 3, has more cells"),
        ('text,label\n"fine,good\nbad,bad\n', "line 2, has a stray quotation mark"),
        ('{"text": "a", "label": "b"}\n{"text"', "line 2, is not a JSON object"),
        ('[\n {"text": "a", "label": "b"},\n]', "not whole JSON.*line [23]"),
        ('[{"text": "a", "label": "b"}, "c"]', "item 2, is not a JSON object"),
        (gzip.compress(CSV.encode())[:-9], "damaged gzip"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x00\x01", "not a text file"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(HanVizError, match=message):
        read(tmp_path, content)
