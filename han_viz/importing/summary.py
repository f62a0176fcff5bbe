"""What was recognised, in words for the page and the terminal."""

from collections.abc import Sequence

from han_viz.checkpoints.metadata import Metadata
from han_viz.i18n import _
from han_viz.importing.conversion import unused_tensors
from han_viz.importing.fitting import Fitted
from han_viz.importing.readings import QUESTIONS, Reading, open_choices
from han_viz.importing.recognition import Recognised
from han_viz.importing.wiring import Wiring
from han_viz.models.assembled.layout import Choices, LevelParts, Padding, Parts


def network_facts(found: Recognised, reading: Reading | None = None) -> dict[str, str]:
    """Without a reading, those of its family's or of the likeliest."""
    family, wiring = found.family, reading.wiring if reading else found.wiring
    is_family = found.is_known and (
        not reading or (wiring is found.wiring and reading.choices == family.choices)
    )
    facts = {
        _("Layout"): _(family.title).removeprefix("the ") if is_family else _("read by its shapes"),
        _("Doubt"): found.doubt,
        _("Taken from"): found.entry
        and _("The entry '{entry}', one of several in the file", entry=found.entry),
        _("Embedding"): _(
            "{rows:,} rows of {size}", rows=len(found.embedding), size=found.embedding.shape[1]
        ),
    }
    facts |= _parts_facts(wiring.parts) if wiring else _bert_facts(found)
    facts[_("Classes")] = f"{wiring.classes if wiring else found.classes:,}"
    if wiring and not is_family:
        facts[_("Roles")] = roles_fact(wiring, "\n")
    facts[_("Unused tensors")] = _listed(unused_tensors(found, reading))
    if wiring and reading:
        facts[_("Choices")] = _choices_fact(wiring.parts, reading.choices, reading.extent.padding)
    elif wiring and is_family:
        facts[_("Choices")] = _choices_fact(wiring.parts, family.choices, family.padding)
    if is_family:
        facts[_("Maths")] = family.maths and _(family.maths)
        facts[_("Its tokenizer")] = family.tokenizer and _(family.tokenizer)
    return {title: fact for title, fact in facts.items() if fact}


def stored_facts(metadata: Metadata) -> dict[str, str]:
    """Of a checkpoint of ours."""
    facts = {_("Vocabulary"): _("{rows:,} rows", rows=len(metadata.vocabulary))}
    if layout := metadata.layout:
        facts |= _parts_facts(layout.parts)
        facts[_("Choices")] = _choices_fact(layout.parts, layout.choices, layout.padding)
    if isinstance(unused := metadata.training.get("unused_tensors"), list) and unused:
        facts[_("Unused tensors")] = _listed([*map(str, unused)])
    if metadata.training.get("settled_by") == "examples":
        facts[_("Checked")] = _("It gives the numbers of your examples.")
    return facts


def roles_fact(wiring: Wiring, between: str = "; ") -> str:
    """Each weight above the encoders, in the order of its use."""
    chains: dict[str, list[str]] = {}
    for ours, theirs, is_transposed in wiring.roles:
        if ours.endswith(".weight"):
            is_square = is_transposed and not ours.endswith("context.weight")
            name = theirs.removesuffix(".weight")[-60:] + "ᵀ" * is_square
            chains.setdefault(ours.partition(".")[0], []).append(name)
    titles = {
        "embedding": _("Embedding"),
        "words": _("Words"),
        "sentences": _("Sentences"),
        "head": _("Head"),
    }
    return between.join(f"{titles[part]}: {' → '.join(keys)}" for part, keys in chains.items())


def _listed(keys: Sequence[str]) -> str:
    return ", ".join(key[:100] for key in keys)


def _choices_fact(parts: Parts, choices: Choices, padding: Padding) -> str:
    answers = {name: getattr(choices, name) for name in open_choices(parts)}
    if choices.mask in ("none", "attention"):
        answers["side"] = padding.side
    facts = [
        ": ".join(map(_, (title, titles[answers[name]])))
        for name, (title, titles) in QUESTIONS.items()
        if name in answers
    ]
    if padding.to_max_words or padding.to_max_sentences:
        facts.append(
            _("A shorter text is padded to the length read, with row {row}", row=padding.id)
        )
    if padding.keeps_end:
        facts.append(_("A longer text keeps its end"))
    return "\n".join(facts)


def _level_fact(level: LevelParts) -> str:
    sizes = {"layers": level.layers, "cell": level.cell.upper(), "hidden": level.hidden}
    facts = [
        _("{layers}-layer one-way {cell} of {hidden}", **sizes)
        if level.directions == "one"
        else _("{layers}-layer bidirectional {cell} of {hidden} each way", **sizes),
        _("the directions are summed") if level.directions == "summed" else "",
        "LayerNorm" if level.has_norm else "",
        _("attention of size {size}", size=level.projection)
        if level.projection
        else _("attention with no projection"),
        "" if level.hops else _("a state is the query"),
        _("it pools the projections") if level.pools == "projections" else "",
    ]
    return "; ".join(filter(None, facts))


def _parts_facts(parts: Parts) -> dict[str, str]:
    if parts.sentences:
        return {_("Words"): _level_fact(parts.words), _("Sentences"): _level_fact(parts.sentences)}
    return {_("Words"): _level_fact(parts.words), _("Hops"): str(parts.words.hops or 1)}


def _bert_facts(found: Recognised) -> dict[str, str]:
    assert found.bert
    words = _(
        "{layers}-layer BERT; attention of size {size}",
        layers=found.bert.sizes.layers,
        size=found.bert.word_attention,
    )
    return {_("Words"): words, _("Sentences"): _level_fact(found.bert.sentences)}


def vocabulary_fact(words: Fitted, source: str) -> str:
    first = "  ".join(form[:20] for form in [*filter(None, words.forms[:12])][:6])
    if words.unknown_id is None:
        return _(
            "From {source}; unknown words are left out, and marked. It starts: {first}",
            source=source,
            first=first,
        )
    form = words.forms[words.unknown_id][:20]
    return _(
        "From {source}; unknown words take row {row}. It starts: {first}",
        source=source,
        row=f"{words.unknown_id:,}{f' ({form})' if form else ''}",
        first=first,
    )
