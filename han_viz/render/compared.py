"""A `Drawing` of a comparison: every model on one scale, and how far they agree."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import combinations
from statistics import fmean

import numpy as np

from han_viz.i18n import _, label_title
from han_viz.labels import fold
from han_viz.render.drawing import (
    BOTH_SIDES,
    Arrangement,
    Bar,
    Bars,
    Detail,
    Drawing,
    Fact,
    Grid,
    Heading,
    Layer,
    Panel,
    Scale,
    Side,
)
from han_viz.render.headings import Cards, all_notices, heading, label_colour, named_notices
from han_viz.render.layers import (
    Words,
    attention_scale,
    evidence_layer,
    evidence_scale,
    largest,
    phrase_totals,
    text_layer,
)
from han_viz.render.wording import percent, signed
from han_viz.results.comparison import Comparison, Measure, MultiComparison
from han_viz.results.measures import top_tokens
from han_viz.results.series import series_numbers
from han_viz.results.targets import target_conflict

_LETTERS = ("A", "B")
_LAYER_NAMES: dict[Side, str] = {"attention": "text", "evidence": "evidence"}
_MOST_COLUMNS, _MOST_DIFFERING, _MOST_DISPUTED = 40, 8, 5
_NOTICEABLE = 1e-6  # a smaller difference is rounding


def draw_comparison(many: MultiComparison, cards: Cards) -> Drawing:
    """Two models get their difference, and more a slider or their mean."""
    if (pair := many.pair) is None:
        return draw_models(many, cards)
    aligned = [Words(each) for each in many.aligned]
    panels, (first, second) = _model_panels(many, aligned, cards), many.names
    return Drawing(
        title=_("{first} compared with {second}", first=first, second=second),
        panels=[*panels, _difference_panel(many, panels)],
        arrangements=[
            Arrangement("side", _("Side by side"), [0, 1]),
            Arrangement("difference", _("Difference"), [2]),
        ],
        results=[many],
        has_one_scale=True,
        finding=_with_conflict(_verdicts_line(pair), many),
        notices=named_notices(many.names, map(all_notices, many.explanations)),
        facts=_pair_facts(pair),
        charts=_differing_words(many, aligned[0], panels[0]),
    )


def draw_models(many: MultiComparison, cards: Cards) -> Drawing:
    """Any number of models: a run under a slider, or models in no order as their mean."""
    aligned = [Words(each) for each in many.aligned]
    panels = _model_panels(many, aligned, cards)
    models, words = range(len(panels)), aligned[0]
    if many.ordered:
        first_view, everything = Arrangement("run", _("One by one"), models, plays=True), models
    else:
        panels.append(_mean_panel(many, panels))
        first_view, everything = Arrangement("mean", _("Mean"), [len(models)]), range(len(panels))
    charts: list[Grid | Bars] = []
    for side, measure in _measures(many).items():
        scale = panels[0].layers[_LAYER_NAMES[side]].scale
        charts.append(_models_by_words(many, words, side, measure, scale))
    charts += _probability_bars(many)
    charts += [_agreement(many, side, measure) for side, measure in _measures(many).items()]
    return Drawing(
        title=_("{count} models on one text", count=len(models)),
        panels=panels,
        arrangements=[first_view, Arrangement("each", _("Every model"), everything)],
        results=[many],
        has_one_scale=True,
        finding=_with_conflict(_votes(many), many),
        notices=named_notices(many.names, map(all_notices, many.explanations)),
        facts=_many_facts(many, words),
        charts=charts,
    )


def _with_conflict(finding: str, many: MultiComparison) -> str:
    """Adds why the models' evidence is not compared, if it is not."""
    return f"{finding} {target_conflict(many.explanations, many.leader)}".strip()


def _measures(many: MultiComparison) -> dict[Side, Measure]:
    if many.evidence:
        return {"attention": many.attention, "evidence": many.evidence}
    return {"attention": many.attention}


