"""Two models over a whole table: how often their verdicts and their pictures agree."""

import heapq
import random
from collections.abc import Mapping
from itertools import tee

import pandas as pd

from han_viz.data.evaluation import predictions
from han_viz.data.table import Row, open_corpus
from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.labels import match_labels
from han_viz.model import Model
from han_viz.progress import Progress
from han_viz.results.agreement import Agreement, Difference, Pictures, mean_pictures
from han_viz.results.comparison import compare

_WIDEST = 100


def pictures(first: Model, second: Model, text: str) -> Pictures:
    both = compare(first.explain(text), second.explain(text))
    return Pictures(both.rank_correlation, both.top_overlap, both.jensen_shannon)


def compare_models(
    data: PathLike | pd.DataFrame,
    first: Model,
    second: Model,
    *,
    limit: int = 500,
    text_column: str | None = None,
    encoding: str | None = None,
    sheet: str | None = None,
    header_row: int | str | None = None,
    progress: bool = False,
) -> Agreement:
    """Verdicts on every text, and attention on a fixed sample of `limit`. It needs no labels."""
    if not (isinstance(first, Model) and isinstance(second, Model)):
        raise HanVizError("compare_models takes the data and then two Models.")
    if limit < 1:
        raise HanVizError(f"The limit is {limit}. It must be at least 1.")
    reporter, chance, same, unread = Progress(progress), random.Random(0), 0, []
    meanings = match_labels(first.labels, second.labels)
    shared = any(meanings.values())
    heaps: tuple[list[tuple[float, Row, str, str, float]], ...] = [], []  # random; widest
    with open_corpus(
        data,
        text_column,
        None,
        reporter,
        labelled=False,
        encoding=encoding,
        sheet=sheet,
        header_row=header_row,
    ) as corpus:
        both = map(predictions, (first, second), tee(reporter.track(corpus, "Predicting")))
        for (row, ours), (_, theirs) in zip(*both, strict=True):
            if ours is None or theirs is None:
                unread.append(row.line)
                continue
            a, b = max(ours, key=ours.__getitem__), max(theirs, key=theirs.__getitem__)
            same, gap = same + (meanings[a] == b), _gap(ours, theirs, meanings)
            for heap, key, most in zip(
                heaps, (chance.random(), gap), (limit, _WIDEST * shared), strict=True
            ):
                (heapq.heappush if len(heap) < most else heapq.heappushpop)(
                    heap, (key, row, a, b, gap)
                )
        count = len(corpus) - len(unread)
    chosen = {row.line: (row.text, a, b, gap) for heap in heaps for _, row, a, b, gap in heap}
    found = {
        line: Difference(
            data.index[line - 1] if isinstance(data, pd.DataFrame) else line,
            text,
            a,
            b,
            gap if shared else None,
            pictures(first, second, text),
        )
        for line, (text, a, b, gap) in reporter.track(chosen.items(), "Comparing attention")
    }
    return Agreement(
        first=first.name,
        second=second.name,
        count=count,
        same_verdict=same / count if shared and count else None,
        unread_lines=tuple(unread),
        pictured=len(heaps[0]),
        **mean_pictures([found[row.line].pictures for _, row, *_ in heaps[0]])._asdict(),
        differences=[*found.values()],
    )


def _gap(
    ours: Mapping[str, float], theirs: Mapping[str, float], meanings: Mapping[str, str | None]
) -> float:
    """The probability that they do not give to the same labels."""
    return max(0, 1 - sum(min(ours[a], theirs[b]) for a, b in meanings.items() if b))
