"""The memory that evidence takes above the loaded model, on the longest texts that it accepts.

Run from the checkout, on Linux: .venv/bin/python -m benchmarks.evidence_memory
"""

import resource
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context

import han_viz
from han_viz.limits import MAX_CHARACTERS
from han_viz.model import explainer_of
from han_viz.progress import unreported
from han_viz.ui.examples import EXAMPLES

PROSE = (f"{EXAMPLES['Films']['Mixed review']} " * 400)[:MAX_CHARACTERS]
DENSE = "a," * (MAX_CHARACTERS // 2)  # a token for every character
CASES = [
    ("sase-en", "phrases", PROSE),
    ("han-en", "occlusion", PROSE),
    ("sase-en", "occlusion", DENSE[:4_000]),
    ("han-en", "gradients", DENSE),
    ("sase-en", "gradients", DENSE),
]


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def stop_early(share: float) -> None:
    """Stops the integral, whose steps are all alike and would take many minutes."""
    if share > 0.1:
        raise TimeoutError


def measure(name: str, method: str, text: str) -> str:
    model = han_viz.load(name, "cpu")
    loaded = peak_megabytes()
    explainer = explainer_of(model, text)
    with suppress(TimeoutError):
        explainer.explain(method, on_progress=stop_early if method == "gradients" else unreported)
    tokens = len(explainer.explanation.tokens)
    return f"{name}, {method}, {tokens:,} tokens: {peak_megabytes() - loaded:,.0f} MB"


if __name__ == "__main__":
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        for case in CASES:
            print(fresh.submit(measure, *case).result(), flush=True)
