"""A model: a classifier with a name, labels and a tokenizer."""

import warnings
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Literal

import torch

from han_viz.checkpoints.catalogue import (
    default_model,
    find_model,
    hugging_face_source,
    is_hugging_face,
)
from han_viz.checkpoints.metadata import Metadata
from han_viz.checkpoints.weights import (
    StoredNetwork,
    classifier_of,
    read_checkpoint,
    tokenizer_of,
    vocabulary_of,
)
from han_viz.errors import HanVizError, UnreadableTextError
from han_viz.explain.explainer import Explainer
from han_viz.explain.prediction import Prediction
from han_viz.explain.readability import unreadable_language
from han_viz.explain.trace import Trace, trace_of, traceable
from han_viz.files import PathLike, opened
from han_viz.i18n import _
from han_viz.models.base import Classifier, Encoded
from han_viz.models.batch_loop import predict_batches
from han_viz.models.batches import choose_device
from han_viz.models.huggingface import HuggingFaceClassifier
from han_viz.results.explanation import Explanation, ModelInfo
from han_viz.text.document import (
    DEFAULT_TOKENIZERS,
    TOKENIZERS,
    Document,
    SentenceBreaks,
    Tokenizer,
    from_forms,
)
from han_viz.text.language import LANGUAGE_NAMES, Language, detect_language


class Model:
    """A trained classifier, from `han_viz.load` or `han_viz.wrap`. Threads may share it.

    The constructor, `classifier`, `tokenizer`, `languages` and `caution` are for han-viz's own
    modules.
    """

    def __init__(
        self,
        name: str,
        classifier: Classifier,
        labels: Sequence[str],
        *,
        language: Language = "en",
        tokenizer: Tokenizer | None = None,
        architecture: str = "",
        description: str = "",
        caution: str = "",
    ) -> None:
        """`caution` goes with every explanation, into every picture and export."""
        self.name, self.labels, self.language = name, tuple(labels), language
        self.architecture, self._description, self.caution = architecture, description, caution
        self.classifier = classifier
        self.languages: Sequence[Language] = (language,)  # a multilingual model has both
        self.device: torch.device | None = None  # of a network that several threads may run
        self.tokenizer = tokenizer or TOKENIZERS[DEFAULT_TOKENIZERS[language]]

    @property
    def description(self) -> str:
        """What the model is for. On the page, ours are in the visitor's language."""
        return _(self._description)

    def __repr__(self) -> str:
        return f"<Model {self.name}: {self.architecture}, {self.language}, {list(self.labels)}>"

    def predict(self, texts: Iterable[str]) -> list[dict[str, float]]:
        """Each text's probability for each label. A text's result does not depend on the others.

        Args:
            texts: Any iterable of strings, such as a list or a column of a table.

        Returns:
            For each text, a dict from label to probability. A text that the model cannot read,
            since it is in another language, gets equal probabilities, with one warning for all.
        """
        if isinstance(texts, str):
            raise HanVizError("predict takes a list of texts. For one text, pass [text].")
        if hasattr(texts, "columns"):
            raise HanVizError(
                "Model.predict takes texts, not a table. Pass one column, or use "
                "han_viz.predict(frame, model)."
            )
        predictions: list[dict[str, float]] = []
        unreadable, first_reason = 0, ""
        for index, prediction in enumerate(predict_each(self, texts)):
            if isinstance(prediction, UnreadableTextError):
                unreadable += 1
                first_reason = first_reason or f"texts[{index}]: {prediction}"
                predictions.append(dict.fromkeys(self.labels, 1 / len(self.labels)))
            elif isinstance(prediction, HanVizError):
                raise HanVizError(f"texts[{index}]: {prediction}")
            else:
                predictions.append(prediction)
        if self.caution:
            warnings.warn(f"{self.name}: {self.caution}", stacklevel=2)
        if unreadable:
            warnings.warn(
                f"No verdict, but equal probabilities, for {unreadable:,} of {len(predictions):,} "
                f"texts. The first is {first_reason}",
                stacklevel=2,
            )
        return predictions

    def explain(
        self,
        text: str,
        *,
        method: str = "attention",
        target: str | None = None,
        against: str | None = None,
        sentences: SentenceBreaks = "auto",
    ) -> Explanation:
        """The verdict on a text, with the attention of each of its words and sentences.

        Args:
            text: Korean or English, of up to 100,000 characters.
            method: "attention" alone, or with signed evidence by "phrases", "contribution",
                "occlusion" or "gradients". docs/evidence.md compares them.
            target: The label that the evidence is for. By default it is the verdict, but for
                phrases it is the positive label, if the model has that and a negative one.
            against: The label to weigh it against. By default it is all the others, but for
                phrases it is the negative label, or else the runner-up.
            sentences: "auto", "lines" for one on each line, or the offsets at which they start.

        Returns:
            The explanation. Its `notices` give any reasons to distrust it.

        Raises:
            HanVizError: If the text is empty, too long, or in a language that the model lacks.
        """
        return self._explain(self.tokenizer.read(text, sentences), method, target, against)

    def explain_tokens(
        self,
        sentences: Iterable[Iterable[str]],
        *,
        method: str = "attention",
        target: str | None = None,
        against: str | None = None,
    ) -> Explanation:
        """Explain a text that is already cut into tokens, as `explain` does a string.

        Args:
            sentences: A list of sentences, each a list of forms. A form is looked up as it is,
                then in lower case.
            method: As for `explain`, and so are `target` and `against`.

        Returns:
            The explanation of the forms with spaces between them.
        """
        return self._explain(from_forms(sentences), method, target, against)

    def trace(self, text: str, temperature: float = 1.0, without_hops: Iterable[int] = ()) -> Trace:
        """The numbers of every step of a HAN or SASE of our own layout, on one text.

        Args:
            text: Any text that `explain` takes.
            temperature: Divides the attention's scores. Near 0, one word gets all the attention;
                far above 1, every word gets the same.
            without_hops: SASE's hops to switch off, as rows from 0. Their rows of "pooled" are 0.

        Returns:
            NumPy arrays by name, from "embeddings" to "logits", with the words in `tokens`.
            docs/networks.md gives their shapes and equations.
        """
        classifier = traceable(self.classifier, self.name)
        return trace_of(classifier, encode(self, text), temperature, without_hops)

    def _explain(
        self, document: Document, method: str, target: str | None, against: str | None
    ) -> Explanation:
        if method == "attention" and (target, against) != (None, None):
            raise HanVizError('Attention has no target. Add method="phrases", or leave it out.')
        explanation = explainer_of(self, document).explain(method, target, against)
        if self.caution:
            warnings.warn(f"{self.name}: {self.caution}", stacklevel=3)
        return explanation


