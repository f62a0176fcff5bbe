"""What only a GPU can show. The rest of the suite also uses one, wherever it leaves the choice."""

import random

import numpy as np
import pytest
import torch

import han_viz
from han_viz.checkpoints.catalogue import bundled_models
from han_viz.models.batches import choose_device
from tests.samples import ENGLISH, reviews, write_rows
from tests.test_bert import folder as folder
from tests.training.test_train import SMALL

METHODS = ["attention", "contribution", "occlusion", "gradients"]
GPU = choose_device().type
pytestmark = pytest.mark.skipif(GPU == "cpu", reason="needs CUDA")


def numbers(result):
    parts = [*result.tokens, *result.sentences]
    return [
        *result.probabilities.values(),
        *(part.attention for part in parts),
        *(part.evidence or 0 for part in parts),
        *(weight for hop in result.hops or () for weight in hop),
    ]


def assert_same(first, second, method="attention"):
    gap = np.abs(np.subtract(first, second)).max()
    print(f"largest difference {gap:.1e}")
    # A pass with a gradient has PyTorch's default precision, TF32, which keeps 10 bits.
    assert gap < (1e-4 if method in ("attention", "occlusion") else 1e-2)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", bundled_models())
def test_every_number_agrees_with_the_cpu(name, method, bundled):
    models, chance = (bundled(name), han_viz.load(name, GPU)), random.Random(0)
    common = models[0].vocabulary.forms[1:3_000]
    text = [chance.choices(common, k=chance.randint(1, 30)) for _ in range(15)]
    assert_same(*(numbers(model.explain_tokens(text, method=method)) for model in models), method)


@pytest.mark.parametrize("name", ["han-en", "sase-en"])
def test_batches_and_the_most_tokens_that_a_text_can_have_agree_with_the_cpu(name, bundled):
    texts = [ENGLISH[:end] for end in range(2, len(ENGLISH))] + ["a," * 50_000]
    models = bundled(name), han_viz.load(name, GPU)
    assert_same(*([row["positive"] for row in model.predict(texts)] for model in models))


@pytest.mark.parametrize("arch", ["han", "sase"])
def test_a_model_that_a_gpu_taught_runs_on_the_cpu(arch, tmp_path):
    data, out = write_rows(tmp_path / "data.jsonl", reviews(200)), tmp_path / "out.safetensors"
    aids = {"guide": 0.1, "adversarial": 0.1, "overlap": 0.1, "excerpts": 0.5, "buried": 20}
    han_viz.train(data, out, recipe=SMALL | aids | {"arch": arch, "epochs": 8}, device=GPU)
    unseen = write_rows(data, reviews(100, seed=1))
    assert han_viz.evaluate(unseen, han_viz.load(out, "cpu")).accuracy > 0.95


@pytest.mark.parametrize("frozen", [True, False])
def test_a_bert_that_a_gpu_taught_gives_the_same_numbers_on_the_cpu(folder, tmp_path, frozen):
    recipe = {"epochs": 12, "learning_rate": 0.01, "vector_learning_rate": 0.002}
    options = {"encoder": folder, "fine_tune_encoder": not frozen, "recipe": recipe}
    taught = han_viz.train(tmp_path / "data.jsonl", tmp_path / "out", device=GPU, **options)
    models = taught, han_viz.load(tmp_path / "out", "cpu")
    assert han_viz.evaluate(write_rows(tmp_path / "new", reviews(60, 1)), taught).accuracy > 0.8
    for method in METHODS:
        text = "We saw the film at night. The dog has a boat, and I don't love it."
        assert_same(*(numbers(model.explain(text, method=method)) for model in models), method)


def test_the_page_goes_on_with_the_cpu_when_the_gpu_really_fills(app):
    page = app.run()
    assert not page.info
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(0.0)
    try:
        page.text_area("text").set_value(f"{ENGLISH} " * 700).run()
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
    assert not page.exception
    assert "goes on with the CPU" in page.info[0].value
    assert any("positive" in each.proto.json for each in page.get("bidi_component"))
