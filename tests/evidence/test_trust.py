import json
from dataclasses import replace
from statistics import fmean

import pytest
from scipy.stats import kendalltau

import han_viz
from han_viz.model import explainer_of
from han_viz.render.summaries import finding, trust_summary
from han_viz.results.explanation import shares
from han_viz.results.measures import DeletionCurves, is_flat, mismatches
from han_viz.results.report import average_precision
from tests.samples import even_explanation, write_rows

TEXT = "The plot is thin and slow. But the acting is superb, and I loved it."


def only(model, seen, kept):
    """The explanation of these tokens alone."""
    sentences = [[] for _ in seen.sentences]
    for index in sorted(kept):
        sentences[seen.tokens[index].sentence].append(seen.tokens[index].form)
    return model.explain_tokens(sentences)


def order(values):
    return sorted(range(len(values)), key=lambda index: -values[index])


@pytest.mark.parametrize("name", ["han-en", "sase-en"])
def test_the_curve_and_the_corpus_figures_are_their_definitions(bundled, tmp_path, name):
    model = bundled(name)
    seen = model.explain(TEXT, method="occlusion")
    evidence, whole = [token.evidence for token in seen.tokens], seen.probabilities["positive"]
    trust = explainer_of(model, TEXT).curves("occlusion")
    marked = [[TEXT.index("thin") + 1, TEXT.index("slow") + 1]]  # thin and, after a CRLF
    rows = [{"text": TEXT.replace(" ", "\r\n", 1), "label": "negative", "rationales": marked}]
    data = write_rows(tmp_path / "data", [*rows, {"text": "", "label": "negative"}])
    figures = han_viz.evaluate(data, model, faithfulness=True).faithfulness
    assert (figures.count, figures.rationale_count, figures.skipped_lines) == (1, 1, (2,))

    counts = [max(1, round(share * len(evidence))) for share in (0.01, 0.05, 0.1, 0.2, 0.5)]
    for values, toward_truth, curve, found in [
        (shares(seen), shares(seen), trust.attention, figures.attention),
        (evidence, [-value for value in evidence], trust.evidence, figures.occlusion),
    ]:
        top = order(values)

        def probability(kept):
            return only(model, seen, kept).probabilities["positive"]

        assert curve == pytest.approx([probability(top[k:]) for k in trust.deleted], abs=1e-5)
        fall = whole - fmean(probability(top[k:]) for k in counts)
        assert (trust.comprehensiveness(curve), found.comprehensiveness) == pytest.approx(
            (fall, fall), abs=1e-5
        )
        kept = fmean(probability(top[:k]) for k in counts)
        assert found.sufficiency == pytest.approx(whole - kept, abs=1e-5)
        first, second = sorted(order(toward_truth).index(token) + 1 for token in (3, 4))
        assert found.agreement == pytest.approx((1 / first + 2 / second) / 2)
    tau = kendalltau(shares(seen), [*map(abs, evidence)]).statistic
    assert figures.attention.tau == pytest.approx(tau)
    assert f"{tau:.2f}" in trust_summary(seen, trust)
    assert figures.occlusion.comprehensiveness > figures.random.comprehensiveness + 0.05


def test_the_command_prints_the_table_and_names_faulty_rationales(cli, tmp_path):
    (tmp_path / "data.csv").write_text(f'text,label,rationales\n"{TEXT}",positive,"[[4, 8]]"\n')
    command = ["evaluate", "data.csv", "--model", "han-en", "--faithfulness"]
    figures = json.loads(cli(*command, "--json").out)["faithfulness"]
    (line,) = (line for line in cli(*command).out.splitlines() if line.startswith("gradients"))
    assert line.split()[1:] == [f"{value:z.3f}" for value in figures["gradients"].values()]
    (tmp_path / "data.csv").write_text('text,label,rationales\nFine,positive,"[[4, 80]]"\n')
    assert "line 2, has rationales that are not spans" in cli(*command, status=2).err


def test_average_precision():
    assert average_precision([False, True, True]) == pytest.approx((1 / 2 + 2 / 3) / 2)
    assert average_precision([False]) is None


@pytest.mark.parametrize(
    ("attention", "evidence", "words"),
    [
        (0.2, 0.1, "a good guide"),
        (0.5, 0.1, "a partial guide to what decided. Deleting the most attended words moves the "
         "verdict's probability by −40 points on average; those with most evidence, by −80"),
        (0.95, 0.1, "a poor guide to what decided. Deleting the most attended words moves the "
         "verdict's probability by +5"),
        (0.9, 0.88, "does not rest on a few words"),
    ],
)  # fmt: skip
def test_the_plain_sentence_follows_the_curves(attention, evidence, words):
    assert words in finding(
        DeletionCurves(2, (0, 1), (0.9, attention), (0.9, evidence), (0.9, 0.9))
    )


def test_mismatches_and_flat_attention_are_pointed_out():
    even, trust = even_explanation([5]), DeletionCurves(2, (0, 1), *[(0.9, 0.9)] * 3)
    numbers = [(0.5, 0.01), (0.3, 2), (0.02, -1.5), (0.09, 0), (0.09, 0.1)]
    tokens = (
        replace(t, attention=a, evidence=e) for t, (a, e) in zip(even.tokens, numbers, strict=True)
    )
    seen = replace(even, tokens=tuple(tokens))
    assert mismatches(seen) == ([0], [2])
    assert "nearly flat" not in trust_summary(seen, trust)
    assert "Attention is nearly flat" in trust_summary(even, trust)


@pytest.mark.parametrize(("bars", "is_so"), [([9, 17, 19, 21, 34], False), ([18, 20, 22], True)])
def test_bars_are_called_flat_only_when_they_are(bars, is_so):
    assert is_flat(bars) == is_so
