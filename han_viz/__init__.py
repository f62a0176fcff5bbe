"""See what HAN and SASE text classifiers attend to, in Korean and English.

The names in `__all__` are the public interface; every module is private.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from han_viz.errors import HanVizError
from han_viz.results.notebook import Displayed as _Displayed

if TYPE_CHECKING:
    from han_viz.data.agreement import compare_models
    from han_viz.data.evaluation import evaluate
    from han_viz.data.prediction import predict
    from han_viz.data.subjects import subjects
    from han_viz.model import Model, load
    from han_viz.render.export import export
    from han_viz.render.figures import figure
    from han_viz.render.html_files import to_html
    from han_viz.results.comparison import Comparison, MultiComparison, compare, compare_many
    from han_viz.results.explanation import Explanation
    from han_viz.results.report import Report
    from han_viz.training.pipeline import train
    from han_viz.ui.launch import serve
    from han_viz.wrapping import wrap

__all__ = [
    "Comparison",
    "Explanation",
    "HanVizError",
    "Model",
    "MultiComparison",
    "Report",
    "compare",
    "compare_many",
    "compare_models",
    "evaluate",
    "export",
    "figure",
    "load",
    "predict",
    "serve",
    "subjects",
    "to_html",
    "train",
    "wrap",
]

# Imported on first use, so that --help and drawing a saved explanation never wait for torch.
_HOMES = {
    "Comparison": "results.comparison",
    "Explanation": "results.explanation",
    "Model": "model",
    "Report": "results.report",
    "compare": "results.comparison",
    "evaluate": "data.evaluation",
    "export": "render.export",
    "load": "model",
    "MultiComparison": "results.comparison",
    "compare_many": "results.comparison",
    "compare_models": "data.agreement",
    "figure": "render.figures",
    "predict": "data.prediction",
    "subjects": "data.subjects",
    "serve": "ui.launch",
    "wrap": "wrapping",
    "to_html": "render.html_files",
    "train": "training.pipeline",
}

_Displayed.draw = lambda result: import_module("han_viz.render.html_files").to_fragment(result)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'han_viz' has no attribute '{name}'")
    return getattr(import_module(f"han_viz.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
