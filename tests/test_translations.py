from string import Formatter

from han_viz.checkpoints.catalogue import DESCRIPTIONS, bundled_models, metadata_of
from han_viz.i18n import _, catalogue, ngettext, page_language
from tests.translations import messages


def fields(message):
    return {name for _, name, *_ in Formatter().parse(message) if name}


def test_every_message_has_korean_with_the_same_fields_and_no_entry_is_left_over():
    english, korean = messages(), catalogue("ko")
    assert [message for message in english if not korean.get(message)] == []
    assert [message for message in korean if message not in english] == []
    assert [
        one for one, many in english.items() if fields(korean[one]) != fields(many or one)
    ] == []


def test_a_value_stays_as_it_is_and_english_is_the_default():
    assert _("{name} is here", name="{x}") == "{x} is here"
    assert [ngettext("a row", "{count} rows", n) for n in (1, 2)] == ["a row", "2 rows"]
    before = page_language.set("ko")
    assert _("The text is empty. Give at least one word.").startswith("텍스트")
    page_language.reset(before)


def test_every_bundled_description_is_among_the_messages():
    assert {metadata_of(path).description for path in bundled_models().values()} <= {*DESCRIPTIONS}
