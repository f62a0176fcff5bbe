import re

from han_viz import Explanation
from han_viz.training.recipe import Recipe
from tests.samples import ROOT


def block(page, language):
    source = (ROOT / page).read_text(encoding="utf-8")
    return re.search(rf"```{language}\n(.*?)```", source, re.DOTALL)[1]


def test_the_python_example_runs():
    names = {}
    exec(block("docs/library.md", "python"), names)
    assert "superb" in names["page"]


def test_the_json_example_opens():
    assert Explanation.from_json(block("docs/formats.md", "json")).label == "positive"


def test_every_recipe_key_is_documented():
    source = (ROOT / "docs/training.md").read_text(encoding="utf-8")
    assert [key for key in Recipe.model_fields if f"`{key}`" not in source] == []
