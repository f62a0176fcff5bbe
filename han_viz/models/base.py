"""The one interface under the product. docs/adding-a-model.md walks through it.

A `Classifier` gets attention, occlusion, deletion curves and flips. Each further protocol that it
implements adds a method, or speed. Only training and tracing ask what kind of model it is.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from operator import attrgetter
from typing import NamedTuple, Protocol, runtime_checkable

import numpy as np
import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.progress import OnProgress
from han_viz.text.document import Document
from han_viz.text.vocabulary import Vocabulary

_FORMS = attrgetter("forms")
LEAST_WEIGHT = 1e-150  # so that a sentence whose weight underflowed still has some to share out


class TokenIds(NamedTuple):
    """What a network is given of one text."""

    ids: Tensor  # [ids]
    sentence_lengths: Tensor  # [sentences], none of them 0


class Truncation(NamedTuple):
    """Where a network stops reading. Ours never do; other people's may."""

    sentences: int | None = None
    words: int | None = None  # of each sentence
    tokens: int | None = None  # of the text
    keeps_end: bool = False  # `tokens` counts from the end of the text

    def one_further(self) -> "Truncation":
        """All that it would read after any one deletion."""
        sentences, words, tokens = (most and most + 1 for most in self[:3])
        return self._replace(sentences=sentences, words=words, tokens=tokens)

    def kept(self, sentences: Tensor) -> Tensor:
        """Whether each id is read, given the sentence that each is in."""
        _, row, lengths = sentences.unique_consecutive(return_inverse=True, return_counts=True)
        place = torch.arange(len(row))
        column = place - (lengths.cumsum(0) - lengths)[row]
        within = torch.ones_like(place, dtype=torch.bool)
        places = row, column, place.flip(0) if self.keeps_end else place
        for index, most in zip(places, self[:3], strict=True):
            if most is not None:
                within &= index < most
        return within


READS_ALL = Truncation()


@dataclass(frozen=True)
class Encoded:
    """A text as ids. A token may have several, as under a BERT, or none, if it is left out."""

    document: Document
    forms: Sequence[str | None]  # [tokens], as the model knows each; None if it does not
    sentences: Tensor  # [tokens], the index of each one's sentence
    all_ids: Tensor  # before truncation
    all_owners: Tensor  # the index of each one's token
    truncation: Truncation = READS_ALL
    padded_to: int = 0  # the ids that the network reads however short the text is
    in_pieces: bool = False  # the ids are a transformer's word pieces, which cost far more

    @cached_property
    def _kept(self) -> Tensor:
        return self.truncation.kept(self.sentences[self.all_owners])

    @cached_property
    def ids(self) -> Tensor:
        """The ids that are read."""
        return self.all_ids if self.truncation == READS_ALL else self.all_ids[self._kept]

    @cached_property
    def owners(self) -> Tensor:
        return self.all_owners if self.truncation == READS_ALL else self.all_owners[self._kept]

    @cached_property
    def sentence_lengths(self) -> Tensor:
        """The number of ids read in each sentence. One of which nothing is read is not listed."""
        counts = np.bincount(self.sentences.numpy()[self.owners.numpy()])  # quicker than torch's
        return torch.from_numpy(counts[counts > 0])

    @property
    def token_ids(self) -> TokenIds:
        return TokenIds(self.ids, self.sentence_lengths)

    @cached_property
    def is_read(self) -> Tensor:
        """Whether the model reads each token: [tokens]."""
        return torch.zeros(len(self.sentences), dtype=torch.bool).index_fill_(0, self.owners, True)

    @cached_property
    def read_count(self) -> int:
        return int(self.is_read.sum())

    @property
    def steps(self) -> int:
        """The length of one run."""
        return max(self.padded_to, len(self.ids))

    def by_token(self, values: Tensor) -> Tensor:
        """Values [..., ids] summed for each token: [..., tokens]. What is not read gets 0."""
        totals = values.new_zeros(*values.shape[:-1], len(self.sentences))
        return totals.index_add_(-1, self.owners, values)

    def without(self, tokens: Tensor) -> "Encoded":
        """The text without the tokens at these indices.

        The rest close up, so a network that stops at a length reads on.
        """
        stays = torch.ones(len(self.sentences), dtype=torch.bool)
        stays[tokens.long()] = False
        kept = stays[self.all_owners]
        return replace(self, all_ids=self.all_ids[kept], all_owners=self.all_owners[kept])


