"""The clauses of a sentence, told by its conjunctions, its Korean endings and its punctuation."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from itertools import pairwise

from han_viz.text.words import Word

_WITH_FINAL_N = "".join(chr(code) for code in range(ord("간"), ord("힣"), 28))  # as in 싼데, 한데
_STEM_ENDS = "하좋있없같많않았었했였됐왔갔되르쁘싸크작넓좁짧길맵짜달깝럽롭찮리기이"  # but not 최고

# Each match ends where a clause starts.
_FIRM_BREAK = re.compile(
    rf"""(?ix)
      [;—] \s* | \s -{{1,2}} \s+
    | (?<!\bnothing) (?<!\banything) (?<!\bhelp) (?<!\beven) (?<!\bas) (?<!\ba) (?<!\bnot) \s+
      (?= (?: but | although | (?:even\s)?though | however | whereas | while | except | despite )
          ,? \s+ \w )
    | \s+ (?= (?: 하지만 | 그러나 | 그런데 | 근데 | 다만 | 그래도 | 대신 ) \b )
    | (?: 지만 | [{_WITH_FINAL_N}]데도? | 으나 | 하나(?=,) ) [,.]* \s+
    | [{_STEM_ENDS}] (?: 고 | 구 | 으?며 ) ,? \s+ (?! 있 | 싶 | 계 | 나서 | 말 | 해 | 하 )
    | (?: [어아해네에예구데워]요 | 니다 ) [,~]* \s+
    """
)
_LOOSE_BREAK = re.compile(
    r"""(?ix)
      [,:] \s+
    | \s+ (?= and \s (?: the | i | it | we | they | my | our ) \b )
    | (?<!\bnot) (?<!n['’]t) (?<!\bhas) (?<!\bhave) \s+ (?= yet \s )
    """
)
_FEWEST_WORDS = 3  # on each side of a comma or an "and", which may also join the items of a list


def clauses(text: str, words: Sequence[Word]) -> list[slice]:
    """One sentence's clauses, in order, as slices that together cover its words.

    Args:
        text: The whole text, into which the words' offsets point.
        words: One of a `Document`'s sentences.
    """
    start, end = words[0].start, words[-1].end
    breaks = [match.end() for match in _FIRM_BREAK.finditer(text, start, end)]
    for first, last in [*pairwise([start, *breaks, end])]:
        for match in _LOOSE_BREAK.finditer(text, first, last):
            before, after = text[first : match.start()], text[match.end() : last]
            if _is_long_enough(before) and _is_long_enough(after.removeprefix("and ")):
                first = match.end()
                breaks.append(first)
    starts = [word.start for word in words]
    cuts = sorted({0, len(words), *(bisect_left(starts, offset) for offset in breaks)})
    return [slice(first, last) for first, last in pairwise(cuts)]


def _is_long_enough(stretch: str) -> bool:
    return len(stretch.split(maxsplit=_FEWEST_WORDS)) >= _FEWEST_WORDS