def _model_panels(many: MultiComparison, aligned: Sequence[Words], cards: Cards) -> list[Panel]:
    """A panel for each model, all on one scale."""
    share = _("{share} of the text's attention", share="{}")
    title = _("Share of the whole text's attention, on one scale")
    by_name = {
        "text": [
            replace(text_layer(words), title=title, note="", tips=(share, share))
            for words in aligned
        ]
    }
    if many.evidence:
        by_name["evidence"] = [evidence_layer(words) for words in aligned]
    joined = ""
    if any(len(each.tokens) != len(many.units) for each in many.explanations):
        joined = _(
            "Where the models cut a word or a sentence differently, its parts are joined and "
            "their numbers added."
        )
    for name, layers in by_name.items():
        darkest = max(largest(layer.values) for layer in layers)
        longest = max(layer.longest for layer in layers)
        if name == "evidence":
            scale = evidence_scale(many.aligned[many.leader], darkest)
        else:
            scale = attention_scale(darkest)
        for index, layer in enumerate(layers):
            layers[index] = replace(
                layer,
                scale=replace(scale, floor=layer.scale.floor),
                longest=longest,
                note=f"{layer.note} {joined}".strip(),
            )
    panels = []
    for index, (given, words) in enumerate(zip(many.explanations, aligned, strict=True)):
        renamed = replace(given, model=replace(given.model, name=many.names[index]))
        badge = _LETTERS[index] if len(aligned) == 2 else ""
        panels.append(
            Panel(
                heading=heading(renamed, cards.get(given.model.name, ()), badge),
                text=words.explanation.text,
                language=given.model.language,
                words=words.words,
                rows=words.rows,
                layers={name: layers[index] for name, layers in by_name.items()},
            )
        )
    return panels


def _summary_panel(panels: Sequence[Panel], title: Heading, layers: dict[str, Layer]) -> Panel:
    """A panel about all the models. A word is marked if any of them marks it."""
    versions = zip(*(panel.words for panel in panels), strict=True)
    words = [max(each, key=lambda word: word.mark) for each in versions]
    return replace(panels[0], heading=title, words=words, layers=layers)


def _signed_percent(share: float) -> str:
    if not share:
        return percent(0)
    return ("−" if share < 0 else "+") + percent(abs(share))


def _gaps(first: Sequence[float], second: Sequence[float]) -> list[float]:
    gaps = (one - other for one, other in zip(first, second, strict=True))
    return [gap if abs(gap) > _NOTICEABLE else 0.0 for gap in gaps]


def _difference_panel(many: MultiComparison, panels: Sequence[Panel]) -> Panel:
    layers = {}
    for side, measure in _measures(many).items():
        first, second = (panel.layers[_LAYER_NAMES[side]] for panel in panels)
        values, bars = _gaps(*measure.values), _gaps(first.bars, second.bars)
        most = first.scale.number(largest(values)).lstrip("+")
        ends = _("B has {amount} more", amount=most), _("A has {amount} more", amount=most)
        number: Callable[[float], str] = _signed_percent
        title = _("Difference in share")
        if side == "evidence":
            number, title = signed, _("Difference: {measure}", measure=first.title)
        layers[_LAYER_NAMES[side]] = Layer(
            values=values,
            bars=bars,
            longest=largest(bars),
            scale=Scale(largest(values), number, ends, "first", "second"),
            title=title,
            note="" if any(values) else _("No difference: every word gets the same from both."),
            bar_title=first.bar_title,
            tips=("A − B: {}", "A − B: {}"),
            details=[
                Detail(f"{letter}: {{}}", row, first.scale.number)
                for letter, row in zip(_LETTERS, measure.values, strict=True)
            ],
        )
    line = " − ".join(panel.heading.line for panel in panels)
    return _summary_panel(panels, Heading(name=line, line=line, is_model=False), layers)


