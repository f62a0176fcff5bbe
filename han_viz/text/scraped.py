"""What scraped text meant: entities, escapes, HTML tags and wrongly decoded UTF-8, undone.

Only the model reads the result. The user's text stays as typed, and offsets lead back to it.
"""

import html
import re
from collections.abc import Sequence
from typing import NamedTuple

from han_viz.text.cleaning import composed

_LAYERS = 3  # &amp;amp;#39; has been escaped three times
_PARAGRAPH_END = "\u2029"
_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*+\s*/?>"""
_BYTE = r"\\x[89abAB][0-9a-fA-F]"
# Windows-1252, in which each byte of a UTF-8 character looks like a letter or a sign.
_BYTES = {bytes([byte]).decode("cp1252", "replace"): byte for byte in range(0x80, 0x100)}
_NEXT = "[" + "".join(sign for sign, byte in _BYTES.items() if byte < 0xC0) + "]"
_CLITIC = r"(?i:t|s|m|d|re|ve|ll)\b"

# Each alternative starts with a fixed character, which lets the search skip ordinary text quickly.
_ARTEFACT = re.compile(
    rf"""(?x)
      &(?P<entity> \#[0-9]{{1,7}} | \#[xX][0-9a-fA-F]{{1,6}} | [A-Za-z][A-Za-z0-9]{{1,30}} );
    | &(?P<unclosed> nbsp | quot | \#39 )(?![0-9=])
    | \#(?<!;\#)(?P<orphan> 39(?=;[a-z]) | 36(?=;[0-9]) );
    | <(?!br\ ?/?>)/?(?i:
          (?P<block> br|p|div|li|ul|ol|h[1-6]|hr|table|tr|td|th|blockquote|pre|html|body )
        | (?P<inline> a|b|i|u|em|strong|span|font|img|sup|sub|small|code|mark|wbr )
      ){_ATTRIBUTES}
    | \\\\?(?P<line> r\\\\?n | n | r(?![a-z]) )
    | \\\\?(?P<tab> t(?![a-z]) )
    | \\\\?(?P<quoted> ["'] | /(?=[\w\\]) )
    | \\(?P<code> u[dD][89abAB][0-9a-fA-F]{{2}}\\u[0-9a-fA-F]{{4}} | u[0-9a-fA-F]{{4}}
                | U00(?:0[0-9a-fA-F]|10)[0-9a-fA-F]{{4}} | x[aA]0 )
    | \\x(?P<bytes> [cdCD][0-9a-fA-F]{_BYTE} | [eE][0-9a-fA-F](?:{_BYTE}){{2}}
                  | [fF]0(?:{_BYTE}){{3}} )
    | _(?P<excel> x000[dD]_ )
    | Â[\xa0-¿] | Ã[¡-¿] | â[€˜™œ]{_NEXT} | ðŸ{_NEXT}{{2}} | ï¸\ufffd
    | \ufffd(?<=[A-Za-z].)(?={_CLITIC}) | ′(?<=[A-Za-z].)(?={_CLITIC})
    | ＇(?<=[A-Za-z].)(?={_CLITIC}) | ''(?<=[A-Za-z]..)(?={_CLITIC})
    """
)
# A path, LaTeX or a slash typed backwards. Beside one, "\new" is no line break.
_PLAIN_BACKSLASH = re.compile(
    r"\\(?:(?<=\b[C-Z]:\\)[a-z]|(?!n|[rt](?![a-z])|[uUx][0-9a-fA-F]{2})[A-Za-z])"
)
_WORD_IN_N = re.compile(r"n(?:o|ot|ew|othing)\b")  # yes\no


class Meant(NamedTuple):
    """Character `i` of `text` was typed from `starts[i]` to `ends[i]`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]


def as_meant(typed: str) -> Meant:
    """Of a cleaned text. Its `text` is `typed` itself when there is nothing to undo."""
    meant = Meant(typed, range(len(typed)), range(1, len(typed) + 1))
    for _ in range(_LAYERS):
        if not (changes := _changes(meant.text)):
            break
        meant = _changed(meant, changes)
    return meant


def _changes(text: str) -> list[tuple[int, int, str]]:
    has_plain_backslash = "\\" in text and _PLAIN_BACKSLASH.search(text) is not None
    changes = []
    for found in _ARTEFACT.finditer(text):
        start, end = found.span()
        if found["line"] == "n" and (
            _WORD_IN_N.match(text, end - 1)
            or (has_plain_backslash and text[end : end + 1].islower())
        ):
            continue
        if found["orphan"] == "39" and text[start - 1 : start] == " ":
            start -= 1  # AG News has a space for the ampersand: isn #39;t
        character = _meaning(found)
        if character is not None and len(character) <= 1 and composed(character) != "\ufffd":
            changes.append((start, end, character))
    return changes


def _meaning(found: re.Match[str]) -> str | None:
    """One character, or none for a tag that only styles its text."""
    name = found[found.lastgroup or 0]
    try:
        match found.lastgroup:
            case "entity" | "unclosed":
                return html.unescape(f"&{name};").replace("\r", " ") or None
            case "orphan":
                return chr(int(name))
            case "block":
                return _PARAGRAPH_END
            case "inline":
                return ""
            case "line":
                return "\n"
            case "tab" | "excel":
                return " "
            case "quoted":
                return name
            case "code":
                halves = found[0].encode().decode("unicode_escape")
                return halves.encode("utf-16", "surrogatepass").decode("utf-16").replace("\r", " ")
            case "bytes":
                return bytes.fromhex(name.replace("\\x", "")).decode()
        if name[0] in "ÂÃâðï":
            # Cleaning lost the five bytes that Windows-1252 lacks. U+FFFD stands for the likeliest.
            return {"ï¸\ufffd": "\ufe0f"}.get(name) or bytes(map(_BYTES.__getitem__, name)).decode()
    except UnicodeError:
        return None
    return "'"


def _changed(before: Meant, changes: list[tuple[int, int, str]]) -> Meant:
    pieces, starts, ends, cursor = [], list[int](), list[int](), 0
    for start, end, character in [*changes, (len(before.text), len(before.text), "")]:
        pieces += [before.text[cursor:start], character]
        starts += before.starts[cursor : start + len(character)]
        ends += [*before.ends[cursor:start], *before.ends[end - len(character) : end]]
        cursor = end
    return Meant("".join(pieces), starts, ends)
