"""How faithful contributions are, and what they cost.

python -m benchmarks.contribution faithfulness DATA [METHOD ...]
python -m benchmarks.contribution cost

DATA is a folder with imdb/ and nsmc/. Time the cost with nothing else running.
"""

import gc
import random
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

import torch
from captum.attr import LayerIntegratedGradients
from torch import Tensor, nn

from benchmarks.occlusion import document_of
from benchmarks.timing import Pair, medians, report
from han_viz.explain.deletion import comprehensiveness_and_sufficiency
from han_viz.explain.prediction import Target
from han_viz.model import StoredModel, encode, explainer_of, load_checkpoint
from han_viz.results.explanation import shares
from pretrained.everyday.corpora import FILMS, records

_TEXTS = 500


def faithfulness(data: str, *methods: str) -> None:
    """On the rows that han-viz evaluate --limit takes, with the sum's largest miss."""
    methods = methods or ("attention", "contribution", "gradients")
    print(f"| | {' | '.join(methods)} | sums within 1% |\n|{'---|' * (len(methods) + 2)}")
    for language, corpus in FILMS.items():
        texts = [record["text"] for record in records(Path(data), corpus, "test")]
        chosen = [texts[index] for index in random.Random(0).sample(range(len(texts)), _TEXTS)]
        for model in (load_checkpoint(f"{arch}-{language}", "cpu") for arch in ("han", "sase")):
            drops: dict[str, list[float]] = {method: [] for method in methods}
            misses = []
            for explainer in (explainer_of(model, text) for text in chosen if text.strip()):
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
    """On an embedding that is looked up once, since HAN calls its own for each group of rows."""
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


def cost() -> Iterator[Pair]:
    torch.set_num_threads(1)
    for name in ("han-en", "sase-en"):
        model = load_checkpoint(name, "cpu")
        gc.freeze()
        for tokens in (300, 3_000):
            document = document_of(model, tokens)
            text = document.text[: document.sentences[-1][-1].end]
            ours, title = (
                partial(model.explain, text, method="contribution"),
                f"{name}, {tokens:,} tokens",
            )
            yield Pair(
                f"{title}; attention", *medians(ours, partial(model.explain, text), 15), most=2
            )
            yield Pair(
                f"{title}; Captum", *medians(ours, partial(_captum, model, text), 3), least=10
            )


if __name__ == "__main__":
    report(cost()) if sys.argv[1] == "cost" else faithfulness(*sys.argv[2:])