def _mean_panel(many: MultiComparison, panels: Sequence[Panel]) -> Panel:
    layers = {}
    for side, measure in _measures(many).items():
        own = [panel.layers[_LAYER_NAMES[side]] for panel in panels]
        number, widest = own[0].scale.number, max(measure.spread)
        spread, spread_note = [], ""
        if widest > _NOTICEABLE:
            spread = [each / widest if each > widest / 3 else 0 for each in measure.spread]
            spread_note = _(
                "Lines over words show where the models differ most. The thickest is a standard "
                "deviation of {amount}.",
                amount=number(widest).lstrip("+"),
            )
        shared = set.intersection(*({*layer.phrases} for layer in own))
        phrases = [run for run in own[0].phrases if run in shared]
        columns = [*zip(*measure.values, strict=True)]
        layers[_LAYER_NAMES[side]] = replace(
            own[0],
            values=phrase_totals(measure.mean, phrases),
            bars=[fmean(bars) for bars in zip(*(layer.bars for layer in own), strict=True)],
            scale=replace(own[0].scale, floor=0),
            details=[
                Detail(_("Lowest: {amount}", amount="{}"), [*map(min, columns)], number),
                Detail(_("Highest: {amount}", amount="{}"), [*map(max, columns)], number),
            ],
            phrases=phrases,
            reasons=(),
            spread=spread,
            spread_note=spread_note,
        )
    title = _("Mean of the models")
    return _summary_panel(panels, Heading(name=title, line=title, is_model=False), layers)


def _verdicts_line(pair: Comparison) -> str:
    if pair.same_label:
        return _("The two models reach the same verdict.")
    if None in (pair.first.label, pair.second.label):
        return _("A verdict is missing, so the verdicts are not compared.")
    if not pair.shared_labels:
        return _("The two models have different labels, so only their attention is compared.")
    return _("The two models reach different verdicts.")


def _pair_facts(pair: Comparison) -> list[Fact]:
    if pair.rank_correlation is None:
        rank, reading = _("none"), _("One model weighs every word alike, so it has no order.")
    else:
        rank = f"{pair.rank_correlation:z.2f}"
        reading = _(
            "Spearman's. 1: they put the words in the same order. 0: unrelated. −1: reversed."
        )
    count = pair.top_count
    return [
        Fact(_("Rank correlation of attention"), rank, reading),
        Fact(
            _("Top words in common"),
            _("{shared} of {count}", shared=round(pair.top_overlap * count), count=count),
            _(
                "Of each model's most attended words. Chance would give {chance:.1f}.",
                chance=count * count / len(pair.units),
            ),
        ),
        Fact(
            _("Jensen-Shannon distance"),
            f"{pair.jensen_shannon:.2f}",
            _("0: every word gets the same attention from both. 1: no word gets any from both."),
        ),
    ]


def _differing_words(many: MultiComparison, words: Words, first: Panel) -> list[Grid]:
    grids = []
    for side, measure in _measures(many).items():
        gaps, layer = [*map(abs, _gaps(*measure.values))], first.layers[_LAYER_NAMES[side]]
        if columns := [index for index in top_tokens(gaps, _MOST_DIFFERING) if gaps[index]]:
            grids.append(
                Grid(
                    name="differing",
                    title=_("Where they differ most"),
                    sides=[side],
                    rows=[f"{_LETTERS[at]}: {name}" for at, name in enumerate(many.names)],
                    columns=[words.label(index) for index in columns],
                    values=[[row[index] for index in columns] for row in measure.values],
                    scale=replace(layer.scale, floor=0),
                    legend=layer.title,
                    has_numbers=True,
                )
            )
    return grids


def _votes(many: MultiComparison) -> str:
    labels = [each.label for each in many.explanations if each.label]
    spelling = {fold(label): label for label in reversed(labels)}
    votes = [
        f"{label_title(spelling[label])} {count}"
        for label, count in Counter(map(fold, labels)).most_common()
    ]
    return _("Verdicts: {votes}.", votes=", ".join(votes)) if votes else ""


