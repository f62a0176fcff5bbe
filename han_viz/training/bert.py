"""Setting up a HAN whose word encoder is a pretrained BERT."""

import copy
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
import torch
from pydantic import ValidationError
from torch import Tensor, nn

from han_viz.checkpoints.metadata import Encoder, Metadata
from han_viz.errors import HanVizError, describe
from han_viz.files import PathLike
from han_viz.model import StoredModel, encode
from han_viz.models.base import TokenIds
from han_viz.models.batches import Network
from han_viz.models.bert import BertHan, BertLevel, attend, import_transformers
from han_viz.models.han import Attended
from han_viz.outputs import writing
from han_viz.progress import Progress
from han_viz.training.dataset import Dataset
from han_viz.training.recipe import Recipe
from han_viz.training.setup import Setup, TrainingExample, sizes, split, untrained
from han_viz.training.workspace import Workspace, fingerprint

_SENTENCES_AT_ONCE = 500


def with_bert(
    dataset: Dataset,
    source: PathLike,
    device: torch.device,
    recipe: Recipe,
    workspace: Workspace,
    progress: Progress,
) -> Callable[[int], Setup]:
    """A function from a seed to its network. All seeds share the tokens and the BERT's states."""
    bert, metadata = _pretrained(str(source), dataset, recipe)
    weights = bert.half().state_dict()  # rounded as they will be stored
    texts: list[TokenIds] = []

    def set_up(seed: int) -> Setup:
        network = untrained(metadata, recipe.model_copy(update={"seed": seed}))
        assert isinstance(network, BertHan)
        words = network.words
        words.bert_model.load_state_dict(weights)
        words.bert_model.requires_grad_(not recipe.freeze_encoder)
        words.embedding.requires_grad_(False)
        model = StoredModel("the encoder", metadata, network.to(device))
        texts.extend(() if texts else _encoded(model, dataset, progress))
        training, validation = split(dataset, texts)
        trained_part = None
        if recipe.freeze_encoder:
            head, cached = _on_features(network, words, texts, workspace, progress)
            training, cached_held = split(dataset, cached)
            trained_part = head, cached_held
        examples = [*map(TrainingExample, training.texts, training.soft_targets)]
        return Setup(metadata, network, examples, validation, trained_part)

    return set_up


def _encoded(model: StoredModel, dataset: Dataset, progress: Progress) -> Iterator[TokenIds]:
    for row in progress.track(dataset.rows, "Tokenizing"):
        try:
            yield encode(model, row.text).token_ids
        except HanVizError as error:
            raise HanVizError(f"Row {row.line}: {error}") from error


def _pretrained(source: str, dataset: Dataset, recipe: Recipe) -> tuple[Any, Metadata]:
    transformers = import_transformers()
    transformers.logging.set_verbosity_error()  # it lists the heads that we leave out
    try:
        settings = _settings(transformers, source)
        tokenizer = _tokenizer(transformers, source, settings)
        bert, loading = transformers.BertModel.from_pretrained(
            source,
            config=settings,
            add_pooling_layer=False,
            output_loading_info=True,
            ignore_mismatched_sizes=True,  # so that it lists them
        )
        if lost := sorted({*loading["missing_keys"], *(k for k, *_ in loading["mismatched_keys"])}):
            raise ValueError(
                f"{len(lost)} of the weights that its config.json calls for are missing or of "
                f"another size, such as {lost[0]}, and would be random"
            )
        return bert, _metadata(settings, tokenizer, dataset, recipe)
    except Exception as error:  # the hub and the library raise many kinds
        cause = describe(error) if isinstance(error, ValidationError) else str(error).strip()
        first_line = cause.partition("\n")[0].rstrip(".")
        raise HanVizError(
            f"{source} cannot be the encoder: {first_line}. Give the folder of a BERT, or its "
            "name on Hugging Face, such as google-bert/bert-base-uncased."
        ) from error


def _settings(transformers: Any, source: str) -> Any:
    """The BERT's config. The first BERTs were saved without a model_type."""
    fields, _ = transformers.BertConfig.get_config_dict(source)
    if "hidden_size" not in fields and "model_type" not in fields:
        raise ValueError("it has no config.json of a BERT")
    if (kind := fields.get("model_type", "bert")) != "bert":
        raise ValueError(f"it is of the type {kind}, not a plain BERT")
    if (positions := fields.get("position_embedding_type", "absolute")) != "absolute":
        raise ValueError(f"its positions are {positions}, and a plain BERT's are absolute")
    return transformers.BertConfig.from_dict(fields)


