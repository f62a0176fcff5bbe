import errno
import io
import os

import pytest

from han_viz import HanVizError
from han_viz.files import decode, read_text, write_whole


@pytest.mark.parametrize("text", ["Läsä Raçrôfö", "Café", "It’s “fine”", "좋다", "👍", ""])
def test_utf_8_is_never_taken_for_another_encoding(text):
    assert decode(text.encode(), "file") == text


def test_an_oversized_text_is_refused_without_being_read():
    stream = io.BytesIO(b"a" * 5_000_000)
    with pytest.raises(HanVizError, match="limit is 100,000 characters"):
        read_text(stream, "file")
    assert stream.tell() < 2_100_000


def test_a_full_disk_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    target = tmp_path / "model"
    target.write_bytes(b"old")

    def fill_up(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fill_up)
    with pytest.raises(HanVizError, match="No space left"):
        write_whole(target, b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_link_and_a_pipe_are_written_through(tmp_path):
    link, pipe = tmp_path / "link", tmp_path / "pipe"
    link.symlink_to("file")
    write_whole(link, b"new")
    assert (link.is_symlink(), (tmp_path / "file").read_bytes()) == (True, b"new")
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, b"new")
        assert reader.read() == b"new"
