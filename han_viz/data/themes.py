"""Themes: the user's own names for sets of words, and the JSON file that keeps them."""

import json
from collections.abc import Mapping, Sequence

from pydantic import TypeAdapter, ValidationError

from han_viz.errors import HanVizError
from han_viz.i18n import _

Themes = Mapping[str, Sequence[str]]

MAX_THEMES, MAX_THEME_WORDS = 100, 200
_SHAPE = TypeAdapter(dict[str, list[str]])


def checked_themes(themes: object) -> dict[str, list[str]]:
    """Themes from a mapping or from the text of a JSON file. Anything else is refused."""
    try:
        is_json = isinstance(themes, str)
        found = _SHAPE.validate_json(str(themes)) if is_json else _SHAPE.validate_python(themes)
    except ValidationError:
        found = {"": []}
    if not all(name.strip() and words for name, words in found.items()):
        raise HanVizError(
            _(
                "Each theme needs a name and a list of words, as in {example}.",
                example='{"delivery": ["delivery", "driver"]}',
            )
        )
    if len(found) > MAX_THEMES or any(len(words) > MAX_THEME_WORDS for words in found.values()):
        raise HanVizError(
            _(
                "There can be {themes} themes of {words} words each. Remove some.",
                themes=MAX_THEMES,
                words=MAX_THEME_WORDS,
            )
        )
    return found


def themes_json(themes: Themes) -> str:
    return json.dumps(themes, ensure_ascii=False, indent=2) + "\n"
