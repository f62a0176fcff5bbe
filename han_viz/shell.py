"""Commands for a user to copy, quoted so that their shell takes each word as text."""

import re
import shlex
import sys
from collections.abc import Iterable

_PLAIN = re.compile(r"[\w./:=+-]+")
_PLAIN_ON_WINDOWS = re.compile(r"[\w./:=+\\-]+")
_LIVE_IN_SH = re.compile(r'["$`!\\\n]')  # also between double quotes
_LIVE_IN_POWERSHELL = re.compile(r'["$`“”„]')


def command_line(words: Iterable[object]) -> str:
    """The words as one line. Double quotes are preferred, since cmd.exe knows no others."""
    return " ".join(_quoted(str(word)) for word in words)


def _quoted(word: str) -> str:
    if sys.platform == "win32":
        return _quoted_for_windows(word)
    if _PLAIN.fullmatch(word):
        return word
    return shlex.quote(word) if _LIVE_IN_SH.search(word) else f'"{word}"'


def _quoted_for_windows(word: str) -> str:
    if _PLAIN_ON_WINDOWS.fullmatch(word):
        return word
    if _LIVE_IN_POWERSHELL.search(word):  # no spelling serves both shells, and this is the default
        return "'" + re.sub("['‘’‚‛]", r"\g<0>\g<0>", word) + "'"
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", word) + '"'  # \" would be a quotation mark
