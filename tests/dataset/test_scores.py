import json
import pickle

import numpy as np
import pandas as pd
import pytest
import torch
from plotly.graph_objects import Figure
from scipy.stats import binomtest
from sklearn import metrics

import han_viz
from han_viz import HanVizError
from han_viz.checkpoints.fingerprints import fingerprints
from han_viz.data import scoring
from han_viz.labels import match_labels
from han_viz.model import StoredModel, predict_each
from han_viz.models import batch_loop
from han_viz.render.score_charts import report_figure
from han_viz.results.explanation import shares
from han_viz.results.intervals import share_of
from han_viz.results.tally import Tally
from tests.dataset.samples import counting

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

FRAME = pd.DataFrame(
    {
        "review": [
            "A superb film.",
            "An awful film <x>",
            None,
            "Awful, and dull.",
            "A film.",
            "Fine.",
        ],
        "stars": [5, 4, 1, 1, 3, None],
    },
    index=[*"abcdaf"],
)
KOREAN = "환불해 주세요. 쓰레기입니다."


def labelled(*rows):
    return pd.DataFrame(rows, columns=["text", "label"])


def test_predict_keeps_a_frames_index_types_and_missing_texts(bundled, tmp_path):
    model = bundled("han-en")
    found = han_viz.predict(FRAME, model)
    pd.testing.assert_frame_equal(found[["review", "stars"]], FRAME)
    assert [*found.columns[2:]] == ["prediction", "probability_negative", "probability_positive"]
    assert found.loc["c"].isna().tolist() == [True, False, True, True, True]
    (alone,) = model.predict([FRAME.review["d"]])
    assert [*found.loc["d"]][2:] == ["negative", *map(pytest.approx, alone.values())]
    FRAME.to_csv(tmp_path / "a.csv", index=False)
    from_file = han_viz.predict(tmp_path / "a.csv", model)
    pd.testing.assert_frame_equal(from_file.iloc[:, 2:], found.iloc[:, 2:].reset_index(drop=True))
    assert han_viz.predict(found, model).columns[2] == "prediction (input)"
    with pytest.raises(HanVizError, match="is a list"):
        han_viz.predict(["A film."], model)
    with pytest.raises(HanVizError, match="and then a Model"):
        han_viz.predict(FRAME, "han-en")


def test_the_default_is_the_everyday_model_of_the_texts_language(cli, tmp_path):
    assert han_viz.predict(FRAME).attrs["model"] == "han-en-everyday"
    labelled((KOREAN, 0), ("정말 맛있어요", 1)).to_csv(tmp_path / "a.csv", index=False)
    assert json.loads(cli("evaluate", "a.csv", "--json").out)["model"] == "han-ko-everyday"


def test_a_row_in_another_language_has_no_prediction_and_a_table_of_them_is_refused(bundled):
    model, rows = bundled("han-en"), [("A superb film.", 1), (KOREAN, 0), ("An awful film.", 0)]
    with pytest.warns(UserWarning, match="row 2: not in the language of han-en"):
        found = han_viz.predict(labelled(*rows), model)
    assert found.prediction.isna().tolist() == [False, True, False]
    report = han_viz.evaluate(labelled(*rows), model)
    assert (report.accuracy, report.unread_lines) == (pytest.approx(2 / 3), (2,))
    known = han_viz.predict(labelled(("The pizza was tasty.", 1)), counting("ko"))
    assert known.attrs["notices"] == ["The texts look English, and counting reads Korean."]
    sorted_by_language = labelled(*[rows[0]] * 300, *[rows[1]] * 900)
    for function in (han_viz.predict, han_viz.evaluate):
        with pytest.raises(HanVizError, match="For Korean, use han-ko-everyday"):
            function(sorted_by_language, model)


