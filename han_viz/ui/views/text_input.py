"""The earlier names of what is in ui/texts.py."""

from han_viz.ui.examples import Task
from han_viz.ui.session import session
from han_viz.ui.texts import put_in_box
from han_viz.ui.texts import suit_example as suit_example


def chosen_task() -> Task:
    return session().place.task


def show_text(text: str, _language: str) -> None:
    put_in_box(text)
