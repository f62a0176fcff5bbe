"""Plain words for what pydantic found wrong with a file."""

from pydantic import ValidationError

_MOST_FAULTS = 3


def describe(error: ValidationError) -> str:
    """The first few faults, each with its key."""
    faults = []
    for fault in error.errors(include_url=False, include_input=False)[:_MOST_FAULTS]:
        key = ".".join(map(str, fault["loc"]))
        message = fault["msg"].removeprefix("Value error, ")
        faults.append(f"{key}: {message}" if key else message)
    return "; ".join(faults)
