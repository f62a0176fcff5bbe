"""How faithful contributions are, and what they cost.

python -m benchmarks.contribution faithfulness DATA [METHOD ...]
python -m benchmarks.contribution cost [FILE]

DATA is a folder with imdb/ and nsmc/. FILE holds English texts, such as IMDb's test split; without
it, the cost is only of one passage repeated. Time the cost with nothing else running.
"""

import gc
import random
import sys
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain, cycle
from pathlib import Path
from statistics import fmean

import torch
from captum.attr import LayerIntegratedGradients
from torch import Tensor, nn

from benchmarks.occlusion import document_of
from benchmarks.timing import Pair, medians, report
from han_viz.data.corpus import open_corpus
from han_viz.errors import HanVizError
from han_viz.explain.deletion import comprehensiveness_and_sufficiency
from han_viz.explain.prediction import Target
from han_viz.model import StoredModel, encode, explainer_of, load_checkpoint
from han_viz.progress import Progress
from han_viz.results.explanation import shares
from pretrained.everyday.corpora import FILMS, records

_TEXTS, _REAL_TEXTS = 500, 10


def faithfulness(data: str, *methods: str) -> None:
    """Prints comprehensiveness and the sums' misses, on the rows that evaluate --limit takes."""
    methods = methods or ("attention", "contribution", "gradients")
    print(f"| | {' | '.join(methods)} | sums within 1% |\n|{'---|' * (len(methods) + 2)}")
    for language, corpus in FILMS.items():
        texts = [record["text"] for record in records(Path(data), corpus, "test")]
        chosen = [texts[index] for index in random.Random(0).sample(range(len(texts)), _TEXTS)]
        for model in (load_checkpoint(f"{arch}-{language}", "cpu") for arch in ("han", "sase")):
            drops: dict[str, list[float]] = {method: [] for method in methods}
            misses = []
            for text in chosen:
                try:
                    explainer = explainer_of(model, text)
                except HanVizError:  # it is empty, or in another language
                    continue
                for method in methods:
                    found = explainer.explain(method)
                    signed = [token.evidence or 0 for token in found.tokens]
                    values = shares(found) if method == "attention" else signed
                    drop = comprehensiveness_and_sufficiency(explainer.prediction, values)[0]
                    drops[method].append(drop)
                misses.append(explainer.explain("contribution").unexplained or 0)
            cells = " | ".join(f"{fmean(each):.3f}" for each in drops.values())
            within = sum(miss <= 0.01 for miss in misses)
            print(f"| {model.name} | {cells} | {within} of {len(misses)} |", flush=True)


def _captum(model: StoredModel, text: str) -> Tensor:
    """Captum's integrated gradients.

    The embedding is looked up once, since HAN calls its own for each group of rows.
    """
    encoded, embedding = (
        encode(model, text),
        nn.Embedding.from_pretrained(model.network.embedding.weight),
    )

    def forward(ids: Tensor) -> Tensor:
        logits = model.classifier.logits_from_embeddings(encoded, embedding(ids))  # type: ignore[attr-defined]
        return Target(1).log_odds(logits)

    values: Tensor = LayerIntegratedGradients(forward, embedding).attribute(
        encoded.ids[None], n_steps=32, internal_batch_size=max(1, 12_000 // len(encoded.ids))
    )
    return values


def _real_texts(model: StoredModel, path: str, tokens: int) -> Iterator[str]:
    """Texts of the file, drawn at random, end to end up to this many tokens."""
    with open_corpus(path, None, None, Progress(shown=False)) as corpus:
        texts = [row.text for row in corpus]
    random.Random(0).shuffle(texts)
    remaining = cycle(texts)
    for _ in range(_REAL_TEXTS):
        document = model.tokenizer.read(next(remaining))
        while len(words := [*chain.from_iterable(document.sentences)]) < tokens:
            document = model.tokenizer.read(f"{document.text}\n\n{next(remaining)}")
        yield document.text[: words[tokens - 1].end]


def _costs(model: StoredModel, title: str, texts: Sequence[str]) -> Iterator[Pair]:
    """The mean over the texts, so that one that needs many steps counts in full."""
    ours = partial(model.explain, method="contribution")

    def times(beside: Callable[[str], object], rounds: int) -> tuple[float, float]:
        each = [medians(partial(ours, text), partial(beside, text), rounds) for text in texts]
        mine, theirs = map(fmean, zip(*each, strict=True))
        return mine, theirs

    is_alone = len(texts) == 1
    yield Pair(f"{title}; attention", *times(model.explain, 15 if is_alone else 5))
    yield Pair(f"{title}; Captum", *times(partial(_captum, model), 3 if is_alone else 1))


def cost(path: str | None = None) -> Iterator[Pair]:
    torch.set_num_threads(1)
    for name in ("han-en", "sase-en"):
        model = load_checkpoint(name, "cpu")
        gc.freeze()
        for tokens in (300, 3_000):
            title = f"{name}, {tokens:,} tokens"
            if path:
                yield from _costs(model, f"{title}, real", [*_real_texts(model, path, tokens)])
            document = document_of(model, tokens)
            repeated = document.text[: document.sentences[-1][-1].end]
            yield from _costs(model, f"{title}, repeated", [repeated])


if __name__ == "__main__":
    report(cost(*sys.argv[2:])) if sys.argv[1] == "cost" else faithfulness(*sys.argv[2:])
