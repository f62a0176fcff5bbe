"""Predictions for any number of texts. The next texts are split while the network runs."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import torch

from han_viz.errors import HanVizError
from han_viz.model import Model, StoredModel, encode, predict_each
from han_viz.models.base import Encoded, checked
from han_viz.text.document import Document

_TEXTS_AT_ONCE, _IDS_AT_ONCE = 2_000, 300_000
_NO_WORDS = Document("", ())

_Batch = list[Encoded | None]
_Found = dict[str, float] | None


def probabilities(model: Model, texts: Iterable[str]) -> Iterator[_Found]:
    """In order, holding only a few batches at a time. None for a text that cannot be read."""
    if not isinstance(model, StoredModel):  # other people's code stays in the caller's thread
        return (found if isinstance(found, dict) else None for found in predict_each(model, texts))
    batches = iter(partial(_batch, model, iter(texts)), [])
    on_cpu = next(model.network.parameters()).device.type == "cpu"
    return chain.from_iterable(_ahead(partial(_run, model), batches, on_cpu))


def _batch(model: Model, texts: Iterator[str]) -> _Batch:
    batch: _Batch = []
    size = 0
    for text in islice(texts, _TEXTS_AT_ONCE):
        try:
            encoded = encode(model, text)
        except HanVizError:
            batch.append(None)
            continue
        # Our networks read only ids, and the garbage collector would walk every word that is kept.
        batch.append(encoded := replace(encoded, document=_NO_WORDS, forms=()))
        size += len(encoded.token_ids.ids)  # cached here: a worker would wait for the GIL each time
        if size > _IDS_AT_ONCE:
            break
    return batch


@torch.no_grad()
def _run(model: Model, batch: _Batch) -> list[_Found]:
    texts = [text for text in batch if text is not None]
    rows = checked(model.classifier.logits(texts)).softmax(1).tolist() if texts else []
    found = (dict(zip(model.labels, row, strict=True)) for row in rows)
    return [None if text is None else next(found) for text in batch]


def _ahead(
    run: Callable[[_Batch], list[_Found]], batches: Iterator[_Batch], on_cpu: bool
) -> Iterator[list[_Found]]:
    """Two batches on half the cores each end sooner than each on all: an LSTM shares out badly."""
    first = [*islice(batches, 2)]
    if len(first) < 2:
        yield from map(run, first)
        return
    threads, waiting = torch.get_num_threads(), deque[Future[list[_Found]]]()
    workers = min(2, threads) if on_cpu else 1
    pool = ThreadPoolExecutor(workers, "network", torch.set_num_threads, (threads // workers,))
    try:
        for batch in chain(first, batches):
            waiting.append(pool.submit(run, batch))
            if len(waiting) > workers:
                yield waiting.popleft().result()
        yield from (future.result() for future in waiting)
    finally:
        pool.shutdown(wait=False, cancel_futures=True)  # Ctrl-C does not wait for a batch
        torch.set_num_threads(threads)  # the workers' count had become that of any new thread
