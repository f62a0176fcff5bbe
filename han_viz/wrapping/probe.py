"""Learning what is what in a module, by running it on made-up texts and changing what it sees."""

import inspect
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import get_args

import torch
from torch import Tensor

from han_viz.errors import HanVizError
from han_viz.models.base import TokenIds, Truncation
from han_viz.wrapping.cells import Axes, Order, Placement, rows_of
from han_viz.wrapping.results import ModuleMap, Result, Scores
from han_viz.wrapping.watching import LiveModule, Recording, Site, is_report

# Two of each, so that no size of the module is taken for the text's. The tie shows how it sorts.
_FLAT, _HIERARCHICAL = ([11], [7]), ([4, 7, 5, 4], [6, 4, 9])
_GUIDE = "See docs/live-models.md."


class Prober:
    def __init__(
        self, live: LiveModule, word_ids: Sequence[int], labels: int, limits: Truncation
    ) -> None:
        self.live, self.word_ids, self.labels = live, word_ids, labels
        self.chance = random.Random(0)
        most = limits.words or limits.tokens
        self.texts = [
            self._text([min(length, most or length) for length in shape[: limits.sentences]])
            for shape in (_HIERARCHICAL if live.hierarchical else _FLAT)
        ]

    def _text(self, lengths: Sequence[int]) -> TokenIds:
        draw = self.chance.sample if len(self.word_ids) >= sum(lengths) else self.chance.choices
        return TokenIds(torch.tensor(draw(self.word_ids, k=sum(lengths))), torch.tensor(lengths))

    @torch.no_grad()
    def plan(self) -> ModuleMap:
        runs = self._runs()
        arrangement = self._arrangement(runs)
        plan = ModuleMap(self.live, arrangement, self._scores(runs, arrangement.copies))
        results = [Result(plan, text) for text in self.texts]
        words = self._attention(results, _spans_words, "words", {})
        plan = replace(plan, words=words)
        sizes = {sum(map(len, result.rows)) // arrangement.copies for result in results}
        plan = replace(plan, padded_to=min(sizes) if len(sizes) == 1 else 0)
        if self.live.hierarchical:
            bars = self._attention(results, _spans_sentences, "sentences", words)
            return self._ordered(replace(plan, sentences=bars))
        pooling = {s: axis for s, axis in words.items() if not _is_square(results, s, axis)}
        return replace(plan, words=pooling or words, is_square=not pooling)

    def _runs(self) -> list[Recording]:
        try:
            with self.live.borrowed():  # once for all, so that any state is carried on
                *runs, again = (self.live.run_on(text) for text in [*self.texts, self.texts[0]])
        except HanVizError as error:
            shape = "sentences, words" if self.live.hierarchical else "tokens"
            names = ", ".join(inspect.signature(self.live.module.forward).parameters)
            raise HanVizError(
                f"{error}\nIt was given ids as [1, {shape}], and its forward takes ({names}). "
                "Check `hierarchical` and the vocabulary's size, or say how to call it, as in "
                f"call=lambda ids, lengths: module(ids, lengths). {_GUIDE}"
            ) from error.__cause__
        if not all(map(_is_same, runs[0].returned, again.returned)):
            raise HanVizError(
                "The module gave two answers for one text. Either it keeps a state between calls, "
                "which `call` should reset, or it is random even after eval(), as F.dropout is "
                "without training=self.training."
            )
        return runs

    def _arrangement(self, runs: Sequence[Recording]) -> Placement:
        wanted = [[ids.tolist() for ids in self.live.sentences(text)] for text in self.texts]
        axes: dict[Site, int] = {}
        for site, tensors in runs[0].ids.items():
            for axis in reversed(range(tensors[0].dim())):
                rows = [row for tensor in tensors for row in rows_of(tensor, axis).tolist()]
                if any(_found(rows, ids) for ids in wanted[0]):
                    axes.setdefault(site, axis)
        first = next((runs[0].tables[site] for site in axes), None)
        arrangement = Placement({s: axis for s, axis in axes.items() if runs[0].tables[s] is first})
        before, after, in_one_row = set[int](), set[int](), False
        for run, text, sentences in zip(runs, self.texts, wanted, strict=True):
            rows = arrangement.rows(run, self.live.grid(text))
            found = [_found(rows, ids) for ids in sentences]
            if not all(found):
                raise _ids_not_found()
            in_one_row |= len({each[0][0] for each in found}) < len(found)
            for ids, ((row, start), *_) in zip(sentences, found, strict=True):
                before.add(start)
                after.add(len(rows[row]) - start - len(ids))
        if in_one_row:  # the grid was flattened for the embedding
            return Placement({})
        is_packed = all(ids.dim() < 2 for each in runs[0].ids.values() for ids in each)
        if not (axes or is_packed) or min(len(before), len(after)) > 1:
            raise _ids_not_found()
        copies = [row for row, _ in found[0]]
        return replace(
            arrangement,
            margin=min(before if len(before) == 1 else after),
            from_end=len(before) > 1,
            copies=len(copies),
            stride=len(copies) if copies[-1] - copies[0] < len(copies) else 1,
        )

    def _scores(self, runs: Sequence[Recording], copies: int) -> Scores:
        returned = [*zip(*(run.returned for run in runs), strict=False)]
        for width in (self.labels, 1) if self.labels == 2 else (self.labels,):
            for index, pair in enumerate(returned):
                if not all(_are_scores(each, width, copies) for each in pair):
                    continue
                if width == 1 and len(returned) > 1 and not pair[0].dim() and index:
                    continue  # a penalty or a loss
                if not all(each.isfinite().all() for each in pair):
                    raise HanVizError("The module's scores are not finite. Check its weights.")
                if all(
                    run.sigmoids and _is_same(run.sigmoids[-1][1], each)
                    for run, each in zip(runs, pair, strict=True)
                ):
                    return Scores(index, width, "sigmoids")
                are_shares = width > 1 and all(_sums_to_one(x.reshape(-1, width)) for x in pair)
                return Scores(index, width, "probabilities" if are_shares else "logits")
        shapes = ", ".join(str(list(each.shape)) for each in runs[0].returned) or "no tensor"
        raise HanVizError(
            f"The module returned {shapes}, and {self.labels} labels need scores of shape "
            f"[1, {self.labels}]. Check the labels, or pick the scores out in `call`. One that "
            "takes the tokens' axis first needs call=lambda ids, lengths: module(ids.T)."
        )

    def _attention(
        self,
        results: Sequence[Result],
        spans: Callable[[Result, Sequence[Tensor]], bool],
        level: str,
        taken: Axes,
    ) -> dict[Site, int]:
        """The weights that sum to 1 over a level, reach the scores, and lead to no later ones."""
        axes = {}
        for site, tensors in results[0].run.shares.items():
            for axis in range(tensors[0].dim()) if site not in taken else ():
                rows = [[rows_of(t, axis) for t in r.run.shares.get(site, ())] for r in results]
                if all(
                    each and all(map(_sums_to_one, each)) and spans(result, each)
                    for result, each in zip(results, rows, strict=True)
                ):
                    axes[site] = axis
        reach = {site: self._reach(results[0].plan, site) for site in axes}
        used = {site: later for site, later in reach.items() if later is not None}
        if last := {site: axes[site] for site in used if not used[site] & used.keys() - {site}}:
            return last
        if axes:
            raise HanVizError(
                f"The module computes attention over the {level}, but its scores do not depend on "
                "it, so a picture of it would mislead. Check that forward uses those weights."
            )
        shares = results[0].run.shares.items()
        seen = ", ".join(str(list(each[0].shape)) for site, each in shares if site[0] == "softmax")
        raise HanVizError(
            f"Found no attention over the {level}: nothing in the module sums to 1 over them. On "
            f"ids of shape {list(self.live.grid(self.texts[0]).shape)}, its softmaxes gave "
            f"{seen or 'nothing'}. Check their `dim`, and `hierarchical`. TorchScript and fused "
            f"attention hide their weights. {_GUIDE}"
        )

    def _reach(self, plan: ModuleMap, site: Site) -> set[Site] | None:
        """The sites that a result flows into, or None if it does not reach the scores."""
        try:
            run = self.live.run(self.texts[0], lambda s, _, x: x * torch.nan if s == site else x)
        except HanVizError:  # then it was used
            return set()
        if plan.scores.logits(run).isfinite().all():
            return None
        return {later for later, each in run.shares.items() if each[-1].isnan().all()}

    def _ordered(self, plan: ModuleMap) -> ModuleMap:
        """New words in one sentence must move that sentence's weights, and no earlier one's."""
        text, lengths = self.texts[0], self.texts[0].sentence_lengths
        owners = torch.repeat_interleave(lengths)
        others = self._text(lengths.tolist()).ids
        changed = [text._replace(ids=others.where(owners == n, text.ids)) for n in owners.unique()]
        for order in get_args(Order):
            tried = replace(plan, order=order)
            try:
                before, *after = (Result(tried, each).weights for each in [text, *changed])
            except HanVizError:
                continue
            moves = [owners.bincount((each - before).abs().sum(0)) for each in after]
            is_whole = owners.bincount(before.mean(0)).min() > 1e-6
            if is_whole and all(m[n] >= m[: n + 1].max() - 1e-6 for n, m in enumerate(moves)):
                return tried
        raise HanVizError(
            "The module reorders the sentences after its embedding, and their attention could not "
            "be matched to them. Have it restore their order before its softmax."
        )

    @torch.inference_mode(False)
    def has_gradients(self, plan: ModuleMap) -> bool:
        """Whether the scores follow from one table of word vectors, with a gradient."""
        if not plan.arrangement.axes:
            return False
        first, second = self._alike(plan)
        vectors = second.vectors.clone()
        return _is_same(first.logits_from_vectors(vectors), second.logits) and _has_gradient(
            first.logits_from_vectors, vectors
        )

    @torch.inference_mode(False)
    def has_contributions(self, plan: ModuleMap) -> bool:
        """Whether all that the scores know of the words comes by attention, and fades with it."""
        if plan.is_square or any(map(is_report, plan.words)):
            return False
        first, second = self._alike(plan)
        gates = torch.ones(len(first.weights), len(first.text.ids) + 1)
        with torch.no_grad():
            base, *path = (first.logits_from_gates(gates * x) for x in (0, 0.002, 0.1, 0.5, 1))
            moves = [float((logits - base).abs().max()) for logits in path]
            is_all = base.isfinite().all() and _is_same(base, second.logits_from_gates(0 * gates))
        fades = moves[0] <= 0.1 * max(moves)  # under a LayerNorm it would not
        return bool(is_all) and fades and _has_gradient(first.logits_from_gates, gates)

    def _alike(self, plan: ModuleMap) -> Iterator[Result]:
        """The runs on two texts of one shape."""
        yield Result(plan, self.texts[0])
        yield Result(plan, self._text(self.texts[0].sentence_lengths.tolist()))

    def shortest_failure(self, plan: ModuleMap) -> str:
        """Many modules squeeze away an axis of size 1."""
        try:
            Result(plan, self._text([1])).attention  # noqa: B018
        except HanVizError as error:
            return str(error)
        return ""


def _found(rows: Sequence[list[int]], ids: list[int]) -> list[tuple[int, int]]:
    """The row and start of each place where those ids are."""
    return [
        (index, start)
        for index, row in enumerate(rows)
        for start in range(len(row) - len(ids) + 1)
        if row[start : start + len(ids)] == ids
    ]


def _ids_not_found() -> HanVizError:
    return HanVizError(
        "The module's embedding does not receive the ids that it was given, whole and in order. "
        "`call` may pad them and add special tokens, but not renumber, reverse or cut them. Number "
        "the vocabulary as the embedding does, and give a fixed length as max_words or "
        f"max_sentences. {_GUIDE}"
    )


def _is_same(one: Tensor, other: Tensor) -> bool:
    return one.numel() == other.numel() and torch.allclose(
        _exact(one), _exact(other), 1e-5, 1e-6, equal_nan=True
    )


def _exact(tensor: Tensor) -> Tensor:
    """The numbers in float64, which Apple's GPUs lack, and so on the CPU."""
    return tensor.flatten().cpu().double()


def _are_scores(tensor: Tensor, width: int, copies: int) -> bool:
    fits = tensor.numel() in (width, width * copies) and (width == 1 or width in tensor.shape)
    return fits and tensor.is_floating_point()


def _sums_to_one(rows: Tensor) -> bool:
    """Whether the rows sum to about 1. Rows of padding may hold zeros or nothing valid."""
    totals = rows.nan_to_num().sum(1)
    is_whole = (totals - 1).abs() < 0.01
    return bool(rows.shape[1] > 1 and not (rows < 0).any() and (is_whole | (totals < 1e-6)).all())


def _spans_words(result: Result, tensors: Sequence[Tensor]) -> bool:
    widths = [tensor.shape[1] for tensor in tensors for _ in tensor]
    hops, rest = divmod(len(widths), len(result.rows))
    ends = [place.start + place.length for place in result.places]
    margin = (
        result.plan.arrangement.margin
    )  # as many special tokens may close a sentence as open it
    return (
        not rest
        and all(tensor.nan_to_num().sum() > 0.5 for tensor in tensors[:1])
        and all(
            widths[place.row * hops] == len(result.rows[place.row])
            or any(0 <= widths[place.row * hops] - x <= margin for x in (end, max(ends)))
            for place, end in zip(result.places, ends, strict=True)
        )
    )


def _spans_sentences(result: Result, tensors: Sequence[Tensor]) -> bool:
    widths = len(result.places), len(result.rows) // result.plan.arrangement.copies
    return all(tensor.shape[1] in widths and tensor.sum() > 0.5 for tensor in tensors)


def _is_square(results: Sequence[Result], site: Site, axis: int) -> bool:
    shapes = [result.run.shares[site][0].shape for result in results]
    return all(shape.count(shape[axis]) > 1 for shape in shapes)


def _has_gradient(function: Callable[[Tensor], Tensor], end: Tensor) -> bool:
    """Whether the gradient adds up to a small change. With a detached branch it would not."""

    def margin(point: Tensor) -> Tensor:
        return function(point).diff()[0]

    parts = []
    try:
        with torch.enable_grad():
            for scale in torch.linspace(0.905, 0.995, 10):
                point = (scale * end).requires_grad_()
                parts.append(0.01 * (torch.autograd.grad(margin(point), point)[0] * end).sum())
    except (HanVizError, RuntimeError):  # all of it is detached
        return False
    with torch.no_grad():
        change, changes = float(margin(end) - margin(0.9 * end)), torch.stack(parts)
    return abs(float(changes.sum()) - change) <= 0.05 * float(changes.abs().sum()) + 2e-5
