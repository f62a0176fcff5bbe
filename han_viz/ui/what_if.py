"""What a click in a heatmap does to the text: a strike, a sentence break, or a flip."""

from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.limits import MAX_FLIPPED_WORDS
from han_viz.progress import OnProgress
from han_viz.results.what_if import Span, shortened, spans_of
from han_viz.text.words import split_words
from han_viz.ui.place import Edits, Wording
from han_viz.ui.readings import ModelReading, read_document
from han_viz.ui.texts import BY_LINES_MARK

if TYPE_CHECKING:
    from han_viz.model import Model


def apply_edit(wording: Wording, shown: ModelReading, event: Mapping[str, Any]) -> bool:
    """Apply one of the viewer's events. Returns False if it would strike out the last word."""
    text, edits = shown.whole.text, wording.edits
    starts = set(edits.starts or (sentence.start for sentence in shown.explanation.sentences))
    match event:
        case {"kind": "undo"} if len(wording.history) > 1:
            wording.history.pop()
        case {"kind": "reset"}:
            wording.edit(Edits(by_lines=edits.by_lines))
        case {"kind": "split", "start": int(start)} if 0 <= start < len(text):
            wording.edit(edits.changed(starts=tuple(sorted({0, start} | starts))))
        case {"kind": "join", "start": int(start)}:
            wording.edit(edits.changed(starts=tuple(sorted({0} | (starts - {start})))))
        case {"kind": "strike" | "restore" as kind, "start": int(start), "end": int(end)}:
            clicked = range(max(0, start), min(end, len(text)))
            struck = edits.struck_offsets(len(text))
            struck = struck.union(clicked) if kind == "strike" else struck.difference(clicked)
            if not any(split_words(shortened(text, struck).text)):
                return False
            wording.edit(edits.changed(struck=_word_spans(text, struck)))
    return True


def _word_spans(text: str, struck: Iterable[int]) -> tuple[Span, ...]:
    """The struck offsets as spans of words. `shortened` sees to the spaces between them."""
    return spans_of(offset for offset in struck if not text[offset].isspace())


def text_to_copy(reading: ModelReading, edits: Edits) -> str:
    """The text as the model was given it. Pasted back, it gets the same sentences and verdict."""
    given = reading.explainer.explanation if reading.explainer else reading.whole
    if not (edits.starts or edits.by_lines):
        return given.text
    lines = (given.text[each.start : each.end].replace("\n", " ") for each in given.sentences)
    return "\n".join(lines) + BY_LINES_MARK


def flip(wording: Wording, model: "Model", reading: ModelReading, on_progress: OnProgress) -> str:
    """Strike out words until the model's verdict changes. Returns a line on how that went."""
    from han_viz.explain.flipping import find_flip  # they need torch
    from han_viz.model import explainer_of

    text, edits = reading.whole.text, wording.edits
    origins = shortened(text, reading.struck).origins

    def without(spans: Sequence[Span]) -> Edits:
        more = {origin for start, end in spans for origin in origins[start:end]}
        return edits.changed(struck=_word_spans(text, reading.struck | more))

    def flips(spans: Sequence[Span]) -> bool:
        try:
            after = explainer_of(model, read_document(model.tokenizer, text, without(spans)))
        except HanVizError:  # nothing that it reads is left
            return False
        return after.explanation.label != reading.explanation.label

    if reading.explainer and (found := find_flip(reading.explainer, flips, on_progress)):
        wording.edit(without(found))
        return _("Found by a greedy search, so a smaller set may exist.")
    return _(
        "The search found no set of up to {most} words, and half the text, that flips it.",
        most=MAX_FLIPPED_WORDS,
    )
