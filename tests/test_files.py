import io

import pytest

from han_viz import HanVizError
from han_viz.files import decode, read_text


@pytest.mark.parametrize("text", ["Läsä Raçrôfö", "Café", "It’s “fine”", "좋다", "👍", ""])
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode(), "file") == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("Nope, it’s love.", "cp1252"),
        ("<pad>\n<unk>\n영화\n정말\n좋다\n", "euc-kr"),
        ("똠얌꿍이 맛있어요", "cp949"),
        ("좋다", "utf-16"),
    ],
)
def test_a_short_text_is_read_as_it_was_saved(text, encoding):
    assert decode(text.encode(encoding), "file") == text


def test_an_oversized_text_is_refused_without_being_read():
    stream = io.BytesIO(b"a" * 5_000_000)
    with pytest.raises(HanVizError, match="limit is 100,000 characters"):
        read_text(stream, "file")
    assert stream.tell() < 2_100_000
