"""Everything in a checkpoint but the weights. Reading it does not import torch."""

import json
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, ValidationError, model_validator
from safetensors import SafetensorError, safe_open

from han_viz.errors import HanVizError
from han_viz.files import file_errors
from han_viz.limits import MAX_PARAMETERS
from han_viz.text.document import TokenizerName
from han_viz.text.language import Language
from han_viz.validation import describe

FORMAT_VERSION = 1
METADATA_KEY = "han_viz"  # one key: with several, the file's bytes differ from run to run

Architecture = Literal["han", "sase"]
_Size = Annotated[int, Field(gt=0, le=MAX_PARAMETERS)]


class Sizes(BaseModel):
    model_config = ConfigDict(frozen=True)

    embedding: _Size
    hidden: _Size
    attention: _Size
    classifier: _Size
    hops: _Size = 1


class Metadata(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    format_version: int = FORMAT_VERSION
    architecture: Architecture
    sizes: Sizes
    language: Language
    tokenizer: TokenizerName
    labels: Annotated[list[str], Field(min_length=2)]
    temperature: Annotated[float, Field(ge=1e-3)] = 1.0  # the class scores are divided by it
    description: str = ""  # one line on what the model was trained for
    training: dict[str, JsonValue] = {}  # the data and the recipe
    figures: dict[str, float] = {}  # measured on the saved weights
    unknown_id: Annotated[int, Field(ge=0)] = 0
    vocabulary: list[str]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.unknown_id >= len(self.vocabulary):
            raise ValueError("unknown_id is not in the vocabulary")
        if len(set(self.labels)) < len(self.labels):
            raise ValueError("two labels are the same")
        return self


def damaged(path: Path, cause: object) -> HanVizError:
    return HanVizError(
        f"{path.name} is not a usable han-viz checkpoint ({cause}). "
        "Use a whole .safetensors file written by han-viz train."
    )


def read_metadata(path: Path) -> Metadata:
    try:
        with file_errors("read", path), safe_open(path, "numpy") as stored:
            text = (stored.metadata() or {}).get(METADATA_KEY)
        if text is None:
            raise damaged(path, "it has weights, but no vocabulary or labels")
        fields = json.loads(text)
        version = fields.get("format_version") if isinstance(fields, dict) else None
        if isinstance(version, int) and version > FORMAT_VERSION:
            raise HanVizError(
                f"{path.name} has checkpoint format {version}, and this release reads up to "
                f"{FORMAT_VERSION}. Upgrade han-viz."
            )
        return Metadata.model_validate(fields)
    except ValidationError as error:
        raise damaged(path, describe(error)) from error
    except (SafetensorError, ValueError, RecursionError) as error:
        raise damaged(path, error) from error
