"""Templates, which escape every value, and the styles and script that go with them."""

from collections.abc import Iterable
from functools import cache
from html import escape
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from han_viz.i18n import _, label_title, ngettext
from han_viz.render.wording import percent, signed


def _shaded(spans: Iterable[tuple[str, float | None, str, str, str]]) -> Markup:
    """A heatmap's spans. A template takes three times as long, and a click waits for them."""
    parts = []
    for text, shade, mark, tip, at in spans:
        if shade is None:
            parts.append(escape(text))
            continue
        kind = (mark and f" hv-{escape(mark)}") + " hv-minus" * (shade < 0)
        place = at and f' data-at="{escape(at)}"'
        parts.append(
            f'<span class="hv-word{kind}" style="--shade:{abs(shade):.2f}" title="{escape(tip)}"'
            f"{place}>{escape(text)}</span>"
        )
    return Markup("".join(parts))


_STATIC = Path(__file__).parent / "static"
_TEMPLATES = Environment(
    loader=PackageLoader("han_viz.render"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_TEMPLATES.globals.update(_=_, ngettext=ngettext)
_TEMPLATES.filters.update(percent=percent, label=label_title, signed=signed, shaded=_shaded)


def fill(template: str, **values: object) -> Markup:
    name = template if "." in template else f"{template}.html"
    return Markup(_TEMPLATES.get_template(name).render(values))


@cache
def static(name: str) -> Markup:
    return Markup((_STATIC / name).read_text(encoding="utf-8"))


@cache
def styles() -> Markup:
    """Of every picture. page.css is for the frame of an exported file alone."""
    others = {path.name for path in _STATIC.glob("*.css")} - {"pictures.css", "page.css"}
    shared = (_STATIC.with_name("viewer") / name for name in ("colours.css", "words.css"))
    sheets = [Markup(path.read_text(encoding="utf-8")) for path in shared]
    return Markup("").join([*sheets, *map(static, ["pictures.css", *sorted(others)])])