def _tokenizer(transformers: Any, source: str, settings: Any) -> Any:
    load = transformers.AutoTokenizer.from_pretrained
    tokenizer = load(source, config=settings, trust_remote_code=False)
    if getattr(tokenizer, "backend_tokenizer", None) is None:
        raise ValueError(
            f"its {type(tokenizer).__name__} has no fast form (tokenizer.json), so a checkpoint "
            "could not hold it"
        )
    if None in (tokenizer.cls_token_id, tokenizer.sep_token_id) or len(tokenizer) < 10:
        raise ValueError("its tokenizer is missing, or lacks [CLS] and [SEP]")
    if tokenizer.vocab_size > settings.vocab_size:
        raise ValueError(
            f"its tokenizer has {tokenizer.vocab_size:,} pieces, and its network only "
            f"{settings.vocab_size:,}"
        )
    return tokenizer


def _metadata(settings: Any, tokenizer: Any, dataset: Dataset, recipe: Recipe) -> Metadata:
    backend = tokenizer.backend_tokenizer
    return Metadata(
        architecture="han",
        sizes=sizes(recipe, settings.hidden_size),
        language=recipe.language or dataset.language,
        tokenizer="words",
        labels=dataset.labels,
        unknown_id=tokenizer.unk_token_id,
        vocabulary=[backend.id_to_token(row) or "" for row in range(settings.vocab_size)],
        encoder=Encoder(
            layers=settings.num_hidden_layers,
            heads=settings.num_attention_heads,
            intermediate=settings.intermediate_size,
            positions=settings.max_position_embeddings,
            token_types=settings.type_vocab_size,
            activation=settings.hidden_act,
            epsilon=settings.layer_norm_eps,
            first_id=tokenizer.cls_token_id,
            last_id=tokenizer.sep_token_id,
            tokenizer=backend.to_str(),
        ),
    )


class _FeatureAttention(nn.Module):
    """The BERT's word level, with its states looked up on disk. An id is a row of them."""

    def __init__(self, words: BertLevel, features: "np.memmap[Any, Any]") -> None:
        super().__init__()
        self.features = features
        self.projection, self.context = words.projection, words.context

    def forward(self, ids: Tensor, lengths: Tensor) -> Attended:
        states = torch.from_numpy(self.features[ids.cpu().numpy()]).to(self.projection.weight)
        return attend(states, lengths, self.projection, self.context)


@torch.no_grad()
def _on_features(
    network: BertHan,
    words: BertLevel,
    texts: Sequence[TokenIds],
    workspace: Workspace,
    progress: Progress,
) -> tuple[Network, list[TokenIds]]:
    """A network that shares every layer above the BERT, and the texts as it takes them."""
    sentences = [part for text in texts for part in text.ids.split(text.sentence_lengths.tolist())]
    pieces = torch.cat([text.sentence_lengths for text in texts])
    name = fingerprint(torch.cat(sentences), pieces, [*words.bert_model.parameters()])
    path, device = workspace.path(f"features-{name}"), words.projection.weight.device
    if not path.exists():
        words.eval()
        starts = range(0, len(sentences), _SENTENCES_AT_ONCE)
        with writing(path) as stream:
            for start in progress.track(starts, "Reading with the encoder"):
                part = [ids.to(device) for ids in sentences[start : start + _SENTENCES_AT_ONCE]]
                stream.write(torch.cat(words.states(part)).half().cpu().numpy().tobytes())
    lengths = pieces + 2 * (pieces / (words.sizes.positions - 2)).ceil().long()
    features = np.memmap(
        path, np.float16, "r", shape=(int(lengths.sum()), network.config.embedding)
    )
    by_text = lengths.split([len(text.sentence_lengths) for text in texts])
    rows = torch.arange(len(features)).split([int(each.sum()) for each in by_text])

    shared = {id(part): part for part in (network.sentences, network.head)}
    head = copy.deepcopy(network, {**shared, id(words): _FeatureAttention(words, features)})
    return head, [*map(TokenIds, rows, by_text)]