@pytest.mark.parametrize("progress", [False, True])
def test_notices_reach_the_result_and_the_user_whatever_progress_is(progress, capsys, recwarn):
    model = counting()
    model.caution = "Its vocabulary was guessed."
    report = han_viz.evaluate(FRAME, model, progress=progress)
    said = capsys.readouterr().err + " ".join(str(each.message) for each in recwarn)
    for notice in (
        "counting: Its vocabulary was guessed.",
        "No prediction for row 3",
        "1 = negative, 4 = positive, 5 = positive",
        "1 row is left out of the score, having the middle rating (3)",
        "having no label: row 6",
    ):
        for door in (said, " ".join(report.notices), report.to_json(), report._repr_html_()):
            assert notice in door
    assert "guessed" in han_viz.predict(FRAME, model).attrs["notices"][0]
    assert "guessed" in han_viz.compare_models(FRAME, counting(), model).notices[-1]


def test_macro_f1_is_over_the_labels_that_the_file_has():
    rows = [("It was awful.", 0)] * 4 + [("It was superb.", 1)] * 3 + [("It is a film.", 1)]
    report = han_viz.evaluate(labelled(*rows), counting())
    assert report.macro_f1 == pytest.approx((1 + 6 / 7) / 2)
    assert report.scores().f1.isna().tolist() == [False, True, False]


def test_three_stars_are_left_out_and_counted_unless_the_user_maps_them():
    rows = labelled(("It was awful.", 1), ("It was tasty.", 3), ("It was superb.", 5))
    report = han_viz.evaluate(rows, counting())
    assert (report.count, report.accuracy, report.left_out) == (2, 1, {"3": 1})
    mapped = han_viz.evaluate(rows, counting(), label_map={"3": "neutral"})
    assert (mapped.count, mapped.accuracy) == (3, pytest.approx(2 / 3))


def test_a_model_is_not_scored_on_the_rows_that_it_learnt_from(bundled):
    start, learnt = bundled("han-en"), fingerprints(["A  SUPERB film."], fingerprints(["Awful."]))
    model = StoredModel(
        "mine", start.metadata.model_copy(update={"learnt_from": learnt}), start.network
    )
    rows = labelled(("A superb film.", 1), ("Awful.", 0), ("An awful, boring film.", 1))
    report = han_viz.evaluate(rows, model)
    assert (report.count, report.accuracy, report.training_rows) == (1, 0, 2)
    assert "2 rows are left out of the score, since mine was trained on them." in report.notices
    assert han_viz.evaluate(rows, model, training_rows=True).count == 3
    with pytest.raises(HanVizError, match="trained on every labelled row"):
        han_viz.evaluate(rows[:2], model)


def test_the_errors_that_are_kept_are_the_most_confident_of_all(monkeypatch):
    monkeypatch.setattr(scoring, "MAX_KEPT_ERRORS", 2)
    rows = [(f"The film was{' awful' * count}.", 1) for count in (1, 2, 1, 4, 3)]
    with pytest.warns(UserWarning, match="2 most confident of 5 errors"):
        assert [*han_viz.evaluate(labelled(*rows), counting()).errors().index] == [3, 4]


def test_a_report_has_tables_pictures_and_files(bundled, tmp_path):
    report = han_viz.evaluate(FRAME, bundled("han-en"))
    assert (report.count, report.accuracy, report.left_out) == (4, 0.5, {"3": 1})
    assert (report.unread_lines, report.unlabelled_lines) == ((3,), (6,))
    assert report.accuracy_interval == pytest.approx(binomtest(2, 4).proportion_ci(method="wilson"))
    assert report.confusion().to_numpy().tolist() == [[1, 0], [1, 1]]
    assert [*report.scores().loc["positive"]] == [2, 1, 0.5, pytest.approx(2 / 3)]
    assert report.errors().label.to_dict() == {"b": "positive", "c": "negative"}
    assert Figure(report_figure(report, "confusion")).data[0].text == (["1", "0"], ["1", "1"])
    assert Figure(report_figure(report, "distribution")).data[0].x == (2, 1)
    assert sum(Figure(report_figure(report, "calibration")).data[0].customdata) == 3
    copy = pickle.loads(pickle.dumps(report))
    assert (copy, copy.to_json()) == (report, report.to_json())
    han_viz.export(report, tmp_path / "a.html")
    page = (tmp_path / "a.html").read_text("utf-8")
    assert "awful film &lt;x&gt;" in page
    assert "50.0%" in page
    han_viz.export(report, tmp_path / "a.tex")
    assert r"positive & 2 & 100.0\% & 50.0\% & 66.7\%" in (tmp_path / "a.tex").read_text("utf-8")


