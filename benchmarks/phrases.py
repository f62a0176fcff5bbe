"""Whether phrases show both sides of a text, how true they are to the model, and what they cost.

python -m benchmarks.phrases sides DATA [--every N]    beside SHAP's partition explainer
python -m benchmarks.phrases written                   the texts of phrases.toml
python -m benchmarks.phrases faithfulness DATA [--texts N]
python -m benchmarks.phrases scaling DATA

DATA is a folder with opinions_en/, imdb/ and nsmc/. docs/evidence.md defines the figures.
Times are processor time, on one thread.
"""

import argparse
import gzip
import json
import random
import re
import time
import tomllib
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

import numpy as np
import torch

import han_viz
from han_viz.errors import UnreadableTextError
from han_viz.explain.deletion import falls
from han_viz.model import Model, explainer_of
from han_viz.results.explanation import Phrase
from han_viz.results.phrases import NOISE, is_idle_noise

_VISIBLE = 0.15  # of the strongest span
_SIGNS = {"positive": 1, "negative": -1, "+": 1, "-": -1}
_IDLE_WORDS = """a an the this that these those i me my we us our you your he him his she her it its
they them their there who which what am is are was were be been being do does did have has had will
would can could shall should may might must s m d re ve ll and or but yet so nor if as than because
although though while when of in on at to for from with by about into over after before out up off
through"""
_IDLE = set(_IDLE_WORDS.split())


class Opinion(NamedTuple):
    start: int
    end: int
    sign: int


class Marked(NamedTuple):
    text: str
    opinions: list[Opinion]


def _records(data: Path, corpus: str, split: str) -> list[dict[str, Any]]:
    with gzip.open(data / corpus / f"{split}.jsonl.gz", "rt", encoding="utf-8") as lines:
        return [*map(json.loads, lines)]


def joined(parts: Sequence[Marked]) -> Marked:
    """The texts end to end, with a space between them."""
    opinions, offset = [], 0
    for part in parts:
        opinions += [Opinion(o.start + offset, o.end + offset, o.sign) for o in part.opinions]
        offset += len(part.text) + 1
    return Marked(" ".join(part.text for part in parts), opinions)


