"""How a result shows itself in a notebook, though results know nothing of pictures."""

from collections.abc import Callable
from typing import Any, ClassVar


class Displayed:
    draw: ClassVar[Callable[[Any], str]]  # set by the package's root

    def _repr_html_(self) -> str:
        return Displayed.draw(self)
