"""A pretrained sentence encoder, which knows words that the reviews seldom use."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import AutoModel, AutoTokenizer

from pretrained.everyday.teacher import HAS_BFLOAT16

_NAMES = {
    "en": "sentence-transformers/all-mpnet-base-v2",
    "ko": "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
}
_BATCH_SIZE = 256


def encoded(texts: Sequence[str], language: str, folder: Path) -> NDArray[np.float32]:
    """A vector of length 1 for each text. The vectors are kept in `folder` for the next run."""
    path = folder / "encoded.pt"
    known: dict[str, Tensor] = {}
    if path.exists():
        known = dict(zip(*torch.load(path), strict=True))
    if missing := sorted({*texts} - known.keys()):
        known |= _encode(missing, language)
        torch.save(([*known], torch.stack([*known.values()])), path.with_suffix(".part"))
        path.with_suffix(".part").replace(path)
    return torch.nn.functional.normalize(torch.stack([known[t] for t in texts]).float()).numpy()


@torch.no_grad()
def _encode(texts: Sequence[str], language: str) -> dict[str, Tensor]:
    tokenizer = AutoTokenizer.from_pretrained(_NAMES[language])
    dtype = torch.bfloat16 if HAS_BFLOAT16 else torch.float32
    model = AutoModel.from_pretrained(_NAMES[language], dtype=dtype).eval()
    lengths = dict(zip(texts, map(len, tokenizer(texts).input_ids), strict=True))
    ordered, vectors = sorted(texts, key=lengths.__getitem__), {}
    for start in range(0, len(ordered), _BATCH_SIZE):
        batch = ordered[start : start + _BATCH_SIZE]
        inputs = tokenizer(batch, padding=True, return_tensors="pt")
        states, mask = model(**inputs).last_hidden_state, inputs["attention_mask"][..., None]
        vectors.update(zip(batch, ((states * mask).sum(1) / mask.sum(1)).half(), strict=True))
    return vectors
