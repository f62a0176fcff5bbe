"""Epochs, seeds, validation files and the automatic start."""

import pandas as pd
import pytest
from safetensors.torch import load_file

import han_viz
from han_viz import HanVizError
from han_viz.checkpoints.catalogue import find_model, metadata_of
from han_viz.checkpoints.fingerprints import fingerprint, unpack_fingerprints
from han_viz.progress import Progress
from han_viz.results.explanation import shares
from han_viz.results.measures import hop_overlap
from han_viz.training import recipe as recipes
from han_viz.training import start
from han_viz.training.dataset import read_dataset
from han_viz.training.loop import Stop, Trainer
from han_viz.training.recipe import Recipe, for_little_data
from han_viz.training.watcher import Watcher
from tests.samples import reviews, write_rows
from tests.training.test_train import SMALL

QUICK = SMALL | {"batch_size": 32, "word2vec_epochs": 0}
ROWS = [*reviews(60)]


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(out="m.safetensors", rows=ROWS, recipe=None, **options):
        settings = QUICK | (recipe or {})
        return han_viz.train(pd.DataFrame(rows), out, recipe=settings, device="cpu", **options)

    return run


def same_weights(first, second):
    first, second = load_file(first), load_file(second)
    return all(first[key].equal(second[key]) for key in first)


def test_kept_epochs_change_nothing_and_each_holds_the_history_so_far(train, tmp_path, capsys):
    train("plain.safetensors")
    record = train(keep_epochs="a/b").metadata.training
    kept, history = sorted((tmp_path / "a/b").iterdir()), record["history"]
    assert [path.name for path in kept] == [f"m-epoch-0{n}.safetensors" for n in range(4)]
    assert same_weights("plain.safetensors", "m.safetensors")
    is_best = [same_weights(path, "m.safetensors") for path in kept]
    assert is_best == [n == record["best_epoch"] for n in range(4)]
    assert [line["loss"] is None for line in history] == [True, False, False, False]
    for n, about in enumerate(map(metadata_of, kept)):
        assert about.training["history"] == history[: n + 1]
        stored = about.figures["validation_accuracy"]
        assert stored == pytest.approx(history[n]["validation_accuracy"], abs=1e-4)
    before = [path.read_bytes() for path in kept]
    train(keep_epochs="a/b")  # the same run
    for other in {"epochs": 1}, {"seed": 5}, {"out": "n.safetensors"}, {"rows": ROWS[1:]}:
        capsys.readouterr()
        with pytest.raises(HanVizError, match="another run, such as m-epoch-00"):
            train(keep_epochs="a/b", **other)
        assert "Epoch" not in capsys.readouterr().err
    assert [path.read_bytes() for path in sorted((tmp_path / "a/b").iterdir())] == before
    with pytest.raises(HanVizError, match="Cannot write"):
        train(keep_epochs="plain.safetensors/below")
    with pytest.raises(HanVizError, match="one of the inputs"):
        train(keep_epochs="a/b", start_from=kept[3])
    with pytest.raises(HanVizError, match="is a file"):
        train(keep_epochs="plain.safetensors")


def test_seeds_share_the_split_and_the_vectors_and_out_is_the_best(train, tmp_path):
    settings = {"freeze_vectors": True, "seed": 4, "epochs": 1}
    train("plain.safetensors", recipe=settings)
    best = train(recipe=settings, seeds=2, keep_epochs="e").metadata
    paths = [tmp_path / f"m-seed-{seed}.safetensors" for seed in (4, 5)]
    assert [same_weights(path, "plain.safetensors") for path in paths] == [True, False]
    first, second = (han_viz.load(path).network.embedding.weight for path in paths)
    assert first.equal(second)
    found = [*map(metadata_of, paths)]
    assert [(m.training["recipe"]["seed"], m.training["split_seed"]) for m in found] == [
        (4, 4),
        (5, 4),
    ]
    assert best == max(found, key=lambda m: m.figures["validation_accuracy"])
    assert len([*tmp_path.glob("e/m-seed-[45]-epoch-0[01].safetensors")]) == 4
    with pytest.raises(HanVizError, match="Give 1 to 50"):
        train(seeds=0)


@pytest.mark.parametrize(("patience", "last", "best"), [(None, 6, 6), (2, 4, 2), (4, 6, 6)])
def test_early_stopping_is_opt_in(train, monkeypatch, patience, last, best):
    def snapshot(self, epoch, original=Trainer._snapshot):
        return original(self, epoch) | {
            "validation_score": ([0, 0.6, 0.8, 0.7, 0.7, 0.7, 0.9][epoch], -1.0)
        }

    monkeypatch.setattr(Trainer, "_snapshot", snapshot)
    record = train(epochs=6, patience=patience).metadata.training
    assert (record["history"][-1]["epoch"], record["best_epoch"]) == (last, best)


