"""What was recognised, in words for the page and the terminal."""

from han_viz.importing.fitting import Fitted
from han_viz.importing.recognition import Recognised


def network_facts(found: Recognised) -> dict[str, str]:
    config, family = found.config, found.family

    def encoder(hidden: int | None, layers: int | None, attention: int | None) -> str:
        return (
            f"{layers}-layer bidirectional {config.cell.upper()} of {hidden} each way; "
            f"attention of size {attention}"
        )

    facts = {
        "Layout": family.title.removeprefix("the "),
        "Taken from": found.entry and f"The entry '{found.entry}', one of several in the file",
        "Embedding": f"{config.words:,} rows of {config.embedding}",
        "Words": encoder(config.hidden, config.layers, config.attention),
    }
    if config.bert:
        facts["Words"] = f"{config.bert.layers}-layer BERT; attention of size {config.attention}"
    if family.architecture == "han":
        facts["Sentences"] = encoder(
            config.sentence_hidden, config.sentence_layers, config.sentence_attention
        )
    else:
        facts["Hops"] = str(config.hops)
    facts["Classes"] = f"{config.classes:,}"
    facts["Maths"] = family.maths
    facts["Its own text"] = f"Cut by {family.tokenizer}"
    return {title: fact for title, fact in facts.items() if fact}


def vocabulary_fact(words: Fitted, source: str) -> str:
    first = "  ".join(form[:20] for form in [*filter(None, words.forms[:12])][:6])
    unknown = "are left out, and marked"
    if words.unknown_id is not None:
        form = words.forms[words.unknown_id][:20]
        unknown = f"take row {words.unknown_id:,}{f' ({form})' if form else ''}"
    return f"From {source}; unknown words {unknown}. It starts: {first}"
