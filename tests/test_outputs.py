import errno
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import openpyxl
import pytest

import han_viz
from han_viz import HanVizError
from han_viz.outputs import check_writable, write_whole, writing
from tests.samples import FROZEN

TABLE = "text,label\nA lovely film.,good\n=1+1,bad\n"


@pytest.fixture
def files(tmp_path):
    """Gives a check that none of them has changed, and that there are no others."""
    for name in ("a.csv", "t.html"):
        (tmp_path / name).write_text(TABLE, "utf-8")
    for name in ("m.safetensors", "m"):
        shutil.copy(FROZEN / "checkpoint-1-han.safetensors", tmp_path / name)
    shutil.copy(FROZEN / "explanation-1-han.json", tmp_path / "e.json")
    (tmp_path / "recipe").write_text("epochs = 1", "utf-8")

    def contents():
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    before = contents()
    return lambda: contents() == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("explain --file a.csv -o a.csv", "one of the inputs"),
        ("explain --model e.json -o ./e.json", "one of the inputs"),
        ("explain good --model m --format json -o m", "one of the inputs"),
        ("compare m m --file t.html -o t.html", "one of the inputs"),
        ("compare m e.json -o e.json", "one of the inputs"),
        ("predict a.csv --model m.safetensors -o m.safetensors", "one of the inputs"),
        ("train a.csv --from m -o m", "one of the inputs"),
        ("train a.csv --teacher m -o m", "one of the inputs"),
        ("train a.csv --recipe recipe -o recipe", "one of the inputs"),
        ("train a.csv --encoder . -o m", "one of the inputs"),
        ("import m -o m", "one of the inputs"),
    ],
)
def test_no_command_destroys_a_file(cli, files, command, cause):
    assert cause in cli(*command.split(), status=2).err
    assert files()


def test_redirected_input_is_an_input(files, tmp_path):
    command = "import sys, han_viz.cli as c; sys.exit(c.main(['explain', '-o', 'a.csv']))"
    with (tmp_path / "a.csv").open("rb") as stream:
        done = subprocess.run([sys.executable, "-c", command], stdin=stream, cwd=tmp_path)
    assert (done.returncode, files()) == (2, True)


def test_the_library_keeps_the_same_rule(files, tmp_path):
    with pytest.raises(HanVizError, match="one of the inputs"):
        han_viz.train(tmp_path / "a.csv", tmp_path / "m", start_from=tmp_path / "m")
    assert files()


def test_predictions_are_in_the_format_that_their_name_promises(cli, files, tmp_path):
    for suffix in ("xlsx", "tsv", "json", "jsonl") * 2:
        cli("predict", "a.csv", "--model", "m", "-o", f"out.{suffix}")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    header, *rows = sheet.values
    assert (sheet["A3"].value, sheet["A3"].data_type) == ("=1+1", "s")
    records = [dict(zip(header, row, strict=True)) for row in rows]
    assert json.loads((tmp_path / "out.json").read_text("utf-8")) == records
    assert [*map(json.loads, (tmp_path / "out.jsonl").read_text("utf-8").splitlines())] == records
    assert (tmp_path / "out.tsv").read_text("utf-8-sig").startswith("\t".join(header))
    (tmp_path / "long.txt").write_text("good " * 7_000, "utf-8")
    flags = "--model", "han-en", "-o", "out.xlsx"
    assert "Row 2 does not fit" in cli("predict", "long.txt", *flags, status=2).err


@pytest.mark.parametrize(
    "command", ["explain good --model m --format json", "predict a.csv --model m", "import m"]
)
def test_a_command_replaces_an_old_output_but_no_read_only_one(cli, files, tmp_path, command):
    out = tmp_path / "out"
    out.write_bytes(b"old")
    cli(*command.split(), "-o", out)
    assert out.stat().st_size > 3
    out.chmod(0o444)
    assert "read-only" in cli(*command.split(), "-o", out, status=2).err


@pytest.mark.skipif(os.name == "nt", reason="Windows has no modes, and its links need a privilege")
def test_a_link_a_pipe_and_a_private_file_stay_what_they_are(tmp_path):
    file, link, pipe = tmp_path / "file", tmp_path / "link", tmp_path / "pipe"
    file.touch(0o600)
    link.symlink_to("file")
    write_whole(link, b"new")
    assert (link.is_symlink(), file.read_bytes()) == (True, b"new")
    assert file.stat().st_mode & 0o777 == 0o600
    (tmp_path / "twin").hardlink_to(file)
    for same in link, tmp_path / "twin":
        with pytest.raises(HanVizError, match="one of the inputs"):
            check_writable(same, [file])
    os.mkfifo(pipe)
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        write_whole(pipe, b"new")
        assert reader.read() == b"new"


def failing(error):
    def fail(*_arguments, **_keywords):
        raise error

    return fail


def test_a_full_disk_or_ctrl_c_leaves_the_old_file_and_nothing_else(tmp_path, monkeypatch):
    target = tmp_path / "model"
    target.write_bytes(b"old")
    with pytest.raises(KeyboardInterrupt), writing(target):
        raise KeyboardInterrupt
    monkeypatch.setattr(os, "fsync", failing(OSError(errno.ENOSPC, "No space left on device")))
    with pytest.raises(HanVizError, match="model: the disk is full"):
        write_whole(target, b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_folder_that_takes_no_file_is_refused_before_the_work(tmp_path, monkeypatch):
    check_writable(tmp_path / "new")
    assert not [*tmp_path.iterdir()]
    monkeypatch.setattr("tempfile.TemporaryFile", failing(OSError(errno.EROFS, "Read-only")))
    with pytest.raises(HanVizError, match="new: Read-only"):
        check_writable(tmp_path / "new")


def test_a_file_that_excel_holds_is_named_and_the_work_is_kept(tmp_path, monkeypatch):
    """Windows' two refusals are played here, so that every system runs the test."""
    target = tmp_path / "out.xlsx"
    target.write_bytes(b"old")
    with monkeypatch.context() as patch:
        patch.setattr(Path, "open", failing(PermissionError(errno.EACCES, "Permission denied")))
        with pytest.raises(HanVizError, match="such as Excel, may have it open"):
            check_writable(target)
    monkeypatch.setattr("boltons.fileutils.atomic_rename", failing(OSError("failed to replace")))
    with pytest.raises(HanVizError, match="such as Excel") as refusal:
        write_whole(target, b"new")
    (kept,) = {*tmp_path.iterdir()} - {target}
    assert (target.read_bytes(), kept.read_bytes(), kept.suffix) == (b"old", b"new", ".xlsx")
    assert kept.name in str(refusal.value)
