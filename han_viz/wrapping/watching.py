"""Running a user's module on one text, and noting its look-ups and softmaxes as they happen."""

import inspect
import os
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from traceback import walk_stack
from typing import Any, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence
from torch.overrides import TorchFunctionMode

from han_viz.errors import HanVizError, is_gpu_full
from han_viz.i18n import _
from han_viz.models.base import TokenIds

Site = tuple[str | int, ...]
"""An operation, and the lines of the user's code that led to it. It is the same for any text."""

Change = Callable[[Site, int, Tensor], Tensor]
"""What the module gets in place of a result, from its site and how many came from there before."""

_TORCH = f"{Path(torch.__file__).parent}{os.sep}"
_DIVISIONS = {"div", "div_", "divide", "true_divide", "__truediv__", "__itruediv__", "normalize"}
_SHARES = {"softmax", "exp", "gumbel_softmax", *_DIVISIONS}  # exp may follow a log_softmax
_RECURRENT, _DATA = {"lstm", "gru"}, vars(torch.Tensor.__base__)["data"].__get__
_HEADS = "multi_head_attention_forward"
_TURN = threading.RLock()  # a module may keep state while it runs, and be wrapped more than once


class Recording(NamedTuple):
    returned: list[Tensor]
    ids: dict[Site, list[Tensor]]  # what each embedding received
    vectors: dict[Site, list[Tensor]]  # and gave
    tables: dict[Site, Tensor]
    shares: dict[Site, list[Tensor]]  # whatever may be attention
    sigmoids: list[tuple[Tensor, Tensor]]  # each one's input and result
    states: list[Sequence[Tensor]]  # what each recurrent layer gave


class _Watcher(TorchFunctionMode):
    def __init__(self, change: Change | None, same: Recording | None) -> None:
        super().__init__()
        self.change, self.same, self.run = change, same, Recording([], {}, {}, {}, {}, [], [])

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: Any = None
    ) -> Any:
        name = getattr(func, "__name__", "")
        if name in _RECURRENT and self.same:
            self.run.states.append(self.same.states[len(self.run.states)])
            return tuple(each.clone() for each in self.run.states[-1])
        if func == _DATA and args[0].grad_fn:  # a habit from old PyTorch, which cuts the gradient
            return args[0]
        result = func(*([args[0].detach()] if name == "numpy" else args), **(kwargs or {}))
        if name in _RECURRENT and not self.change:
            self.run.states.append([each.clone() for each in result])
        if name in _SHARES and isinstance(result, Tensor) and result.is_floating_point():
            return self._note(self.run.shares, _site(name), result)
        if name == _HEADS and result[1] is not None:
            noted = self._note(self.run.shares, _site(name), result[1])
            # These weights are a report, and no input of the states. Pass on a probe's mark.
            return result[0] + 0 * noted.sum(), noted
        if name == "sigmoid" and args:
            self.run.sigmoids.append((args[0], result))
        if name in ("embedding", "__getitem__") and (found := _ids_and_table(args)):
            site = _site(name)
            self.run.ids.setdefault(site, []).append(found[0].cpu())
            self.run.tables[site] = found[1]
            return self._note(self.run.vectors, site, result)
        return result

    def _note(self, notes: dict[Site, list[Tensor]], site: Site, result: Tensor) -> Tensor:
        earlier = notes.setdefault(site, [])
        earlier.append(result.detach().clone())
        changed = self.change(site, len(earlier) - 1, result) if self.change else result
        if changed is not result:
            self.same = None
        return changed


def _ids_and_table(arguments: Sequence[Any]) -> tuple[Tensor, Tensor] | None:
    """The ids and the table of an embedding, or of a matrix that is indexed like one."""
    tensors = [each for each in arguments[:2] if isinstance(each, Tensor)]
    ids = [each for each in tensors if each.dtype in (torch.long, torch.int)]
    tables = [each for each in tensors if each.is_floating_point() and each.dim() == 2]
    return (ids[0], tables[0]) if ids and tables else None


