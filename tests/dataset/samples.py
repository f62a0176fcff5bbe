"""A model whose verdicts can be worked out by hand, and invented reviews for it."""

import random

import pandas as pd
import torch

from han_viz import Model
from han_viz.models.base import Output, look_up
from han_viz.text.vocabulary import Vocabulary

BLAME = ["late", "cold", "awful", "rude", "늦다", "식다"]
PRAISE = ["quick", "tasty", "superb", "kind", "맛있다", "빠르다"]
OTHER = "the a was is and but , . pizza pizzas delivery driver box film it 배달 치킨 이"


class Counting:
    """Each word of blame or praise adds 3 to its label's logit, and neutral starts at 2."""

    vocabulary = Vocabulary(["<unk>", *BLAME, *PRAISE, *OTHER.split()])

    def encode(self, document):
        return look_up(self.vocabulary, document)

    def logits(self, batch):
        return torch.tensor([self._logits(text.ids.tolist()) for text in batch])

    def _logits(self, ids):
        forms = [self.vocabulary.forms[each] for each in ids]
        return [3.0 * sum(f in BLAME for f in forms), 2.0, 3.0 * sum(f in PRAISE for f in forms)]

    def outputs(self, batch):
        even = [torch.full([len(text.ids)], 1 / len(text.ids)) for text in batch]
        return [*map(Output, self.logits(batch), even)]


def counting(language="en", labels=("negative", "neutral", "positive")):
    return Model("counting", Counting(), labels, language=language)


def deliveries(surge=0.5, seed=0):
    """600 reviews of four shops over five months. In March, the Station's deliveries are late."""
    chance, rows = random.Random(seed), []
    for number in range(600):
        shop, month = ["Harbour", "Market", "Station", "Uptown"][number % 4], number // 120 + 1
        is_late = chance.random() < (0.08 + surge if (shop, month) == ("Station", 3) else 0.08)
        pizza = chance.choice(["tasty", "tasty", "superb", "cold"])
        if is_late:
            text = f"The pizza was {pizza}, but the delivery was late."
        else:
            text = chance.choice([f"The pizza was {pizza}.", "The delivery was quick."])
        rows.append([f"2026-{month:02}-{chance.randint(1, 28):02}", shop, f"{text} No {number}."])
    return pd.DataFrame(rows, columns=["date", "shop", "review"])