class StoredModel(Model):
    """A model that a checkpoint holds, or can hold."""

    def __init__(self, name: str, metadata: Metadata, network: StoredNetwork) -> None:
        self.metadata, self.network = metadata, network
        self.vocabulary = vocabulary_of(metadata)
        super().__init__(
            name,
            classifier_of(metadata, network, self.vocabulary),
            metadata.labels,
            language=metadata.language,
            tokenizer=tokenizer_of(metadata),
            architecture=metadata.architecture,
            description=metadata.description,
            caution=metadata.caution,
        )
        self.device = next(network.parameters()).device


def load(name_or_path: PathLike, device: str = "auto") -> Model:
    """Opens a model.

    Args:
        name_or_path: A bundled model's name, or a checkpoint's path. "hf:NAME", or a folder that
            transformers saved, is a Hugging Face classifier. With "hf:NAME#rollout" or
            "hf:FOLDER#rollout" its attention is rolled out through all layers.
        device: "cpu", "cuda" or "mps". "auto" is CUDA if there is one, and otherwise the CPU.

    Returns:
        The model, ready to `predict` and `explain`.
    """
    if is_hugging_face(name_or_path):
        return _load_hugging_face(name_or_path, device)
    return load_checkpoint(name_or_path, device)


def _load_hugging_face(name_or_path: PathLike, device: str) -> Model:
    source, rollout = hugging_face_source(name_or_path)
    classifier = HuggingFaceClassifier(source, choose_device(device), rollout=rollout)
    languages = classifier.languages or ["en"]
    model = Model(
        f"{Path(source).name} (rollout)" if rollout else Path(source).name,
        classifier,
        classifier.labels,
        language=languages[0],
        tokenizer=TOKENIZERS["words"],
        architecture=classifier.architecture,
        description=classifier.description,
    )
    model.languages = languages
    return model


def load_checkpoint(name_or_path: PathLike, device: str = "auto") -> StoredModel:
    if is_hugging_face(name_or_path):
        raise HanVizError(
            f"{name_or_path} is a Hugging Face classifier, and this needs a HAN or SASE. "
            "Give a bundled model or a checkpoint."
        )
    place, path = choose_device(device), find_model(name_or_path)
    with opened(path) as stream:
        metadata, network = read_checkpoint(stream, path.name)
    return StoredModel(path.stem, metadata, network.to(place))


def encode(model: Model, text: str | Document) -> Encoded:
    """A text as the model's ids. Every door comes through here.

    It raises `UnreadableTextError` for a text in another language, of whose words the model knows
    few, and `HanVizError` for one that is empty or too long.
    """
    document = text if isinstance(text, Document) else model.tokenizer.read(text)
    if not document.sentences:
        raise HanVizError(_("The text is empty. Give at least one word."))
    encoded = model.classifier.encode(document)
    if language := unreadable_language(encoded, model.languages):
        raise UnreadableTextError(_other_language_message(model, language))
    if not len(encoded.ids):
        raise UnreadableTextError(
            _(
                "{name} knows none of these words, and has no entry for unknown ones. "
                "Give a text in its language, or check its vocabulary and tokenizer.",
                name=model.name,
            )
        )
    return encoded


def _other_language_message(model: Model, language: Language | Literal["other"]) -> str:
    if language == "other":
        return _(
            "{name} cannot read this text: it seems to be neither Korean nor English, and the "
            "model knows few of its words. Translate it, or use a model of its language.",
            name=model.name,
        )
    return _(
        "{name} cannot read this text: it looks {language}, and the model knows few of its words. "
        "Use a model of that language, such as {fitting}.",
        name=model.name,
        language=_(LANGUAGE_NAMES[language]),
        fitting=default_model(language),
    )


def explainer_of(model: Model, text: str | Document) -> Explainer:
    encoded = encode(model, text)
    is_multilingual = len(model.languages) > 1
    language = detect_language(encoded.document.text) if is_multilingual else model.language
    about = ModelInfo(model.name, model.architecture or None, language, model.caution or None)
    return Explainer(Prediction(model.classifier, encoded), about, model.labels)


def predict_each(model: Model, texts: Iterable[str]) -> Iterator[dict[str, float] | HanVizError]:
    """Each text's probabilities, or the error that says why it has none, a batch at a time."""
    encoded = (_encoded_or_error(model, text) for text in texts)
    for found in predict_batches(model.classifier, encoded, model.device):
        if isinstance(found, HanVizError):
            yield found
        else:
            yield dict(zip(model.labels, found, strict=True))


def _encoded_or_error(model: Model, text: str) -> Encoded | HanVizError:
    try:
        return encode(model, text)
    except HanVizError as error:
        return error
