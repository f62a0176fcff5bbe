"""The one exception that users meet, and plain words for those of libraries."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class HanVizError(Exception):
    """Input that cannot be used. The message gives the cause and the remedy."""


class UnreadableTextError(HanVizError):
    """A text gets no verdict, since it is not in the model's language."""


def is_gpu_full(error: RuntimeError) -> bool:
    """CUDA, cuDNN and MPS each have their own error, and only the words in common."""
    return "out of memory" in str(error) or "STATUS_ALLOC_FAILED" in str(error)


_MOST_FAULTS = 3


def describe(error: "ValidationError") -> str:
    """The first few faults, each with its key."""
    faults = []
    for fault in error.errors(include_url=False, include_input=False)[:_MOST_FAULTS]:
        key = ".".join(map(str, fault["loc"]))
        message = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{key}: {message}" if key else message)
    return "; ".join(faults)
