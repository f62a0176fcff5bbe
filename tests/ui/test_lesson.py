import numpy as np
import pytest
import streamlit as st

import han_viz
from han_viz.checkpoints.catalogue import bundled_models, metadata_of, textbook_models
from han_viz.models.layers import attention_scores
from han_viz.ui.session import session
from han_viz.ui.views.how import favourites, lesson, page, wording
from tests.samples import FROZEN


@pytest.fixture
def visitor():
    """Outside a server, Streamlit has one session state for the whole process."""
    yield session()
    del st.session_state.session


def test_the_textbook_models_are_small_untaught_and_in_no_menu():
    models = textbook_models()
    assert sorted(models) == sorted(lesson.textbook_titles("en") | lesson.textbook_titles("ko"))
    assert not models.keys() & bundled_models().keys()
    for name, path in models.items():
        about = metadata_of(path)
        recipe = about.training["recipe"]
        assert path.stat().st_size < 2_000_000
        assert (about.guided, recipe["guide"], recipe["overlap"]) == (False, 0, 0)
        if about.architecture == "sase":
            assert (recipe["penalty"] == 0) == name.endswith("no-penalty")


@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_penalty_plainly_parts_the_textbook_hops(bundled, language):
    def distance(name):
        return np.mean(
            [bundled(name).trace(t)["penalty"] for t in favourites.sample(language)[:20]]
        )

    name = f"sase-{language}-textbook"
    assert distance(name) < distance(f"{name}-no-penalty") / 2


def test_a_favourite_is_the_words_mean_attention_over_an_even_share(bundled):
    model = bundled("sase-en-textbook")
    traces = [model.trace(text) for text in favourites.sample("en")]
    for hop, (((word, times), *others), _place) in enumerate(favourites.favourites(model)):
        uses = [
            steps["attention"][hop, place] * len(steps.tokens)
            for steps in traces
            for place, token in enumerate(steps.tokens)
            if token.lower() == word
        ]
        assert len(uses) >= 2
        assert times == pytest.approx(np.mean(uses), abs=0.01)
        assert all(other.times_even <= times for other in others)


@pytest.mark.parametrize(
    ("text", "kept"),
    [("It is good. " * 10, 40), ("It is so very good. " * 10, 36), ("good " * 50, 40)],
)
def test_a_long_text_keeps_whole_sentences_and_says_so(bundled, text, kept):
    model = bundled("han-en-textbook")
    short = lesson.shortened(model, text)
    assert len(model.trace(short.text).tokens) == kept
    assert bool(short.notice) == (short.text.strip() != text.strip())


@pytest.mark.parametrize("language", ["en", "ko"])
def test_the_textbook_hops_go_by_words(bundled, language):
    likings = favourites.favourites(bundled(f"sase-{language}-textbook"))
    assert [liking.place for liking in likings] == [0, 0, 0, 0]
    assert len({liking.words[0].word for liking in likings}) == 4


def test_a_hans_word_attention_has_one_liking_which_goes_by_words(bundled):
    assert [liking.place for liking in favourites.favourites(bundled("han-en-textbook"))] == [0]


def test_a_hop_that_goes_by_position_is_told(monkeypatch):
    def favouring_both_ends(*arguments):
        scores = attention_scores(*arguments)  # [texts, tokens, hops]
        scores[:, 0, 1] = scores[:, -1, 2] = 1_000
        return scores

    model = han_viz.load("sase-en-textbook", "cpu")
    monkeypatch.setattr("han_viz.models.sase.attention_scores", favouring_both_ends)
    assert [liking.place for liking in favourites.favourites(model)] == [0, 1, -1, 0]


def test_a_taught_model_is_not_credited_to_the_penalty(bundled):
    assert "taught where to look" in wording.training_note(bundled("sase-en-everyday"))
    assert "at a weight of 0.3" in wording.training_note(bundled("sase-en-textbook"))
    assert "without" in wording.training_note(bundled("sase-en-textbook-no-penalty"))


def test_the_wanted_model_follows_the_texts_language_or_is_refused_with_the_cause(visitor):
    for name in ("1-han", "2-padded"):
        visitor.uploads[name] = han_viz.load(FROZEN / f"checkpoint-{name}.safetensors", "cpu")
    for wanted, chosen, refusal in [
        (None, "han-en-textbook", ""),
        ("sase-ko-textbook", "sase-en-textbook", ""),
        ("han-ko-everyday", "han-en-everyday", ""),
        ("1-han", "1-han", ""),
        ("2-padded", "han-en-textbook", "not laid out as our HAN or SASE"),
        (str(FROZEN / "checkpoint-1-han.safetensors"), "han-en-textbook", "There is no model"),
    ]:
        message = page._message("The film was good.", wanted)
        assert (message["chosen"], bool(message["refusal"])) == (chosen, bool(refusal))
        assert refusal in message["refusal"]
        assert {"1-han", "2-padded"} & {*message["others"]} == {"1-han"}
