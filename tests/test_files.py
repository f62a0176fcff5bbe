import errno
import io

import pytest

from han_viz import HanVizError
from han_viz.files import decode_file, opened, read_text_file


@pytest.mark.parametrize(
    "text",
    [
        "Läsä Raçrôfö",
        "ter\u200brible and ru\u00adde",
        "Café",
        "A naïve décor",
        "It’s “fine”",
        "좋다",
        "👍",
        "",
        "charset=cp1252 좋다",
    ],
)
def test_utf_8_is_read_without_a_word(text):
    assert decode_file(text.encode(), "file") == (text, ())


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("No, it wasn’t fun.\nI won’t go again.", "cp1252"),
        ("<pad>\n<unk>\n영화\n정말\n좋다\n", "cp949"),
        ("똠얌꿍이 맛있어요", "cp949"),
        ("좋다", "utf-16"),
    ],
)
def test_another_encoding_is_found_and_said(text, encoding):
    found, (notice,) = decode_file(text.encode(encoding), "file")
    assert found == text
    assert f"file was read as {encoding.upper()}, not as UTF-8" in notice


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Nope, it’s love.", "cp1252"),
        ("내용,정답\n" + "The parcel came early.,good\n" * 80, "cp949"),
    ],
    ids=["an apostrophe", "a header"],
)
def test_a_few_bytes_that_two_encodings_read_are_never_misread_in_silence(text, encoding):
    assert "--encoding" in decode_file(text.encode(encoding), "file").notices[0]
    assert decode_file(text.encode(encoding), "file", encoding) == (text, ())


def test_a_broken_byte_is_named_by_its_line():
    text, (notice,) = decode_file("It isn’t\ncafé".encode()[:-1], "file", "utf-8")
    assert text == "It isn’t\ncaf\ufffd"
    assert "on line 2" in notice
    with pytest.raises(HanVizError, match="cannot be read as nothing"):
        decode_file(b"a", "file", "nothing")


def test_an_oversized_text_is_refused_without_being_read():
    stream = io.BytesIO(b"a" * 5_000_000)
    with pytest.raises(HanVizError, match="limit is 100,000 characters"):
        read_text_file(stream, "file")
    assert stream.tell() < 2_100_000


def test_a_full_disk_is_not_blamed_on_the_file_that_is_being_read():
    with pytest.raises(OSError, match="No space"), opened(__file__):
        raise OSError(errno.ENOSPC, "No space left on device")
