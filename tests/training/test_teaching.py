import random

import pytest
import torch

import han_viz
from han_viz import HanVizError
from han_viz.models.base import TokenIds
from han_viz.models.sase import SaseOutput
from han_viz.results.explanation import shares
from han_viz.results.measures import hop_overlap
from han_viz.training.augment import buried_opinions, excerpts
from han_viz.training.linear import Linear
from han_viz.training.loop import Trainer, losses
from han_viz.training.recipe import Recipe
from han_viz.training.setup import TrainingExample
from tests.samples import reviews, write_rows
from tests.training.test_train import SMALL

TEXT = "the film has a lovely boat and two dogs at night. We saw it 2 times."


@pytest.fixture
def train(tmp_path):
    def run(name="model", rows=None, recipe=None, **options):
        data = write_rows(tmp_path / "data.jsonl", rows or reviews(120))
        return han_viz.train(data, tmp_path / name, recipe=SMALL | (recipe or {}), **options)

    return run


def encoded(*sentences):
    ids = [word for sentence in sentences for word in sentence]
    return TokenIds(torch.tensor(ids), torch.tensor([*map(len, sentences)]))


def test_the_linear_model_credits_both_words_of_a_pair_but_not_across_sentences():
    negation, good, bad, filler = 1, 2, 3, 4
    texts = [[good], [bad], [negation, good], [negation, bad]]
    linear = Linear([encoded(t, [filler]) for t in texts] * 9, torch.tensor([1, 0, 0, 1] * 9), 5)
    asked = [encoded([filler, negation, bad]), encoded([filler, negation], [bad])]
    together, apart = linear.support(asked, torch.tensor([1, 1]))
    assert linear.scores(asked).argmax(1).tolist() == [1, 0]
    assert together[1] > apart[1] + 0.1
    assert together[2] - apart[2] == pytest.approx(float(together[1] - apart[1]), abs=1e-5)


@pytest.mark.parametrize("arch", ["han", "sase"])
def test_a_guide_draws_attention_to_the_word_that_decides(train, arch):
    def on_lovely(guide):
        seen = train(recipe={"arch": arch, "guide": guide, "epochs": 4}).explain(TEXT)
        return shares(seen)[4]

    assert on_lovely(1) > max(0.6, on_lovely(0))


def test_overlap_shares_the_guides_words_out_among_the_hops():
    guide = torch.tensor([0.25] * 4 + [0] * 6)
    example = TrainingExample(encoded(range(10)), torch.tensor([1.0, 0]), guide)

    def settled(overlap):
        scores = torch.randn(1, 4, 10, generator=torch.Generator().manual_seed(0)).requires_grad_()
        optimizer, recipe = (
            torch.optim.Adam([scores], 0.1),
            Recipe(guide=1, overlap=overlap, penalty=0),
        )
        for _ in range(200):
            given = {"logits": torch.zeros(1, 2), "hops": scores.softmax(2)}
            output = SaseOutput(**dict.fromkeys(SaseOutput._fields) | given)
            optimizer.zero_grad()
            losses(output, [example], recipe)[1].backward()
            optimizer.step()
        assert output.hops[0].mean(0).tolist() == pytest.approx(guide.tolist(), abs=0.02)
        return hop_overlap(output.hops[0].tolist())

    assert settled(1) < 0.21 < 0.3 < settled(0)


def test_a_teacher_passes_on_words_that_the_labelled_file_lacks(train, tmp_path):
    def renamed(count):
        for row in reviews(count):
            yield row | {"text": row["text"].replace("lovely", "fine").replace("dreadful", "poor")}

    train("teacher", [*renamed(120), *reviews(120)], {"epochs": 6})
    options = {"unlabelled": write_rows(tmp_path / "more.jsonl", renamed(200))}
    pupil = train(recipe={"epochs": 6}, teachers=[tmp_path / "teacher"], **options)
    assert han_viz.evaluate(options["unlabelled"], pupil).accuracy > 0.95
    with pytest.raises(HanVizError, match="A teacher needs the same"):
        train(teachers=["han-en"], **options)


def test_extra_rows_are_learnt_from_and_never_leak_validation_texts(train, tmp_path):
    plain = train(epochs=1).metadata.training
    again = train(epochs=1, extra=[write_rows(tmp_path / "x", reviews(120))]).metadata.training
    assert again["validation_texts"] == plain["validation_texts"]
    assert again["training_texts"] == 2 * plain["training_texts"]
    with pytest.raises(HanVizError, match="row 1, has the label 'odd'"):
        train(extra=[write_rows(tmp_path / "x", [{"text": "a b", "label": "odd"}])])


def test_the_adversarial_step_raises_the_loss_and_puts_the_vectors_back(train, monkeypatch):
    step, add, losses = Trainer._add_adversarial_gradients, Trainer._add_gradients, []

    def checked(self, examples):
        before = self.network.embedding.weight.clone()
        step(self, examples)
        assert self.network.embedding.weight.equal(before)

    monkeypatch.setattr(Trainer, "_add_adversarial_gradients", checked)
    monkeypatch.setattr(Trainer, "_add_gradients", lambda *a: losses.append(add(*a)) or losses[-1])
    train(recipe={"adversarial": 0.1, "dropout": 0, "classifier_dropout": 0, "epochs": 1})
    assert losses
    assert all(plain < moved for plain, moved in zip(losses[::2], losses[1::2], strict=True))


def test_remixed_texts_keep_sentences_whole_and_the_guide_in_place():
    chance, text = random.Random(0), encoded([1, 1], [2], [3, 3, 3])
    found = {tuple(part.ids.tolist()) for part in excerpts([text], 60, chance)}
    assert found == {(1, 1), (2,), (3, 3, 3), (1, 1, 2), (2, 3, 3, 3)}
    example = TrainingExample(encoded([7, 8]), torch.tensor([0.0, 1]), torch.tensor([0.25, 0.75]))
    mixed = [*buried_opinions([example], [torch.tensor([5, 5, 5])], 20, chance)]
    assert len({int(each.guide.argmax()) for each in mixed}) > 2
    for each in mixed:
        assert each.text.ids[each.guide > 0].tolist() == [7, 8]
        assert each.text.sentence_lengths.sum() == len(each.text.ids)
