import io
import json
import os
import subprocess
import sys

import pytest

import han_viz
from tests.samples import AWKWARD, ENGLISH, KOREAN, reviews, write_rows


def test_models(cli):
    names = [model["name"] for model in json.loads(cli("models", "--json").out)]
    assert names[:12] == [
        f"{a}-{b}{c}"
        for a in ("han", "sase")
        for b in ("en", "ko")
        for c in ("", "-everyday", "-topic")
    ]
    assert [line.split()[0] for line in cli("models").out.splitlines()] == names


@pytest.mark.parametrize(
    ("text", "name"), [(ENGLISH, "han-en-everyday"), (KOREAN, "han-ko-everyday")]
)
def test_explain_takes_the_everyday_han_of_the_language(cli, bundled, text, name):
    printed = cli("explain", text, "--format", "json", "--device", "cpu").out
    assert han_viz.Explanation.from_json(printed) == bundled(name).explain(text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp949"])
def test_explain_reads_files_and_standard_input(cli, tmp_path, monkeypatch, encoding):
    (tmp_path / "text.txt").write_bytes(KOREAN.encode(encoding))
    cli("explain", "--file", "text.txt", "-o", "out.JSON")
    assert json.loads((tmp_path / "out.JSON").read_bytes())["text"] == KOREAN
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(KOREAN.encode(encoding))))
    assert "시간이 아깝다." in cli("explain").out


def test_a_complaint_is_not_called_positive_by_default(cli):
    printed = cli(
        "explain", "I was charged twice and nobody answers the phone.", "--format", "json"
    )
    assert json.loads(printed.out)["label"] == "negative"


def test_a_file_that_is_not_utf_8_is_said_so_and_its_encoding_can_be_given(cli, tmp_path):
    (tmp_path / "text.txt").write_bytes(KOREAN.encode("cp949"))
    assert "not as UTF-8" in cli("explain", "--file", "text.txt").err
    (tmp_path / "text.txt").write_bytes("It didn’t work.".encode("mac-roman"))
    printed = cli("explain", "--file", "text.txt", "--encoding", "mac-roman")
    assert ("It didn’t work." in printed.out, printed.err) == (True, "")


def test_a_figure_takes_its_size_from_the_flags(cli, bundled, tmp_path):
    flags = ["--width", 250, "--font-size", 9, "--no-title", "--no-caption", "--device", "cpu"]
    cli("explain", ENGLISH, "--model", "han-en", *flags, "-o", "command.svg")
    options = {"width": 250, "font_size": 9, "title": False, "caption": False}
    han_viz.export(bundled("han-en").explain(ENGLISH), tmp_path / "library.svg", **options)
    assert (tmp_path / "command.svg").read_bytes() == (tmp_path / "library.svg").read_bytes()


def test_explain_writes_html(cli, bundled, tmp_path):
    assert (
        cli("explain", AWKWARD, "--model", "sase-en", "--device", "cpu", "-o", "out.html").out == ""
    )
    page = (tmp_path / "out.html").read_text(encoding="utf-8")
    assert page == han_viz.to_html(bundled("sase-en").explain(AWKWARD)) + "\n"


def test_evaluate_maps_labels_and_counts_an_empty_text_as_a_mistake(cli, tmp_path):
    rows = "text,label\nA wonderful film.,1\nAn awful mess.,0\nTruly awful.,1\n,0\n"
    (tmp_path / "data.csv").write_text(rows)
    command = ["evaluate", "data.csv", "--model", "han-en", "--json"]
    assert "0 = negative, 1 = positive" in cli(*command).err
    command += ["--label-map", "0=negative, 1=Positive"]
    printed = cli(*command)
    report = json.loads(printed.out)
    assert (report["count"], report["accuracy"], report["unread_lines"]) == (4, 0.5, [5])
    assert "row 5" in printed.err
    assert json.loads(cli(*command, "--limit", 3).out)["count"] == 3


