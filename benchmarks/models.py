"""The film and topic models' figures: python -m benchmarks.models DATA [MODEL ...] [--steer]

DATA is a folder with imdb/, nsmc/, bbc_news/, petitions/ and movie_rationales/, as
pretrained/README.md describes. --steer measures on validation data, for choosing a recipe.
"""

import json
import random
import tempfile
from argparse import ArgumentParser
from pathlib import Path

import han_viz
from benchmarks import pictures
from han_viz import Model
from han_viz.checkpoints.catalogue import bundled_models
from han_viz.data.corpus import Row, open_corpus
from han_viz.progress import Progress
from han_viz.training.dataset import read_dataset
from han_viz.training.recipe import read_recipe

_QUIET = Progress(shown=False)
_CORPORA = {"en": "imdb", "ko": "nsmc", "en-topic": "bbc_news", "ko-topic": "petitions"}


def _sample(rows: list[Row], count: int) -> list[Row]:
    """The rows that han-viz evaluate --limit takes."""
    return [
        rows[index] for index in random.Random(0).sample(range(len(rows)), min(count, len(rows)))
    ]


def _scored(
    model: Model, folder: Path, recipe: str, steer: bool
) -> tuple[list[Row], dict[str, str]]:
    with tempfile.TemporaryDirectory() as scratch:
        path = folder / "test.jsonl.gz"
        if steer:
            data, path = folder / "train.jsonl.gz", Path(scratch, "validation.jsonl")
            dataset = read_dataset(data, (), None, (None, None), read_recipe(recipe), _QUIET)
            held = (dataset.rows[index] for index in dataset.validation)
            path.write_text("\n".join(json.dumps({"text": r.text, "label": r.label}) for r in held))
        report = han_viz.evaluate(path, model)
        with open_corpus(path, None, None, _QUIET) as corpus:
            rows = [row for row in corpus if row.text.strip()]
    return rows, {
        "accuracy": f"{report.accuracy:.2%}",
        "calibration error": f"{report.calibration_error:.3f}",
    }


def measure(model: Model, data: Path, steer: bool) -> dict[str, str]:
    is_sentiment, part = "positive" in model.labels, "steer" if steer else "final"
    task = model.language + ("" if is_sentiment else "-topic")
    rows, figures = _scored(model, data / _CORPORA[task], f"han-{task}", steer)
    texts = [row.text for row in _sample(rows, 500 if is_sentiment and not steer else 100)]
    explanations = [*map(model.explain, texts)]
    figures["comprehensiveness of attention"] = f"{pictures.comprehensiveness(model, texts):.2f}"
    figures["idle words: attention / tokens"] = "{:.0%} / {:.0%}".format(
        *pictures.idle_shares(explanations)
    )
    if model.architecture == "sase":
        figures["hop overlap"] = f"{pictures.mean_hop_overlap(explanations):.2f}"
    if is_sentiment:
        figures["buried opinion"] = (
            f"{pictures.buried_opinion(model, pictures.SENTENCES[part]):.0%}"
        )
        wrong, count = pictures.everyday_mistakes(model, part)
        figures["everyday sentences"] = f"{count - len(wrong)} of {count}"
        print(f"{model.name} gets wrong: {wrong}")
    if task == "en":
        marked = data / "movie_rationales" / f"{'dev' if steer else 'test'}.jsonl.gz"
        with open_corpus(marked, None, None, _QUIET) as corpus:
            rows, column = (
                _sample([*corpus], 100 if steer else 800),
                corpus.table.place("rationales"),
            )
        assert column is not None
        figures["agreement with people"] = f"{pictures.agreement(model, rows, column):.3f}"
    return figures


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "models", nargs="*", default=[n for n in bundled_models() if "everyday" not in n]
    )
    parser.add_argument("--steer", action="store_true")
    arguments = parser.parse_args()
    table = {
        model.name: measure(model, arguments.data, arguments.steer)
        for model in map(han_viz.load, arguments.models)
    }
    print(f"| | {' | '.join(table)} |\n|{'---|' * (len(table) + 1)}")
    for figure in dict.fromkeys(name for figures in table.values() for name in figures):
        print(f"| {figure} | {' | '.join(each.get(figure, '') for each in table.values())} |")


if __name__ == "__main__":
    main()
