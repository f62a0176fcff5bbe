import subprocess
import sys

import pytest

from han_viz import shell

WORDS = ["plain.csv", "my reviews.csv", "it's.csv", "a&b (1);c.csv", "리뷰 모음.xlsx", "x,y", ""]
HOSTILE = ["$(echo x)", "`echo x`", 'a"b', "a\\", "*", "hi!"]


def test_the_systems_shell_gives_each_word_back():
    words = WORDS if sys.platform == "win32" else WORDS + HOSTILE
    script = "import sys; print(ascii(sys.argv[1:]))"
    line = shell.command_line([sys.executable, "-S", "-c", script, *words])
    assert subprocess.check_output(line, shell=True, text=True).strip() == ascii(words)


@pytest.mark.parametrize(
    ("word", "quoted"),
    [
        (r"C:\data\a.csv", r"C:\data\a.csv"),
        (r"C:\my data\it's.csv", '"C:\\my data\\it\'s.csv"'),
        ("C:\\my data\\", '"C:\\my data\\\\"'),
        ("it's $(x).csv", "'it''s $(x).csv'"),
    ],
)
def test_quoting_on_windows(monkeypatch, word, quoted):
    monkeypatch.setattr(sys, "platform", "win32")
    assert shell.command_line([word]) == quoted
