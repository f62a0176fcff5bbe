"""The reference SASE, on one unpadded text. Our own SASE has this layout."""

from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.importing.contents import Weights
from han_viz.importing.family import Family

_LAYERS = (
    "embedder.embedding",
    "embedder.lstm",
    "attention.att_score.0",
    "attention.att_score.2",
    "fc.0",
    "fc.2",
)


def _check_head(weights: Weights) -> Weights:
    """The published code sizes the head for twice what it feeds it, and so cannot run."""
    match [weights.get(f"{layer}.weight") for layer in _LAYERS[2:5]]:
        case [Tensor(shape=(_, width)), Tensor(shape=(hops, _)), Tensor(shape=(_, inputs))]:
            if inputs == 2 * hops * width:
                raise HanVizError(
                    f"The head does not fit the model: fc.0 takes {inputs:,} inputs, and the hops "
                    f"give {hops * width:,}. The published code has this fault, and cannot run. "
                    "Size fc.0 for hops × 2 × hidden, and train again."
                )
    return weights


FAMILY = Family(
    title="the reference SASE",
    architecture="sase",
    names={layer: layer for layer in _LAYERS},
    maths="The text is read alone and unpadded, and the head is linear, ReLU, linear.",
    reshape=_check_head,
    tokenizer="a tokenizer that the file does not name",
    unknown="left out",
)
