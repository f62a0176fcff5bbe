"""The models that Inspect and Compare show, and the menu in which a visitor changes them."""

from han_viz.i18n import N_, _
from han_viz.results.comparison import MAX_MODELS
from han_viz.results.explanation import Explanation
from han_viz.results.series import in_natural_order, series_numbers
from han_viz.text.language import LANGUAGE_NAMES, detect_language
from han_viz.ui.examples import TASKS, Task
from han_viz.ui.models import all_names, names_for, task_of, usual_names
from han_viz.ui.session import session
from han_viz.ui.texts import put_in_box, suit_example

_TASK_NOTES: dict[Task, str] = {
    "Everyday": N_("Reviews and messages: negative, neutral or positive"),
    "Films": N_("Film reviews: negative or positive"),
    "Topic": N_("News in English, petitions in Korean: their subject"),
}


def chosen_names(page: str) -> list[str]:
    """The models of "inspect" or "compare". One that was chosen may since have gone."""
    place = session().place
    picked = _picked(page)
    if picked is not None:
        return list(dict.fromkeys(picked))[:MAX_MODELS]
    return usual_names(detect_language(place.text), place.task)[:MAX_MODELS]


def _picked(page: str) -> list[str] | None:
    return session().place.compared if page == "compare" else session().place.inspected


def pick_models(page: str, names: list[str] | None) -> None:
    """Show these models on that page. None stands for the task's, in the language of the text."""
    place = session().place
    if page == "compare":
        place.compared, place.ordered = names, None
    else:
        place.inspected = names


def choose_task(page: str, task: Task) -> None:
    """Show this task's models on that page, and one of its examples in place of another's."""
    place = session().place
    place.task = task
    pick_models(page, None)
    suit_example(detect_language(place.text))


def choose_model(page: str, name: str, *, is_chosen: bool) -> None:
    """Tick or untick one model. A saved explanation brings its own text."""
    known = all_names()
    names = [each for each in chosen_names(page) if each != name and each in known]
    if is_chosen and name in known and len(names) < MAX_MODELS:
        names.append(name)
        if isinstance(saved := session().uploads.get(name), Explanation):
            put_in_box(saved.text)
    is_series = len(names) > 2 and series_numbers(names)
    pick_models(page, in_natural_order(names) if is_series else names)


def model_menu(page: str) -> dict[str, object]:
    """What static/menus.js draws: the tasks, and below them every model to tick."""
    place, known = session().place, all_names()
    chosen = [name for name in chosen_names(page) if name in known]
    if _picked(page) is None:
        summary = _(TASKS[place.task])
    elif 1 <= len(chosen) <= 2:
        summary = ", ".join(chosen)
    else:
        summary = _("{count} chosen", count=len(chosen))
    bundled = {
        _(title): [name for name in names_for(language) if task_of(name)]
        for language, title in LANGUAGE_NAMES.items()
    }
    listed = [name for names in bundled.values() for name in names]
    own = [name for name in known if not task_of(name) or (name in chosen and name not in listed)]
    groups = {_("Yours"): in_natural_order(own)} | bundled
    return {
        "title": _("Models"),
        "summary": summary,
        "taskTitle": _("HAN and SASE for a task, in the language of the text"),
        "tasks": [[task, _(title), _(_TASK_NOTES[task])] for task, title in TASKS.items()],
        "task": place.task if _picked(page) is None else None,
        "pickTitle": _("Or pick the models yourself"),
        "groups": [{"title": title, "names": names} for title, names in groups.items() if names],
        "chosen": chosen,
    }
