"""Exact leave-one-out, beside Captum's FeatureAblation at its best batch size.

Run from the checkout, with nothing else running: .venv/bin/python -m benchmarks.occlusion
"""

from functools import partial

import torch
from torch import Tensor

import han_viz
from benchmarks.timing import medians, seconds
from han_viz.explain.occlusion import Occlusion
from han_viz.explain.prediction import Prediction, Target
from han_viz.model import encode, load_checkpoint
from han_viz.text.document import Document
from han_viz.text.language import detect_language
from han_viz.ui.examples import EXAMPLES
from tests.evidence.peers import feature_ablation

CASES = [("han-en", 300), ("han-en", 1_000), ("sase-en", 300), ("sase-en", 1_000)]
BATCHES, ROUNDS = (8, 16, 32, 64, 128, 256, 512), 7


def document_of(model: han_viz.Model, tokens: int) -> Document:
    """The page's English examples, repeated, and cut at this many tokens."""
    text = " ".join(text for text in EXAMPLES["Films"].values() if detect_language(text) == "en")
    whole, sentences = model.tokenizer.read(f"{text} " * 20), []
    for sentence in whole.sentences:
        if tokens > 1:
            sentences.append(sentence[:tokens])
        tokens -= len(sentence)
    return Document(whole.text, tuple(sentences))


def ours(model: han_viz.Model, document: Document) -> Tensor:
    """Our occlusion, with the whole text's own run and the sentences' evidence too."""
    return (
        Occlusion(Prediction(model.classifier, encode(model, document))).evidence(Target(1)).tokens
    )


def compare(name: str, tokens: int) -> None:
    model = load_checkpoint(name, "cpu")
    document = document_of(model, tokens)
    text = encode(model, document)
    gap = (ours(model, document) - feature_ablation(model, text, 1, 16)).abs().max()
    sizes = [size for size in BATCHES if size * tokens < 100_000]  # larger ones are slower
    batch = min(sizes, key=lambda size: seconds(partial(feature_ablation, model, text, 1, size)))
    jobs = partial(ours, model, document), partial(feature_ablation, model, text, 1, batch)
    own, theirs = medians(*jobs, rounds=ROUNDS if name == "han-en" else 3)
    print(
        f"{name}, {text.steps:,} tokens in {len(document.sentences)} sentences: "
        f"{own * 1e3:,.0f} ms, Captum {theirs * 1e3:,.0f} ms in batches of {batch}, "
        f"ratio {theirs / own:.1f}; largest difference {gap:.0e}",
        flush=True,
    )


def main() -> None:
    for threads in sorted({1, torch.get_num_threads()}):  # the page uses one, a command all
        torch.set_num_threads(threads)
        print(f"Threads: {threads}. Medians of {ROUNDS}; for SASE, of 3.")
        for name, tokens in CASES:
            compare(name, tokens)


if __name__ == "__main__":
    main()
