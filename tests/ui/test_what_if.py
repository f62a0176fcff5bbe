import random

import pytest

from han_viz import Explanation
from han_viz.results.what_if import shortened
from han_viz.text.cleaning import clean
from han_viz.text.grammar import whole_words
from han_viz.ui import texts
from han_viz.ui.examples import EXAMPLES
from han_viz.ui.place import Wording
from han_viz.ui.readings import EvidenceRequest, Readings
from han_viz.ui.session import Session
from han_viz.ui.what_if import apply_edit, flip, text_to_copy

FILMS = EXAMPLES["Films"]


class Editor:
    """A visitor with one model."""

    def __init__(self, model, text, monkeypatch):
        self.model, self.readings, visitor = model, Readings(), Session()
        monkeypatch.setattr(texts, "session", lambda: visitor)
        self.place = visitor.place
        texts.take_typed(text)

    @property
    def reading(self):
        return self.readings.of(self.model, clean(self.place.text), self.place.edits)

    @property
    def rows(self):
        shown = self.reading.explanation
        return [shown.text[each.start : each.end] for each in shown.sentences]

    def do(self, kind, **fields):
        return apply_edit(self.place, self.reading, {"kind": kind, **fields})

    def flip(self):
        return flip(self.place, self.model, self.reading, lambda share: None)


@pytest.fixture
def edit(bundled, monkeypatch):
    return lambda name, text: Editor(bundled(name), text, monkeypatch)


@pytest.mark.parametrize("name", ["han-en", "sase-en", "han-ko", "sase-ko"])
def test_after_any_edits_the_copied_text_gets_the_same_probabilities(edit, name):
    chance = random.Random(name)
    for text in [*FILMS.values()][5:8] if "ko" in name else [*FILMS.values()][:3]:
        editor = edit(name, text)
        for kind in ("strike", "split", "strike", "join"):
            shown = editor.reading.explanation
            part = chance.choice(shown.sentences if kind == "join" else shown.tokens)
            if kind == "split":
                part = chance.choice([t for t in shown.tokens if text[t.start - 1] == " "])
            editor.do(kind, start=part.start, end=part.end)
            reading = editor.reading
            pasted = edit(name, text_to_copy(reading, editor.place.edits)).reading.explanation
            assert reading.explanation.probabilities == pytest.approx(
                pasted.probabilities, abs=1e-6
            )
        tokens = reading.explanation.tokens
        assert [t.read for t in tokens] == [t.start not in reading.struck for t in tokens]
        assert not any("Not read" in notice for notice in reading.explanation.notices)
        reading.explain(request := EvidenceRequest("phrases", None, None))
        signed = reading.evidence[request]
        assert (signed.text, Explanation.from_json(signed.to_json())) == (text, signed)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("han-en", "The plot is thin and slow. But the acting is superb, and I loved it."),
        ("sase-en", "The plot is thin and slow. But the acting is superb, and I loved it."),
        ("han-ko", FILMS["혹평"]),
        ("sase-ko", FILMS["호평"]),
    ],
)
def test_a_flip_holds_on_the_text_that_is_left_and_needs_each_of_its_words(edit, name, text):
    editor = edit(name, text)
    before, model = editor.reading.explanation, editor.model
    assert "greedy" in editor.flip()
    after, struck = editor.reading.explanation, editor.reading.struck
    assert model.explain(after.what_if.text).label == after.label != before.label
    words = [set(range(word.start, word.end)) for word in whole_words(text, before.tokens)]
    assert set().union(*(word for word in words if word & struck)) == struck
    for back in (word for word in words if word & struck):
        assert model.explain(shortened(text, struck - back).text).label == before.label
    editor.do("reset")
    assert editor.reading.explanation == before


@pytest.mark.parametrize("text", ["Superb wonderful brilliant excellent", "Superb"])
def test_a_verdict_that_no_few_words_carry_is_not_flipped_and_a_last_word_stays(edit, text):
    editor = edit("han-en", text)
    assert "found no set" in editor.flip()
    assert not editor.do("strike", start=0, end=len(text))
    assert len(editor.place.history) == 1


def test_sentences_are_split_and_joined_and_each_step_is_undone(edit):
    editor = edit("han-en", "Fine start. Dull end but nice music")
    editor.do("split", start=21)
    assert editor.rows == ["Fine start.", "Dull end", "but nice music"]
    editor.do("join", start=12)
    editor.do("strike", start=0, end=4)
    assert editor.rows == ["Fine start. Dull end", "but nice music"]
    for _ in range(4):
        editor.do("undo")
    assert editor.rows == ["Fine start.", "Dull end but nice music"]


def test_edit_and_compare_carries_corrected_breaks_into_the_new_wording(edit):
    editor = edit("han-en", "Fine start. Dull end but nice music.")
    editor.do("split", start=21)
    editor.do("join", start=12)
    editor.place.earlier = Wording(text=editor.place.text, history=[editor.place.edits])
    texts.take_typed("Fine start. Dull, slow end but nice music. We left.")
    assert editor.rows == ["Fine start. Dull, slow end", "but nice music.", "We left."]
