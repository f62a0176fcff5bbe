"""The earlier home of these names."""

from han_viz.results.comparison import MAX_MODELS, Measure, MultiComparison, compare_many
from han_viz.results.comparison import find_leader as leader
from han_viz.results.series import in_natural_order, series_numbers

model_rows = MultiComparison.rows
__all__ = [
    "MAX_MODELS",
    "Measure",
    "MultiComparison",
    "compare_many",
    "in_natural_order",
    "leader",
    "series_numbers",
]
