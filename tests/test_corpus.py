import gzip

import pytest

from han_viz import HanVizError
from han_viz.corpus import read_corpus

ROWS = [("정말 좋다, 최고", "good"), ("NA", "bad"), ("007", "good")]
CSV = 'text,label\n"정말 좋다, 최고",good\nNA,bad\n007,good\n'
JSON = "".join(f'{{"text": "{text}", "label": "{label}"}}\n' for text, label in ROWS)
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
    "gzip": gzip.compress(JSON.encode()),
}


def read(tmp_path, content, **options):
    (tmp_path / "data").write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(row.text, row.label) for row in read_corpus(tmp_path / "data", **options)]


@pytest.mark.parametrize("form", FORMS)
def test_a_file_as_people_save_it_reads_as_the_clean_one(tmp_path, form):
    assert read(tmp_path, FORMS[form]) == ROWS


def test_quotation_marks_and_line_breaks(tmp_path):
    stray = 'text\tlabel\n"so called\t0\n"a ""b"""\t1\nend"\t0\n'
    assert read(tmp_path, stray) == [('"so called', "0"), ('a "b"', "1"), ('end"', "0")]
    assert read(tmp_path, 'text\tlabel\n"two\nlines"\t1\n') == [("two\nlines", "1")]
    assert read(tmp_path, '{"text": "a\u2028b", "label": 0}') == [("a\u2028b", "0")]


def test_columns_can_be_named(tmp_path):
    found = read(tmp_path, "Stars;Body\n5;Fine\n", text_column="body", label_column="stars")
    assert found == [("Fine", "5")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "no rows"),
        ("text,label\n", "no rows"),
        ("body,label\na,b\n", "no 'text' column.*body, label.*--text-column"),
        ("review,content,label\na,b,c\n", "both review and content"),
        ("text,text,label\na,b,c\n", "two columns named 'text'"),
        ("text,label\nfine,good\nso, so,bad\n", "line 3, has more cells"),
        ('text,label\n"fine,good\nbad,bad\n', "line 2, has a stray quotation mark"),
        ("text,label\nfine,good\n\nfine,\n", "line 4, has no label"),
        ('{"text": "a", "label": "b"}\n{"text"', "line 2, is not a JSON object"),
        ('[\n {"text": "a", "label": "b"}\n]', "one whole object on each line"),
        (gzip.compress(CSV.encode())[:-9], "damaged gzip"),
        (b"\x89PNG\r\n\x1a\n\x00\x00\x00\rIHDR\x00\x00\x00\x00\x01", "not a text file"),
    ],
)
def test_a_faulty_file_is_refused_with_the_cause(tmp_path, content, message):
    with pytest.raises(HanVizError, match=message):
        read(tmp_path, content)