def _site(name: str) -> Site:
    site: list[str | int] = [name]
    for frame, line in walk_stack(inspect.currentframe()):
        file = frame.f_code.co_filename
        if frame.f_code is LiveModule.run_on.__code__:
            break
        if file != __file__ and not file.startswith(_TORCH):
            site += file, line
    return tuple(site)


def is_report(site: Site) -> bool:
    """Whether changing these weights would not change the states that they weigh."""
    return site[0] == _HEADS


@dataclass(frozen=True)
class LiveModule:
    module: nn.Module
    call: Callable[[Tensor, Tensor], object]
    hierarchical: bool
    padding_id: int

    def sentences(self, text: TokenIds) -> Sequence[Tensor]:
        """A module that is not hierarchical reads the text as one."""
        return text.ids.split(text.sentence_lengths.tolist()) if self.hierarchical else [text.ids]

    def grid(self, text: TokenIds) -> Tensor:
        return pad_sequence([*self.sentences(text)], True, self.padding_id)

    def run(
        self, text: TokenIds, change: Change | None = None, same: Recording | None = None
    ) -> Recording:
        """Runs the module on a text, and records its steps.

        Until the first change, recurrent layers give what they gave in the `same` text's run.
        """
        with self.borrowed():
            return self.run_on(text, change, same)

    def run_on(
        self, text: TokenIds, change: Change | None = None, same: Recording | None = None
    ) -> Recording:
        """Runs the module while it is borrowed, from whatever state the last run left."""
        ids, lengths = self.grid(text), torch.tensor([*map(len, self.sentences(text))])
        if self.hierarchical:
            ids, lengths = ids[None], lengths[None]
        device = next(self.module.parameters(), ids).device
        watcher = _Watcher(change, same)
        try:
            with _uncompiled(), watcher:
                returned = self.call(ids.to(device), lengths)
        except Exception as error:
            if isinstance(error, RuntimeError) and is_gpu_full(error):
                raise
            cause = f"{type(error).__name__}: {str(error)[:300]}"
            raise HanVizError(
                _(
                    "The wrapped module failed on ids of shape {shape}: {error}",
                    shape=list(ids.shape),
                    error=cause,
                )
            ) from error
        return watcher.run._replace(returned=[*_tensors(returned)])

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Holds the module in evaluation mode, and then puts every attribute and buffer back."""
        with _TURN:
            kept = [
                (part, dict(vars(part)), dict(part.named_buffers(recurse=False)))
                for part in self.module.modules()
            ]
            uses_cudnn = torch.backends.cudnn.enabled
            try:
                self.module.eval()
                if torch.is_grad_enabled():  # its RNNs have no gradients in evaluation mode
                    torch.backends.cudnn.enabled = False
                yield
            finally:
                torch.backends.cudnn.enabled = uses_cudnn
                for part, attributes, buffers in kept:
                    for name in vars(part).keys() - attributes:
                        del vars(part)[name]
                    vars(part).update(attributes)
                    for name, buffer in buffers.items():
                        setattr(part, name, buffer)


def _uncompiled() -> AbstractContextManager[object]:
    """Within this, whatever torch.compile made runs as plain Python, so that it can be watched."""
    if "torch._dynamo" not in sys.modules:  # nothing is compiled, and importing it takes seconds
        return nullcontext()
    stance: AbstractContextManager[object] = torch.compiler.set_stance("force_eager")
    return stance


def _tensors(returned: object) -> Iterator[Tensor]:
    if isinstance(returned, Tensor):
        yield returned
    elif isinstance(returned, Mapping | tuple | list):
        for each in returned.values() if isinstance(returned, Mapping) else returned:
            yield from _tensors(each)
    elif hasattr(returned, "logits"):
        yield from _tensors(returned.logits)
