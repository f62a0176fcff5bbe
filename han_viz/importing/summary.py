"""What was recognised, in words for the page and the terminal."""

from collections.abc import Sequence

from han_viz.checkpoints.metadata import Metadata
from han_viz.i18n import N_, _, ngettext
from han_viz.importing.conversion import is_checked, unused_tensors
from han_viz.importing.fitting import Fitted
from han_viz.importing.probes import TOPICS
from han_viz.importing.recognition import Recognised
from han_viz.importing.settings import QUESTIONS, Pipeline, open_choices
from han_viz.importing.wiring import Wiring
from han_viz.models.assembled.layout import Choices, LevelParts, Padding, Parts
from han_viz.text.rules import SENTENCE_RULES, TextRules

CASES = {
    "lower": N_("lowered"),
    "kept": N_("kept"),
    "either": N_("kept if the vocabulary has the word so"),
}
_MOST_STOP_WORDS_SHOWN = 8


def network_facts(found: Recognised, setup: Pipeline | None = None) -> dict[str, str]:
    """The network of a setup; without one, the code base's or the likeliest."""
    family, wiring = found.family, setup.wiring if setup else found.wiring
    is_family = found.is_known
    if setup and (wiring is not found.wiring or setup.choices != family.choices):
        is_family = False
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
    facts[_("Unused tensors")] = _listed(unused_tensors(found, setup))
    if wiring and setup:
        facts[_("Choices")] = _choices_fact(wiring.parts, setup.choices, setup.extent.padding)
    elif wiring and is_family:
        facts[_("Choices")] = _choices_fact(wiring.parts, family.choices, family.padding)
    if is_family:
        facts[_("Maths")] = family.maths and _(family.maths)
        facts[_("Its tokenizer")] = family.tokenizer and _(family.tokenizer)
    return {title: fact for title, fact in facts.items() if fact}


def stored_facts(metadata: Metadata) -> dict[str, str]:
    """What a checkpoint of ours says of its network."""
    facts = {_("Vocabulary"): _("{rows:,} rows", rows=len(metadata.vocabulary))}
    if layout := metadata.layout:
        facts |= _parts_facts(layout.parts)
        facts[_("Choices")] = _choices_fact(layout.parts, layout.choices, layout.padding)
    if isinstance(unused := metadata.training.get("unused_tensors"), list) and unused:
        facts[_("Unused tensors")] = _listed([*map(str, unused)])
    return facts


def check_fact(metadata: Metadata) -> tuple[str, str]:
    """A title and a sentence on how far an import was checked against its own code."""
    training = metadata.training
    if training.get("settled_by") == "examples":
        return _("Network only"), _(
            "It gives your numbers on the same words. How your code cuts a text was not checked."
        )
    if training.get("settled_by") != "texts":
        return _("Not checked"), _("Nothing has shown that it gives your own code's numbers.")
    count = training.get("raw_texts")
    sentences = [
        ngettext(
            "It gives your code's numbers for one raw text.",
            "It gives your code's numbers for {count} raw texts.",
            count if isinstance(count, int) else 1,
        )
    ]
    if isinstance(topics := training.get("not_shown"), list) and topics:
        listed = ", ".join(_(title) for topic, title in TOPICS.items() if topic in topics)
        sentences.append(_("They do not show all that it does with: {topics}.", topics=listed))
    if is_checked(metadata):
        return _("Checked"), " ".join(sentences)
    sentences.append(_("But we only imitate its way of cutting, so other texts may differ."))
    return _("Compared"), " ".join(sentences)


def tokenizer_fact(rules: TextRules) -> str:
    """The steps from a sentence to its words."""
    facts = [rules.tokenizer]
    if rules.deleted:
        facts.append(_("after {pattern} is deleted", pattern=rules.deleted))
    if rules.blanked:
        facts.append(_("after {pattern} becomes a space", pattern=rules.blanked))
    if rules.shortest > 1:
        facts.append(_("words of {count} characters or more", count=rules.shortest))
    if rules.stop_words:
        shown = " ".join(word[:20] for word in rules.stop_words[:_MOST_STOP_WORDS_SHOWN])
        more = " …" if len(rules.stop_words) > _MOST_STOP_WORDS_SHOWN else ""
        facts.append(_("without {words}", words=shown + more))
    return "; ".join(facts)


def sentences_fact(rules: TextRules) -> str:
    return _(SENTENCE_RULES[rules.sentences])


def unknown_fact(forms: Sequence[str], row: int | None) -> str:
    if row is None:
        return _("left out, and marked")
    fact = _("row {row:,}", row=row)
    return f"{fact} ({forms[row][:20]})" if forms[row] else fact


def roles_fact(wiring: Wiring, between: str = "; ") -> str:
    """Each weight above the encoders, in the order of its use."""
    chains: dict[str, list[str]] = {}
    for ours, theirs, is_transposed in wiring.roles:
        if ours.endswith(".weight"):
            name = theirs.removesuffix(".weight")[-60:]
            if is_transposed and not ours.endswith("context.weight"):
                name += "ᵀ"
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
    if choices.epsilon:
        facts.append(_("Its softmax adds {epsilon:g} to the sum", epsilon=choices.epsilon))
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
    return _("From {source}. It starts: {first}", source=source, first=first)
