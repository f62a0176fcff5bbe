import re
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch
from torch import nn
from torch.nn import functional

import han_viz
from han_viz import HanVizError
from han_viz.text.offsets import located_words
from tests import contract
from tests.live.modules import LABELS, WORDS, Flat, Levels, ids_of, padded, wrapped
from tests.samples import ROOT

TOKENS = ["the", "film", "is", "not", "zzz", "good", "."]
TEXT = " ".join(TOKENS)


def close(tensor):
    return pytest.approx(tensor.flatten().tolist(), abs=1e-5)


def probabilities(explanation):
    return [*explanation.probabilities.values()]


@pytest.mark.parametrize(
    ("prepare", "start"),
    [
        (lambda ids: ids, 0),
        (padded, 0),
        (lambda ids: padded(ids, left=True), 13),
        (lambda ids: padded(functional.pad(ids, (1, 0), value=2)), 1),
        (lambda ids: ids.expand(4, -1), 0),
    ],
    ids=["plain", "right", "left", "start token", "batch of four"],
)
def test_hops_are_read_from_where_the_words_are(prepare, start):
    module = Flat(hops=7)  # as many as the text has tokens
    found = wrapped(module, lambda ids, _: module(prepare(ids))).explain(TEXT)
    ids = prepare(ids_of(TOKENS))
    hops = module.eval().parts(ids)[1][0, :, start : start + 7]
    assert probabilities(found) == close(module(ids)[0].softmax(0))
    assert [x for hop in found.hops for x in hop] == close(hops / hops.sum(1, keepdim=True))
    assert found.outside_attention == pytest.approx(1 - hops.sum(1).mean().item(), abs=1e-5)
    assert [token.known for token in found.tokens] == [word != "zzz" for word in TOKENS]


def on_a_grid(module):
    def call(ids, lengths):
        rows = 9 - ids.shape[1]
        return module(functional.pad(padded(ids, 9), (0, 0, 0, rows)), padded(lengths, 9))

    return call


@pytest.mark.parametrize("sorts", [None, "ids", "vectors", "grid"])
def test_sentences_keep_their_own_weights_however_they_are_sorted(sorts):
    module = Levels(None if sorts == "grid" else sorts)
    model = wrapped(module, on_a_grid(module) if sorts == "grid" else module, hierarchical=True)
    alike = [["a", "film"], ["a", "film", "is", "bad"], ["not", "good"], ["a", "film"], ["a"]]
    for sentences in (alike, [TOKENS], [["good"]]):
        found, (verdict, within, bars) = model.explain_tokens(sentences), module.plainly(sentences)
        assert probabilities(found) == close(verdict)
        assert [token.attention for token in found.tokens] == close(within)
        assert [sentence.attention for sentence in found.sentences] == close(bars)


@pytest.mark.parametrize("kind", ["one hop", "padded hops", "levels"])
def test_a_wrapped_model_keeps_the_contract(kind):
    module = Levels("ids") if kind == "levels" else Flat(1 if kind == "one hop" else 2)
    call = {"levels": module, "padded hops": lambda ids, _: module(padded(ids, 12))}.get(kind)
    model = wrapped(module, call, hierarchical=kind == "levels")
    for check in contract.CHECKS:
        check(model, contract.SENTENCES)


@pytest.mark.parametrize("most_kept", [20_000, 0])
def test_under_a_linear_head_a_contribution_is_its_weighted_state(most_kept, monkeypatch):
    monkeypatch.setattr("han_viz.wrapping.classifier._STEPS_KEPT", most_kept)
    module = Flat(hops=2, labels=2).eval()
    model = wrapped(module, lambda ids, _: module(padded(ids, 12, left=True)), ["no", "yes"])
    found = model.explain(TEXT, method="contribution", target="yes")
    (states,), (weights,) = module.parts(padded(ids_of(TOKENS), 12, left=True))
    parts = weights * (module.head.weight.diff(dim=0).view(2, 7) @ states.T)
    assert [x for hop in found.hop_evidence for x in hop] == close(parts[:, 5:])
    assert [found.outside_evidence] == close(parts[:, :5].sum())
    assert [found.base_log_odds] == close(module.head.bias.diff())


def test_gradients_go_to_the_right_words_of_sorted_sentences():
    models = [wrapped(m, m, hierarchical=True) for m in (Levels(), Levels("ids"))]
    plain, by_length = (m.explain_tokens(contract.SENTENCES, method="gradients") for m in models)
    expected = torch.tensor([token.evidence for token in plain.tokens])
    assert [token.evidence for token in by_length.tokens] == close(expected)


def test_a_habit_of_writing_data_cuts_no_gradient():
    module = Flat()

    def call(ids, _):
        states, weights = module.parts(ids)
        return module.head((weights.data @ states)[:, 0]), weights.data.numpy()

    plain, old = (wrapped(module, c).explain(TEXT, method="gradients") for c in (None, call))
    assert [t.evidence for t in old.tokens] == pytest.approx([t.evidence for t in plain.tokens])


