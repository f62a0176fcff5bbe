"""The earlier names of what is in targets.py."""

from han_viz.results.targets import evidence_title as aim_title
from han_viz.results.targets import target_conflict as conflict
from han_viz.results.targets import with_common_target as on_one_aim

__all__ = ["aim_title", "conflict", "on_one_aim"]