def mixed_texts(data: Path, first: int = 0, count: int = 100) -> list[Marked]:
    """The sentences with both sides, then texts of three: two of one side and one of the other.

    No sentence is used twice, so the texts from `first` = 100 on are others, to tune on.
    """
    both, pools = [], defaultdict(list)
    for record in _records(data, "opinions_en", "dev"):
        opinions = [Opinion(start, end, _SIGNS[label]) for start, end, label in record["opinions"]]
        if len({opinion.sign for opinion in opinions}) == 2:
            both.append(Marked(record["text"], opinions))
        else:
            pools[record["domain"], opinions[0].sign].append(Marked(record["text"], opinions))
    chance = random.Random(0)
    for pool in pools.values():
        chance.shuffle(pool)
    made = []
    for index in range(first + count):
        domain, sign = ("restaurant", "laptop")[index % 2], (1, -1)[index // 2 % 2]
        parts = [pools[domain, side].pop() for side in (sign, sign, -sign)]
        chance.shuffle(parts)
        made.append(joined(parts))
    return made[first:] if first else both + made


def parsed(marked: str) -> Marked:
    """A text of phrases.toml, without its marks."""
    before, *rest = re.split(r"\{([+-])(.*?)\}", marked)
    text, opinions = before, []
    for sign, words, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
        opinions.append(Opinion(len(text), len(text) + len(words), _SIGNS[sign]))
        text += words + after
    return Marked(text, opinions)


def _overlap(span: Phrase, opinion: Opinion) -> bool:
    return span.start < opinion.end and opinion.start < span.end


def our_spans(model: Model, text: str) -> list[Phrase]:
    explanation = model.explain(text, method="phrases")
    assert explanation.text == text
    return [*(explanation.phrases or ())]


def shap_spans(model: Model) -> Callable[[str], list[Phrase]]:
    """SHAP's partition explainer with its default budget, deleting words as phrases do."""
    import shap

    positive, negative = model.labels.index("positive"), model.labels.index("negative")

    def log_odds(texts: Sequence[str]) -> Any:
        encoded = [model.classifier.encode(model.tokenizer.read(str(text))) for text in texts]
        rows = [row for row, text in enumerate(encoded) if len(text.ids)]
        found = np.zeros(len(texts))
        if rows:
            with torch.no_grad():
                logits = model.classifier.logits([encoded[row] for row in rows])
            found[rows] = (logits[:, positive] - logits[:, negative]).numpy()
        return found

    def tokenizer(text: str, return_offsets_mapping: bool = True) -> dict[str, Any]:
        found = [*re.finditer(r"\w+(?:'\w+)?|[^\w\s]", text)]
        return {"input_ids": [m[0] for m in found], "offset_mapping": [m.span() for m in found]}

    masker = shap.maskers.Text(tokenizer, collapse_mask_token=True)
    masker.mask_token = ""  # its constructor takes no empty mask
    explainer = shap.PartitionExplainer(log_odds, masker)

    def spans(text: str) -> list[Phrase]:
        values = explainer([text], silent=True).values[0].tolist()
        offsets = tokenizer(text)["offset_mapping"]
        pairs = zip(offsets, values, strict=True)
        return [Phrase(start, end, value) for (start, end), value in pairs]

    return spans


def figures(
    model: Model, texts: Sequence[Marked], spans_of: Callable[[str], list[Phrase]], noise: float = 0
) -> dict[str, float]:
    """Sign, visible, marked and idle in %, the words of the strongest spans, and ms a text.

    With `noise`, spans are shaded as our pictures do it, and one without a shade is not visible.
    """
    spans_of(texts[0].text)  # so that nothing is compiled or imported while it is timed
    scores: dict[str, list[float]] = {
        name: [] for name in ("sign", "visible", "marked", "idle", "words", "ms")
    }
    for text, opinions in texts:
        started = time.process_time()
        spans = spans_of(text)
        scores["ms"].append(1000 * (time.process_time() - started))
        verdict = _SIGNS.get(model.explain(text).label or "")
        strongest = max((abs(span.evidence) for span in spans), default=0)
        least = max(noise, _VISIBLE * strongest)
        for opinion in (opinion for opinion in opinions if opinion.sign != verdict):
            own = [span for span in spans if _overlap(span, opinion)]
            has_sign = sum(opinion.sign * span.evidence for span in own) > 0
            shaded = [span for span in own if not (noise and is_idle_noise(text, span))]
            is_shaded = any(opinion.sign * span.evidence >= least for span in shaded)
            scores["sign"].append(100 * has_sign)
            scores["visible"].append(100 * (has_sign and is_shaded))
        for sign in (1, -1):
            side = [span for span in spans if sign * span.evidence > 0]
            if not side:
                scores["marked"].append(0)
                continue
            top = max(side, key=lambda span: abs(span.evidence))
            quoted = text[top.start : top.end].lower()
            scores["marked"].append(100 * any(_overlap(top, o) for o in opinions if o.sign == sign))
            scores["idle"].append(100 * _IDLE.issuperset(re.findall(r"\w+", quoted)))
            scores["words"].append(len(quoted.split()))
    return {name: fmean(values) for name, values in scores.items()}


def negations(model: Model, texts: Sequence[Marked]) -> dict[str, float]:
    """The % that are one phrase, that also have the right sign, and whose text is read rightly."""
    whole, right, read = 0, 0, 0
    for text, (opinion,) in texts:
        explanation = model.explain(text, method="phrases")
        (odds,) = (sentence.evidence or 0 for sentence in explanation.sentences)
        read += opinion.sign * odds > 0
        for phrase in explanation.phrases or ():
            if phrase.start <= opinion.start and opinion.end <= phrase.end:
                whole += 1
                right += opinion.sign * phrase.evidence > 0
    counts = {"one phrase": whole, "and right sign": right, "model's own sign right": read}
    return {name: 100 * count / len(texts) for name, count in counts.items()}


def _show(title: str, found: dict[str, float], digits: int = 1) -> None:
    cells = ", ".join(f"{name} {value:.{digits}f}" for name, value in found.items())
    print(f"{title}: {cells}", flush=True)


def _models(pattern: str) -> list[Model]:
    return [han_viz.load(pattern.format(kind), "cpu") for kind in ("han", "sase")]


def sides(options: argparse.Namespace) -> None:
    texts = mixed_texts(options.data)[:: options.every]
    for model in _models("{}-en-everyday"):
        ours = figures(model, texts, partial(our_spans, model), NOISE)
        _show(f"{model.name}, {len(texts)} texts, phrases", ours)
        theirs = figures(model, texts, shap_spans(model))
        _show(f"{model.name}, {len(texts)} texts, SHAP", theirs)
        print(f"Phrases are {theirs['ms'] / ours['ms']:.1f} times as fast.")


def written(_options: argparse.Namespace) -> None:
    sets = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
    for language, kinds in sets.items():
        for model in _models(f"{{}}-{language}-everyday"):
            if "mixed" in kinds:
                mixed = [*map(parsed, kinds["mixed"])]
                found = figures(model, mixed, partial(our_spans, model), NOISE)
                del found["idle"]  # its words are English
                _show(f"{model.name}, mixed", found)
            _show(f"{model.name}, negated", negations(model, [*map(parsed, kinds["negated"])]))


def comprehensiveness(model: Model, texts: Sequence[str]) -> dict[str, float]:
    """The mean over the texts, with each method's evidence toward the verdict.

    Gradients may pick single tokens, such as a Korean ending. "by phrase" gives each token the mean
    gradient of its phrase, so that both methods delete the same units.
    """
    found = defaultdict(list)
    for text in texts:
        try:
            explainer = explainer_of(model, text)
        except UnreadableTextError:
            continue
        ours = explainer.explain("phrases", explainer.explanation.label)
        gradients = np.array([t.evidence for t in explainer.explain("gradients").tokens])
        starts, by_phrase = [token.start for token in ours.tokens], np.zeros(len(gradients))
        for phrase in ours.phrases or ():
            first, last = np.searchsorted(starts, (phrase.start, phrase.end))
            by_phrase[first:last] = gradients[first:last].mean()
        for name, values in {
            "phrases": [token.evidence or 0 for token in ours.tokens],
            "gradients": gradients.tolist(),
            "gradients by phrase": by_phrase.tolist(),
        }.items():
            found[name].append(float(falls(explainer.prediction, values)[0].mean()))
    return {name: fmean(values) for name, values in found.items()}


def faithfulness(options: argparse.Namespace) -> None:
    for language, corpus in (("en", "imdb"), ("ko", "nsmc")):
        texts = [row["text"] for row in _records(options.data, corpus, "test") if row["text"]]
        count = options.texts if language == "en" else 5 * options.texts  # NSMC's are short
        chosen = random.Random(0).sample(texts, count)
        for model in _models(f"{{}}-{language}"):
            _show(f"{model.name}, {len(chosen)} texts", comprehensiveness(model, chosen), 3)


def scaling(options: argparse.Namespace) -> None:
    """A text of 100,000 characters, beside the mean of its ten tenths."""
    reviews = random.Random(0).sample(_records(options.data, "imdb", "test"), 200)
    text = " ".join(row["text"].replace("<br />", " ") for row in reviews)[:100_000]
    tenths = [text[start : start + 10_000] for start in range(0, len(text), 10_000)]
    for model in _models("{}-en-everyday"):
        model.explain(text[:1_000], method="phrases")
        seconds = []
        for each in (text, *tenths):
            started = time.process_time()
            model.explain(each, method="phrases")
            seconds.append(time.process_time() - started)
        whole, tenth = seconds[0], fmean(seconds[1:])
        _show(model.name, {"whole, s": whole, "a tenth, s": tenth, "ratio": whole / tenth}, 2)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (sides, written, faithfulness, scaling)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--every", type=int, default=1, help="take every Nth text")
    parser.add_argument("--texts", type=int, default=100)
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    jobs[arguments.job](arguments)
