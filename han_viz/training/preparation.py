"""From rows to a vocabulary, encoded texts and word vectors."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.model import Model
from han_viz.networks.batches import Encoded
from han_viz.progress import Progress
from han_viz.text.document import TokenizerName
from han_viz.text.vocabulary import Vocabulary, build_vocabulary
from han_viz.training.fine_tuning import extended
from han_viz.training.material import Material
from han_viz.training.recipe import Recipe
from han_viz.training.tokens import TokenizedCorpus, tokenize
from han_viz.training.vectors import learn_vectors, read_vectors
from han_viz.training.workspace import State, Workspace, fingerprint


class Prepared(NamedTuple):
    vocabulary: Vocabulary
    labelled: list[Encoded]  # one for each of the material's rows
    unlabelled: list[Encoded]
    vectors: Tensor  # [words, size]


def prepare(
    material: Material,
    start: PathLike | Model | None,
    tokenizer: TokenizerName,
    recipe: Recipe,
    workspace: Workspace,
    progress: Progress,
    *,
    taught: bool,
) -> Prepared:
    """The validation rows shape neither vocabulary nor vectors.

    `start` is a file of word vectors, or a model to fine-tune. `taught` says that the network
    will read the unlabelled texts too, so that they need their sentences.
    """
    files = [[row.text for row in rows] for rows in material.files]
    parts = [tokenize(texts, tokenizer, workspace, progress, sentences=True) for texts in files]
    extra = tokenize(material.unlabelled, tokenizer, workspace, progress, sentences=taught)
    counts = parts[0].counts(index for index in material.training if index < len(files[0]))
    counts = sum(
        (part.counts(range(len(part.words_a_text))) for part in [*parts[1:], extra]), counts
    )
    vocabulary = (
        extended(start, counts, recipe) if isinstance(start, Model) else _new(counts, recipe)
    )
    labelled, unlabelled = _encoded(parts, vocabulary), extra.encode(vocabulary)

    def learn() -> State:
        progress.say(f"Learning vectors for {len(vocabulary):,} words.")
        seen = [*(labelled[index] for index in material.training), *unlabelled]
        return {"table": learn_vectors([text.ids for text in seen], vocabulary, recipe, progress)}

    if isinstance(start, Model):
        table = start._network.embedding.weight.cpu()  # a new word starts as an unknown one
        added = table[vocabulary.unknown_id].expand(len(vocabulary) - len(table), -1)
        table = torch.cat([table, added])
    elif start:
        table = read_vectors(start, vocabulary, recipe.seed, progress)
    else:
        settings = [recipe.embed_dim_word, recipe.word2vec_epochs, recipe.seed]
        name = fingerprint(
            files, material.unlabelled, material.training, vocabulary.forms, settings
        )
        table = workspace.once(f"vectors-{name}", learn)["table"]
    return Prepared(vocabulary, labelled, unlabelled, table)


def _new(counts: Counter[tuple[str, ...]], recipe: Recipe) -> Vocabulary:
    vocabulary = build_vocabulary(counts, recipe.vocabulary_size, recipe.min_count)
    if len(vocabulary) == 1:
        raise HanVizError(
            f"No word occurs {recipe.min_count} times in the training texts. "
            "Add rows, or lower the recipe's min_count."
        )
    return vocabulary


def _encoded(parts: Sequence[TokenizedCorpus], vocabulary: Vocabulary) -> list[Encoded]:
    return [text for part in parts for text in part.encode(vocabulary)]
