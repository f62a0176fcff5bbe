"""What SASE's hops have in common, and what each looks at."""

from collections.abc import Sequence

import numpy as np

Hops = Sequence[Sequence[float]]


def hop_overlap(hops: Hops) -> float | None:
    """The mean cosine between different hops: 0 for no shared token, 1 for identical hops."""
    if len(hops) < 2:
        return None
    matrix = np.array(hops)
    unit = matrix / np.linalg.norm(matrix, axis=1, keepdims=True).clip(min=1e-30)
    return float((unit @ unit.T)[~np.eye(len(hops), dtype=bool)].mean())


def top_tokens(weights: Sequence[float], count: int) -> list[int]:
    """Indices of the heaviest tokens, heaviest first."""
    return [int(index) for index in np.argsort(-np.array(weights), kind="stable")[:count]]


def peak_tokens(hops: Hops, among: range, count: int) -> list[int]:
    """The tokens to which some hop gives most, in the text's order."""
    peaks = np.array(hops)[:, among.start : among.stop].max(0)
    return sorted(among[index] for index in top_tokens(peaks.tolist(), count))