def test_a_stop_keeps_the_best_finished_epoch(train):
    class Impatient(Watcher):
        def track(self, items, title, total=None):
            for index, item in enumerate(items):
                if title == "Epoch 2" and index:
                    raise Stop
                yield item

    assert train(progress=Impatient(False), keep_epochs="e").metadata.training["best_epoch"] == 1
    assert same_weights("m.safetensors", "e/m-epoch-01.safetensors")


def test_a_validation_file_is_the_split_and_is_never_learnt_from(train, tmp_path, capsys):
    new = [{"text": f"zebra {row['text']}", "label": row["label"].upper()} for row in ROWS[:8]]
    held = write_rows(tmp_path / "held.jsonl", [*new, *ROWS[:2]])
    about = train(validation=held, epochs=1).metadata
    assert (about.training["training_texts"], about.training["validation_texts"]) == (58, 10)
    assert "zebra" not in about.vocabulary
    assert "left out rows 1, 2, since the same text" in capsys.readouterr().err
    for rows, cause in (ROWS, "also among those"), ([{"text": "a", "label": "odd"}], "'odd'"):
        with pytest.raises(HanVizError, match=cause):
            train(validation=pd.DataFrame(rows))


def test_labels_are_counted_and_odd_rows_are_mentioned(train, capsys):
    spellings = ["0", "1", "0.0", "1\u200b"]
    rows = [row | {"label": spellings[index % 4]} for index, row in enumerate(ROWS)]
    rows += [{"text": "정말 좋은 영화", "label": "1"}] * 2 + [{"text": "10/10", "label": "l"}]
    assert train(rows=rows, epochs=1).labels == ("0", "1", "l")
    said = capsys.readouterr().err
    before = said[: said.index("Epoch 1")]
    assert "3 labels: '1' (32), '0' (30), 'l' (1)." in before
    assert "hardly be learnt or validated: 'l' (1)." in before
    assert "2 rows look Korean" in before
    assert "a linear classifier scores" in said
    with pytest.warns(UserWarning, match="fewer than 5 rows"):
        train(rows=[*ROWS, rows[-1]], epochs=1, progress=False)


def soft_targets(rows, **keys):
    frame, recipe = pd.DataFrame(rows), Recipe(**keys)
    return read_dataset(frame, (), None, ("text", "label"), recipe, Progress(False)).soft_targets


def test_soft_labels_and_weights_are_what_is_learnt(train):
    flipped = [
        row | {"probability_good": (p := 0.125 + 0.75 * (i % 2)), "probability_bad": 1 - p, "w": 2}
        for i, row in enumerate(ROWS)
    ]
    assert soft_targets(flipped, soft_labels=True)[0] == [0.875, 0.125]
    assert soft_targets(flipped, weight_column="w")[0] == [0, 2]
    assert soft_targets(flipped, soft_labels=True, weight_column="w")[0] == [1.75, 0.25]
    history = train(rows=flipped, recipe={"soft_labels": True, "epochs": 15}).metadata.training[
        "history"
    ]
    assert history[-1]["validation_accuracy"] < 0.2  # which goes by the labels
    weightless = train(rows=[row | {"w": 0} for row in ROWS], recipe={"weight_column": "w"})
    assert weightless.metadata.training["history"][1]["loss"] == 0
    with pytest.raises(HanVizError, match="no column 'probability_bad'"):
        soft_targets(ROWS, soft_labels=True)
    for bad in "-1", "nan", "many":
        with pytest.raises(HanVizError, match="give w a number"):
            soft_targets([row | {"w": bad} for row in ROWS], weight_column="w")


def test_neutral_texts_get_no_guide_and_hide_the_buried_ones(train, monkeypatch):
    seen, fit = [], Trainer.fit
    monkeypatch.setattr(Trainer, "fit", lambda s, *a: seen.extend(s.examples) or fit(s, *a))
    rows = [*ROWS, *({"text": f"the shop opens on day {n}", "label": "none"} for n in range(10))]
    keys = {"neutral_label": "None", "guide": 0.1, "buried_opinions": 20, "epochs": 1}
    shop = train(rows=rows, recipe=keys).metadata.vocabulary.index("shop")
    assert all(bool(each.guide.any()) != bool(each.soft_targets[2]) for each in seen[:-20])
    assert all(shop in each.text.ids for each in seen[-20:])
    with pytest.raises(HanVizError, match="neutral_label, 'meh'"):
        train(recipe={"neutral_label": "meh"})


PRAISE = (
    "superb wonderful excellent brilliant delightful fantastic marvelous terrific amazing great"
)
BLAME = "awful terrible dreadful horrible boring pathetic lousy worthless dull atrocious"
OPINIONS = [
    {"text": f"It was {word}.", "label": label}
    for label, words in enumerate([BLAME, PRAISE])
    for word in words.split()
] + [{"text": "A waste of time.", "label": 0}, {"text": "I loved it.", "label": 1}]


