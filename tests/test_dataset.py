import gzip
import json

import numpy as np
import pytest
from markupsafe import Markup
from sklearn import metrics
from streamlit.testing.v1 import AppTest

from han_viz import HanVizError
from han_viz.data.findings import Filter, Findings, Scored
from han_viz.data.predictions import Predictions
from han_viz.data.table import Row
from han_viz.labels import match_labels
from han_viz.model import StoredModel
from han_viz.results.explanation import shares
from han_viz.results.report import Tally
from han_viz.ui.views.dataset import choices
from han_viz.ui.views.dataset.sheet import Sheet

TEXTS = {
    "The film is superb, the best of the year.": "1",
    "The cast is superb. I loved the film.": "0",
    "The film is awful, the worst of the year.": "0",
    "The plot is awful and the film is boring.": "1",
    "": "1",
    "An awful film.": "",
}
ROWS = [Row(line, text, label, []) for line, (text, label) in enumerate(TEXTS.items())]
SENTIMENT = {"0": "negative", "1": "positive"}


def finished(model):
    run = Predictions(model, [*TEXTS])
    run.finish(print)
    return run


def test_a_stopped_run_goes_on_and_gives_the_librarys_numbers(bundled):
    model, texts, reports = bundled("sase-en"), [*TEXTS] * 100, []
    run = Predictions(model, texts)
    with pytest.raises(ZeroDivisionError):
        run.finish(lambda share: 1 / 0)
    run.finish(reports.append)
    assert reports == [1]
    for row in (0, 595, 599):
        assert run.of(row) == pytest.approx(model.explain(texts[row]).probabilities, abs=1e-5)
    assert run.of(4) is None


def test_top_words_are_the_attended_and_not_the_common(bundled):
    model = bundled("han-en")
    negative, positive = finished(model).top_words()
    assert [(words[0].form, words[0].texts) for words in (negative, positive)] == [
        ("awful", 3),
        ("superb", 2),
    ]
    lifts = [shares(seen)[3] * len(seen.tokens) for seen in map(model.explain, [*TEXTS][:2])]
    assert positive[0].weight == pytest.approx(sum(lifts) / 2, rel=1e-3)


def test_filters(bundled):
    findings = Findings(Scored(finished(bundled("han-en")), ROWS, SENTIMENT))
    assert findings.first.tally.accuracy == 2 / 5
    assert sorted(findings.kept(Filter("errors"))) == [1, 3, 4]
    assert sorted(findings.kept(Filter("confident"))) == [1, 3]
    assert [*findings.kept(Filter("unread"))] == [4]
    assert [*findings.kept(Filter(cell=(0, 1)))] == [1]
    assert [*findings.kept(Filter(word=(0, "awful"), search=" FILM is "))] == [2, 3]
    assert [*findings.kept(Filter(sort="text", descending=True))] == [3, 0, 2, 1, 5, 4]
    counts = {"all": 3, "errors": 1, "confident": 1, "unscored": 1, "unread": 0}
    assert findings.counts(Filter("errors", "awful")) == counts


def test_telling_words_are_the_mean_contributions_to_the_verdicts(bundled):
    model = bundled("han-en")
    findings = Findings(Scored(finished(model), ROWS, SENTIMENT))

    def effect(row, form):
        seen = model.explain([*TEXTS][row], method="contribution")
        return next(token.evidence for token in seen.tokens if token.form == form)

    mean = pytest.approx(sum(effect(row, "awful") for row in (2, 3, 5)) / 3, rel=1e-3)
    assert findings.words("contribution")[0][0] == ("awful", mean, 3)
    behind = {word.form: word[1:] for word in findings.words("errors")[1]}
    assert behind["superb"] == (pytest.approx(effect(1, "superb"), rel=1e-3), 1)
    assert "best" not in behind


@pytest.mark.parametrize(
    ("labels", "meanings", "expected"),
    [
        (["Negative", "Positive"], {}, []),
        (["a", "b"], {"0": "b", "1": "a"}, [0, 1, 2, 3, 5]),
        (["a", "b"], {}, None),
    ],
)
def test_two_models_disagree_by_name_or_through_the_files_labels(
    bundled, labels, meanings, expected
):
    model = bundled("han-en")
    other = StoredModel(
        "other", model.metadata.model_copy(update={"labels": labels}), model.network
    )
    both = Scored(finished(model), ROWS, SENTIMENT), Scored(finished(other), ROWS, meanings)
    differ = Findings(*both).disagreements
    assert (None if differ is None else differ.nonzero()[0].tolist()) == expected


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
        ("1 2 3 4 5점", "- - = + +"),
        ("1 2", "? ?"),
        ("1 2 3 4", "? ? ? ?"),
        ("0 1 10", "? ? ?"),
    ],
)
def test_labels_are_matched_by_name_by_sentiment_or_on_a_usual_scale(theirs, expected):
    for ours in (["negative", "neutral", "positive"], ["부정", None, "긍정"]):
        found = match_labels(theirs.split(), [*filter(None, ours)])
        assert [*found.values()] == [
            dict(zip("-=+", ours, strict=True)).get(e) for e in expected.split()
        ]


