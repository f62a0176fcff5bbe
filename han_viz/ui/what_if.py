"""What-if: what a click in a heatmap, or on a button below it, does to the struck-out text."""

from collections.abc import Iterable, Mapping

from han_viz.limits import MAX_FLIPPED_WORDS
from han_viz.render.rows import rows, whole
from han_viz.results.explanation import Explanation
from han_viz.ui.readings import Reading, Readings, tokens_at
from han_viz.ui.widgets import progress_bar


def act(readings: Readings, reading: Reading, action: Mapping[str, object]) -> None:
    """Any action but a flip, which is slow and so waits until the pictures are up."""
    reading.message, struck = "", readings.history[-1]
    match action:
        case {"kind": "undo"} if len(readings.history) > 1:
            readings.history.pop()
        case {"kind": "reset"} if struck:
            readings.history.append(frozenset())
        case {"kind": "strike", "sentence": int(sentence), "word": int() | None as word}:
            words = _words(reading.original, sentence)
            chosen = {t for i, tokens in enumerate(words) if word in (None, i) for t in tokens}
            offsets = _offsets(reading.original, chosen)
            after = struck - offsets if chosen <= reading.struck else struck | offsets
            if len(tokens_at(reading.original, after)) == len(reading.original.tokens):
                reading.message = "A model needs at least one word, so that stays."
            elif after != struck:
                readings.history.append(after)


def flip(readings: Readings, reading: Reading) -> None:
    from han_viz.explain.flipping import find_flip  # it needs torch

    if reading.current is None:
        return
    words = _words(reading.original)
    with progress_bar("Looking for words that flip the verdict") as report:
        found = find_flip(reading.current.prediction, words, report)
    if found:
        tokens = (token for index in found for token in words[index])
        readings.history.append(readings.history[-1] | _offsets(reading.original, tokens))
    reading.message = (
        "Found by a greedy search, so a smaller set may exist."
        if found
        else f"The search found no set of up to {MAX_FLIPPED_WORDS} words, and half the text, "
        "whose removal flips the verdict."
    )


def _words(explanation: Explanation, sentence: int | None = None) -> list[tuple[int, ...]]:
    """The tokens of each word that is drawn, in one sentence or in all."""
    return [
        stretch.tokens
        for row, stretches in rows(explanation, whole(explanation))
        if sentence in (None, row)
        for stretch in stretches
        if stretch.tokens
    ]


def _offsets(explanation: Explanation, tokens: Iterable[int]) -> frozenset[int]:
    return frozenset(
        at for i in tokens for at in range(explanation.tokens[i].start, explanation.tokens[i].end)
    )
