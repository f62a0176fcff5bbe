"""What the person who started the page offers to every visitor. No visitor can change it."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from han_viz.files import PathLike

if TYPE_CHECKING:
    from han_viz.model import Model
    from han_viz.ui.examples import MenuExample


@dataclass
class Host:
    models: "dict[str, Model]" = field(default_factory=dict)
    """Shown before the bundled ones. One that has a bundled model's name takes its place."""

    sources: dict[str, PathLike] = field(default_factory=dict)
    """The checkpoints among those models, by name, so that they can load again on the CPU."""

    device: str = "auto"
    examples: "list[MenuExample]" = field(default_factory=list)  # offered in place of ours
    is_guest: bool = False  # the page runs in a user's own process, whose settings are theirs


host = Host()
