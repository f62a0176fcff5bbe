"""A drawing for a terminal, or for a pipe. Its notices are the command's to print, on stderr."""

import os
from typing import TextIO

from han_viz.progress import printable
from han_viz.render.colours import UNDERLINED, channels
from han_viz.render.drawing import Drawing, Grid, Layer, Panel, Scale, Span, View
from han_viz.render.paper import mark_notes
from han_viz.render.wording import percent, shorten
from han_viz.results.measures import top_tokens

_CUBE = (0, 95, 135, 175, 215, 255)  # each channel's levels among a terminal's 256 colours
_STEPS = 6  # of a shade
_MARK_CODES = {"unknown": "4", "corrected": "4", "unread": "9"}
_STRONGEST = 8


def wants_colour(stream: TextIO) -> bool:
    """Whether to write colour codes to this stream."""
    return stream.isatty() and not os.environ.get("NO_COLOR") and os.environ.get("TERM") != "dumb"


def terminal_text(drawing: Drawing, view: View, *, colour: bool) -> str:
    """One or two models get their heatmaps, and more only their strongest words."""
    models = [panel for panel in drawing.panels if panel.heading.is_model]
    lines = []
    for panel in models:
        layer = panel.layer(view)
        lines += [_verdict(panel), *_plain(layer.reasons_line)]
        if len(models) <= 2:
            lines += ["", *_rows(panel, layer, colour), ""]
        lines += [*_plain(f"Strongest: {_strongest(panel, layer, view)}"), ""]
    lines += _legend(models, view, colour)
    if drawing.finding:
        lines += ["", *_plain(drawing.finding)]
    for fact in drawing.shown_facts(view):
        lines += _plain(f"{fact.title}: {fact.value}. {fact.reading}")
    for chart in drawing.shown_charts(view):
        if isinstance(chart, Grid) and chart.name == "differing":
            lines += ["", *_differing(chart)]
    return "\n".join(lines)


def _plain(line: str) -> list[str]:
    return [printable(line)] if line else []


def _verdict(panel: Panel) -> str:
    heading = panel.heading
    line = f"{heading.badge}  {heading.name}: {heading.label or 'no verdict'}".lstrip()
    if heading.probabilities:
        each = (f"{one.label} {percent(one.value)}" for one in heading.probabilities)
        line += f" ({', '.join(each)})"
    return printable(f"{line}, {heading.without}" if heading.without else line)


def _rows(panel: Panel, layer: Layer, colour: bool) -> list[str]:
    lines = []
    for spans, bar in zip(panel.spans(layer), layer.bars, strict=True):
        parts = (_painted(span, layer.scale) if colour else printable(span.text) for span in spans)
        text = "".join(parts).replace("\n", "\n" + " " * 8)
        lines.append(f"{layer.scale.number(bar):>6}  {text}")
    return lines


def _painted(span: Span, scale: Scale) -> str:
    """Below zero the letters are slanted too, so that the sides differ without colour."""
    codes = [_MARK_CODES[span.mark]] if span.mark else []
    if step := round((span.shade or 0) * _STEPS):
        name = scale.colour(step)
        codes.append(f"38;5;16;48;5;{_nearest_colour(name, abs(step) / _STEPS)}")
        if name in UNDERLINED:
            codes.append("3")
    text = printable(span.text)
    return f"\x1b[{';'.join(codes)}m{text}\x1b[0m" if codes else text


def _nearest_colour(name: str, strength: float) -> int:
    """The nearest of a terminal's 256 colours, laid on white. No step rounds to white."""
    strength = 0.25 + 0.75 * strength
    code = 0
    for channel in channels(name):
        mixed = 255 - strength * (255 - channel)
        code = 6 * code + min((abs(level - mixed), at) for at, level in enumerate(_CUBE))[1]
    return 16 + code


def _strongest(panel: Panel, layer: Layer, view: View) -> str:
    """The words and phrases with the largest numbers. Attention is given as a share of the text."""
    if not layer.scale.minus and not view.hop:
        layer = panel.layers["text"]
    last_words = {index: index for index in range(len(panel.words))}
    for phrase in layer.phrases:
        last_words[phrase.start] = phrase[-1]
        for index in phrase[1:]:
            del last_words[index]
    firsts, found = [*last_words], []
    for place in top_tokens([abs(layer.values[first]) for first in firsts], _STRONGEST):
        first = firsts[place]
        text = panel.text[panel.words[first].start : panel.words[last_words[first]].end]
        if layer.shade(first):
            found.append(f"{shorten(text, 40)} {layer.scale.number(layer.values[first])}")
    return "  ".join(found) or "no word"


def _legend(panels: list[Panel], view: View, colour: bool) -> list[str]:
    layer = panels[0].layer(view)
    if not colour or len(panels) > 2:
        return _plain(f"{layer.title}.") if layer.scale.minus or view.hop else []
    steps = range(-_STEPS if layer.scale.minus else 0, _STEPS + 1)
    ramp = "".join(_painted(Span(" ", step / _STEPS), layer.scale) for step in steps)
    low, high = map(printable, layer.scale.ends)
    marks = {word.mark for panel in panels for word in panel.words}
    notes = mark_notes(marks & {"unread"})
    if marks & {"unknown", "corrected"}:
        notes.append("Underlined: unknown to the model, or read as another word.")
    return [" ".join([f"{printable(layer.title)}: {low} {ramp} {high}.", *notes])]


def _differing(grid: Grid) -> list[str]:
    lines = [f"{'A':>6} {'B':>6}  {grid.title}"]
    for word, *values in zip(grid.columns, *grid.values, strict=True):
        first, second = (grid.scale.number(value or 0) for value in values)
        lines.append(f"{first:>6} {second:>6}  {word}")
    return [*map(printable, lines)]