def test_a_name_beats_a_scale_and_the_user_beats_both():
    assert match_labels(["1.0", "0"], ["1", "negative"]) == {"1.0": "1", "0": None}
    found = match_labels(["0", "1"], ["negative", "positive"], {"0.0": "POS", "1": None})
    assert found == {"0": "positive", "1": None}


def test_the_tally_gives_scikit_learns_figures():
    chance, tally = np.random.default_rng(0), Tally()
    truth, found = chance.choice([*"abc"], 300), chance.dirichlet([1] * 4, 300)
    for label, row in zip(truth, found, strict=True):
        tally.add(label.upper(), dict(zip("abcd", row, strict=True)))
    tally.add("left out", {"a": 1})
    tally = tally.renamed({"A": "a", "B": "b", "C": "c"})
    predicted = np.array([*"abcd"])[found.argmax(1)]
    assert tally.accuracy == pytest.approx(metrics.accuracy_score(truth, predicted))
    assert tally.macro_f1 == pytest.approx(metrics.f1_score(truth, predicted, average="macro"))


@pytest.mark.parametrize("end", [b"\n", b"\r\n", b"\r"])
def test_the_page_measures_a_file_as_it_unpacks(end):
    with pytest.raises(HanVizError, match="5,000,000 lines"):
        Sheet("a", gzip.compress(end * 5_000_001, 1))


def dataset_page():
    from han_viz.ui.views.dataset.page import dataset_page

    dataset_page(print)


@pytest.fixture
def page(app):
    def drop(name, data):
        page = AppTest.from_function(dataset_page, default_timeout=120).run()
        page.file_uploader[0].set_value((name, data, "text/csv")).run()
        assert not page.exception
        return page

    return drop


def said(page):
    assert not page.exception
    parts = (json.loads(part.proto.json or "{}") for part in page.get("bidi_component"))
    return " ".join(Markup(part.get("markup", "")).striptags() for part in parts)


def test_the_page_keeps_a_correction_for_every_model_and_works_nothing_out_twice(page, monkeypatch):
    rows = "A superb film.,0\nAn awful film.,1\nThe best cast.,0\nA film.,neutral\nSo it is.,\n"
    page = page("a.csv", f"text,label\n{rows}".encode())
    page.selectbox("first-model").select("han-en").run()
    assert "0 = negative, 1 = positive" in said(page)
    assert "1 row is left out of the score" in said(page)
    assert "having no label: row 6" in said(page)
    page.selectbox("meaning-0-0").select("positive").run()
    page.selectbox("meaning-0-1").select("negative").run()
    page.selectbox("second-model").select("sase-en").run()
    page.toggle("compares-pictures").set_value(True).run()
    assert "0 = positive, 1 = negative" in said(page)
    assert "Accuracy of han-en100.0%" in said(page)
    assert "Accuracy of sase-en100.0%" in said(page)
    assert "correlation over 5 texts" in said(page)
    page.selectbox("first-model").select("sase-en").run()
    assert "Accuracy of sase-en100.0%" in said(page)
    assert page.session_state.sheet.frame().iloc[3].to_dict() == {
        "text": "A film.",
        "label": "neutral",
    }

    for name in ("findings.explainer_of", "table.Table.records", "predictions.encode"):
        monkeypatch.setattr(f"han_viz.data.{name}", None)
    page.text_input("texts-search").set_value("superb").run()
    assert "Row 2" in page.header[-1].value
    assert not page.exception


def test_the_page_shows_its_layout_asks_in_doubt_and_can_be_overruled(page):
    page = page("a.csv", "ask,reply\nIt isn’t good,It is a fine café".encode()[:-1] + b"\n")
    assert "UTF-8, header in row 1" in said(page)
    assert "could be the text" in said(page)
    page.selectbox("text-column").select(0).run()
    page.selectbox("file-encoding").select("cp1252").run()
    assert [*page.session_state.sheet.frame().text] == ["It isnâ€™t good"]
    page.selectbox("file-encoding").select("utf-8").run()
    assert [*page.session_state.sheet.frame().text] == ["It isn’t good"]
    assert "broken in row 2" in said(page)
    page.selectbox("file-header").select(2).run()
    assert "has no rows" in page.error[0].value
    page.selectbox("file-header").select(0).run()
    assert "UTF-8, no header" in said(page)
    assert len(page.session_state.sheet.frame()) == 2


@pytest.mark.parametrize(
    ("labels", "expected"),
    [
        ("0 1", "film"),
        ("pos neu neg", "everyday"),
        ("1 3 5", "everyday"),
        ("", "everyday"),
        ("tech", "topic"),
    ],
)
def test_the_usual_model_fits_the_files_labels(monkeypatch, labels, expected):
    models = {
        "film": (["negative", "positive"], "Films"),
        "everyday": (["negative", "neutral", "positive"], "Everyday"),
        "topic": (["sport", "tech"], "Topic"),
    }
    monkeypatch.setattr(choices, "names_for", lambda language: [*models])
    monkeypatch.setattr(choices, "labels_of", lambda name: models[name][0])
    monkeypatch.setattr(choices, "task_of", lambda name: models[name][1])
    rows = "".join(f"Some words,{label}\n" for label in labels.split(" "))
    assert choices._usual_model(Sheet("a.csv", f"text,label\n{rows}".encode())) == expected
