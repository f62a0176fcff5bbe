"""CSV for a spreadsheet, in which no cell is run as a formula."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence

from han_viz.names import fold
from han_viz.results.explanation import Explanation, shares

ENCODING = "utf-8-sig"  # without the mark, Excel reads Hangul in the system's own encoding

_FORMULA = re.compile(r"\s*[=+\-@＝＋－＠]|[\t\r\n]")
_NUMBER = re.compile(r"[+-]?[0-9]+(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")


def csv_lines(rows: Iterable[Iterable[object]]) -> Iterator[str]:
    buffer = io.StringIO()
    writer = csv.writer(buffer)
    for row in rows:
        writer.writerow(map(_inert, row))
        yield buffer.getvalue()
        buffer.seek(0)
        buffer.truncate()


def _inert(cell: object) -> object:
    if not isinstance(cell, str):
        return cell
    cell = cell.encode(errors="replace").decode()  # JSON may hold a lone surrogate
    return f"'{cell}" if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell) else cell


def prediction_rows(
    columns: Sequence[str],
    labels: Sequence[str],
    rows: Iterable[tuple[Sequence[str], Mapping[str, float] | None]],
) -> Iterator[Sequence[object]]:
    """The input's cells, then the prediction and each label's probability: empty if unread."""
    added = ["prediction", *(f"probability_{label}" for label in labels)]
    taken = {*map(fold, added)}
    yield [*(f"{name} (input)" if fold(name) in taken else name for name in columns), *added]
    for cells, found in rows:
        if found is None:
            yield [*cells, *[""] * len(added)]
        else:
            yield [
                *cells,
                max(found, key=found.__getitem__),
                *(round(p, 6) for p in found.values()),
            ]


def token_rows(seen: Explanation) -> Iterator[Sequence[object]]:
    hops = seen.hops or ()
    yield [
        *("sentence", "start", "end", "token", "form", "known", "read"),
        *("attention", "sentence_attention", "share", "evidence", "sentence_evidence"),
        *(f"hop_{number}" for number in range(1, len(hops) + 1)),
    ]
    for index, (token, share) in enumerate(zip(seen.tokens, shares(seen), strict=True)):
        sentence = seen.sentences[token.sentence]
        yield [
            *(token.sentence, token.start, token.end, seen.text[token.start : token.end]),
            *(token.form, token.known, token.read, token.attention, sentence.attention, share),
            *(token.evidence, sentence.evidence, *(hop[index] for hop in hops)),
        ]
