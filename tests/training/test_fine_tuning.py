import pytest

import han_viz
from han_viz import HanVizError
from tests.samples import FROZEN, KOREAN, reviews, write_rows


def tuned(tmp_path, rows, base="han-en", **options):
    data = write_rows(tmp_path / "data.jsonl", rows)
    return han_viz.train(data, tmp_path / "out", start_from=base, device="cpu", **options)


@pytest.mark.parametrize("base", ["han-en", "sase-en"])
def test_it_keeps_what_the_model_knew_under_the_files_own_labels(tmp_path, base):
    words = ["excellent", "terrible"]  # the other way round from the model's labels
    rows = [{"text": f"Part {i} is {words[i % 2]}.", "label": i % 2} for i in range(40)]
    model = tuned(tmp_path, rows, base, epochs=1)
    assert model.labels == ("0", "1")
    assert model.explain("Superb acting and a wonderful script.").label == "0"
    assert model.explain("A boring waste of time.").label == "1"


def test_it_learns_new_words_and_new_labels(tmp_path):
    words = {"a": "zorblat", "b": "quenfy", "c": "miskrel"}
    rows = [{"text": f"it has {i} {w}", "label": k} for i in range(30) for k, w in words.items()]
    model = tuned(tmp_path, rows, recipe={"learning_rate": 0.01, "epochs": 12})
    for label, word in words.items():
        seen = model.explain(f"it has 4 {word}")
        assert (seen.label, seen.tokens[-1].known) == (label, True)


@pytest.mark.parametrize(
    ("base", "options", "message"),
    [
        ("han-ko", {}, "mostly English.*han-en"),
        ("han-en", {"arch": "sase"}, "has arch han, not sase"),
        ("han-en", {"encoder": "x"}, "--from and --encoder"),
        (FROZEN / "checkpoint-2-padded.safetensors", {"language": "en"}, "was imported"),
    ],
)
def test_an_unsuitable_start_is_refused(tmp_path, base, options, message):
    with pytest.raises(HanVizError, match=message):
        tuned(tmp_path, reviews(40), base, **options)


def test_a_korean_file_is_not_given_to_an_english_model(tmp_path):
    rows = [{"text": f"{KOREAN} {i}", "label": i % 2} for i in range(30)]
    with pytest.raises(HanVizError, match="Start from han-ko"):
        tuned(tmp_path, rows)
