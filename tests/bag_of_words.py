import torch

from han_viz import Model
from han_viz.models.base import Output, Pooled, look_up
from han_viz.text.vocabulary import Vocabulary


class BagOfWords:
    """Word vectors, pooled by attention, under one linear layer."""

    def __init__(self, words, vectors, query, head):
        self.vocabulary = Vocabulary(["<unk>", *words])
        self.vectors, self.query, self.head = vectors, query, head

    # Classifier: attention, occlusion, deletion curves and flips
    def encode(self, document):
        return look_up(self.vocabulary, document)

    def logits(self, batch):
        return torch.stack([output.logits for output in self.outputs(batch)])

    def outputs(self, batch):
        return [self._output(self.embed(text)) for text in batch]

    def _output(self, states):
        weights = (states @ self.query).softmax(0)
        vector, groups = weights @ states, torch.zeros(len(states)).long()
        pooled = Pooled(vector[None, None], states, weights[None], groups)
        return Output(self.head @ vector, weights, pooled=lambda: pooled)

    # Differentiable: integrated gradients
    def embed(self, text):
        return self.vectors[text.ids]

    def logits_from_embeddings(self, text, vectors):
        return torch.stack([self._output(states).logits for states in vectors])

    # Pooling: contributions
    def logits_from_pooled(self, text, vectors):
        return vectors.flatten(1) @ self.head.T


vectors = torch.tensor([[0.0, 0.0, 0.1], [2.0, 0.0, 1.0], [0.0, 3.0, 1.0]])  # <unk>, good, bad
head = torch.tensor([[0.0, 1.0, 0.0], [1.0, 0.0, 0.0]])
classifier = BagOfWords(["good", "bad"], vectors, torch.tensor([0.0, 0.0, 2.0]), head)
model = Model("bag", classifier, ["negative", "positive"], architecture="bag of words")
