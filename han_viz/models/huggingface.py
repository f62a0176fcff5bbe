"""A sequence classifier from transformers behind the `Classifier` interface.

Its attention is that of the positions which its head reads: the classification token's row, or
the mean of all rows. There is a hop for each head of the last layer.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, cast

import torch
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence

from han_viz.errors import HanVizError
from han_viz.i18n import N_
from han_viz.labels import fold
from han_viz.models.base import Encoded, Output, Truncation
from han_viz.models.bert import import_transformers
from han_viz.models.pieces import WordPieces
from han_viz.text.document import Document
from han_viz.text.language import Language

Pooling = Literal["first", "mean"]

_PIECES_AT_ONCE = 1_024  # with attention, a BERT holds 300 MB for these
_SPELLINGS = {"Bert": "BERT", "Roberta": "RoBERTa", "Electra": "ELECTRA"}
_SAMPLES: dict[Language, tuple[str, int]] = {
    # A tokenizer of the language cuts its sample into no more pieces than this, all of them known.
    "en": ("the people said that they would never have found another house without water", 17),
    "ko": ("사람들은 오늘 학교에서 새로운 이야기를 들었다고 말했다", 26),
}
_PROBE = "the film was not good, but the music was"
_DESCRIPTIONS: dict[tuple[Pooling, bool], str] = {  # by what the head reads, and by rollout
    ("first", False): N_(
        "Attention is the classification token's, in the last layer. Each hop is one of its heads."
    ),
    ("first", True): N_(
        "Attention is the classification token's, rolled out through all layers. Each hop starts "
        "from a head of the last."
    ),
    ("mean", False): N_(
        "Attention is the mean of every token's, in the last layer. Each hop is one of its heads."
    ),
    ("mean", True): N_(
        "Attention is the mean of every token's, rolled out through all layers. Each hop starts "
        "from a head of the last."
    ),
}


class HuggingFaceClassifier:
    def __init__(self, source: str, device: torch.device, *, rollout: bool) -> None:
        """`source` is a folder, or a name on the Hub. Neither can bring code to run."""
        self.network, tokenizer = _read(source)
        self.rollout, self.config = rollout, self.network.config
        self.table = self.network.get_input_embeddings()
        definition = tokenizer.backend_tokenizer.to_str()
        self.pieces = WordPieces(definition, len(self.table.weight), tokenizer.unk_token_id)
        first, *last = tokenizer("")["input_ids"] or [None]
        if first is None or first != tokenizer.cls_token_id or self.config.is_encoder_decoder:
            raise _not_drawable(source, "it has no classification token at the start of the text")
        self.pooling = _probed_pooling(self.network.eval(), tokenizer(_PROBE)["input_ids"], source)
        self.network.to(device).requires_grad_(False)
        self.description = _DESCRIPTIONS[self.pooling, rollout]
        self.first, self.last = torch.tensor([first]), torch.tensor(last).long()
        room = _window(self.network, tokenizer.model_max_length) - 1 - len(last)
        self.truncation = Truncation(tokens=room, keeps_end=tokenizer.truncation_side == "left")
        self.labels = _labels(self.config, source)

    @property
    def architecture(self) -> str:
        name = type(self.network).__name__.removesuffix("ForSequenceClassification")
        for plain, usual in _SPELLINGS.items():
            name = name.replace(plain, usual)
        return name

    @property
    def languages(self) -> list[Language]:
        """The languages that its word pieces suit."""
        return [
            language
            for language, (sample, most) in _SAMPLES.items()
            for ids in [self.pieces.tokenizer.encode(sample, add_special_tokens=False).ids]
            if len(ids) <= most and self.pieces.unknown_id not in ids
        ]

    def encode(self, document: Document) -> Encoded:
        return replace(self.pieces.look_up_whole(document), truncation=self.truncation)

    @torch.no_grad()
    def logits(self, batch: Sequence[Encoded]) -> Tensor:
        found: dict[int, Tensor] = {}
        for indices, output in self._runs(batch, attentions=False):
            found |= zip(indices, _label_logits(output), strict=True)
        return torch.stack([found[index] for index in range(len(batch))])

    @torch.no_grad()
    def outputs(self, batch: Sequence[Encoded]) -> list[Output]:
        found = {}
        for indices, output in self._runs(batch, attentions=True):
            for row, (index, logits) in enumerate(zip(indices, _label_logits(output), strict=True)):
                length = 1 + len(batch[index].ids) + len(self.last)
                heads = self._rows([layer[row, :, :length, :length] for layer in output.attentions])
                words = heads[:, 1 : 1 + len(batch[index].ids)].cpu().double()
                found[index] = Output(logits, words, max(0.0, 1 - float(words.sum(1).mean())))
        return [found[index] for index in range(len(batch))]

    def _runs(self, batch: Sequence[Encoded], attentions: bool) -> Iterator[tuple[list[int], Any]]:
        order = sorted(range(len(batch)), key=lambda index: -len(batch[index].ids))
        start, device = 0, self.table.weight.device
        while start < len(order):
            indices = order[start:][: max(1, _PIECES_AT_ONCE // (len(batch[order[start]].ids) + 2))]
            rows = [torch.cat([self.first, batch[index].ids, self.last]) for index in indices]
            ids = pad_sequence(rows, True, self.config.pad_token_id or 0).to(device)
            mask = pad_sequence([*map(torch.ones_like, rows)], True).to(device)
            yield indices, self.network(ids, attention_mask=mask, output_attentions=attentions)
            start += len(indices)

    def _rows(self, layers: Sequence[Tensor]) -> Tensor:
        """Attention rows [heads, pieces], from each layer's [heads, pieces, pieces].

        Rollout (Abnar and Zuidema, ACL 2020) follows the row down through the layers, each of which
        mixes its heads' mean with the residual connection, half and half.
        """
        pieces = layers[-1].shape[-1]
        read = layers[-1].new_zeros(pieces)  # each position's share of what the head reads
        if self.pooling == "first":
            read[0] = 1
        else:
            read += 1 / pieces
        rows = read @ layers[-1]
        if self.rollout:
            rows = (rows + read) / 2
            for layer in reversed(layers[:-1]):
                rows = (rows @ layer.mean(0) + rows) / 2
        return rows

    def embed(self, text: Encoded) -> Tensor:
        return self._vectors(text.ids)

    def logits_from_embeddings(self, text: Encoded, vectors: Tensor) -> Tensor:
        first, last = (
            self._vectors(x).expand(len(vectors), -1, -1) for x in (self.first, self.last)
        )
        return _label_logits(self.network(inputs_embeds=torch.cat([first, vectors, last], 1)))

    def _vectors(self, ids: Tensor) -> Tensor:
        return cast(Tensor, self.table(ids.to(self.table.weight.device)))


def _read(source: str) -> tuple[Any, Any]:
    transformers = import_transformers()
    options = {"trust_remote_code": False}
    try:
        network, loading = transformers.AutoModelForSequenceClassification.from_pretrained(
            source,
            attn_implementation="eager",  # the others keep no weights
            dtype=torch.float32,
            weights_only=True,
            output_loading_info=True,
            **options,
        )
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, **options)
    except Exception as error:  # it raises many kinds, its own and its libraries'
        cause = " ".join(str(error).split())[:300]
        if "trust_remote_code" in str(error):
            cause = "it comes with code of its own, which han-viz never runs"
        remedy = "Save the model and its tokenizer there with save_pretrained."
        if not Path(source).is_dir():
            remedy = "Check the name and the connection, or give a folder that transformers saved."
        raise HanVizError(f"Cannot open {source} as a classifier ({cause}). {remedy}") from error
    if missing := sorted(loading["missing_keys"]):
        raise HanVizError(
            f"{source} is not a trained classifier: it has no weights for {missing[0]}, so its "
            "verdicts would be random. Name a model that was fine-tuned to classify texts."
        )
    # Without its files, transformers makes up a tokenizer of special tokens alone.
    if not tokenizer.is_fast or len(tokenizer) <= len(tokenizer.all_special_ids):
        raise HanVizError(
            f"{source} has no tokenizer that can say where its pieces are in a text. Save the "
            "model's fast tokenizer beside it, with tokenizer.save_pretrained."
        )
    return network, tokenizer


def _probed_pooling(network: Any, ids: list[int], source: str) -> Pooling:
    """What the head reads of the last layer. Refuses a network whose attention we cannot draw."""
    states: list[Tensor] = []
    hook = network.base_model.register_forward_hook(lambda _m, _in, out: states.append(out[0]))
    try:
        with hook, torch.enable_grad():
            inputs = torch.tensor([ids])
            output = network(inputs, attention_mask=torch.ones_like(inputs), output_attentions=True)
            mixed = output.logits[0] @ torch.arange(1.0, 1 + output.logits.shape[1])
            gradients = torch.autograd.grad(mixed, states[0])[0][0]  # [pieces, size]
    except Exception as error:  # each kind of network raises its own
        cause = " ".join(str(error).split())[:200]
        raise _not_drawable(
            source, f"it did not give its attention on a trial ({cause})"
        ) from error
    layers = [layer for layer in getattr(output, "attentions", None) or () if layer is not None]
    if not layers:
        raise _not_drawable(source, "it has no attention")
    for layer in layers:
        is_square = layer.shape[2:] == (len(ids), len(ids))
        if not is_square or not torch.allclose(layer.sum(-1), torch.ones(1), atol=1e-3):
            raise _not_drawable(source, "its attention does not give each token a share of each")
    if not gradients[1:].any():
        return "first"
    if torch.allclose(gradients, gradients[0], rtol=1e-3, atol=0):
        return "mean"
    raise _not_drawable(source, "it classifies from neither the first token nor the mean of all")


def _not_drawable(source: str, cause: str) -> HanVizError:
    return HanVizError(
        f"han-viz cannot show where {source} looks: {cause}. Use an encoder such as BERT, RoBERTa, "
        "ELECTRA or ModernBERT."
    )


def _window(network: Any, stated: int) -> int:
    """The pieces that it reads. RoBERTa numbers its positions from after the padding's id."""
    positions = getattr(network.config, "max_position_embeddings", stated)
    table = getattr(getattr(network.base_model, "embeddings", None), "position_embeddings", None)
    padding = getattr(table, "padding_idx", None)
    return int(min(stated, positions if padding is None else positions - padding - 1))


def _labels(config: Any, source: str) -> list[str]:
    if config.problem_type not in (None, "single_label_classification"):
        raise HanVizError(
            f"{source} is for {config.problem_type.replace('_', ' ')}, and han-viz shows models "
            "that choose one label. Name one of those."
        )
    labels = [str(config.id2label[index]) for index in range(config.num_labels)]
    if len({*map(fold, labels)}) < len(labels):
        raise HanVizError(f"Two labels of {source} have one name. Mend id2label in config.json.")
    return labels if len(labels) > 1 else [f"not {labels[0]}", *labels]


def _label_logits(output: Any) -> Tensor:
    """A single score goes through a sigmoid, as in the transformers pipeline."""
    logits: Tensor = output.logits.cpu().double()
    return logits if logits.shape[1] > 1 else torch.cat([torch.zeros_like(logits), logits], 1)
