"""A lesson: one short text through several models, for the page and for an offline file."""

import json
from collections.abc import Mapping
from typing import NamedTuple

from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from han_viz.i18n import _, page_language
from han_viz.model import Model, encode
from han_viz.render.browser import FOLDER, Json, viewer_script, viewer_styles
from han_viz.render.html_files import html_page
from han_viz.text.cleaning import clean
from han_viz.text.language import Language
from han_viz.ui.views.how import wording
from han_viz.ui.views.how.favourites import FEWEST_USES, favourites, sample
from han_viz.ui.views.how.numbers import MOST_DRAWN, TEMPERATURES, numbers_of

MOST_WORDS = 40
EXAMPLES: dict[Language, str] = {
    "en": "The plot was not good. But I loved the music!",
    "ko": "스토리는 별로였다. 그래도 음악은 정말 좋았다!",
}


class LessonText(NamedTuple):
    text: str
    notice: str  # empty if the text is whole


def textbook_titles(language: Language) -> dict[str, str]:
    """The titles of a language's textbook models, by their names."""
    return {
        f"han-{language}-textbook": "HAN",
        f"sase-{language}-textbook": "SASE",
        f"sase-{language}-textbook-no-penalty": _("SASE, no penalty"),
    }


def shortened(model: Model, text: str) -> LessonText:
    """The first sentences that the diagram has room for, or the start of a long first one."""
    document = model.tokenizer.read(clean(text))
    words = [word for sentence in document.sentences for word in sentence]
    if len(words) <= MOST_WORDS:
        return LessonText(document.text, "")
    count = 0
    for sentence in document.sentences:
        if count + len(sentence) > MOST_WORDS:
            break
        count += len(sentence)
    count = count or MOST_WORDS
    notice = _(
        "The diagram has room for {most} words, so it follows only the first {count} of your "
        "{total:,}, and its verdict is on those. Inspect reads the whole text.",
        most=MOST_WORDS,
        count=count,
        total=len(words),
    )
    return LessonText(document.text[: words[count - 1].end], notice)


def lesson_json(models: Mapping[str, Model], titles: Mapping[str, str], text: LessonText) -> Json:
    """All that render/viewer/how.js shows.

    Args:
        models: By name. The visitor can switch between them without a server.
        titles: Of the textbook models among them. The SASEs of these are shown side by side.
        text: What they read.
    """
    return {
        "language": page_language.get(),
        "text": text.text,
        "notice": text.notice,
        "models": [
            numbers_of(model, encode(model, text.text))
            | {
                "name": name,
                "title": titles.get(name, name),
                "isTextbook": name in titles,
                "caution": model.caution,
                "trainingNote": wording.training_note(model),
                "favourites": favourites(model),
                "sample": len(sample(model.language)),
            }
            for name, model in models.items()
        ],
        "temperatures": TEMPERATURES,
        "mostDrawn": MOST_DRAWN,
        "fewestUses": FEWEST_USES,
        "steps": {"han": wording.steps(is_sase=False), "sase": wording.steps(is_sase=True)},
        "labels": wording.labels(),
    }


def lesson_page(lesson: Json, chosen: str) -> str:
    """One HTML file that needs nothing else, and opens on the model of this name."""
    styles = viewer_styles() + (FOLDER / "how.css").read_text(encoding="utf-8")
    start = f"showLessonFile(document.getElementById('lesson'), {json.dumps(styles)});"
    script = Markup(f'(() => {{\n"use strict";\n{viewer_script("how-file.js")}\n{start}\n}})();')
    content = {"lesson": lesson, "chosen": chosen}
    element = Markup("<div id=\"lesson\" data-content='{}'><noscript>{}</noscript></div>").format(
        htmlsafe_json_dumps(content, ensure_ascii=False, separators=(",", ":")),
        _("Open this file in a browser that runs scripts."),
    )
    return html_page(_("How HAN and SASE work"), [element], script)
