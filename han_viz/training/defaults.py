"""Settings that the user left open, chosen to suit the size of the file."""

from math import ceil

from han_viz.training.recipe import Recipe

_LARGE = 10_000  # texts; from here on, the recipe's own defaults hold
_FEWEST_STEPS, _FEWEST_FINE_STEPS = 800, 200
_MOST_EPOCHS = 30


def suited(recipe: Recipe, texts: int, *, fine_tuning: bool, has_encoder: bool) -> Recipe:
    chosen: dict[str, float] = {}
    if fine_tuning:
        chosen |= {"learning_rate": 0.001, "vector_learning_rate": 0.001, "epochs": 3}
    if texts < _LARGE:
        batch = recipe.batch_size if "batch_size" in recipe.model_fields_set else 16
        wanted = ceil((_FEWEST_FINE_STEPS if fine_tuning else _FEWEST_STEPS) * batch / texts)
        chosen |= {
            "batch_size": batch,
            "epochs": min(_MOST_EPOCHS, max(chosen.get("epochs", recipe.epochs), wanted)),
            "min_count": 2,
            "word2vec_epochs": min(_MOST_EPOCHS, max(recipe.word2vec_epochs, 3 * _LARGE // texts)),
        }
    if has_encoder and not recipe.freeze_encoder:
        chosen |= {"epochs": 3, "batch_size": 16, "learning_rate": 0.001}
        chosen["vector_learning_rate"] = 5e-5
    elif "learning_rate" in recipe.model_fields_set:
        chosen.pop("vector_learning_rate", None)  # it follows the user's rate
    open_keys = chosen.keys() - recipe.model_fields_set
    return recipe.model_copy(update={key: chosen[key] for key in open_keys})
