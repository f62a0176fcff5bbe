"""Setting up a HAN or a SASE that has word vectors of its own."""

from collections.abc import Sequence

from han_viz.checkpoints.metadata import Metadata
from han_viz.files import PathLike
from han_viz.model import Model
from han_viz.progress import Progress
from han_viz.text.document import DEFAULT_TOKENIZERS
from han_viz.training.fine_tuning import take_over
from han_viz.training.material import Material
from han_viz.training.preparation import prepare
from han_viz.training.recipe import Recipe
from han_viz.training.setup import Setup, sizes, split, untrained
from han_viz.training.teaching import Course, check_teachers
from han_viz.training.workspace import Workspace


def with_word_vectors(
    material: Material,
    start: PathLike | Model | None,
    teachers: Sequence[Model],
    recipe: Recipe,
    workspace: Workspace,
    progress: Progress,
) -> Setup:
    """`start` is a file of word vectors, or a model to fine-tune."""
    labels, language = material.labels, recipe.language or material.language
    base = start if isinstance(start, Model) else None
    tokenizer = base._metadata.tokenizer if base else DEFAULT_TOKENIZERS[language]
    check_teachers(teachers, labels, tokenizer)
    vocabulary, texts, unlabelled, table = prepare(
        material, start, tokenizer, recipe, workspace, progress, taught=bool(teachers)
    )
    seen, held = split(material, texts)
    others = unlabelled if teachers else []
    course = Course(seen, held, others, teachers, labels, vocabulary, recipe, workspace, progress)
    metadata = Metadata.model_validate(
        {
            "architecture": recipe.arch,
            "sizes": sizes(recipe, table.shape[1]),
            "language": language,
            "tokenizer": tokenizer,
            "labels": labels,
            "vocabulary": vocabulary.forms,
        }
    )
    lessons, network = course.lessons(), untrained(metadata, recipe)
    network.embedding.weight.data.copy_(table)
    network.embedding.requires_grad_(not recipe.freeze_vectors)
    is_trained = base is not None and take_over(network, base, labels, seen)
    may_stay = is_trained and not (recipe.guide or recipe.overlap)  # which accuracy does not show
    return Setup(metadata, network, lessons, held, may_stay=may_stay)
