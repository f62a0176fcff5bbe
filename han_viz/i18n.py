"""The page's language. Outside the page, everything stays in English.

The catalogues are gettext's, one for each part of the package, in locale/ko/.
"""

from contextvars import ContextVar
from functools import cache
from pathlib import Path

page_language: ContextVar[str] = ContextVar("page_language", default="en")
"""Each visitor's script has a thread, and so a value, of its own."""


def _(message: str, /, **values: object) -> str:
    """The message in the page's language, with its {fields} filled in."""
    if page_language.get() != "en":
        message = catalogue(page_language.get()).get(message) or message
    return message.format(**values) if values else message


def ngettext(one: str, many: str, count: int, /, **values: object) -> str:
    """`count` is a field too. Korean has a single form."""
    if page_language.get() != "en" and one in catalogue(page_language.get()):
        return _(one, count=count, **values)
    return (one if count == 1 else many).format(count=count, **values)


def N_(message: str) -> str:
    """Marks a constant for the catalogue. Pass it through `_` where it is shown."""
    return message


@cache
def catalogue(language: str) -> dict[str, str]:
    from babel.messages.pofile import read_po

    def first(text: object) -> str:
        return str(text[0] if isinstance(text, list | tuple) else text)

    found: dict[str, str] = {}
    for path in sorted(Path(__file__).parent.glob(f"locale/{language}/*.po")):
        with path.open("rb") as stream:
            found |= {first(each.id): first(each.string) for each in read_po(stream) if each.id}
    return found


_LABELS = N_("negative"), N_("neutral"), N_("positive")


def label_title(label: str) -> str:
    """A label as a picture shows it. Only the bundled sentiment labels are translated."""
    return _(label) if label in _LABELS else label
