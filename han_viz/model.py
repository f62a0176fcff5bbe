"""A model: tokenizer, vocabulary, network and labels."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import torch

from han_viz.checkpoints.catalogue import find_model
from han_viz.checkpoints.metadata import Metadata
from han_viz.checkpoints.weights import read_checkpoint
from han_viz.errors import HanVizError
from han_viz.evidence.case import Case, calibrated
from han_viz.evidence.study import Study
from han_viz.files import PathLike, opened
from han_viz.lookup import Lookup, WordPieces, look_up
from han_viz.networks.batches import Encoded, Network, class_scores
from han_viz.networks.device import choose_device
from han_viz.networks.reach import LEFT_OUT, Reach
from han_viz.results.explanation import Explanation, ModelInfo, Sentence, Token
from han_viz.results.notices import gradients_notice
from han_viz.text.document import TOKENIZERS, Document, from_forms
from han_viz.text.numbering import Numbering
from han_viz.text.vocabulary import Vocabulary

_TEXTS_AT_ONCE = 2_000


class Model:
    """A trained classifier, from `han_viz.load`. It never changes, so threads may share it."""

    def __init__(self, name: str, metadata: Metadata, network: Network) -> None:
        self.name = name
        self.architecture = metadata.architecture
        self.language = metadata.language
        self.labels = tuple(metadata.labels)
        self.description = metadata.description
        self._metadata = metadata
        self._tokenizer = TOKENIZERS[metadata.tokenizer]
        unknown_id = LEFT_OUT if metadata.unknown_id is None else metadata.unknown_id
        self._vocabulary = Vocabulary(metadata.vocabulary, unknown_id)
        self._pieces = None
        if metadata.encoder:
            rows = len(metadata.vocabulary)
            self._pieces = WordPieces(metadata.encoder.tokenizer, rows, metadata.unknown_id)
        self._reach = (
            Reach(metadata.max_sentences, metadata.max_words)
            if metadata.architecture == "han"
            else Reach(tokens=metadata.max_words)
        )
        self._network = network

    def __repr__(self) -> str:
        return f"<Model {self.name}: {self.architecture}, {self.language}, {list(self.labels)}>"

    def predict(self, texts: Iterable[str]) -> list[dict[str, float]]:
        """Each text's probability for each label. A text's result does not depend on the others."""
        if isinstance(texts, str):
            raise HanVizError("predict takes a list of texts. For one text, pass [text].")
        predictions = []
        for index, prediction in enumerate(self._predict_each(texts)):
            if isinstance(prediction, HanVizError):
                raise HanVizError(f"texts[{index}]: {prediction}")
            predictions.append(prediction)
        return predictions

    def explain(
        self, text: str, *, method: str = "attention", target: str | None = None
    ) -> Explanation:
        """The verdict on a text, with the attention of each of its words and sentences.

        The methods "occlusion" and "gradients" add signed evidence for the label `target`, which
        is the verdict by default.
        """
        return self._explain(self._read(text), method, target)

    def explain_tokens(
        self,
        sentences: Iterable[Iterable[str]],
        *,
        method: str = "attention",
        target: str | None = None,
    ) -> Explanation:
        """As `explain`, for a text that is already cut: a list of sentences, each a list of forms.

        A form is looked up as it is, then in lower case.
        """
        return self._explain(from_forms(sentences), method, target)

    def _read(self, text: str) -> Document:
        return self._tokenizer.read(text)

    def _explain(self, document: Document, method: str, target: str | None) -> Explanation:
        seen = self._study(document).explain(method, target)
        if notice := gradients_notice(seen):
            warnings.warn(notice, stacklevel=3)
        return seen

    def _study(self, document: Document) -> Study:
        found = self._look_up(document)
        words = ((row, word) for row, sentence in enumerate(found.sentences) for word in sentence)
        blank = Explanation(
            text=document.text,
            model=ModelInfo(self.name, self.architecture, self.language),
            sentences=tuple(Sentence(s[0].start, s[-1].end, 0) for s in found.sentences),
            tokens=tuple(
                Token(start, end, row, 0, None, known or forms[0], bool(known))
                for (row, (start, end, forms)), known in zip(words, found.forms, strict=True)
            ),
        )
        return Study(self._case(found), blank, self.labels)

    def _look_up(self, document: Document) -> Lookup:
        if not document.sentences:
            raise HanVizError("The text is empty. Give at least one word.")
        if self._pieces:
            return self._pieces.look_up(document)
        return look_up(self._vocabulary, document)

    def _case(self, found: Lookup) -> Case:
        case = Case(self._network, self._reach, self._metadata.temperature, found.text)
        if not case.is_read.any():
            raise HanVizError(
                f"{self.name} knows none of these words, and has no entry for unknown ones. "
                "Give a text in its language, or check its vocabulary and tokenizer."
            )
        return case

    def _predict_each(self, texts: Iterable[str]) -> Iterable[dict[str, float] | HanVizError]:
        """A text that cannot be read gives its error in its place."""
        remaining = self._encode_each(texts)
        while chunk := [*islice(remaining, _TEXTS_AT_ONCE)]:
            encoded = [text for text in chunk if isinstance(text, Encoded)]
            rows = iter(self._predict_encoded(encoded) if encoded else ())
            yield from (next(rows) if isinstance(text, Encoded) else text for text in chunk)

    def _predict_encoded(self, texts: Sequence[Encoded]) -> list[dict[str, float]]:
        scores = calibrated(class_scores(self._network, texts), self._metadata.temperature)
        return [dict(zip(self.labels, row, strict=True)) for row in scores.softmax(1).tolist()]

    def _encode_each(self, texts: Iterable[str]) -> Iterator[Encoded | HanVizError]:
        reads_all = self._reach == Reach() and self._vocabulary.unknown_id != LEFT_OUT
        is_plain = reads_all and self._metadata.tokenizer == "english" and not self._pieces
        numbering = Numbering(self._vocabulary)
        for text in texts:
            try:
                if is_plain and len((found := numbering.read(text))[0]):
                    yield Encoded(*map(torch.from_numpy, found))
                else:
                    yield self._case(self._look_up(self._read(text))).encoded
            except HanVizError as error:
                yield error


def load(name_or_path: PathLike, device: str = "auto") -> Model:
    """A bundled model by name, or a checkpoint by path, on "auto", "cpu", "cuda" or "mps"."""
    place, path = choose_device(device), find_model(name_or_path)
    with opened(path) as stream:
        metadata, network = read_checkpoint(stream, path.name)
    return Model(path.stem, metadata, network.to(place))