@pytest.mark.parametrize(
    ("pool", "lacks"),
    [
        (lambda states, weights: (weights @ states)[:, 0] + states[:, -1], "contribution"),
        (
            lambda states, weights: functional.layer_norm((weights @ states)[:, 0], [7]),
            "contribution",
        ),
        (lambda states, weights: (weights @ states)[:, 0].detach(), "gradients"),
        (lambda states, weights: (weights @ (states + states.detach()))[:, 0], "gradients"),
    ],
    ids=["a path round the attention", "normalised", "detached", "half detached"],
)
def test_a_method_that_would_be_wrong_is_refused(pool, lacks):
    module = Flat()
    model = wrapped(module, lambda ids, _: module.head(pool(*module.parts(ids))))
    with pytest.raises(HanVizError, match="Use occlusion"):
        model.explain(TEXT, method=lacks)
    assert model.explain(TEXT, method="occlusion").tokens[0].evidence


@pytest.mark.parametrize(
    ("labels", "finish", "expected"),
    [
        (3, lambda x: x.softmax(1), lambda x: x.softmax(0)),
        (3, lambda x: {"loss": x.sum(), "scores": x.log_softmax(1)}, lambda x: x.softmax(0)),
        (3, torch.sigmoid, lambda x: x.sigmoid() / x.sigmoid().sum()),
        (1, lambda x: x.sigmoid().squeeze(), lambda x: torch.cat([-x, x]).sigmoid()),
        (1, lambda x: x / 99 + 0.5, lambda x: torch.cat([-x / 99 - 0.5, x / 99 + 0.5]).sigmoid()),
    ],
    ids=["probabilities", "a dict", "a sigmoid each", "one sigmoid", "one logit within 0 and 1"],
)
def test_any_kind_of_score_gives_the_modules_probabilities(labels, finish, expected):
    module = Flat(labels=labels).eval()
    found = wrapped(module, lambda ids, _: finish(module(ids)), LABELS[: max(2, labels)])
    found = found.explain(TEXT)
    assert probabilities(found) == close(expected(module(ids_of(TOKENS))[0]))
    assert bool(found.model.caution) == (finish is torch.sigmoid)


def test_the_last_weights_are_shown_and_separate_heads_are_hops():
    module, kept = Flat(hops=2), []

    def call(ids, _):
        states = module.gru(module.embedding(ids))[0][0]
        states = (states @ states.T).softmax(1) @ states + states
        first = module.score(states)[:, 0].softmax(0)
        second = module.score(states)[:, 1].softmax(0) ** 9
        kept[:] = first, second / second.sum()
        return module.head(torch.cat([weights @ states for weights in kept]))

    found = wrapped(module, call).explain(TEXT)
    assert [x for hop in found.hops for x in hop] == close(torch.cat(kept))


def test_self_attention_alone_is_averaged_over_its_queries():
    module, kept = nn.ModuleList([Flat(), nn.MultiheadAttention(5, 5, batch_first=True)]), []

    def call(ids, _):
        states, weights = module[1](*[module[0].embedding(ids)] * 3)
        kept[:] = weights
        return states.mean(1)[:, :3]

    model = wrapped(module, call)
    assert [token.attention for token in model.explain(TEXT).tokens] == close(kept[0].mean(0))
    assert "averaged" in model.description


def test_the_module_is_left_as_it_was_and_threads_share_it():
    module = Flat()
    module.gru.eval()
    module.register_buffer("count", torch.zeros(1))

    def call(ids, _):
        module.count, module.last = module.count + 1, ids
        return module(ids)

    chance, model = torch.get_rng_state(), wrapped(module, call)
    alone = model.explain(TEXT, method="gradients")
    with ThreadPoolExecutor(3) as pool:
        assert [*pool.map(lambda _: model.explain(TEXT, method="gradients"), "abc")] == [alone] * 3
    assert (module.training, module.dropout.training, module.gru.training) == (True, True, False)
    assert (module.count, hasattr(module, "last")) == (0, False)
    assert all(parameter.grad is None for parameter in module.parameters())
    assert torch.equal(chance, torch.get_rng_state())


def test_a_text_is_never_cut_in_silence():
    module, long = Flat(), f"{TEXT} {TEXT}"
    call = lambda ids, _: module(padded(ids, 12, left=True))  # noqa: E731
    with pytest.raises(HanVizError, match="max_words"):
        wrapped(module, call).predict([long])
    found = wrapped(module, call, max_words=12, keep_end=True).explain(long)
    assert [token.read for token in found.tokens] == [False] * 2 + [True] * 12
    assert probabilities(found) == close(module.eval()(ids_of(long.split()[2:])).softmax(1))


def carrying_state(module, ids):
    module.state = getattr(module, "state", 0) + module(ids)
    return module.state


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda m, ids: m(ids, ids), r"TypeError.*\n.*forward takes \(ids\)"),
        (lambda m, ids: m(ids.T), r"returned \[11, 3\].*ids\.T"),
        (lambda m, ids: m(ids).argmax(), "need scores"),
        (lambda m, ids: m(ids.flip(1)), "not renumber, reverse or cut"),
        (lambda m, ids: m.head(m.gru(m.embedding(ids))[0].mean(1)), "Found no attention"),
        (lambda m, ids: m.head(m.parts(ids)[0].mean(1)), "do not depend on it"),
        (lambda m, ids: functional.dropout(m(ids)), "two answers"),
        (carrying_state, "two answers"),
    ],
)
def test_what_cannot_be_found_is_said(call, message):
    module = Flat()
    with pytest.raises(HanVizError, match=message):
        wrapped(module, lambda ids, _: call(module, ids))


