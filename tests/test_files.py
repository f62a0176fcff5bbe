import io

import pytest

from han_viz import HanVizError
from han_viz.files import decode, read_text


@pytest.mark.parametrize("text", ["Läsä Raçrôfö", "Café", "It’s “fine”", "좋다", "👍", ""])
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode(), "file") == text


def test_an_oversized_text_is_refused_without_being_read():
    stream = io.BytesIO(b"a" * 5_000_000)
    with pytest.raises(HanVizError, match="limit is 100,000 characters"):
        read_text(stream, "file")
    assert stream.tell() < 2_100_000
