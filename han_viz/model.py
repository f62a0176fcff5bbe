"""A model: tokenizer, vocabulary, network and labels."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import islice

import torch
from torch import Tensor

from han_viz.checkpoints.catalogue import find_model
from han_viz.checkpoints.metadata import Metadata
from han_viz.checkpoints.weights import read_checkpoint
from han_viz.errors import HanVizError
from han_viz.files import PathLike, opened
from han_viz.networks.attention import attention_of
from han_viz.networks.batches import Encoded, Network, class_scores, run
from han_viz.networks.device import choose_device
from han_viz.networks.reach import LEFT_OUT, Numbered, Reach
from han_viz.results.explanation import Explanation, ModelInfo, Sentence, Token
from han_viz.text.document import TOKENIZERS, Document, from_forms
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

    def explain(self, text: str) -> Explanation:
        """The verdict on a text, with the attention of each of its words and sentences."""
        return self._explain(self._tokenizer.read(text))

    def explain_tokens(self, sentences: Iterable[Iterable[str]]) -> Explanation:
        """As `explain`, for a text that is already cut: a list of sentences, each a list of forms.

        A form is looked up as it is, then in lower case.
        """
        return self._explain(from_forms(sentences))

    def _number(self, document: Document) -> tuple[Numbered, Tensor]:
        """The text's tokens, and which of them the network reads."""
        if not document.sentences:
            raise HanVizError("The text is empty. Give at least one word.")
        find = self._vocabulary.find
        ids = [find(word.forms) for sentence in document.sentences for word in sentence]
        lengths = torch.tensor([*map(len, document.sentences)])
        text = Numbered(torch.tensor(ids), torch.repeat_interleave(lengths))
        is_read = self._reach.reads(text)
        if not is_read.any():
            raise HanVizError(
                f"{self.name} knows none of these words, and has no entry for unknown ones. "
                "Give a text in its language, or check its vocabulary and tokenizer."
            )
        return text, is_read

    def _probabilities(self, scores: Tensor) -> list[dict[str, float]]:
        if not scores.isfinite().all():
            raise HanVizError(
                f"{self.name}'s weights are so large that its scores overflow. "
                "Use a checkpoint from before its training diverged."
            )
        rows = (scores.cpu().double() / self._metadata.temperature).softmax(-1).tolist()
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
            numbered, is_read = self._number(self._tokenizer.read(text))
        except HanVizError as error:
            return error
        return numbered.encoded(is_read)

    @torch.no_grad()
    def _explain(self, document: Document) -> Explanation:
        text, is_read = self._number(document)
        output = run(self._network, [text.encoded(is_read)])
        (probabilities,) = self._probabilities(output.scores)
        attention = attention_of(output, text, is_read)
        bars = zip(document.sentences, attention.sentences.tolist(), strict=True)
        return Explanation(
            text=document.text,
            model=ModelInfo(self.name, self.architecture, self.language),
            label=max(probabilities, key=probabilities.__getitem__),
            probabilities=probabilities,
            outside_attention=attention.outside,
            sentences=tuple(Sentence(words[0].start, words[-1].end, bar) for words, bar in bars),
            tokens=tuple(self._tokens(document, attention.tokens.tolist(), is_read.tolist())),
            hops=None if attention.hops is None else tuple(map(tuple, attention.hops.tolist())),
        )

    def _tokens(
        self, document: Document, weights: Sequence[float], is_read: Sequence[bool]
    ) -> Iterator[Token]:
        words = ((s, word) for s, sentence in enumerate(document.sentences) for word in sentence)
        for (sentence, word), weight, read in zip(words, weights, is_read, strict=True):
            known = self._vocabulary.known_form(word.forms)
            form = known or word.forms[0]
            yield Token(word.start, word.end, sentence, weight, None, form, bool(known), read)


def load(name_or_path: PathLike, device: str = "auto") -> Model:
    """A bundled model by name, or a checkpoint by path, on "auto", "cpu", "cuda" or "mps"."""
    place, path = choose_device(device), find_model(name_or_path)
    with opened(path) as stream:
        metadata, network = read_checkpoint(stream, path.name)
    return Model(path.stem, metadata, network.to(place))
