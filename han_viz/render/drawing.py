"""What a picture shows, in no medium yet: its words, shades, bars, captions and notices.

`draw` works all of it out once, in the page's language. The viewer, SVG, LaTeX, Plotly and the
terminal only lay it out.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, get_args

from pydantic import TypeAdapter, ValidationError

from han_viz.results.comparison import Comparison, MultiComparison
from han_viz.results.explanation import Explanation

Result = Explanation | Comparison | MultiComparison
Side = Literal["attention", "evidence"]
BOTH_SIDES: tuple[Side, ...] = get_args(Side)
Mark = Literal["", "corrected", "unknown", "unread"]


@dataclass(frozen=True)
class View:
    """The state of the viewer's switches. What a drawing lacks falls back to its first choice."""

    side: Side | None = None  # by default, the evidence if there is any
    scale: Literal["balanced", "sentence", "text"] = "balanced"
    hop: int | None = None  # from 1
    arrangement: str = ""
    frame: int | None = None  # the model of a run that is shown, from 0; by default the last
    page: int = 0

    @classmethod
    def from_json(cls, fields: object) -> "View":
        """The view that a browser or a link describes, or the default if it is malformed."""
        try:
            return _VIEW_READER.validate_python(fields)
        except ValidationError:
            return cls()


_VIEW_READER = TypeAdapter(View)


@dataclass(frozen=True)
class Scale:
    """How a number becomes a shade."""

    darkest: float  # the size of number that gets the full colour
    number: Callable[[float], str]  # how a number is written
    ends: tuple[str, str]  # what the legend says at its two ends
    plus: str  # a name in colours.css
    minus: str | None = None  # the colour below zero, if numbers have a sign
    is_root: bool = False  # a square root keeps faint numbers visible beside a strong one
    floor: float = 0.0  # a smaller number is noise, and gets no shade

    def shade(self, value: float) -> float:
        """A value's shade, from -1 to 1."""
        if abs(value) < self.floor:
            return 0.0
        size = min(1.0, abs(value) / (self.darkest or 1))
        if self.is_root:
            size **= 0.5
        return -size if value < 0 else size

    def colour(self, value: float) -> str:
        return self.minus if self.minus and value < 0 else self.plus


class Detail(NamedTuple):
    """One line of each word's tooltip."""

    pattern: str  # the number takes the place of {}
    values: Sequence[float]
    number: Callable[[float], str]


class Reason(NamedTuple):
    """A piece of the sentence that gives the reasons. A quotation has its side's colour."""

    text: str
    colour: str = ""


@dataclass(frozen=True, kw_only=True)
class Layer:
    """One way to shade a panel."""

    values: Sequence[float]  # one for each word; in a phrase, each has the phrase's total
    bars: Sequence[float]  # one for each row
    longest: float  # the size of number whose bar is full
    scale: Scale
    title: str
    note: str = ""  # how to read it
    bar_title: str
    tips: tuple[str, str] = ("", "")  # patterns for a word's value: above zero, and below
    details: Sequence[Detail] = ()
    phrases: Sequence[range] = ()  # runs of words that are drawn as one
    unshaded: frozenset[int] = frozenset()  # words whose value is noise, though above the floor
    reasons: Sequence[Reason] = ()  # the sentence above the picture, in pieces
    spread: Sequence[float] = ()  # from 0 to 1: how far several models differ on each word
    spread_note: str = ""  # only the viewer draws the spread, and so only it shows this

    def shade(self, word: int) -> float:
        """The shade of the word at this index, from -1 to 1."""
        return 0.0 if word in self.unshaded else self.scale.shade(self.values[word])

    @property
    def reasons_line(self) -> str:
        return "".join(f"“{text}”" if colour else text for text, colour in self.reasons)


class Word(NamedTuple):
    """A token, or several that share a syllable."""

    start: int
    end: int
    mark: Mark = ""
    reading: str = ""  # how the model read it, if not as it is written


class Row(NamedTuple):
    """A sentence, without the space around it."""

    start: int
    end: int
    words: range


class Span(NamedTuple):
    """A piece of a row, for a medium that draws it from left to right."""

    text: str
    shade: float | None = None  # None between words, except inside a phrase
    mark: Mark = ""


class Probability(NamedTuple):
    label: str
    value: float
    before: float | None  # with nothing struck out
    colour: str
    is_verdict: bool


@dataclass(frozen=True, kw_only=True)
class Heading:
    """What stands above a heatmap: the model and its verdict."""

    name: str
    line: str  # all of it in one line, for a figure
    is_model: bool = True  # and not a mean or a difference
    badge: str = ""  # such as "A" in a comparison
    architecture: str = ""
    card: Sequence[str] = ()
    label: str = ""
    probabilities: Sequence[Probability] = ()
    doubts: Sequence[str] = ()
    without: str = ""  # names the words that were struck out
    shift: str = ""  # what striking them out did to the verdict


