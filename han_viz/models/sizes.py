"""The sizes that describe one of our own two networks. No torch."""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from han_viz.limits import MAX_HOPS, MAX_PARAMETERS
from han_viz.models.assembled.layout import Choices, Layout, LevelParts, Parts

Size = Annotated[int, Field(gt=0, le=MAX_PARAMETERS)]


class Sizes(BaseModel):
    model_config = ConfigDict(frozen=True)

    embedding: Size
    hidden: Size  # of each LSTM, each way
    attention: Size
    classifier: Size  # the head's hidden layer
    hops: Annotated[int, Field(gt=0, le=MAX_HOPS)] = 1


def own_sizes(layout: Layout) -> Sizes | None:
    """The sizes of the `Han` or `Sase` that computes exactly this layout, if there is one."""
    parts, words = layout.parts, layout.parts.words
    if layout.choices != Choices() or layout.padding.keeps_end:
        return None
    if not words.projection or not words.hops or len(parts.head) != 1:
        return None
    is_han = parts.sentences is not None
    level = LevelParts(
        cell="lstm",
        hidden=words.hidden,
        layers=1 if is_han else 2,
        projection=words.projection,
        hops=1 if is_han else words.hops,
    )
    ours = Parts(
        embedding=parts.embedding,
        words=level,
        sentences=level if is_han else None,
        joins_hops=parts.joins_hops or words.hops > 1,  # with one hop, it makes no difference
        head=parts.head,
    )
    if parts != ours:
        return None
    return Sizes(
        embedding=parts.embedding,
        hidden=words.hidden,
        attention=words.projection,
        classifier=parts.head[0],
        hops=words.hops,
    )
