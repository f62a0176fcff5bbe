"""Quotation marks, brackets and emoticons, on which both sentence splitters go wrong.

A splitter keeps whatever lies between two marks in one sentence, even between :( and :). So it is
shown a block without the marks that enclose nothing, and its answer is then tidied.
"""

import re
from collections.abc import Iterator

import regex

LONGEST_QUOTATION = 400
"""Characters. A longer quotation or aside is split into sentences like any other text."""

_SHORT_ASIDE = 20
_STOP = re.compile(r"[.!?]")
_EMOTICON = (
    r":[-'^]?[()\[\]DPp/|](?![A-Za-z0-9/])|;-?[()D](?![A-Za-z0-9])|=[()\[\]D](?![A-Za-z0-9])"
    r"|</?3(?!\w)|>[_.]?<|\(-?:(?!\S)"
)
_EMOJI = r"[\p{Extended_Pictographic}\p{RI}♡☆][\ufe0f\u200d\p{Emoji_Modifier}]*+"
_FACE = rf"(?:{_EMOJI}|(?:{_EMOTICON})[()]*+|\^[_.]?\^)"
_CLOSERS = dict(zip("\"'`“‘([{<«", "\"''”’)]}>»", strict=True))
_MARK = re.compile(
    _EMOTICON
    + r"|'(?:(?<![A-Za-z0-9]')|(?![A-Za-z]))|’(?:(?<![A-Za-z0-9]’)|(?![A-Za-z]))"  # not in isn't
    + "".join(f"|{re.escape(mark)}" for mark in '"`“”‘()[]{}<>«»')
)
_ELISION = re.compile(r"(?i)['‘](?:\d\d(?:'?s)?|em|cause|til|till|bout|tis|n)\b(?!')")
_NEW_SENTENCE = re.compile(r"\W*$|\s+\W?[A-Z]|\s+[–—-]")
_TRAILING = regex.compile(rf"(?:\s*+{_FACE})++")
_OPENING = regex.compile(r"""(?r)(?<!\S)["'“‘(\[«]+|[“‘(\[«]+""")
_FACE_FOR_A_STOP = regex.compile(rf"(?<=\w\s?)(?<!\b(?i:i|we)\s?){_FACE}++ ++(?=[A-Z][a-z' ])")
_MAY_HAVE_A_FACE = re.compile(rf"{_EMOTICON}|\^")
_TITLE = re.compile(
    r"""["'“‘<〈《「『][^"'“”‘’<>〈〉《》「」『』.!?]{1,60}["'”’>〉》」』](?=[가-힣])"""
)
_KOREAN_END = regex.compile(r"(?r)[.!?]\s+|[요다]\s+")


def without_stray_marks(block: str) -> str:
    """The block with its stray marks blanked. It keeps its length, so that offsets hold."""
    pieces, cursor = [], 0
    for start, end in sorted(_stray_marks(block)):
        pieces += [block[cursor:start], " " if end - start == 1 else "^" * (end - start)]
        cursor = end
    return "".join([*pieces, block[cursor:]])


def _stray_marks(block: str) -> Iterator[tuple[int, int]]:
    opened: dict[str, list[int]] = {}  # by the mark that would close them
    for found in _MARK.finditer(block):
        mark, at = found[0].replace("’", "'").replace("”", '"'), found.start()
        if found[0] in _CLOSERS and _opens(block, at):
            closer = _CLOSERS[mark].replace("’", "'").replace("”", '"')
            opened.setdefault(closer, []).append(at)
        elif not opened.get(mark):
            if found[0] not in ")]}>»":  # these close nothing, but 1) starts a list's item
                yield found.span()
        elif not _is_within_a_sentence(block, start := opened[mark].pop(), at):
            yield from [(start, start + 1), (at, at + 1)]
    yield from ((at, at + 1) for places in opened.values() for at in places)


def _opens(block: str, at: int) -> bool:
    """Whether the mark here opens a quotation, unlike those of 55", '80s and actors' work."""
    if _ELISION.match(block, at):
        return False
    if block[at] not in "\"'":
        return True
    before, after = block[at - 1 : at], block[at + 1 : at + 2]
    return bool(after.strip()) and (not before.strip() or before in "\"'([{:=/-–—")


def _is_within_a_sentence(block: str, start: int, end: int) -> bool:
    if end - start > LONGEST_QUOTATION:
        return False
    if end - start < _SHORT_ASIDE and not _STOP.search(block, start, end):  # such as [5]
        return True
    before = block[max(0, start - 4) : start].rstrip(" \"'”’)")
    return not (before[-1:] in ".!?" and _NEW_SENTENCE.match(block, end + 1, end + 20))


def after_faces(block: str) -> list[int]:
    """English writers end a sentence with a face in place of a full stop :) Like that."""
    if block.isascii() and not _MAY_HAVE_A_FACE.search(block):
        return []
    return [found.end() for found in _FACE_FOR_A_STOP.finditer(block)]


def with_particles(block: str, starts: list[int]) -> list[int]:
    """Kiwi starts a sentence at the 이 of '괴물'이, when it means the title itself, or nothing."""
    titles = {title.end(): title.start() for title in _TITLE.finditer(block)}
    return [
        titles.get(start, start)
        for start in starts
        if start not in titles or _KOREAN_END.match(block, 0, titles[start])
    ]


def tidied(block: str, start: int) -> int:
    """A face belongs to the sentence before it, and an opening mark to the one after."""
    if start == 0 or (block[start - 1] == " " and block[start : start + 1].isalnum()):
        return start
    if (faces := _TRAILING.match(block, start)) and not block.startswith(faces[0]):  # no bullet
        leads = block[start - 1].isspace() and block[faces.end() : faces.end() + 1].isalnum()
        return start if leads else faces.end()
    opening = _OPENING.match(block, max(0, start - 4), start)
    return opening.start() if opening else start
