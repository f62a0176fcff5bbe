"""From rows to a vocabulary, encoded texts and word vectors."""

from collections.abc import Sequence
from typing import NamedTuple

from torch import Tensor

from han_viz.corpus import Row
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.networks.batches import Encoded
from han_viz.progress import Progress
from han_viz.text.document import TokenizerName
from han_viz.text.vocabulary import Vocabulary, build_vocabulary
from han_viz.training.recipe import Recipe
from han_viz.training.tokens import tokenize
from han_viz.training.vectors import learn_vectors, read_vectors
from han_viz.training.workspace import State, Workspace, fingerprint


class Prepared(NamedTuple):
    vocabulary: Vocabulary
    texts: list[Encoded]  # one for each labelled row
    vectors: Tensor  # [words, size]


def prepare(
    rows: Sequence[Row],
    training: Sequence[int],
    unlabelled: Sequence[Row],
    vectors: PathLike | None,
    tokenizer: TokenizerName,
    recipe: Recipe,
    workspace: Workspace,
    progress: Progress,
) -> Prepared:
    """The validation rows, those not in `training`, shape neither vocabulary nor vectors."""
    texts, extra_texts = [row.text for row in rows], [row.text for row in unlabelled]
    corpus = tokenize(texts, tokenizer, workspace, progress, sentences=True)
    extra = tokenize(extra_texts, tokenizer, workspace, progress, sentences=False)
    counts = corpus.counts(training) + extra.counts(range(len(unlabelled)))
    vocabulary = build_vocabulary(counts, recipe.vocabulary_size, recipe.min_count)
    if len(vocabulary) == 1:
        raise HanVizError(
            f"No word occurs {recipe.min_count} times in the training texts. "
            "Add rows, or lower the recipe's min_count."
        )
    encoded = corpus.encode(vocabulary)
    if vectors:
        return Prepared(
            vocabulary, encoded, read_vectors(vectors, vocabulary, recipe.seed, progress)
        )

    def learn() -> State:
        progress.say(f"Learning vectors for {len(vocabulary):,} words.")
        seen = [*(encoded[index] for index in training), *extra.encode(vocabulary)]
        return {"table": learn_vectors([text.ids for text in seen], vocabulary, recipe, progress)}

    settings = [recipe.embed_dim_word, recipe.word2vec_epochs, recipe.seed]
    name = fingerprint(texts, extra_texts, training, vocabulary.forms, settings)
    return Prepared(vocabulary, encoded, workspace.once(f"vectors-{name}", learn)["table"])