def test_telling_words_have_their_mean_attention_or_contribution(bundled):
    model, texts = bundled("han-en"), ["The film is awful, the worst.", "An awful film."]
    rows = labelled(*zip(texts, [0, 1], strict=True), ("The cast is superb.", 1))
    report, seen = (
        han_viz.evaluate(rows, model),
        [model.explain(text, method="contribution") for text in texts],
    )
    places = [[token.form for token in each.tokens].index("awful") for each in seen]
    lifts = [shares(each)[at] * len(each.tokens) for each, at in zip(seen, places, strict=True)]
    effects = [each.tokens[at].evidence for each, at in zip(seen, places, strict=True)]
    for kind, values in (("attention", lifts), ("contribution", effects), ("errors", effects[1:])):
        mean = pytest.approx(np.mean(values), rel=1e-3)
        assert [*report.words(kind).iloc[0]] == ["negative", "awful", mean, len(values)]


def test_the_command_takes_1_for_one_star_in_a_sorted_file(cli, tmp_path):
    rows = [("It was awful.", 1)] * 250 + [("Superb.", 5), ("Awful.", 4), ("So it is.", 3)]
    labelled(*rows).to_csv(tmp_path / "a.csv", index=False)
    command = "evaluate", "a.csv", "--model", "han-en"
    printed = cli(*command, "--json", "-o", "a.html")
    assert json.loads(printed.out)["confusion"]["negative"]["negative"] == 250
    assert "1 = negative, 4 = positive, 5 = positive" in printed.err
    assert "Accuracy of han-en" in (tmp_path / "a.html").read_text("utf-8")
    errors = cli(*command, "--table", "errors").out.splitlines()
    assert errors[1].startswith("253,Awful.,positive,neg")
    assert "on 251 texts: accuracy 100.00%" in cli(*command, "--label-map", "4=").out
    assert "on 7 texts" in cli(*command, "--limit", 7).out
    assert "knows only" in cli(*command, "--label-map", "4=nice", status=2).err
    labelled(("So it is.", "x"), ("So it was.", "y")).to_csv(tmp_path / "a.csv", index=False)
    assert "has the labels x, y, but" in cli(*command, status=2).err


def test_batches_that_run_side_by_side_keep_their_order_and_read_little_ahead(bundled, monkeypatch):
    model, threads = bundled("han-en"), torch.get_num_threads()
    texts = [f"A {'very ' * n}{'dull' if n % 3 else 'fine'} film." for n in range(19)]
    together = model.predict(texts)
    monkeypatch.setattr(batch_loop, "_TEXTS_AT_ONCE", 2)
    torch.set_num_threads(2)
    try:
        found = predict_each(model, remaining := iter(["", *texts, *[""] * 20]))
        assert isinstance(next(found), HanVizError)
        assert [next(found) for _ in texts] == [pytest.approx(p, abs=1e-5) for p in together]
        assert len([*remaining]) > 10
        assert ({*map(type, found)}, torch.get_num_threads()) == ({HanVizError}, 2)
    finally:
        torch.set_num_threads(threads)