class Pooled(NamedTuple):
    """The attention-weighted sums of states that the layers above them classify.

    A group is what one softmax spans: each sentence for HAN, and the whole text for SASE.
    """

    vectors: Tensor  # [groups, hops, size], with whatever padding or special tokens added
    states: Tensor  # [ids, size]
    weights: Tensor  # [hops, ids], within each one's group
    groups: Tensor  # [ids]


class Output(NamedTuple):
    """One run on one text. Its logits and attention are on the CPU."""

    logits: Tensor  # [labels], calibrated
    attention: Tensor  # [ids], shares of the whole text; or [hops, ids], a row for each hop
    outside: float = 0.0  # the share that went to padding or special tokens
    pooled: Callable[[], Pooled] | None = None  # from a classifier that is `Pooling`


class Classifier(Protocol):
    """Every text that it is given has at least one id that is read. Threads share it."""

    def encode(self, document: Document) -> Encoded: ...

    def logits(self, batch: Sequence[Encoded]) -> Tensor:
        """Calibrated logits [texts, labels]. A text's row does not depend on the others."""

    def outputs(self, batch: Sequence[Encoded]) -> Sequence[Output]: ...


@runtime_checkable
class Differentiable(Protocol):
    """Adds integrated gradients."""

    def embed(self, text: Encoded) -> Tensor:
        """The vectors of the text's ids: [ids, size]."""

    def logits_from_embeddings(self, text: Encoded, vectors: Tensor) -> Tensor:
        """Logits [points, labels] for word vectors [points, ids, size], with a gradient."""


@runtime_checkable
class Pooling(Protocol):
    """Adds contributions."""

    def logits_from_pooled(self, text: Encoded, vectors: Tensor) -> Tensor:
        """Logits [points, labels] for vectors [points, groups, hops, size], with a gradient."""


@runtime_checkable
class ReweighsSentences(Protocol):
    """Lets the test of even and shuffled attention reach a HAN's upper level."""

    def logits_reweighing_sentences(
        self, text: Encoded, vectors: Tensor, reweigh: Callable[[Tensor], Tensor]
    ) -> Tensor:
        """`logits_from_pooled`, with the sentences' attention passed through `reweigh`.

        `reweigh` takes and gives [points, sentences].
        """


@runtime_checkable
class LeavesOneOut(Protocol):
    """Makes occlusion faster. The contract tests hold it to plain deletion."""

    def logits_leaving_one_out(
        self, text: Encoded, on_progress: OnProgress
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The logits of the whole text, without each token read, and without each sentence."""


def look_up(vocabulary: Vocabulary, document: Document) -> Encoded:
    """One id for each word; none for an unknown word, if the vocabulary has no row for those."""
    forms = vocabulary.known_forms(map(_FORMS, chain.from_iterable(document.sentences)))
    ids, owners = np.fromiter(vocabulary.ids(forms), np.int64, len(forms)), np.arange(len(forms))
    if vocabulary.unknown_id is None:
        ids, owners = ids[ids >= 0], owners[ids >= 0]
    numbers = torch.from_numpy(ids), torch.from_numpy(owners)
    return Encoded(document, forms, sentence_indices(document), *numbers)


def sentence_indices(document: Document) -> Tensor:
    lengths = [*map(len, document.sentences)]
    return torch.from_numpy(np.arange(len(lengths)).repeat(lengths))


def calibrated(logits: Tensor, temperature: float) -> Tensor:
    """A network's logits as a classifier gives them."""
    return logits.cpu().double() / temperature


def checked(logits: Tensor) -> Tensor:
    """The logits in double precision on the CPU, as everything above a classifier takes them."""
    if not logits.isfinite().all():
        raise HanVizError(
            "The model's weights are so large that its scores overflow. "
            "Use a checkpoint from before its training diverged."
        )
    return logits.cpu().double()