@dataclass(frozen=True, kw_only=True)
class Panel:
    """One heatmap."""

    heading: Heading
    text: str
    language: str | None
    words: Sequence[Word]
    rows: Sequence[Row]
    layers: Mapping[str, Layer]  # named by a scale, "hop-1" and so on, or "evidence"
    details: Sequence[Detail] = ()  # in the tooltips of every layer
    changed: Sequence[int] = ()  # the words that another wording lacks
    notices: Sequence[str] = ()

    def layer(self, view: View) -> Layer:
        """The layer that this view shows. viewer/view.js makes the same choice."""
        wanted = [f"hop-{view.hop}", view.scale]
        if view.side != "attention":
            wanted.insert(0, "evidence")
        return self.layers[next(name for name in [*wanted, *self.layers] if name in self.layers)]

    def spans(self, layer: Layer) -> Iterator[list[Span]]:
        """Each row's text, in pieces."""
        joined = {index for phrase in layer.phrases for index in phrase[1:]}
        for row in self.rows:
            pieces, cursor = [], row.start
            for index in row.words:
                word, shade = self.words[index], layer.shade(index)
                gap = self.text[cursor : word.start]
                pieces.append(Span(gap, shade if index in joined else None))
                pieces.append(Span(self.text[word.start : word.end], shade, word.mark))
                cursor = word.end
            pieces.append(Span(self.text[cursor : row.end]))
            yield [piece for piece in pieces if piece.text]


@dataclass(frozen=True, kw_only=True)
class Chart:
    """A picture below the heatmaps."""

    name: str  # two charts share a name only if they are for different sides
    title: str
    note: str = ""
    sides: Sequence[Side] = BOTH_SIDES  # those under which it is shown
    panel: int | None = None  # the panel that it belongs to, if it is about one model


@dataclass(frozen=True, kw_only=True)
class Grid(Chart):
    """A matrix of shaded cells: hops by tokens, models by words, or models by models."""

    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float | None]]  # a list for each row
    scale: Scale
    legend: str
    row_notes: Sequence[str] = ()
    unread: Sequence[int] = ()  # columns
    peaks: Sequence[int] = ()  # of many columns, those that the viewer shows at first
    chooses: Literal["hop", "frame"] | None = None  # what a click on a row switches
    has_numbers: bool = False  # its cells are few enough to hold their numbers


class Bar(NamedTuple):
    title: str
    start: float  # from 0 to 1, as parts of the chart's width
    end: float
    value: float
    colour: str


@dataclass(frozen=True, kw_only=True)
class Bars(Chart):
    """Named bars, one below the other."""

    bars: Sequence[Bar]
    number: Callable[[float], str]
    zero: float = 0.0  # where the axis is, as a part of the width


class Fact(NamedTuple):
    title: str
    value: str
    reading: str = ""
    sides: Sequence[Side] = BOTH_SIDES


class Arrangement(NamedTuple):
    """Panels that are shown together."""

    name: str
    title: str
    panels: Sequence[int]
    plays: bool = False  # they are shown one at a time, under a slider


@dataclass(frozen=True, kw_only=True)
class Drawing:
    """Everything that is drawn of one result, under every switch."""

    title: str
    panels: Sequence[Panel]
    arrangements: Sequence[Arrangement]
    results: Sequence[Result] = field(repr=False)  # one comparison, or one for each panel
    has_one_scale: bool = False  # so that the panels share a legend
    finding: str = ""  # a sentence above the panels
    notices: Sequence[str] = ()
    facts: Sequence[Fact] = ()
    charts: Sequence[Grid | Bars] = ()

    def side(self, view: View) -> Side:
        """The side that this view shows."""
        has_evidence = any("evidence" in panel.layers for panel in self.panels)
        return "evidence" if has_evidence and view.side != "attention" else "attention"

    def shown_panels(self, view: View) -> list[Panel]:
        named = (each for each in self.arrangements if each.name == view.arrangement)
        arrangement = next(named, self.arrangements[0])
        panels = [self.panels[index] for index in arrangement.panels]
        if not arrangement.plays:
            return panels
        if view.frame is not None and 0 <= view.frame < len(panels):
            return [panels[view.frame]]
        return panels[-1:]

    def shown_charts(self, view: View) -> list[Grid | Bars]:
        return [chart for chart in self.charts if self.side(view) in chart.sides]

    def shown_facts(self, view: View) -> list[Fact]:
        return [fact for fact in self.facts if self.side(view) in fact.sides]
