"""Korean words: Okt's tokens, with each verb and adjective cut into its stem and its ending.

Okt's stems alone erase "but" and "if only" (재밌지만 and 재밌었으면 both become 재밌다), and its
surface forms alone are too many to learn. So 재밌지만 is read as 재밌다, then -지만.
"""

from collections.abc import Iterator
from functools import lru_cache

from han_viz.text.analysers import okt
from han_viz.text.words import Word, split_words

LONGEST_RUN = 30  # Okt's time grows steeply with the length of an unspaced run
_INFLECTED = ("Verb", "Adjective")
_FINAL_CONSONANTS = ("", *"ㄱㄲㄳㄴㄵㄶㄷㄹㄺㄻㄼㄽㄾㄿㅀㅁㅂㅄㅅㅆㅇㅈㅊㅋㅌㅍㅎ")

_Morphemes = tuple[tuple[int, tuple[str, ...]], ...]  # each: its length in syllables, its forms


def split_korean_words(text: str) -> Iterator[Word]:
    """The words of `split_words`, with every run of Hangul syllables analysed."""
    for word in split_words(text):
        if _is_hangul(text[word.start]) and _is_hangul(text[word.end - 1]):
            yield from _split_run(text, word.start, word.end)
        else:
            yield word


def _is_hangul(character: str) -> bool:
    return "가" <= character <= "힣"


def _split_run(text: str, start: int, end: int) -> Iterator[Word]:
    while start < end:
        morphemes = _analyse(text[start : min(end, start + LONGEST_RUN)])
        if end - start > LONGEST_RUN and len(morphemes) > 4:
            morphemes = morphemes[:-2]  # the window may have cut these short: read them again
        for length, forms in morphemes:
            yield Word(start, start + length, forms)
            start += length


@lru_cache(maxsize=100_000)
def _analyse(run: str) -> _Morphemes:
    """Okt reads each run without its context, so the answer can be kept."""
    tagged = okt().pos(run)
    if "".join(surface for surface, _ in tagged) != run:
        return ((len(run), (run,)),)
    inflected = any(tag in _INFLECTED for _, tag in tagged)
    stemmed = okt().pos(run, stem=True) if inflected else tagged
    morphemes: list[tuple[int, tuple[str, ...]]] = []
    for (surface, tag), (stem, _) in zip(tagged, stemmed, strict=True):
        if tag in _INFLECTED:
            morphemes += _stem_and_ending(surface, stem)
        else:
            morphemes.append((len(surface), (surface,)))
    return tuple(morphemes)


def _stem_and_ending(surface: str, stem: str) -> _Morphemes:
    length = len(stem) - 1  # a stem is given with the dictionary ending 다
    if not 0 < length < len(surface):  # 지루한: the ending has no syllable of its own
        return ((len(surface), (surface, stem)),)
    ending = surface[length:]
    final = _final_consonant(surface[length - 1])
    fused = final if final != _final_consonant(stem[length - 1]) else ""  # the ㅆ of 했지만
    forms = dict.fromkeys([f"-{fused}{ending}", f"-{ending}", f"-{ending[-2:]}"])
    return (length, (stem,)), (len(ending), tuple(forms))


def _final_consonant(syllable: str) -> str:
    return _FINAL_CONSONANTS[(ord(syllable) - ord("가")) % len(_FINAL_CONSONANTS)]