def test_auto_takes_a_model_that_knows_the_task_and_none_that_does_not(
    tmp_path, capsys, monkeypatch
):
    monkeypatch.setattr(start, "bundled_models", lambda: {"han-en": find_model("han-en")})

    def auto(rows, **recipe):
        out = tmp_path / "m.safetensors"
        return han_viz.train(
            pd.DataFrame(rows), out, start_from="auto", recipe=recipe, device="cpu"
        )

    assert auto(OPINIONS, epochs=1).metadata.training["from"] == "han-en"
    assert "Starting from han-en. What it has learnt" in capsys.readouterr().err

    words = {"a": "zorblat", "b": "quenfy", "c": "miskrel"}
    rows = [{"text": f"it has {i} {w}", "label": k} for i in range(15) for k, w in words.items()]
    model = auto(rows, mixtures=150)
    assert "Starting from no model" in capsys.readouterr().err
    assert "from" not in model.metadata.training
    assert [model.explain(f"it has 99 {word}").label for word in words.values()] == [*words]


def test_a_plain_call_chooses_its_start_and_none_takes_word2vec(tmp_path, monkeypatch):
    monkeypatch.setattr(start, "bundled_models", lambda: {"han-en": find_model("han-en")})
    data, out = pd.DataFrame(OPINIONS), tmp_path / "m.safetensors"
    chosen = han_viz.train(data, out, epochs=1).metadata
    assert (chosen.training["from"], chosen.guided) == ("han-en", True)
    plain = han_viz.train(data, out, epochs=1, start_from="none").metadata
    assert "from" not in plain.training
    assert (plain.training["recipe"]["linear_vectors"], plain.guided) == (False, False)


def test_a_plain_sase_keeps_its_hops_apart_and_off_the_punctuation(tmp_path, monkeypatch):
    monkeypatch.setattr(start, "bundled_models", dict)
    model = han_viz.train(pd.DataFrame(ROWS), tmp_path / "m", arch="sase", hops=3)
    seen = model.explain("the film has a lovely boat and two dogs at night. We saw it 2 times.")
    assert len(seen.hops) == 3
    assert hop_overlap(seen.hops) < 0.35
    assert max(zip(shares(seen), (token.form for token in seen.tokens), strict=True))[1] == "lovely"


def test_a_given_penalty_is_the_papers_way_and_is_for_sase_alone(train):
    recipe = recipes.for_clear_attention(Recipe(arch="sase", penalty=0), 500, "none")
    assert (recipe.guide, recipe.overlap) == (0, 0)
    with pytest.raises(HanVizError, match="Only SASE"):
        train(penalty=0)


def test_it_says_when_no_epoch_beats_the_start(train, monkeypatch):
    def snapshot(self, epoch, original=Trainer._snapshot):
        return original(self, epoch) | {"validation_score": (0.9 - epoch / 10, -1.0)}

    first = train("first.safetensors").metadata
    monkeypatch.setattr(Trainer, "_snapshot", snapshot)
    with pytest.warns(UserWarning, match="The model is unchanged: no epoch did better than first"):
        model = train(
            rows=[*reviews(60, seed=1)],
            recipe={"new_words": 0},
            start_from="first.safetensors",
            progress=False,
        )
    assert same_weights("m.safetensors", "first.safetensors")
    assert model.description == "Unchanged from first."
    assert model.metadata.learnt_from == first.learnt_from


def test_a_checkpoint_knows_its_training_texts_and_those_of_its_start(train):
    def hashes(rows):
        return {fingerprint(row["text"]) for row in rows}

    first = train("first.safetensors", ROWS[:50], validation=pd.DataFrame(ROWS[50:]), epochs=1)
    assert unpack_fingerprints(first.metadata.learnt_from) == hashes(ROWS[:50])
    new = [row | {"text": f"zebra {row['text']}"} for row in ROWS]
    options = {"validation": pd.DataFrame(new[50:]), "start_from": "first.safetensors"}
    second = train(rows=new[:50], recipe={"guide": 0.1, "epochs": 1}, **options)
    assert unpack_fingerprints(second.metadata.learnt_from) == hashes(ROWS[:50] + new[:50])


def test_a_model_lends_its_word_vectors_alone_to_the_other_network(train, bundled):
    model = train(vectors="han-en", arch="sase", recipe={"freeze_vectors": True, "epochs": 1})
    theirs = bundled("han-en").network.embedding.weight
    assert model.architecture == "sase"
    assert model.network.embedding.weight[: len(theirs)].equal(theirs)


def test_the_settings_for_little_data_yield_to_the_users_and_leave_large_files_alone():
    assert for_little_data(Recipe(epochs=9), 200, "none").epochs == 9
    assert for_little_data(Recipe(), 10_000, "model") == Recipe()
