"""The one loop over many texts. The next texts are encoded while the network runs."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from itertools import chain, islice

import torch

from han_viz.errors import HanVizError
from han_viz.models.base import Classifier, Encoded, checked
from han_viz.text.document import Document

_TEXTS_AT_ONCE, _IDS_AT_ONCE = 2_000, 300_000
_NO_WORDS = Document("", ())

_Batch = list[Encoded | HanVizError]
_Results = list[list[float] | HanVizError]


def predict_batches(
    classifier: Classifier,
    texts: Iterable[Encoded | HanVizError],
    device: torch.device | None = None,
) -> Iterator[list[float] | HanVizError]:
    """Each text's probabilities, in order, holding only a few batches at a time.

    An error in place of a text is passed on in its place. `device` is where a stored network is,
    which reads only ids and may run in other threads. Without it, as for other people's code,
    the classifier stays in the caller's thread.
    """
    run = partial(_predict, classifier)
    if device is None:
        return chain.from_iterable(map(run, _batches(texts)))
    return chain.from_iterable(_in_threads(run, _batches(map(_only_ids, texts)), device))


def _only_ids(text: Encoded | HanVizError) -> Encoded | HanVizError:
    """The text without its words, each of which the garbage collector would walk."""
    if isinstance(text, HanVizError):
        return text.with_traceback(None)
    return replace(text, document=_NO_WORDS, forms=())


def _batches(texts: Iterable[Encoded | HanVizError]) -> Iterator[_Batch]:
    batch: _Batch = []
    size = 0
    for text in texts:
        batch.append(text)
        if isinstance(text, Encoded):
            size += len(text.token_ids.ids)  # cached here: a worker would wait for the GIL
        if len(batch) == _TEXTS_AT_ONCE or size > _IDS_AT_ONCE:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


@torch.no_grad()
def _predict(classifier: Classifier, batch: _Batch) -> _Results:
    texts = [text for text in batch if isinstance(text, Encoded)]
    rows = iter(checked(classifier.logits(texts)).softmax(1).tolist() if texts else [])
    return [next(rows) if isinstance(text, Encoded) else text for text in batch]


def _in_threads(
    run: Callable[[_Batch], _Results], batches: Iterator[_Batch], device: torch.device
) -> Iterator[_Results]:
    """Two batches on half the cores each end sooner than each on all: an LSTM shares out badly."""
    first = [*islice(batches, 2)]
    if len(first) < 2:
        yield from map(run, first)
        return
    threads, waiting = torch.get_num_threads(), deque[Future[_Results]]()
    workers = min(2, threads) if device.type == "cpu" else 1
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
