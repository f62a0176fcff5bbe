"""Setting up a HAN whose word encoder is a pretrained BERT."""

import copy
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from han_viz.checkpoints.metadata import Encoder, Metadata
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.model import StoredModel, encode
from han_viz.models.base import TokenIds
from han_viz.models.batches import Network
from han_viz.models.bert import BertWordAttention, import_transformers
from han_viz.models.han import Han
from han_viz.models.layers import WordLevel, pool
from han_viz.outputs import writing
from han_viz.progress import Progress
from han_viz.training.dataset import Dataset
from han_viz.training.recipe import Recipe
from han_viz.training.setup import Example, Setup, sizes, split, untrained
from han_viz.training.workspace import Workspace, fingerprint

_SENTENCES_AT_ONCE = 500


def with_bert(
    dataset: Dataset,
    source: PathLike,
    device: torch.device,
    recipe: Recipe,
    workspace: Workspace,
    progress: Progress,
) -> Setup:
    bert, tokenizer = _pretrained(str(source))
    metadata = _metadata(bert.config, tokenizer, dataset, recipe)
    network = untrained(metadata, recipe)
    assert isinstance(network, Han)
    words = network.word_attention
    assert isinstance(words, BertWordAttention)
    words.bert_model.load_state_dict(bert.half().state_dict())  # rounded as they will be stored
    words.bert_model.requires_grad_(not recipe.freeze_encoder)
    words.embedding.requires_grad_(False)

    model, texts = StoredModel("the encoder", metadata, network.to(device)), []
    for row in progress.track(dataset.rows, "Tokenizing"):
        try:
            texts.append(encode(model, row.text).token_ids)
        except HanVizError as error:
            raise HanVizError(f"Line {row.line}: {error}") from error
    training, validation = split(dataset, texts)
    trainee = None
    if recipe.freeze_encoder:
        head, cached = _on_features(network, words, texts, workspace, progress)
        training, cached_held = split(dataset, cached)
        trainee = head, cached_held
    return Setup(
        metadata, network, [*map(Example, training.texts, training.wanted)], validation, trainee
    )


def _pretrained(source: str) -> tuple[Any, Any]:
    transformers = import_transformers()
    transformers.logging.set_verbosity_error()  # it lists the heads that we leave out
    try:
        settings = transformers.AutoConfig.from_pretrained(source, trust_remote_code=False)
        positions = getattr(settings, "position_embedding_type", "absolute")
        if settings.model_type != "bert" or positions != "absolute":
            raise ValueError(f"it is of the type {settings.model_type}, not a plain BERT")
        tokenizer = transformers.AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        if None in (tokenizer.cls_token_id, tokenizer.sep_token_id) or len(tokenizer) < 10:
            raise ValueError("its tokenizer is missing, or lacks [CLS] and [SEP]")
        return transformers.BertModel.from_pretrained(source, add_pooling_layer=False), tokenizer
    except Exception as error:  # the hub and the library raise many kinds
        raise HanVizError(
            f"{source} cannot be the encoder: {str(error).splitlines()[0].rstrip('.')}. Give the "
            "folder of a BERT, or its name on Hugging Face, such as google-bert/bert-base-uncased."
        ) from error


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

    def __init__(self, words: BertWordAttention, features: "np.memmap[Any, Any]") -> None:
        super().__init__()
        self.features = features
        self.word_weight, self.context_weight = words.word_weight, words.context_weight

    def forward(self, ids: Tensor, lengths: Tensor) -> WordLevel:
        states = torch.from_numpy(self.features[ids.cpu().numpy()]).to(self.word_weight.weight)
        return *pool(states, lengths, self.word_weight, self.context_weight), lambda: [*states]


@torch.no_grad()
def _on_features(
    network: Han,
    words: BertWordAttention,
    texts: Sequence[TokenIds],
    workspace: Workspace,
    progress: Progress,
) -> tuple[Network, list[TokenIds]]:
    """A network that shares every layer above the BERT, and the texts as it takes them."""
    sentences = [part for text in texts for part in text.ids.split(text.sentence_lengths.tolist())]
    pieces = torch.cat([text.sentence_lengths for text in texts])
    name = fingerprint(torch.cat(sentences), pieces, [*words.bert_model.parameters()])
    path, device = workspace.path(f"features-{name}"), words.word_weight.weight.device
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

    shared = {id(part): part for part in (network.sentence_attention, network.mlp)}
    head = copy.deepcopy(network, {**shared, id(words): _FeatureAttention(words, features)})
    return head, [*map(TokenIds, rows, by_text)]
