"""How the text in the box is replaced, and what becomes of its edits then."""

from dataclasses import dataclass

from han_viz.errors import HanVizError
from han_viz.i18n import _
from han_viz.results.alignment import matching_offsets
from han_viz.text.cleaning import clean
from han_viz.text.document import TOKENIZERS
from han_viz.text.language import Language, detect_language
from han_viz.ui.examples import EXAMPLES, MenuExample, examples_of, is_example
from han_viz.ui.host import host
from han_viz.ui.place import Edits, Wording
from han_viz.ui.session import session

BY_LINES_MARK = "\u2060\u200b\u2060"
"""Ends a copied text whose lines are its sentences. It is invisible, and cleaning removes it."""


@dataclass
class TextBox:
    """The browser keeps what is typed in the box until this count changes."""

    replacements: int = 0


def take_typed(text: str) -> None:
    """Make this the text to explain. Another text's struck words mean nothing in it."""
    place = session().place
    if text == place.text:
        return
    chose_lines = place.edits.by_lines and BY_LINES_MARK not in place.text
    edits = Edits(by_lines=chose_lines or BY_LINES_MARK in text)
    if place.earlier and place.edits.starts:
        edits = edits.changed(starts=_carried_starts(place, text))
    place.text, place.history = text, [edits]


def put_in_box(text: str) -> None:
    """Replace the text from the server's side. The tab keeps the old one as an earlier text."""
    box = session().part(TextBox)
    take_typed(text)
    box.replacements += 1


def _carried_starts(before: Wording, text: str) -> tuple[int, ...] | None:
    """The corrected sentence breaks where the wording is the same, and found ones elsewhere.

    So Edit and compare shows what the new words do, and not what other breaks do.
    """
    try:
        document = TOKENIZERS["words"].read(text, "lines" if before.edits.by_lines else "auto")
        moved = matching_offsets(clean(before.text), document.text)
    except HanVizError:  # the page says what is wrong with the text
        return None
    unchanged = set(moved.values())
    kept = [moved[start] for start in before.edits.starts or () if start in moved]
    found = [words[0].start for words in document.sentences if words[0].start not in unchanged]
    return tuple(sorted({0, *kept, *found}))


def offered_examples() -> list[MenuExample]:
    """The host's examples, or else ours for the visitor's task, titled in the page's language."""
    if host.examples:
        return host.examples
    return [each._replace(title=_(each.title)) for each in examples_of(session().place.task)]


def suit_example(language: Language) -> None:
    """Replace one of our examples by its like in this language and the task. A typed text stays."""
    text = session().place.text
    if text and not is_example(text):
        return
    examples = offered_examples()
    suitable = [each.text for each in examples if each.language == language]
    if text in suitable:
        return
    position = _position_in_its_language(text)
    put_in_box(suitable[position % len(suitable)] if suitable else examples[0].text)


def _position_in_its_language(text: str) -> int:
    language = detect_language(text)
    own = EXAMPLES[session().place.task].values()
    alike = [each for each in own if detect_language(each) == language]
    return alike.index(text) if text in alike else 0
