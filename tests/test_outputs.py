import errno
import json
import os
import shutil
import signal
import subprocess
import sys

import openpyxl
import pytest

import han_viz
from han_viz import HanVizError
from han_viz.outputs import write_whole
from han_viz.render.export import FORMATS
from tests.importing.saving import saved
from tests.samples import FROZEN, even_explanation

TABLE = "text,label\nA lovely film.,good\n=1+1,bad\n"


@pytest.fixture
def files(tmp_path):
    """Gives a check that none of them has changed, and that there are no others."""
    for name in ("a.csv", "b.csv", "t.html", "plain"):
        (tmp_path / name).write_text(TABLE)
    for name in ("m.safetensors", "m", "model.csv"):
        shutil.copy(FROZEN / "checkpoint-1-han.safetensors", tmp_path / name)
    shutil.copy(FROZEN / "explanation-1-han.json", tmp_path / "e.json")
    (tmp_path / "theirs.pt").write_bytes(saved({"epoch": 1}))
    (tmp_path / "recipe").write_text("epochs = 1")
    (tmp_path / "link.csv").symlink_to("a.csv")
    (tmp_path / "twin.csv").hardlink_to(tmp_path / "a.csv")

    def contents():
        return {path.name: path.read_bytes() for path in tmp_path.iterdir()}

    before = contents()
    return lambda: contents() == before


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("explain --file a.csv -o a.csv", "one of the inputs"),
        ("explain --file a.csv -o link.csv", "one of the inputs"),
        ("explain --file a.csv -o twin.csv", "one of the inputs"),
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
        ("train a.csv -o b.csv", "is a table, and would be replaced by a han-viz checkpoint"),
        ("train a.csv -o plain", "is a table"),
        ("train a.csv -o theirs.pt", "is another program's model"),
        ("import m -o e.json", "is JSON"),
        ("predict a.csv --model m -o model.csv", "is a han-viz checkpoint"),
        ("explain good --format json -o b.csv", "is a table"),
        ("predict a.csv --model m -o new.xls", "End the name in .csv"),
        ("train a.csv -o new.csv", "End the name in .safetensors"),
    ],
)
def test_no_command_destroys_a_file(cli, files, command, cause):
    assert cause in cli(*command.split(), status=2).err
    assert files()


def test_redirected_input_is_an_input(files, tmp_path):
    command = "import sys, han_viz.cli as c; sys.exit(c.main(['explain', '-o', 'a.csv']))"
    with (tmp_path / "a.csv").open() as stream:
        done = subprocess.run([sys.executable, "-c", command], stdin=stream, cwd=tmp_path)
    assert (done.returncode, files()) == (2, True)


def test_the_library_keeps_the_same_rule(files, tmp_path):
    with pytest.raises(HanVizError, match="is a han-viz checkpoint"):
        han_viz.export(even_explanation([2]), tmp_path / "model.csv")
    with pytest.raises(HanVizError, match="one of the inputs"):
        han_viz.train(tmp_path / "a.csv", tmp_path / "m", start_from=tmp_path / "m")
    assert files()


@pytest.mark.parametrize(
    "command",
    [
        *(f"explain good --model m --format {f}" for f in FORMATS),
        "predict a.csv --model m",
        "import m",
    ],
)
def test_a_command_replaces_its_own_output_and_keeps_it_private(cli, files, tmp_path, command):
    out = tmp_path / "out"
    out.touch(0o600)
    for _ in range(2):
        cli(*command.split(), "-o", out)
    assert (out.stat().st_size > 0, out.stat().st_mode & 0o777) == (True, 0o600)
    out.chmod(0o444)
    assert "read-only" in cli(*command.split(), "-o", out, status=2).err


def test_predictions_are_in_the_format_that_their_name_promises(cli, files, tmp_path):
    for suffix in ("xlsx", "tsv", "json", "jsonl") * 2:
        cli("predict", "a.csv", "--model", "m", "-o", f"out.{suffix}")
    sheet = openpyxl.load_workbook(tmp_path / "out.xlsx").active
    header, *rows = sheet.values
    assert (sheet["A3"].value, sheet["A3"].data_type) == ("=1+1", "s")
    records = [dict(zip(header, row, strict=True)) for row in rows]
    assert json.loads((tmp_path / "out.json").read_text()) == records
    assert [*map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines())] == records
    assert (tmp_path / "out.tsv").read_text("utf-8-sig").startswith("\t".join(header))
    (tmp_path / "long.txt").write_text("good " * 7_000)
    flags = "--model", "m", "-o", "out.xlsx"
    assert "Row 2 does not fit" in cli("predict", "long.txt", *flags, status=2).err


@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_a_signal_leaves_no_partial_file(files, tmp_path, name):
    script = (
        "import signal; from han_viz.outputs import writing\n"
        f"with writing('a.csv') as s: s.write(b'half'); signal.raise_signal(signal.{name})"
    )
    script = f"import signal; signal.signal(signal.{name}, signal.SIG_DFL); {script}"  # if nohup
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path)
    assert (done.returncode, files()) == (-getattr(signal, name), True)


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
