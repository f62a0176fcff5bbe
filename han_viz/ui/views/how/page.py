"""The page. All that it shows is one component, render/viewer/how-page.js."""

from dataclasses import dataclass, field

from han_viz.errors import HanVizError
from han_viz.explain.trace import traceable
from han_viz.i18n import _
from han_viz.model import Model, encode
from han_viz.models.classifiers import HanClassifier, SaseClassifier
from han_viz.render.browser import Json
from han_viz.text.language import Language, detect_language
from han_viz.ui.models import all_names, find, names_for, task_of
from han_viz.ui.mounting import Event, mount
from han_viz.ui.session import session
from han_viz.ui.viewer import address
from han_viz.ui.views.how.lesson import (
    EXAMPLES,
    lesson_json,
    lesson_page,
    shortened,
    textbook_titles,
)


@dataclass
class _Visit:
    """What the server keeps for this page, beside the visitor's place."""

    export_id: int | None = None  # of an event that the next run answers
    made_from: object = None  # all that the latest lesson depends on
    lesson: Json = field(default_factory=dict)


def how_page() -> None:
    place, visit = session().place, session().part(_Visit)
    text, refusal = place.lesson_text.strip() or EXAMPLES[place.page_language], ""
    try:
        message = _message(text, place.lesson_model)
    except HanVizError as error:
        refusal = _("{cause} The example is shown instead.", cause=error)
        message = _message(EXAMPLES[place.page_language], place.lesson_model)
        message["typed"] = text
    message["refusal"] = refusal or message["refusal"]
    if visit.export_id is not None:
        page = lesson_page(message["lesson"], message["chosen"])
        message["file"] = {"id": visit.export_id, "name": "how-it-works.html", "html": page}
    mount(f"{address()}/how-page.js", "how", message, _act)
    visit.export_id = None


def _act(event: Event) -> None:
    place = session().place
    if isinstance(name := event.get("model"), str):
        place.lesson_model = name
    match event:
        case {"kind": "text", "text": str(text)}:
            place.lesson_text = text
        case {"kind": "export"}:
            session().part(_Visit).export_id = event["id"]


def _message(text: str, wanted: str | None) -> Json:
    """The lesson with the textbook models of the text's language, and the wanted one too."""
    language = detect_language(text)
    titles = textbook_titles(language)
    models = {name: _model(name) for name in titles}
    chosen = next(iter(titles))
    short, refusal = shortened(models[chosen], text), ""
    wanted = _in_language(wanted or chosen, language)
    if wanted in titles:
        chosen = wanted
    else:
        try:
            own = _model(wanted)
            traceable(own.classifier, wanted)
            own_short = shortened(own, text)
            if len(own_short.text) < len(short.text):  # its tokenizer cuts more finely
                short = own_short
            encode(own, short.text)
            models[wanted], chosen = own, wanted
        except HanVizError as error:
            refusal = str(error)
    visit, made_from = session().part(_Visit), (models, short, session().place.page_language)
    if visit.made_from != made_from:
        visit.lesson, visit.made_from = lesson_json(models, titles, short), made_from
    return {
        "lesson": visit.lesson,
        "chosen": chosen,
        "typed": short.text,
        "refusal": refusal,
        "others": [name for name in names_for(language) if _can_be_traced(name)],
        "examples": [["English", EXAMPLES["en"]], ["한국어", EXAMPLES["ko"]]],
    }


def _in_language(name: str, language: Language) -> str:
    """A bundled model's counterpart for this language. Any other name stays."""
    if name not in textbook_titles("en") | textbook_titles("ko") and task_of(name) is None:
        return name
    architecture, _language, *rest = name.split("-")
    return "-".join([architecture, language, *rest])


def _model(name: str) -> Model:
    is_known = name in all_names() or name in textbook_titles("en") | textbook_titles("ko")
    model = find(name) if is_known else None
    if not isinstance(model, Model):
        raise HanVizError(_("There is no model {name} here. Choose another.", name=name))
    return model


def _can_be_traced(name: str) -> bool:
    is_bundled = task_of(name) is not None  # and need not be loaded to tell
    return is_bundled or isinstance(_model(name).classifier, HanClassifier | SaseClassifier)