def test_two_models_are_compared_over_a_table(bundled, cli, tmp_path):
    han, sase = bundled("han-en"), bundled("sase-en")
    found, texts = han_viz.compare_models(FRAME, han, sase), FRAME.review.dropna()
    pairs = [han_viz.compare(han.explain(text), sase.explain(text)) for text in texts]
    assert (found.count, found.pictured, found.unread_lines) == (5, 5, (3,))
    assert found.same_verdict == sum(pair.same_label for pair in pairs) / 5
    assert found.jensen_shannon == pytest.approx(sum(pair.jensen_shannon for pair in pairs) / 5)
    gaps = [
        abs(p.first.probabilities["positive"] - p.second.probabilities["positive"]) for p in pairs
    ]
    assert [*found.to_frame().verdict_gap] == pytest.approx(sorted(gaps)[::-1], abs=1e-5)
    assert "awful film &lt;x&gt;" in found._repr_html_()
    FRAME.to_csv(tmp_path / "a.csv")
    printed = cli("evaluate", "a.csv", "--model", "han-en", "--against", "han-en", "--limit", 2)
    assert "same verdict on 100.0%. Their attention on 2: rank correlation 1.00" in printed.out


@pytest.mark.parametrize(
    ("theirs", "expected"),
    [
        ("0 1", "- +"),
        ("0.0 1.0", "- +"),
        ("POS Neg neu", "+ - ="),
        ("긍정 부정 중립 spam", "+ - = ?"),
        ("-1 0 1", "- = +"),
        ("0 1 2", "- = +"),
        ("0 4", "- +"),
        ("0 1 2 3 4", "- - ? + +"),
        ("1 2 3 4 5점", "- - ? + +"),
        ("1 2", "? ?"),
        ("1 2 3 4", "? ? ? ?"),
        ("0 1 10", "? ? ?"),
    ],
)
def test_labels_are_matched_by_name_by_sentiment_or_on_a_usual_scale(theirs, expected):
    for ours in (["negative", "neutral", "positive"], ["부정", None, "긍정"]):
        found = match_labels(theirs.split(), [*filter(None, ours)])
        meanings = dict(zip("-=+", ours, strict=True))
        assert [*found.values()] == [*map(meanings.get, expected.split())]


def test_a_name_beats_a_scale_and_the_user_beats_both():
    assert match_labels(["1.0", "0"], ["1", "negative"]) == {"1.0": "1", "0": None}
    found = match_labels(["0", "1"], ["negative", "positive"], {"0.0": "POS", "1": None})
    assert found == {"0": "positive", "1": None}


def test_the_tally_gives_the_figures_of_the_rows_themselves():
    chance, tally = np.random.default_rng(0), Tally()
    truth, found = chance.choice([*"abc"], 300), chance.dirichlet([1] * 4, 300)
    for label, row in zip(truth, found, strict=True):
        tally.add(label, dict(zip("abcd", row, strict=True)))
    predicted = np.array([*"abcd"])[found.argmax(1)]
    assert tally.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    expected = metrics.f1_score(truth, predicted, labels=[*"abc"], average="macro")
    assert tally.macro_f1 == pytest.approx(expected)


def test_an_unread_text_is_an_error_and_has_no_part_in_calibration():
    tally, sure, unsure = Tally(), {"a": 0.9, "b": 0.1}, {"a": 0.45, "b": 0.55}
    for label, found in zip("aabbb", [sure, sure, sure, unsure, None], strict=True):
        tally.add(label, found)
    assert tally.accuracy == 0.6
    assert tally.scores["b"] == (3, 1, pytest.approx(1 / 3), 0.5)
    assert tally.calibration_error == pytest.approx((3 * (0.9 - 2 / 3) + 0.45) / 4)


@pytest.mark.parametrize(("count", "total"), [(0, 3), (3, 3), (1, 1), (17, 64), (510, 2000)])
def test_a_shares_interval_is_scipys(count, total):
    expected = binomtest(count, total).proportion_ci(method="wilson")
    assert share_of(count, total) == pytest.approx((count / total, *expected), abs=1e-12)
