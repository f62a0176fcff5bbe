"""A visitor's own models and saved explanations, and the device that their models run on."""

import dataclasses
from dataclasses import dataclass, field

from han_viz.checkpoints.catalogue import bundled_models
from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.results.explanation import Explanation
from han_viz.results.series import numbered
from han_viz.ui.host import host
from han_viz.ui.session import Upload, session

MAX_UPLOADED_BYTES = 600_000_000
"""The memory that one visitor's models and explanations take together."""

_LEAST_BYTES, _FORM_BYTES, _TOKEN_BYTES, _NUMBER_BYTES = 1_000_000, 150, 400, 32


@dataclass
class _Removed:
    """Uploads that can still be put back, and the order in which all stood before."""

    items: dict[str, Upload] = field(default_factory=dict)
    order: list[str] = field(default_factory=list)


def uploads() -> dict[str, Upload]:
    """The visitor's uploads by name, oldest first."""
    return session().uploads


def size_of(item: Upload) -> int:
    """An upload's rough size in memory, in bytes. Nothing counts as less than 1 MB."""
    if isinstance(item, Explanation):
        rows = len(item.hops or ()) + len(item.hop_evidence or ())
        size = len(item.tokens) * (_TOKEN_BYTES + rows * _NUMBER_BYTES)
    else:
        network = getattr(item, "network", None)
        size = sum(tensor.nbytes for tensor in network.parameters()) if network else 0
        size += _FORM_BYTES * len(getattr(item, "vocabulary", ()))
    return max(size, _LEAST_BYTES)


def check_room(name: str, size: int) -> None:
    """Refuse an upload of `size` bytes if the visitor has no room for it."""
    used = sum(map(size_of, uploads().values()))
    if used + size > MAX_UPLOADED_BYTES:
        raise HanVizError(
            _(
                "{name} needs {size:,.0f} MB, and {free:,.0f} of your {limit:,.0f} MB are free. "
                "Remove something from Your models, or use the command line.",
                name=name,
                size=size / 1e6,
                free=(MAX_UPLOADED_BYTES - used) / 1e6,
                limit=MAX_UPLOADED_BYTES / 1e6,
            )
        )


def keep(name: str, item: Upload) -> str:
    """Add an upload, and return its name. A name that is taken gets a number."""
    check_room(name, size_of(item))
    name = numbered(name, {*uploads(), *host.models, *bundled_models()})
    session().part(_Removed).items.clear()  # their room is free again
    replace(name, item)
    return name


def replace(name: str, item: Upload) -> None:
    """Put this in the place of the upload of that name, as when its settings have changed."""
    if isinstance(item, Explanation):
        item = renamed(item, name)
    else:
        item.name = name
    uploads()[name] = item


def in_order() -> dict[str, Upload]:
    """The uploads, with those that can still be put back, each in its old place."""
    removed = session().part(_Removed)
    if not removed.items:
        return dict(uploads())
    both = removed.items | uploads()
    return {name: both[name] for name in [*removed.order, *both] if name in both}


def remove(name: str) -> None:
    """Remove an upload. It can be put back until another is added."""
    if name in uploads():
        removed = session().part(_Removed)
        removed.order = list(in_order())
        removed.items[name] = uploads().pop(name)


def put_back(name: str) -> None:
    """Undo the removal of an upload."""
    every, removed = in_order(), session().part(_Removed)
    removed.items.pop(name, None)
    session().uploads = {key: item for key, item in every.items() if key not in removed.items}


def renamed(explanation: Explanation, name: str) -> Explanation:
    """The explanation, with another name for its model."""
    return dataclasses.replace(explanation, model=dataclasses.replace(explanation.model, name=name))


def device_name() -> str:
    """The device for this visitor's models."""
    return "cpu" if session().on_cpu else host.device


def move_to_cpu() -> bool:
    """Go on with the CPU for this visitor. Returns False if they were on it already."""
    from han_viz.model import StoredModel  # it needs torch

    if device_name() == "cpu":
        return False
    session().on_cpu = True
    for name, item in uploads().items():
        if isinstance(item, StoredModel):  # a new model, so that nothing from the GPU is reused
            replace(name, StoredModel(name, item.metadata, item.network.cpu()))
    return True
