import gzip
import io
import pickle
import shlex
import sys
import unicodedata

import numpy as np
import pytest
from gensim.models import KeyedVectors

from han_viz import HanVizError
from han_viz.progress import Progress
from han_viz.text.vector_files import vector_rows
from han_viz.text.vocabulary import Vocabulary
from han_viz.training.vectors import read_vectors

RIGHT = [[0.25, -0.25], [-0.25, -0.25]]
WHOLE = gzip.compress(("".join(f"w{n} {n} 1\n" for n in range(500)) + "bad 1 1\n").encode())


def read(path, content=None):
    if content is not None:
        path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_vectors(path, Vocabulary(["<unk>", "영화", "bad"]), 0, Progress(False))[1:].tolist()


def binary(*rows):
    lines = (f"{word} ".encode() + np.float32(numbers).tobytes() for word, *numbers in rows)
    return f"{len(rows)} 2\n".encode() + b"\n".join(lines)


@pytest.mark.parametrize(
    "content",
    [
        "3 2\n영화 1 -1\n  5 5\nbad -1 -1\n",
        "3 2\n 5 5\n영화 1 -1\nbad -1 -1\n",
        "\t 0.5 0.5\n영화 1 -1\nbad -1 -1\n",
        binary(("영화", 1, -1), (" ", 5, 5), ("", 5, 5), ("bad", -1, -1)),
        "영화/Noun 1 -1\n영화/Verb 7 7\nbad_ADJ 9 9\nbad -1 -1\n",
        unicodedata.normalize("NFD", "영화/NNG 1 -1\nbad_ADJ -1 -1\n"),
        gzip.compress("영화 1 -1\nbad -1 -1\n".encode()),  # whatever its name
    ],
    ids=["blank", "blank first", "blank in GloVe", "blank in binary", "tags", "NFD", "gzip"],
)
def test_files_as_people_have_them(tmp_path, content):
    assert read(tmp_path / "vectors", content) == RIGHT


def test_a_blank_word_keeps_its_row_for_an_imported_embedding():
    rows = vector_rows(io.BytesIO(b"a 1 1\n  2 2\nb 3 3\n"))
    assert [(row.word, row.vector()[0]) for row in rows] == [("a", 1), (" ", 2), ("b", 3)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("3 2\nbad 1 1\n", "ends before the count"),
        (binary(("bad", 1, 1), ("a", 1, 1))[:-3], "ends before the count"),
        (WHOLE[:-40], "cut short or damaged"),
        (WHOLE[:12] + b"\xff" * 40 + WHOLE[52:], "cut short or damaged"),
        (WHOLE[:-8] + bytes(8), "cut short or damaged"),
        (b"PK\x03\x04" + bytes(30), "Unpack it"),
        (b"\xba\x16\x4f\x2f" + bytes(30), "fastText model"),
        (pickle.dumps({"bad": [1, 1]}), "cannot be read as word vectors"),
        ("", "none of the data's words"),
    ],
)
def test_the_true_cause_is_named(tmp_path, content, cause):
    with pytest.raises(HanVizError, match=cause):
        read(tmp_path / "vectors.gz", content)


@pytest.mark.skipif(sys.platform == "win32", reason="shlex reads the quoting of POSIX shells")
def test_the_line_that_converts_gensims_own_file_works(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    theirs = KeyedVectors(2)
    theirs.add_vectors(["영화", "bad"], np.array([[1, -1], [-1, -1]]))
    theirs.save("my words.model")
    with pytest.raises(HanVizError, match="gensim's own format") as refusal:
        read(tmp_path / "my words.model")
    _, flag, code, *arguments = shlex.split(str(refusal.value).partition("convert it: ")[2])
    monkeypatch.setattr(sys, "argv", [flag, *arguments])
    exec(code, {})
    assert read(tmp_path / "vectors.txt") == RIGHT
