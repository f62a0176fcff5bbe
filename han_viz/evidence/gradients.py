"""Integrated gradients (Sundararajan et al., ICML 2017), from zero vectors to the words' own."""

from copy import deepcopy

import numpy as np
import torch
from torch import Tensor, nn

from han_viz.evidence.case import Case, Report, log_odds, unreported
from han_viz.evidence.occlusion import Evidence
from han_viz.networks.batches import Encoded, run
from han_viz.results.explanation import MOST_UNEXPLAINED

_STEPS = (32, 96, 256)  # tried in turn, until the sum is close enough
_NUMBERS_AT_ONCE = 500_000  # tokens times hidden units
_SMALLEST_CHANGE = 1e-3  # in log-odds; against less than this, any rounding would look large


class _Table(nn.Module):
    """Stands in for the embedding, with a row for each token at each point of the path."""

    weight: Tensor

    def forward(self, ids: Tensor) -> Tensor:
        return nn.functional.embedding(ids, self.weight)


class _Path:
    def __init__(self, case: Case, target: int) -> None:
        self.case, self.target, self.table = case, target, _Table()
        # A copy, since other threads are using the network.
        bert = case.network.config.bert
        shared = {id(p): p for name, p in case.network.named_parameters() if "bert_model" in name}
        self.network = deepcopy(case.network, {**shared, id(case.network.embedding): self.table})
        for module in self.network.modules():
            module.training = isinstance(module, nn.RNNBase)  # cuDNN has no other way back
        embedding = case.network.embedding.weight
        # The rows that the network asks for by itself: padding, and a BERT's special tokens.
        self.kept = embedding[: 1 + (max(bert.first_id, bert.last_id) if bert else 0)]
        self.words = embedding[case.encoded.ids.to(embedding.device)]

    def log_odds(self, vectors: Tensor) -> Tensor:
        """[points, tokens, size] -> [points]"""
        self.table.weight = torch.cat([self.kept, vectors.flatten(0, 1)])
        rows = torch.arange(len(self.kept), len(self.table.weight)).view(vectors.shape[:2])
        texts = [Encoded(ids, self.case.encoded.sentence_lengths) for ids in rows]
        return log_odds(self.case.calibrated(run(self.network, texts).scores), self.target)

    def integrate(self, steps: int, report: Report) -> Tensor:
        """By Gauss-Legendre quadrature."""
        nodes, weights = map(torch.tensor, np.polynomial.legendre.leggauss(steps))
        size = max(1, _NUMBERS_AT_ONCE // (self.case.steps * self.network.config.hidden))
        total = torch.zeros(len(self.words), dtype=torch.float64)
        for part in torch.arange(steps).split(size):
            scales = ((nodes[part] + 1) / 2).to(self.words)
            with torch.enable_grad():
                vectors = (scales[:, None, None] * self.words).requires_grad_()
                (slopes,) = torch.autograd.grad(self.log_odds(vectors) @ weights[part] / 2, vectors)
            total += (slopes.sum(0) * self.words).sum(1).cpu()
            report((int(part[-1]) + 1) / steps)
        return total


@torch.inference_mode(False)
@torch.no_grad()
def integrated_gradients(case: Case, target: int, report: Report = unreported) -> Evidence:
    path = _Path(case, target)
    change = float(log_odds(case.scores, target) - path.log_odds(0 * path.words[None])[0])
    for steps in _STEPS:
        read = path.integrate(steps, report)
        unexplained = abs(float(read.sum()) - change) / max(abs(change), _SMALLEST_CHANGE)
        if unexplained <= MOST_UNEXPLAINED:
            break
    tokens = case.text.by_token(read, case.is_read)
    return Evidence(tokens, case.text.sentences.bincount(tokens), unexplained)
