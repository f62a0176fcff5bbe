"""A linear classifier on words and pairs of words. It is quick, and says what each word adds."""

from collections.abc import Sequence

import numpy as np
import torch
from numpy.typing import NDArray
from scipy.sparse import csr_matrix
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.linear_model import RidgeClassifier
from sklearn.svm import LinearSVC
from torch import Tensor

from han_viz.models.base import TokenIds

_RAREST_PAIR = 3
_TEXTS_AT_ONCE = 10_000


class Linear:
    """A support vector machine, whose features are the word ids and then the pairs.

    They are weighted by TF-IDF, or for two labels by naive `bayes` (Wang and Manning, ACL 2012).
    The `plain` one is for few texts: ridge regression on words alone, with all labels equal.
    """

    def __init__(
        self,
        texts: Sequence[TokenIds],
        targets: Tensor,
        words: int,
        *,
        bayes: bool = False,
        plain: bool = False,
    ) -> None:
        self.words, self.bayes = words, bayes
        pairs, counts = np.unique(self._pair_keys(texts)[1], return_counts=True)
        common = pairs[:0] if plain else pairs[(counts >= _RAREST_PAIR) & (pairs >= 0)]
        self.pairs = np.append(common, words**2)
        counted = self._counts(texts)
        self.weighting = TfidfTransformer(sublinear_tf=True).fit(counted)
        if bayes:
            first, second = (counted[targets.numpy() == k].sum(0).A1 + 1 for k in (0, 1))
            self.weighting.idf_ = abs(np.log(first / first.sum() * second.sum() / second))
        features = self.weighting.transform(counted)
        ridge = RidgeClassifier(3, class_weight="balanced", fit_intercept=False)
        self.machine = ridge if plain else LinearSVC(C=0.5, random_state=0)
        self.machine.fit(features, targets.numpy())
        effects = self._by_class((self.machine.coef_ * self.weighting.idf_).T)
        self.effects = effects - effects.mean(1, keepdim=True)  # [features, classes]

    def scores(self, texts: Sequence[TokenIds]) -> Tensor:
        """The class scores, [texts, classes]."""
        parts = (texts[at : at + _TEXTS_AT_ONCE] for at in range(0, len(texts), _TEXTS_AT_ONCE))
        features = (self.weighting.transform(self._counts(part)) for part in parts)
        return torch.cat([self._by_class(self.machine.decision_function(x)) for x in features])

    def support(self, texts: Sequence[TokenIds], labels: Tensor) -> list[Tensor]:
        """What each token adds for its text's label. A pair's effect is split between its two."""
        found: list[Tensor] = []
        for at in range(0, len(texts), _TEXTS_AT_ONCE):
            part = texts[at : at + _TEXTS_AT_ONCE]
            lengths = [len(text.ids) for text in part]
            label = labels[at : at + _TEXTS_AT_ONCE].repeat_interleave(torch.tensor(lengths))
            words, pairs = map(torch.from_numpy, self._features(part))
            halves = self.effects[pairs, label] / 2
            found += (self.effects[words, label] + halves + halves.roll(1)).split(lengths)
        return found

    def _pair_keys(self, texts: Sequence[TokenIds]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each token's id, and a number for it with the next. At a sentence's end that is -1."""
        ids = torch.cat([text.ids for text in texts]).long()
        keys = ids * self.words + ids.roll(-1)
        keys[torch.cat([text.sentence_lengths for text in texts]).cumsum(0) - 1] = -1
        return ids.numpy(), keys.numpy()

    def _features(self, texts: Sequence[TokenIds]) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Each token's word feature and pair feature. The last feature stands for no pair."""
        ids, keys = self._pair_keys(texts)
        places = self.pairs.searchsorted(keys)
        return ids, self.words + np.where(self.pairs[places] == keys, places, len(self.pairs) - 1)

    def _counts(self, texts: Sequence[TokenIds]) -> csr_matrix:
        width = self.words + len(self.pairs)
        rows = np.tile(np.repeat(np.arange(len(texts)), [len(text.ids) for text in texts]), 2)
        columns = np.concatenate(self._features(texts))
        counted = columns < width - 1
        ones = np.ones(int(counted.sum()))
        counts = csr_matrix((ones, (rows[counted], columns[counted])), (len(texts), width))
        return counts.sign() if self.bayes else counts

    @staticmethod
    def _by_class(margins: NDArray[np.float64]) -> Tensor:
        """A column for each class. Of two classes, scikit-learn gives only the second's."""
        table = torch.tensor(margins).float().view(len(margins), -1)
        return torch.cat([-table, table], 1) if table.shape[1] == 1 else table
