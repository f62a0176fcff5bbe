"""Setting up a HAN or a SASE with word vectors of its own: vocabulary, ids and vectors."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from han_viz.checkpoints.metadata import Metadata
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.i18n import _
from han_viz.model import StoredModel
from han_viz.models.base import TokenIds
from han_viz.progress import Progress
from han_viz.text.document import DEFAULT_TOKENIZERS, TokenizerName
from han_viz.text.vocabulary import Vocabulary, build_vocabulary
from han_viz.training.dataset import Dataset
from han_viz.training.fine_tuning import extended, take_over
from han_viz.training.recipe import Recipe
from han_viz.training.setup import Setup, sizes, split, untrained
from han_viz.training.teaching import Teaching, check_teachers
from han_viz.training.tokens import TokenizedCorpus, tokenize
from han_viz.training.vectors import learn_vectors, linear_vectors, read_vectors
from han_viz.training.workspace import State, Workspace, fingerprint


def with_word_vectors(
    dataset: Dataset,
    start: PathLike | StoredModel | None,
    teachers: Sequence[StoredModel],
    recipe: Recipe,
    workspace: Workspace,
    progress: Progress,
    *,
    whole: bool,
) -> Callable[[int], Setup]:
    """A function from a seed to its network. All seeds share the tokens, vectors and examples.

    `start` is a file of word vectors, or a model: the `whole` of it, or its word vectors alone.
    """
    labels, language = dataset.labels, recipe.language or dataset.language
    base = start if isinstance(start, StoredModel) else None
    tokenizer = base.metadata.tokenizer if base else DEFAULT_TOKENIZERS[language]
    forgives = base.metadata.forgives_typos if base else recipe.forgives_typos
    check_teachers(teachers, labels, tokenizer)
    vocabulary, texts, unlabelled, table = prepare(
        dataset, start, tokenizer, recipe, workspace, progress, taught=bool(teachers)
    )
    training, validation = split(dataset, texts)
    others = unlabelled if teachers else []
    teaching = Teaching(
        training, validation, others, teachers, labels, vocabulary, recipe, workspace, progress
    )
    if table is None:
        table = linear_vectors(teaching.linear, recipe.embedding_size, recipe.seed)
    metadata = Metadata.model_validate(
        {
            "architecture": recipe.arch,
            "sizes": sizes(recipe, table.shape[1]),
            "language": language,
            "tokenizer": tokenizer,
            "forgives_typos": forgives,
            "labels": labels,
            "vocabulary": vocabulary.forms,
        }
    )
    examples = teaching.examples()

    def set_up(seed: int) -> Setup:
        network = untrained(metadata, recipe.model_copy(update={"seed": seed}))
        network.embedding.weight.data.copy_(table)
        network.embedding.requires_grad_(not recipe.freeze_vectors)
        is_trained = whole and base is not None and take_over(network, base, labels, training)
        return Setup(metadata, network, examples, validation, is_trained=is_trained)

    return set_up


class Prepared(NamedTuple):
    vocabulary: Vocabulary
    labelled: list[TokenIds]  # one for each of the dataset's rows
    unlabelled: list[TokenIds]
    vectors: Tensor | None  # [words, size]; None if they are to come from the linear classifier


def prepare(
    dataset: Dataset,
    start: PathLike | StoredModel | None,
    tokenizer: TokenizerName,
    recipe: Recipe,
    workspace: Workspace,
    progress: Progress,
    *,
    taught: bool,
) -> Prepared:
    """The vocabulary, the texts as ids, and the vectors. The validation rows shape none.

    `start` is a file of word vectors, or a model to fine-tune. `taught` says that the network
    will read the unlabelled texts too, so that they need their sentences.
    """
    files = [[row.text for row in rows] for rows in dataset.files]
    parts = [tokenize(texts, tokenizer, workspace, progress, sentences=True) for texts in files]
    extra = tokenize(dataset.unlabelled, tokenizer, workspace, progress, sentences=taught)
    counts = parts[0].counts(index for index in dataset.training if index < len(files[0]))
    counts = sum(
        (part.counts(range(len(part.words_a_text))) for part in [*parts[1:], extra]), counts
    )
    if isinstance(start, StoredModel):
        vocabulary = extended(start, counts, recipe)
    else:
        vocabulary = _new(counts, recipe)
    labelled, unlabelled = _encoded(parts, vocabulary), extra.encode(vocabulary)

    def learn() -> State:
        progress.say(f"Learning vectors for {len(vocabulary):,} words.")
        training = [*(labelled[index] for index in dataset.training), *unlabelled]
        return {
            "table": learn_vectors([text.ids for text in training], vocabulary, recipe, progress)
        }

    if isinstance(start, StoredModel):
        table = start.network.embedding.weight.cpu()  # a new word starts as an unknown one
        added = table[vocabulary.unknown_id or 0].expand(len(vocabulary) - len(table), -1)
        table = torch.cat([table, added])
    elif start:
        table = read_vectors(start, vocabulary, recipe.seed, progress)
    elif recipe.linear_vectors:
        return Prepared(vocabulary, labelled, unlabelled, None)
    else:
        settings = [recipe.embedding_size, recipe.word2vec_epochs, recipe.seed]
        name = fingerprint(files, dataset.unlabelled, dataset.training, vocabulary.forms, settings)
        table = workspace.once(f"vectors-{name}", learn)["table"]
    return Prepared(vocabulary, labelled, unlabelled, table)


def _new(counts: Counter[tuple[str, ...]], recipe: Recipe) -> Vocabulary:
    vocabulary = build_vocabulary(counts, recipe.vocabulary_size, recipe.min_count)
    if len(vocabulary) == 1:
        raise HanVizError(
            _(
                "No word occurs {count} times in the training texts. Add rows, or lower the "
                "recipe's min_count.",
                count=recipe.min_count,
            )
        )
    return vocabulary


def _encoded(parts: Sequence[TokenizedCorpus], vocabulary: Vocabulary) -> list[TokenIds]:
    return [text for part in parts for text in part.encode(vocabulary)]
