import json
import shutil
from dataclasses import replace
from statistics import stdev

import pytest
from scipy.spatial.distance import jensenshannon
from scipy.stats import spearmanr

import han_viz
from han_viz import HanVizError
from han_viz.render.draw import draw
from han_viz.results.comparison import compare, compare_many
from han_viz.results.explanation import ModelInfo
from han_viz.results.series import in_natural_order, series_numbers
from tests.results.test_comparison import letters, shades, weighed, written
from tests.samples import AWKWARD, FROZEN

ROWS = (0.4, 0.3, 0.2, 0.1), (0.7, 0.1, 0.1, 0.1), (0.5, 0.05, 0.15, 0.3)


def epochs():
    return [
        letters(
            *row,
            model=ModelInfo(f"epoch-{index}"),
            label="good" if sure > 0.5 else "bad",
            probabilities={"bad": 1 - sure, "good": sure},
        )
        for index, (row, sure) in enumerate(zip(ROWS, (0.25, 0.375, 0.75), strict=True))
    ]


def test_the_figures_of_a_worked_case():
    many = compare_many(iter(epochs()))
    assert (many.label, many.probabilities) == ("good", (0.25, 0.375, 0.75))
    assert compare_many(epochs(), ordered=False).label == "bad"
    assert many.attention.mean == pytest.approx([sum(c) / 3 for c in zip(*ROWS, strict=True)])
    assert many.attention.spread == pytest.approx([*map(stdev, zip(*ROWS, strict=True))])
    assert (many.attention.agreed, many.evidence) == ((0,), None)
    for index, row in enumerate(ROWS):
        assert many.from_uniform[index] == pytest.approx(jensenshannon(row, [0.25] * 4, 2))
        assert many.jensen_shannon[index] == pytest.approx([jensenshannon(row, r, 2) for r in ROWS])
        expected = [spearmanr(row, other).statistic for other in ROWS]
        assert many.attention.rank_correlation[index] == pytest.approx(expected)
    frame = many.to_frame()
    table = frame.pivot(index="model", columns="token", values="share")
    assert table.loc["epoch-2"].tolist() == pytest.approx(ROWS[2])
    fields = json.loads(many.to_json())
    assert fields["attention"]["mean"] == [*many.attention.mean]
    assert han_viz.Explanation.from_json(json.dumps(fields["explanations"][1])).label == "bad"


def test_two_models_also_have_a_difference():
    two = compare_many(epochs()[:2], ordered=False)
    assert two.attention.difference == pytest.approx([-0.3, 0.2, 0.1, 0])
    assert two.pair == compare(*epochs()[:2])
    three = compare_many(epochs())
    assert (three.pair, three.attention.difference) == (None, None)


def test_a_flat_model_agrees_on_no_word():
    assert compare_many([letters(0.5, 0.5), letters(0.9, 0.1)]).attention.agreed == ()


def test_three_cuts_are_joined_and_repeated_names_told_apart():
    cuts = [(0, 2, 0.5), (2, 4, 0.25), (5, 6, 0.25)], [(0, 1, 0.5), (1, 3, 0.5)], [(5, 6, 1)]
    many = compare_many([written("abcd e", cut) for cut in cuts])
    assert (many.units, many.names) == (((0, 4), (5, 6)), ("model", "model (2)", "model (3)"))
    assert many.attention.values == ((0.75, 0.25), (1, 0), (0, 1))


def test_evidence_follows_the_last_verdict_whatever_each_was_for():
    many = compare_many([weighed(1, -2, target="bad"), weighed(3, 4, target="good")])
    assert (many.label, many.evidence.values) == ("good", ((-1, 2), (3, 4)))
    assert many.evidence.agreed == (1,)
    mixed = compare_many([weighed(1, -2, method="gradients"), weighed(3, 4)], ordered=False)
    assert mixed.evidence is None
    assert "answers different questions" in han_viz.to_html(mixed)


@pytest.mark.parametrize(
    ("given", "cause"),
    [
        ([letters(1)], "from 2 to 50 models to compare, not 1"),
        ([letters(1)] * 51, "not 51"),
        (["han-en", "sase-en"], "a list of Explanations"),
        (None, "a list of Explanations"),
        ([letters(1), letters(1), letters(0.5, 0.5)], "different texts"),
    ],
)
def test_what_cannot_be_compared_is_refused(given, cause):
    with pytest.raises(HanVizError, match=cause):
        compare_many(given)


def test_every_frame_is_on_one_scale():
    drawing = draw(compare_many(epochs()))
    assert shades(drawing) == [[round(share / 0.7, 2) for share in row] for row in ROWS]


def test_in_no_order_the_picture_is_the_mean_with_its_spread():
    many = compare_many(epochs(), ordered=False)
    drawing, measure = draw(many), many.attention
    assert shades(drawing)[-1] == [round(mean / 0.7, 2) for mean in measure.mean]
    spread = drawing.panels[-1].layers["text"].spread
    assert spread[:2] == pytest.approx([each / max(measure.spread) for each in measure.spread[:2]])
    assert "Verdicts: bad 2, good 1." in drawing.finding


@pytest.mark.parametrize("ordered", [True, False])
def test_markup_stays_text(bundled, ordered):
    seen = replace(bundled("han-en").explain(AWKWARD), model=ModelInfo("'><i>x</i>"))
    many = compare_many([seen, seen], ordered=ordered)
    for page in (han_viz.to_html(many), many._repr_html_()):
        assert ("<i>x" in page, "<i>ok" in page) == (False, False)


def test_names_are_put_in_natural_order():
    assert in_natural_order(["e10", "E2", "e1", "10", "b"]) == ["10", "b", "e1", "E2", "e10"]
    assert series_numbers(["v2-epoch-01", "v2-epoch-10"]) == ["1", "10"]
    assert series_numbers(["han-1", "sase-1"]) is None


def test_the_command_takes_a_folder_a_pattern_or_a_shells_listing(cli, tmp_path):
    (tmp_path / "run").mkdir()
    listing = [f"run/epoch-{number}.safetensors" for number in (1, 10, 2)]
    for name in listing:
        shutil.copy(FROZEN / "checkpoint-1-han.safetensors", name)
    flags = "--text", "A lovely film. We saw it.", "--method", "contribution"
    for models in (["run"], listing, ["run/epoch-*.safetensors"]):
        fields = json.loads(cli("compare-many", *models, *flags, "--format", "json").out)
        assert fields["names"] == ["epoch-1", "epoch-2", "epoch-10"]
        assert len(fields["evidence"]["values"]) == 3
    printed = cli("compare-many", "run", *flags, "--unordered").out
    assert ("by contribution" in printed, "distance: 0.00" in printed) == (True, True)
    assert "No file matches" in cli("compare-many", "run/seed-*", *flags, status=2).err
    assert "not 1" in cli("compare-many", listing[0], *flags, status=2).err
    refusal = cli("compare-many", "run", *flags, "--format", "json", "-o", listing[0], status=2)
    assert "one of the inputs" in refusal.err