def test_train_then_explain(cli, tmp_path):
    write_rows(tmp_path / "data.jsonl", reviews(60))
    printed = cli("train", "data.jsonl", "--arch", "sase", "-o", "mine.safetensors", "--epochs", 1)
    assert (printed.out, "Wrote mine.safetensors" in printed.err) == ("", True)
    seen = json.loads(
        cli("explain", "lovely", "--model", "mine.safetensors", "--format", "json").out
    )
    assert seen["model"] == {
        "name": "mine",
        "architecture": "sase",
        "language": "en",
        "caution": None,
    }


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["explain", " "], "empty"),
        (["explain", "a" * 100_001], "limit is 100,000"),
        (["explain", KOREAN, "--model", "han-en"], "such as han-ko-everyday"),
        (["explain", "fine", "--width", "300"], "is for a figure"),
        (["explain", "--file", "missing.txt"], "Cannot read missing.txt"),
        (["explain", "fine", "-o", "out.docx"], "gives no format"),
        (["explain", "fine", "-o", "missing/out.html"], f"Cannot write missing{os.sep}out.html"),
        (["explain", "fine", "--model", "han-fr"], "no model 'han-fr'"),
        (["evaluate", "missing.csv", "--model", "han-en"], "Cannot read missing.csv"),
        (["train", "data.csv", "-o", "out", "--recipe", "best"], "no recipe 'best'"),
        (["app", "--model", "missing.safetensors"], "no model"),
    ],
)
def test_bad_input_exits_2_with_one_message(cli, arguments, message):
    printed = cli(*arguments, status=2)
    assert message in printed.err
    assert (printed.out, len(printed.err.splitlines())) == ("", 1)


def test_compare(cli, bundled, tmp_path):
    expected = han_viz.compare(*(bundled(name).explain(KOREAN) for name in ("han-ko", "sase-ko")))
    fields = json.loads(cli("compare", "han-ko", "sase-ko", "--format", "json", KOREAN).out)
    assert fields["same_label"] is True
    assert fields["rank_correlation"] == pytest.approx(expected.rank_correlation, abs=1e-3)
    printed = cli("compare", "han-ko", "sase-ko", KOREAN).out
    assert f"Rank correlation of attention: {fields['rank_correlation']:.2f}" in printed
    cli("compare", "han-ko", "sase-ko", KOREAN, "-o", "both.html")
    assert "han-ko compared with sase-ko" in (tmp_path / "both.html").read_text(encoding="utf-8")


def test_a_saved_explanation_stands_for_a_model(cli, tmp_path):
    cli("explain", ENGLISH, "-o", "saved.json")
    (tmp_path / "wide").write_bytes((tmp_path / "saved.json").read_text("utf-8").encode("utf-16"))
    fields = json.loads(cli("compare", "wide", "han-en-everyday", "--format", "json").out)
    assert (fields["jensen_shannon"], fields["second"]["text"]) == (0, ENGLISH)
    assert "rainy Tuesday" in cli("explain", "--model", "saved.json").out
    assert "has its own text" in cli("compare", "wide", "han-en", "Another", status=2).err


INTERRUPTED = """
import signal, sys
from han_viz.cli import main
signal.signal(signal.SIGINT, signal.default_int_handler)
module = sys.argv.pop()
def press(event, details):
    if event == "import" and details[0] == module:
        signal.raise_signal(signal.SIGINT)
sys.addaudithook(press)
sys.exit(main())
"""


@pytest.mark.parametrize("module", ["numpy", "torch"])
def test_ctrl_c_while_a_command_is_still_importing_shows_no_traceback(module):
    command = [sys.executable, "-c", INTERRUPTED, "explain", "Fine.", module]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, done.stderr.strip()) == (130, "Interrupted.")


def test_ctrl_c_while_torch_starts_raises_nothing_inside_it(tmp_path):
    """The real one aborts only at some moments, and this stand-in always."""
    (tmp_path / "torch.py").write_text(
        "import os, signal\ntry:\n  signal.raise_signal(signal.SIGINT)\nfinally:\n  os.abort()\n"
    )
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler); "
        "from han_viz.cli import main; main()"
    )
    command = [sys.executable, "-c", program, "explain", "A lovely film."]
    ended = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert (ended.returncode, ended.stderr.strip()) == (130, "Interrupted.")
