"""Choosing what to start from, by quick linear probes on the training rows."""

import random
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import Any, NamedTuple

import torch
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import RidgeClassifier, RidgeClassifierCV
from sklearn.model_selection import KFold, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, normalize
from torch import Tensor

from han_viz.checkpoints.catalogue import bundled_models, metadata_of
from han_viz.errors import HanVizError
from han_viz.i18n import N_, _
from han_viz.model import StoredModel, load_checkpoint
from han_viz.models.base import TokenIds
from han_viz.models.batches import like_lengths, run
from han_viz.progress import Progress
from han_viz.text.document import DEFAULT_TOKENIZERS
from han_viz.text.vocabulary import build_vocabulary
from han_viz.training.dataset import Dataset
from han_viz.training.fine_tuning import inherited, last_layer, own_network
from han_viz.training.recipe import Recipe, StartKind
from han_viz.training.tokens import tokenize
from han_viz.training.workspace import Workspace

_MOST_TEXTS, _FOLDS = 2_000, 5
_MOST_TOKENS, _FEWEST_TEXTS = 60_000, 60  # that each model reads

# Fine-tuning adds a few points to a model's probe. A network on its vectors falls short of theirs.
_HANDICAPS: dict[StartKind, float] = {"model": 0.04, "vectors": -0.04, "none": 0}
_REASONS: dict[StartKind, str] = {
    "model": N_(
        "Starting from {name}. What it has learnt already sorts {score:.0%} of these texts, and "
        "their own words alone sort {own:.0%}."
    ),
    "vectors": N_(
        "Starting from the word vectors of {name}. They sort {score:.0%} of these texts, and their "
        "own words alone sort {own:.0%}."
    ),
    "none": N_(
        "Starting from no model. These texts' own words sort {own:.0%} of them, and the most "
        "suitable bundled model, {name}, sorts {score:.0%}."
    ),
}


class Start(NamedTuple):
    kind: StartKind
    model: StoredModel | None
    reason: str = ""


class _Probe(NamedTuple):
    kind: StartKind
    model: StoredModel
    score: float


def choose_start(
    dataset: Dataset, recipe: Recipe, workspace: Workspace, progress: Progress
) -> Start:
    """The bundled model that suits the data best, if any does. The validation rows have no say."""
    texts = [row.text for row in dataset.files[0]]
    tokenizer = DEFAULT_TOKENIZERS[recipe.language or dataset.language]
    corpus = tokenize(texts, tokenizer, workspace, progress, sentences=True)
    rows = [index for index in dataset.training if index < len(texts)]
    rows = random.Random(recipe.seed).sample(rows, min(len(rows), _MOST_TEXTS))
    labels = [dataset.labels.index(dataset.rows[index].label) for index in rows]
    if len(rows) < 2 * _FOLDS:
        return Start("none", None, _("Starting from no model: the rows are too few to try any."))

    probes: list[_Probe] = []
    for model in progress.track([*_candidates(recipe, tokenizer)], "Choosing a start"):
        encoded = corpus.encode(model.vocabulary)
        probes += _probes(model, [encoded[index] for index in rows], labels, recipe)
    if not probes:
        return Start("none", None, _("Starting from no model: no bundled one reads these texts."))

    vocabulary = build_vocabulary(corpus.counts(rows), recipe.vocabulary_size, 1)
    encoded = corpus.encode(vocabulary)
    words = _weighted([encoded[index] for index in rows], len(vocabulary))
    own = _cross_validated(RidgeClassifier(), words, labels)
    best = max(probes, key=lambda probe: probe.score + _HANDICAPS[probe.kind])
    kind = best.kind if best.score + _HANDICAPS[best.kind] > own else "none"
    reason = _(_REASONS[kind], name=best.model.name, score=best.score, own=own)
    return Start(kind, None if kind == "none" else best.model, reason)


def _candidates(recipe: Recipe, tokenizer: str) -> Iterator[StoredModel]:
    for path in bundled_models().values():
        about = metadata_of(path)
        if (about.architecture, about.tokenizer) == (recipe.arch, tokenizer) and not about.encoder:
            yield load_checkpoint(path, "cpu")


def _probes(
    model: StoredModel, texts: Sequence[TokenIds], labels: Sequence[int], recipe: Recipe
) -> Iterator[_Probe]:
    probe = make_pipeline(StandardScaler(), RidgeClassifierCV(alphas=(10, 100, 1_000)))
    table = model.network.embedding.weight.numpy()
    if not recipe.is_set("embedding_size") or recipe.embedding_size == table.shape[1]:
        means = normalize(_weighted(texts, len(table)) @ table)
        yield _Probe("vectors", model, _cross_validated(probe, means, labels))
    with suppress(HanVizError):  # the recipe asks for other sizes
        inherited(recipe, model)
        fitting = sum(total <= _MOST_TOKENS for total in accumulate(len(t.ids) for t in texts))
        count = max(fitting, _FEWEST_TEXTS)
        features = _last_features(model, texts[:count]).numpy()
        yield _Probe("model", model, _cross_validated(probe, features, labels[:count]))


def _weighted(texts: Sequence[TokenIds], words: int) -> csr_matrix:
    ids = torch.cat([text.ids for text in texts]).numpy()
    ends = [0, *accumulate(len(text.ids) for text in texts)]
    counts = csr_matrix(((ids > 0).astype(float), ids, ends), (len(texts), words))
    counts.sum_duplicates()
    counts.eliminate_zeros()  # the unknown words
    return TfidfTransformer(sublinear_tf=True).fit_transform(counts)


@torch.no_grad()
def _last_features(model: StoredModel, texts: Sequence[TokenIds]) -> Tensor:
    """The features [texts, size] that the model's last layer decides by."""
    found: list[Tensor] = []
    batches = [*like_lengths(texts, range(len(texts)), most=128)]
    network = own_network(model)
    with last_layer(network).register_forward_pre_hook(lambda _layer, given: found.extend(given)):
        for batch in batches:
            run(network, [texts[index] for index in batch])
    return torch.cat(found)[torch.tensor([i for batch in batches for i in batch]).argsort()]


def _cross_validated(probe: Any, features: Any, labels: Sequence[int]) -> float:
    return float(cross_val_score(probe, features, labels, cv=KFold(_FOLDS)).mean())
