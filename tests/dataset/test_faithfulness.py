import copy
import io
import json
import pickle
from statistics import fmean

import numpy as np
import pandas as pd
import pytest
import torch
from scipy.stats import bootstrap, kendalltau

import han_viz
from han_viz import HanVizError
from han_viz.explain.reweighing import with_even_attention, with_shuffled_attention
from han_viz.model import StoredModel, explainer_of
from han_viz.render.report_latex import report_latex
from han_viz.results.explanation import shares
from han_viz.results.faithfulness import average_precision
from tests import bag_of_words
from tests.dataset.samples import counting
from tests.samples import write_rows

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

TEXT = "The plot is thin and slow. But the acting is superb, and I loved it."


def order(values):
    return sorted(range(len(values)), key=lambda index: -values[index])


def test_a_texts_figures_are_their_definitions(bundled, tmp_path):
    model = bundled("han-en")
    seen = model.explain(TEXT, method="occlusion")
    evidence, whole = [token.evidence for token in seen.tokens], seen.probabilities["positive"]
    marked = [[TEXT.index("thin") + 1, TEXT.index("slow") + 1]]  # "thin and", after a CRLF
    rows = [{"text": TEXT.replace(" ", "\r\n", 1), "label": "negative", "rationales": marked}]
    data = write_rows(tmp_path / "data", [*rows, {"text": "", "label": "negative"}])
    figures = han_viz.evaluate(data, model, faithfulness=True).faithfulness
    assert (figures.count, figures.rationale_count, figures.skipped_lines) == (1, 1, (2,))

    def probability(kept):
        sentences = [[], []]
        for index in sorted(kept):
            sentences[seen.tokens[index].sentence].append(seen.tokens[index].form)
        return model.explain_tokens(sentences).probabilities["positive"]

    counts = [max(1, round(share * len(evidence))) for share in (0.01, 0.05, 0.1, 0.2, 0.5)]
    for values, toward_truth, found in [
        (shares(seen), shares(seen), figures.attention),
        (evidence, [-value for value in evidence], figures.occlusion),
    ]:
        top = order(values)
        curve = [probability(top[k:]) for k in counts]
        assert found.curve == pytest.approx([whole, *curve], abs=1e-5)
        assert found.comprehensiveness == pytest.approx(whole - fmean(curve), abs=1e-5)
        kept = fmean(probability(top[:k]) for k in counts)
        assert found.sufficiency == pytest.approx(whole - kept, abs=1e-5)
        first, second = sorted(order(toward_truth).index(token) + 1 for token in (3, 4))
        assert found.agreement == pytest.approx((1 / first + 2 / second) / 2)
    tau = kendalltau(shares(seen), [*map(abs, evidence)]).statistic
    assert figures.attention.tau == pytest.approx(tau)


@pytest.fixture(scope="module")
def report():
    chance = np.random.default_rng(0)
    words = ["good", "bad", "the", "film", "is", "and", "was", "this"]
    texts = ["It is the " + " ".join(chance.choice(words, 9)) for _ in range(30)]
    frame = pd.DataFrame({"text": texts, "label": "positive"}, index=range(100, 130))
    return han_viz.evaluate(frame, bag_of_words.model, faithfulness=["attention", "occlusion"])


def test_the_frame_has_each_text_and_chosen_ranking_and_gives_scipys_intervals(report):
    figures, frame = report.faithfulness, report.faithfulness.to_frame()
    table = frame.pivot(index="row", columns="ranking", values="comprehensiveness")
    assert ([*table.index], [*table]) == ([*range(100, 130)], ["attention", "occlusion", "random"])
    assert figures.gradients.comprehensiveness is None

    def interval(*samples, statistic=np.mean):
        options = {"n_resamples": 2000, "method": "percentile", "rng": np.random.default_rng(0)}
        return bootstrap(samples, statistic, paired=True, **options).confidence_interval

    assert figures.attention.comprehensiveness == pytest.approx(table.attention.mean())
    assert figures.attention.intervals["comprehensiveness"] == pytest.approx(
        interval(table.attention)
    )
    paired = interval(table.occlusion, table.random, statistic=lambda a, b: a.mean() - b.mean())
    gap = (table.occlusion - table.random).mean()
    assert figures.occlusion.minus_random["comprehensiveness"] == pytest.approx((gap, *paired))
    shifts = frame.even_shift.dropna()
    assert figures.reweighings["even"].shift == pytest.approx((shifts.mean(), *interval(shifts)))


