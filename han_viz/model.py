"""A model: tokenizer, vocabulary, network and labels."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import torch
from torch import Tensor

from han_viz.checkpoints.catalogue import find_model
from han_viz.checkpoints.metadata import Metadata
from han_viz.checkpoints.weights import read_checkpoint
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.networks.batches import Encoded, Network, class_scores, run
from han_viz.networks.device import choose_device
from han_viz.networks.han import HanOutput
from han_viz.results.explanation import Explanation, ModelInfo, Sentence, Token
from han_viz.text.document import TOKENIZERS, Document, Tokenizer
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
        self._temperature = metadata.temperature
        self._tokenizer = TOKENIZERS[metadata.tokenizer]
        self._vocabulary = Vocabulary(metadata.vocabulary, metadata.unknown_id)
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

    def explain(self, text: str) -> Explanation:
        """The verdict on a text, with the attention of each of its words and sentences."""
        return self._explain(self._read(text))

    def _read(self, text: str) -> Document:
        document = self._tokenizer.read(text)
        if not document.sentences:
            raise HanVizError("The text is empty. Give at least one word.")
        return document

    def _encode(self, document: Document) -> Encoded:
        find = self._vocabulary.find
        ids = [find(word.forms) for sentence in document.sentences for word in sentence]
        return Encoded(torch.tensor(ids), torch.tensor([*map(len, document.sentences)]))

    def _probabilities(self, scores: Tensor) -> list[dict[str, float]]:
        rows = (scores.cpu().double() / self._temperature).softmax(-1).tolist()
        return [dict(zip(self.labels, row, strict=True)) for row in rows]

    def _predict_each(self, texts: Iterable[str]) -> Iterable[dict[str, float] | HanVizError]:
        """A text that cannot be read gives its error in its place."""
        remaining = iter(texts)
        while chunk := [*map(self._try_encode, islice(remaining, _TEXTS_AT_ONCE))]:
            encoded = [text for text in chunk if isinstance(text, Encoded)]
            rows = iter(
                self._probabilities(class_scores(self._network, encoded)) if encoded else ()
            )
            yield from (next(rows) if isinstance(text, Encoded) else text for text in chunk)

    def _try_encode(self, text: str) -> Encoded | HanVizError:
        try:
            return self._encode(self._read(text))
        except HanVizError as error:
            return error

    @torch.no_grad()
    def _explain(self, document: Document) -> Explanation:
        encoded = self._encode(document)
        lengths = encoded.sentence_lengths
        output = run(self._network, [encoded])
        hops = None
        if isinstance(output, HanOutput):
            words = output.word_attention[0].cpu()  # [sentences, words]
            token_weights = words[torch.arange(words.shape[1]) < lengths[:, None]]
            sentence_weights = output.sentence_attention[0]
        else:
            matrix = output.hops[0].cpu().double()  # [hops, tokens]
            matrix /= matrix.sum(1, keepdim=True)  # float32 drifts from 1 on a long text
            hops = tuple(map(tuple, matrix.tolist()))
            token_weights, sentence_weights = _by_sentence(matrix.mean(0), lengths)

        (probabilities,) = self._probabilities(output.scores)
        return Explanation(
            text=document.text,
            model=ModelInfo(self.name, self.architecture, self.language),
            label=max(probabilities, key=probabilities.__getitem__),
            probabilities=probabilities,
            sentences=tuple(
                Sentence(words[0].start, words[-1].end, weight)
                for words, weight in zip(document.sentences, sentence_weights.tolist(), strict=True)
            ),
            tokens=self._tokens(document, encoded.ids.tolist(), token_weights.tolist()),
            hops=hops,
        )

    def _tokens(
        self, document: Document, ids: Sequence[int], weights: Sequence[float]
    ) -> tuple[Token, ...]:
        words = ((s, word) for s, sentence in enumerate(document.sentences) for word in sentence)
        tokens = []
        for (sentence, word), index, weight in zip(words, ids, weights, strict=True):
            known = index != self._vocabulary.unknown_id
            form = self._vocabulary.forms[index] if known else word.forms[0]
            tokens.append(Token(word.start, word.end, sentence, weight, form=form, known=known))
        return tuple(tokens)


def explain_with(models: Iterable[Model], text: str) -> Iterator[Explanation]:
    """Each model's explanation. Those that share a tokenizer share its work."""
    documents: dict[Tokenizer, Document] = {}
    for model in models:
        if model._tokenizer not in documents:
            documents[model._tokenizer] = model._read(text)
        yield model._explain(documents[model._tokenizer])


def _by_sentence(shares: Tensor, lengths: Tensor) -> tuple[Tensor, Tensor]:
    """Shares of the whole text, as weights within each sentence and of each sentence."""
    shares = shares.clamp(min=1e-300)  # a sentence whose weights all underflowed is read evenly
    sentence_of = torch.arange(len(lengths)).repeat_interleave(lengths)
    totals = shares.new_zeros(len(lengths)).index_add(0, sentence_of, shares)
    return shares / totals[sentence_of], totals


def load(name_or_path: PathLike, device: str = "auto") -> Model:
    """A bundled model by name, or a checkpoint by path, on "auto", "cpu", "cuda" or "mps"."""
    place, path = choose_device(device), find_model(name_or_path)
    metadata, network = read_checkpoint(path)
    return Model(path.stem, metadata, network.to(place))
