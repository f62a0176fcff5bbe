"""What a click in a heatmap, or on a button below it, does to the text."""

from collections.abc import Mapping, Sequence

from han_viz.errors import HanVizError
from han_viz.i18n import N_
from han_viz.progress import OnProgress
from han_viz.results.explanation import Explanation
from han_viz.results.what_if import Span, shortened
from han_viz.text.words import split_words
from han_viz.ui.models import find
from han_viz.ui.readings import Edits, Readings


def act(readings: Readings, shown: Explanation, action: Mapping[str, object]) -> None:
    """A flip is slow, so it is only noted here, and waits until the pictures are up."""
    if action.get("of") != readings.id:
        return
    name, edits = shown.model.name, readings.history[-1]
    readings.message = "", ""
    starts = {*(edits.starts or (sentence.start for sentence in shown.sentences))}
    match action:
        case {"kind": "flip"}:
            readings.flipping = name
        case {"kind": "undo"} if len(readings.history) > 1:
            readings.history.pop()
            return
        case {"kind": "reset"}:
            edits = Edits()
        case {"kind": "split", "start": int(start)} if 0 <= start < len(readings.text):
            edits = edits._replace(starts=tuple(sorted({0, start, *starts})))
        case {"kind": "join", "start": int(start)}:
            edits = edits._replace(starts=tuple(sorted({0, *(starts - {start})})))
        case {"kind": "strike" | "restore" as kind, "start": int(start), "end": int(end)}:
            span = {*range(max(0, start), min(end, len(readings.text)))}
            struck = edits.struck | span if kind == "strike" else edits.struck - span
            struck = _without_lone_spaces(readings.text, struck)
            if any(split_words(shortened(readings.text, struck).text)):
                edits = edits._replace(struck=struck)
            else:
                readings.message = name, N_("A model needs at least one word, so that stays.")
    if edits != readings.history[-1]:
        readings.history.append(edits)


def _without_lone_spaces(text: str, struck: frozenset[int]) -> frozenset[int]:
    """Only words are struck. `shortened` sees to the spaces between them."""
    return frozenset(offset for offset in struck if not text[offset].isspace())


def flip(readings: Readings, name: str, on_progress: OnProgress) -> None:
    from han_viz.explain.flipping import find_flip  # they need torch
    from han_viz.model import explainer_of

    edits, model = readings.history[-1], find(name)
    explainer = readings.of(name, edits).current
    if explainer is None or isinstance(model, Explanation):
        return
    origins = shortened(readings.text, edits.struck).origins

    def without(spans: Sequence[Span]) -> Edits:
        more = {origin for start, end in spans for origin in origins[start:end]}
        return edits._replace(struck=_without_lone_spaces(readings.text, edits.struck | more))

    def flips(spans: Sequence[Span]) -> bool:
        try:
            after = explainer_of(model, readings.document(model, without(spans))).explanation
        except HanVizError:  # nothing that it reads is left
            return False
        return after.label != explainer.explanation.label

    if found := find_flip(explainer, flips, on_progress):
        readings.history.append(without(found))
    readings.message = (
        name,
        (
            N_("Found by a greedy search, so a smaller set may exist.")
            if found
            else N_(
                "The search found no set of up to {most} words, and half the text, that flips it."
            )
        ),
    )
