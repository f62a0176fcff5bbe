"""A whole corpus, tokenized once and held as numbers."""

from array import array
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

from han_viz.models.base import TokenIds
from han_viz.progress import Progress
from han_viz.text.cleaning import clean
from han_viz.text.document import TOKENIZERS, TokenizerName
from han_viz.text.vocabulary import Vocabulary
from han_viz.text.words import Word
from han_viz.training.workspace import State, Workspace, fingerprint


@dataclass(frozen=True)
class TokenizedCorpus:
    kinds: list[tuple[str, ...]]  # the forms of each different word
    words: Tensor  # indices into kinds, of all texts end to end
    sentence_lengths: Tensor  # of all texts end to end
    words_a_text: list[int]
    sentences_a_text: list[int]

    def counts(self, texts: Iterable[int]) -> Counter[tuple[str, ...]]:
        """How often each word occurs in the texts with these indices."""
        chosen = torch.zeros(len(self.words_a_text), dtype=torch.bool)
        chosen[list(texts)] = True
        words = self.words[chosen.repeat_interleave(torch.tensor(self.words_a_text).long())]
        totals = words.bincount(minlength=len(self.kinds)).tolist()
        return +Counter(dict(zip(self.kinds, totals, strict=True)))

    def encode(self, vocabulary: Vocabulary) -> list[TokenIds]:
        ids = torch.tensor([vocabulary.find(forms) for forms in self.kinds], dtype=torch.int32)
        words = ids[self.words].split(self.words_a_text)
        return list(map(TokenIds, words, self.sentence_lengths.split(self.sentences_a_text)))


def tokenize(
    texts: Sequence[str],
    name: TokenizerName,
    workspace: Workspace,
    progress: Progress,
    *,
    sentences: bool,
) -> TokenizedCorpus:
    """The texts' words. Without `sentences`, which word2vec does not need, each text is one."""
    tokenizer = TOKENIZERS[name]

    def read(text: str) -> Sequence[Sequence[Word]]:
        return tokenizer.read(text).sentences if sentences else [[*tokenizer.words(clean(text))]]

    def make() -> State:
        kinds: dict[tuple[str, ...], int] = {}
        words, lengths, words_a_text, sentences_a_text = array("i"), array("i"), [], []
        for parts in map(read, progress.track(texts, "Tokenizing")):
            words.extend(kinds.setdefault(w.forms, len(kinds)) for part in parts for w in part)
            lengths.extend(map(len, parts))
            words_a_text.append(sum(map(len, parts)))
            sentences_a_text.append(len(parts))
        return {
            "kinds": list(kinds),
            "words": torch.tensor(words, dtype=torch.int32),
            "sentence_lengths": torch.tensor(lengths, dtype=torch.int32),
            "words_a_text": words_a_text,
            "sentences_a_text": sentences_a_text,
        }

    return TokenizedCorpus(**workspace.once(f"tokens-{fingerprint(texts, name, sentences)}", make))
