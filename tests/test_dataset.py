import pytest

from han_viz.data.findings import Filter, Findings, Scored
from han_viz.data.predictions import Predictions
from han_viz.data.table import Row
from han_viz.labels import match_labels
from han_viz.model import StoredModel
from han_viz.results.explanation import shares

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
    assert positive[0].lift == pytest.approx(sum(lifts) / 2, rel=1e-3)


def test_filters(bundled):
    findings = Findings(Scored(finished(bundled("han-en")), ROWS, SENTIMENT))
    assert findings.first.tally.accuracy == 2 / 5
    assert sorted(findings.kept(Filter("errors"))) == [1, 3, 4]
    assert sorted(findings.kept(Filter("confident"))) == [1, 3]
    assert findings.kept(Filter("unread")) == [4]
    assert findings.kept(Filter(cell=(0, 1))) == [1]
    assert findings.kept(Filter(word=(0, "awful"), search=" FILM is ")) == [2, 3]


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
        (["0", "1"], ["negative", "positive"]),
        (["POS", "Neg"], ["positive", "negative"]),
        (["Positive", "neutral"], ["positive", None]),
        (["1", "2"], [None, None]),
        (["-1", "0", "1"], [None] * 3),
    ],
)
def test_labels_are_guessed_only_when_that_explains_them_all(theirs, expected):
    assert [*match_labels(theirs, ["negative", "positive"]).values()] == expected