def test_an_order_that_cannot_be_followed_is_refused():
    module = Levels("shortest first")
    with pytest.raises(HanVizError, match="reorders the sentences"):
        wrapped(module, module, hierarchical=True)


def test_a_module_that_fails_on_one_word_is_pointed_out():
    module = Flat()
    with pytest.warns(UserWarning, match=r"Very short texts.*\[1, 1\]"):
        wrapped(module, lambda ids, _: module(ids.squeeze()[None]))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"module": {}}, "han-viz import"),
        ({"vocabulary": "words.txt"}, "list of forms"),
        ({"vocabulary": {"a": -1}}, "list of forms"),
        ({"vocabulary": [*WORDS, *map(str, range(99))]}, "vocabulary's size"),
        ({"labels": "ab"}, "different labels"),
        ({"labels": ["a", "A", "b"]}, "different labels"),
        ({"labels": ["a", "b"]}, "2 labels need"),
        ({"tokenizer": "spacy"}, "one of: whitespace"),
        ({"language": "fr"}, "en, ko"),
        ({"max_sentences": 5}, "hierarchical=True"),
        ({"padding_id": "<pad>"}, "number of a row"),
    ],
)
def test_a_wrong_argument_is_named(change, message):
    with pytest.raises(HanVizError, match=message):
        han_viz.wrap(**{"module": Flat(), "vocabulary": WORDS, "labels": LABELS} | change)


def test_a_dict_and_a_function_give_what_a_list_and_a_name_do():
    module, by_form = Flat(), {form: index for index, form in reversed([*enumerate(WORDS)])}
    model = han_viz.wrap(module, by_form, LABELS, lambda text: text.lower().split())
    text = "The FILM is <pad> good"
    assert model.predict([text]) == wrapped(module, tokenizer="whitespace").predict([text])
    assert [token.known for token in model.explain(text).tokens] == [True] * 3 + [False, True]
    with pytest.raises(HanVizError, match="list of str"):
        han_viz.wrap(module, WORDS, LABELS, str.lower).explain(text)


@pytest.mark.parametrize(
    ("text", "tokens", "shaded"),
    [
        ("İyi film, don't!", "iyi film do n't", "İyi film do n't"),
        ("It is the best of movies, to be fair", "be best movie be fair", "It best movie be fair"),
        ("I gave 10 stars", "<s> i gave <num> star ##s", "I I gave 10 star s"),
        ("영화를 봤다 보람", "영화/NNG 를/JKO 보/VV 았/EP 다/EF 보람/NNG", "영화 를 봤 봤 다 보람"),
    ],
)
def test_a_functions_tokens_are_found_in_the_text(text, tokens, shaded):
    words = [*located_words(lambda _: tokens.split(), text)]
    assert [word.forms[0] for word in words] == tokens.split()
    assert [text[word.start : word.end] for word in words] == shaded.split()


@pytest.mark.parametrize("tokenizer", [None, "english"])
def test_a_word_is_read_beside_punctuation_and_with_a_capital(tokenizer):
    found = wrapped(Flat(), tokenizer=tokenizer).explain("Good film. The plot is dull, very.")
    assert " ".join(t.form for t in found.tokens) == "good film . the plot is dull , very ."


def test_a_compiled_call_is_watched_as_it_runs():
    module = Flat()
    compiled = wrapped(module, torch.compile(lambda ids, _: module(ids), backend="eager"))
    assert compiled.explain(TEXT).tokens == wrapped(module).explain(TEXT).tokens


def test_nothing_is_made_float64_where_the_module_runs():
    """Apple's GPUs have no float64. A subclass stands for their tensors."""

    class OnTheGpu(torch.Tensor):
        def double(self):
            raise TypeError("Cannot convert a MPS Tensor to float64")

        def cpu(self):
            return self.as_subclass(torch.Tensor)

    module = Flat()
    model = wrapped(module, lambda ids, _: module(ids).as_subclass(OnTheGpu))
    assert model.predict([TEXT]) == wrapped(module).predict([TEXT])


def test_the_guides_example_runs():
    source, names = (ROOT / "docs/live-models.md").read_text("utf-8"), {}
    exec(re.findall(r"(?s)```python\n(.*?)```", source)[0], names)
    assert [token.form for token in names["explanation"].tokens] == ["a", "fine", "film"]


def test_explain_takes_the_callers_sentences():
    model, text = wrapped(Flat()), "a fine film\nthe end"
    assert [s.start for s in model.explain(text, sentences="lines").sentences] == [0, 12]
    assert [s.start for s in model.explain(text, sentences=[0, 7]).sentences] == [0, 7]