def _many_facts(many: MultiComparison, words: Words) -> list[Fact]:
    facts = []
    for side, measure in _measures(many).items():
        agreed = [words.label(index) for index in measure.agreed]
        disputed = [
            words.label(index)
            for index in top_tokens(measure.spread, _MOST_DISPUTED)
            if measure.spread[index] > _NOTICEABLE
        ]
        among = _("The words that are among the strongest of every model.")
        spread = _("The words whose numbers have the widest spread.")
        facts += [
            Fact(_("All agree on"), " · ".join(agreed) or _("no word"), among, [side]),
            Fact(_("They differ most on"), " · ".join(disputed) or _("no word"), spread, [side]),
        ]
    pairs = combinations(range(len(many.names)), 2)
    between = fmean(many.jensen_shannon[one][other] for one, other in pairs)
    reading = _(
        "Between two models' attention, on average. From uniform attention it is {uniform:.2f}.",
        uniform=fmean(many.from_uniform),
    )
    return [*facts, Fact(_("Jensen-Shannon distance"), f"{between:.2f}", reading, BOTH_SIDES)]


def _models_by_words(
    many: MultiComparison, words: Words, side: Side, measure: Measure, scale: Scale
) -> Grid:
    columns = sorted(top_tokens(np.abs(measure.values).max(0).tolist(), _MOST_COLUMNS))
    note = ""
    if len(columns) < len(many.units):
        note = _(
            "The {shown} of {total:,} words to which some model gives most, in the text's order.",
            shown=len(columns),
            total=len(many.units),
        )
    if side == "evidence":
        legend = _("Evidence in log-odds, on one scale")
    else:
        legend = _("Share of the whole text's attention, on one scale")
    return Grid(
        name="matrix",
        title=_("Words by models"),
        note=note,
        sides=[side],
        rows=many.names,
        columns=[words.label(index) for index in columns],
        values=[[row[index] for index in columns] for row in measure.values],
        scale=replace(scale, floor=0),
        legend=legend,
        chooses="frame" if many.ordered else None,
    )


def _probability_bars(many: MultiComparison) -> list[Bars]:
    label = many.label or ""
    bars = [
        Bar(name, 0, probability, probability, label_colour(label))
        for name, probability in zip(many.names, many.probabilities, strict=True)
        if probability is not None
    ]
    title = _("Probability of {label}", label=label_title(label))
    return [Bars(name="probability", title=title, bars=bars, number=percent)] if bars else []


def _agreement(many: MultiComparison, side: Side, measure: Measure) -> Grid:
    """Each model against each, and for attention also against uniform attention."""
    rows, columns = [*many.names], series_numbers(many.names)
    if columns is None:  # names would not fit above the columns, so the models are numbered
        columns = [str(number) for number in range(1, len(rows) + 1)]
        rows = [f"{number}. {name}" for number, name in enumerate(rows, 1)]
    number = "{:z.2f}".format
    if side == "evidence":
        title, cells = _("Rank correlation of evidence"), measure.rank_correlation
        note = _("1: two models put the words in the same order. 0: unrelated, as by chance.")
        scale = Scale(1, number, ("−1", "1"), "for", "against")
    else:
        title, columns = _("Jensen-Shannon distance"), [*columns, _("Uniform")]
        distances = zip(many.jensen_shannon, many.from_uniform, strict=True)
        cells = tuple((*row, from_uniform) for row, from_uniform in distances)
        note = _(
            "0: the same attention. The last column is the yardstick: models agree on something "
            "only if they are nearer to each other than to uniform attention."
        )
        scale = Scale(1, number, ("0", "1"), "plain")
    return Grid(
        name="agreement",
        title=title,
        note=note,
        sides=[side],
        rows=rows,
        columns=columns,
        values=cells,
        scale=scale,
        legend=title,
        has_numbers=len(rows) <= 10,
    )
