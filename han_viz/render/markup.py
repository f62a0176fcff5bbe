"""Templates, which escape every value, and the styles and script that go with them."""

from functools import cache
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from han_viz.render.wording import percent, signed

_TEMPLATES = Environment(
    loader=PackageLoader("han_viz.render"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.filters.update(percent=percent, signed=signed)


def fill(template: str, **values: object) -> Markup:
    name = template if "." in template else f"{template}.html"
    return Markup(_TEMPLATES.get_template(name).render(values))


@cache
def static(name: str) -> Markup:
    return Markup((Path(__file__).parent / "static" / name).read_text(encoding="utf-8"))
