"""Templates, which escape every value, and the styles that go with them."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from han_viz.i18n import _, label_title, ngettext
from han_viz.render.wording import percent, signed

_STATIC = Path(__file__).with_name("static")
_TEMPLATES = Environment(
    loader=PackageLoader("han_viz.render"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals.update(_=_, ngettext=ngettext)
_TEMPLATES.filters.update(percent=percent, label=label_title, signed=signed)


def fill(template: str, **values: object) -> Markup:
    """The HTML of a template, which is named without its suffix."""
    return Markup(_TEMPLATES.get_template(f"{template}.html").render(values))


@cache
def static(name: str) -> Markup:
    """The content of one of our files in static/."""
    return Markup((_STATIC / name).read_text(encoding="utf-8"))


@cache
def styles() -> Markup:
    """The styles of every template's picture. page.css is for an exported file's frame alone."""
    shared = ["../viewer/colours.css", "../viewer/words.css", "pictures.css"]
    others = {path.name for path in _STATIC.glob("*.css")} - {"pictures.css", "page.css"}
    return Markup("").join(map(static, [*shared, *sorted(others)]))
