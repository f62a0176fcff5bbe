"""A transformer, fine-tuned on two cores' worth of rows, that labels the students' texts."""

import json
import random
import re
import zlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from tqdm import tqdm
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from pretrained.everyday.corpora import LABELS, Row

_BASES = {  # the model, its frozen layers, and the learning rate
    "en": ("FacebookAI/roberta-base", 4, 4e-5),
    "ko": ("sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2", 4, 1.5e-4),
}
_ROWS = {  # drawn from each corpus, evenly over its labels
    "en": {
        "ours": 2_400, "ours_hard": 3_600, "dynasent_en": 6_000, "goemotions_en": 6_000,
        "sst_en": 4_500, "cebab_en": 1_200, "amazon_en": 300, "neutral_en": 450,
    },
    "ko": {
        "ours": 6_000, "shopping_ko": 7_000, "steam_ko": 2_000, "hotel_ko": 600,
        "delivery_ko": 2_500, "restaurant_ko": 1_000, "kote_ko": 1_800,
        "neutral_ko": 1_200, "nsmc": 2_000,
    },
}  # fmt: skip
_LONGEST_TUNED, _LONGEST_READ = 220, 96  # characters, and word pieces
_TEXTS_AT_ONCE = 10_000
# A processor that must emulate bfloat16 trains twenty times as slowly in it, and gains no time
# from 8 bits.
HAS_BFLOAT16 = any(map(torch.cpu.get_capabilities().get, ("avx512_bf16", "amx_bf16")))


def tune(language: str, rows: Sequence[Row], folder: Path) -> None:
    name, frozen, rate = _BASES[language]
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
    model = AutoModelForSequenceClassification.from_pretrained(
        name, num_labels=len(LABELS), ignore_mismatched_sizes=True
    ).train()
    for key, parameter in model.named_parameters():
        layer = re.search(r"layer\.(\d+)", key)
        parameter.requires_grad_(int(layer[1]) >= frozen if layer else "embeddings" not in key)
    for module in model.modules():
        if isinstance(module, torch.nn.Dropout):
            module.p = 0.0  # one pass cannot overfit, and dropout is slow on a CPU
    chance = random.Random(0)
    sample = [*_sample(rows, _ROWS[language], chance)]
    pieces = _pieces(tokenizer, [row.text for row in sample])
    batches = [*_batches(pieces, 32)]
    chance.shuffle(batches)
    learnt = [parameter for parameter in model.parameters() if parameter.requires_grad]
    optimizer = torch.optim.AdamW(learnt, fused=True)
    for step, batch in enumerate(tqdm(batches, "Tuning the teacher", mininterval=60)):
        done = (step + 1) / len(batches)
        optimizer.param_groups[0]["lr"] = rate * min(done / 0.06, (1 - done) / 0.94)
        with torch.autocast("cpu", torch.bfloat16, enabled=HAS_BFLOAT16):
            logits = model(**_padded(tokenizer, pieces, batch)).logits
        targets = torch.tensor([LABELS.index(sample[index].label) for index in batch])
        torch.nn.functional.cross_entropy(logits.float(), targets).backward()
        torch.nn.utils.clip_grad_norm_(learnt, 1.0)
        optimizer.step()
        optimizer.zero_grad()
    tokenizer.save_pretrained(folder)
    model.save_pretrained(folder)


def _sample(rows: Sequence[Row], counts: dict[str, int], chance: random.Random) -> Iterator[Row]:
    for corpus, count in counts.items():
        short = [row for row in rows if row.corpus == corpus and len(row.text) <= _LONGEST_TUNED]
        groups = [group for label in LABELS if (group := [r for r in short if r.label == label])]
        for group in groups:
            yield from (chance.sample(group, len(group)) * 2)[: count // len(groups)]


def _pieces(tokenizer: Any, texts: Sequence[str]) -> list[list[int]]:
    pieces: list[list[int]] = tokenizer(texts, truncation=True, max_length=_LONGEST_READ).input_ids
    return pieces


def _batches(pieces: Sequence[Sequence[int]], size: int) -> Iterator[list[int]]:
    order = random.Random(0).sample(range(len(pieces)), len(pieces))
    order.sort(key=lambda index: len(pieces[index]))
    return (order[start : start + size] for start in range(0, len(order), size))


def _padded(tokenizer: Any, pieces: Sequence[list[int]], batch: Sequence[int]) -> Any:
    return tokenizer.pad({"input_ids": [pieces[index] for index in batch]}, return_tensors="pt")


def _in_eight_bits(model: Any) -> Any:
    """The model in 8 bits, which is twice as fast, at some cost in accuracy."""
    for layer in model.roberta.encoder.layer if hasattr(model, "roberta") else ():
        # A few of its inputs are so large that 8 bits would cost a sixth of the accuracy.
        layer.output.dense.bfloat16().register_forward_pre_hook(lambda _, x: x[0].bfloat16())
    inner = {
        name: torch.ao.quantization.per_channel_dynamic_qconfig
        for name, module in model.named_modules()
        if isinstance(module, torch.nn.Linear) and "classifier" not in name
        if module.weight.dtype == torch.float32
    }
    return torch.ao.quantization.quantize_dynamic(model, inner, inplace=True)


class Teacher:
    def __init__(self, folder: Path) -> None:
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        model = AutoModelForSequenceClassification.from_pretrained(folder).eval()
        self.embedding: Tensor = model.get_input_embeddings().weight.detach()
        self.model = _in_eight_bits(model) if HAS_BFLOAT16 else model

    def logits(self, texts: Sequence[str]) -> Tensor:
        return self._read(texts, states=False)

    def states(self, texts: Sequence[str]) -> Tensor:
        """The mean over each text's pieces, from the middle layer and the last."""
        return self._read(texts, states=True)

    @torch.inference_mode()
    def _read(self, texts: Sequence[str], *, states: bool) -> Tensor:
        pieces, found = _pieces(self.tokenizer, texts), []
        batches = [*_batches(pieces, 128 if states else 48)]
        for batch in batches:
            inputs = _padded(self.tokenizer, pieces, batch)
            output = self.model(**inputs, output_hidden_states=states)
            if states:
                layers, mask = output.hidden_states, inputs["attention_mask"][..., None]
                both = torch.cat([layers[len(layers) // 2], layers[-1]], -1)
                found.append((both * mask).sum(1) / mask.sum(1))
            else:
                found.append(output.logits)
        return torch.cat(found)[torch.tensor([i for batch in batches for i in batch]).argsort()]


def kept_logits(teacher: Teacher, texts: Sequence[str], folder: Path) -> dict[str, Tensor]:
    """Each text's logits. They are kept in `folder`, so that a second run goes on."""
    distinct, logits = [*dict.fromkeys(texts)], {}
    for start in tqdm(range(0, len(distinct), _TEXTS_AT_ONCE), "Labelling", mininterval=60):
        part = distinct[start : start + _TEXTS_AT_ONCE]
        path = folder / f"logits-{zlib.crc32(json.dumps(part).encode()):x}.pt"
        if not path.exists():
            torch.save(teacher.logits(part), path.with_suffix(".part"))
            path.with_suffix(".part").replace(path)
        logits |= zip(part, torch.load(path), strict=True)
    return logits