def test_every_door_draws_the_figures(report):
    gap = report.faithfulness.occlusion.minus_random["comprehensiveness"]
    for drawn in (report._repr_html_(), report_latex(report)):
        assert f"+{gap.value:.3f}" in drawn
        assert f"{gap.high:.3f}]" in drawn
        assert "With shuffled attention" in drawn
    assert report._repr_html_().count("<polyline") == 3
    assert pickle.loads(pickle.dumps(report)).to_json() == report.to_json()


@pytest.mark.parametrize("name", ["han-en", "sase-en"])
def test_even_attention_is_what_a_network_without_context_vectors_gives(bundled, name):
    model = bundled(name)
    network = copy.deepcopy(model.network)
    for key, weights in network.named_parameters():
        if ".context." in key:
            weights.data.zero_()
    flat, prediction = (
        StoredModel("flat", model.metadata, network),
        explainer_of(model, TEXT).prediction,
    )
    even = explainer_of(flat, TEXT).prediction
    assert with_even_attention(prediction)[0] == pytest.approx(even.logits, abs=1e-4)
    assert not torch.allclose(prediction.logits, even.logits, atol=0.01)
    assert torch.allclose(with_shuffled_attention(even, 0), even.logits, atol=1e-4)


def test_shuffled_attention_deals_the_same_weights_to_other_words():
    prediction = explainer_of(bag_of_words.model, "good film").prediction
    high, low = prediction.output.attention.tolist()
    found = {round(logit, 4) for logit in with_shuffled_attention(prediction, 0)[:, 1].tolist()}
    assert sorted(found) == pytest.approx([2 * low, 2 * high], abs=1e-4)


def test_a_ranking_that_is_unknown_or_that_the_model_lacks_is_refused():
    frame = pd.DataFrame({"text": ["The film was superb."], "label": ["positive"]})
    with pytest.raises(HanVizError, match="no ranking 'saliency'"):
        han_viz.evaluate(frame, counting(), faithfulness=["saliency"])
    with pytest.raises(HanVizError, match="gives no gradients"):
        han_viz.evaluate(frame, counting(), faithfulness=["gradients"])
    figures = han_viz.evaluate(frame, counting(), faithfulness=True).faithfulness
    assert [*figures.rankings] == ["attention", "phrases", "occlusion", "random"]


def test_the_command_prints_the_table_and_names_faulty_rationales(cli, tmp_path):
    data = tmp_path / "data.csv"
    data.write_text(f'text,label,rationales\n"{TEXT}",positive,"[[4, 8]]"\n', "utf-8")
    command = ["evaluate", "data.csv", "--model", "han-en", "--rankings", "contribution"]
    figures = json.loads(cli(*command, "--json").out)["faithfulness"]["contribution"]
    (line,) = (line for line in cli(*command).out.splitlines() if line.startswith("contribution"))
    assert line.split()[1] == f"{figures['comprehensiveness']:z.3f}"
    frame = pd.read_csv(io.StringIO(cli(*command, "--table", "faithfulness").out))
    assert [*frame.ranking] == ["contribution", "random"]
    data.write_text('text,label,rationales\nIt is fine,positive,"[[4, 80]]"\n', "utf-8")
    assert "line 2, has rationales that are not spans" in cli(*command, status=2).err


def test_average_precision():
    assert average_precision([False, True, True]) == pytest.approx((1 / 2 + 2 / 3) / 2)
    assert average_precision([False]) is None
