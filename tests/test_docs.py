import re

from han_viz import Explanation
from han_viz.training.recipe import Recipe
from tests.samples import ROOT


def block(page, language, index=0):
    source = (ROOT / page).read_text(encoding="utf-8")
    return re.findall(rf"```{language}\n(.*?)```", source, re.DOTALL)[index]


def test_the_python_example_runs():
    names = {}
    exec(block("docs/library.md", "python"), names)
    assert "superb" in names["page"]


def test_the_json_example_opens():
    assert Explanation.from_json(block("docs/formats.md", "json")).label == "positive"


def test_every_recipe_key_is_documented():
    source = (ROOT / "docs/training.md").read_text(encoding="utf-8")
    assert [key for key in Recipe.model_fields if f"`{key}`" not in source] == []


def test_the_example_of_evidence_runs():
    names = {}
    exec(block("docs/evidence.md", "python"), names)
    found = names["explanation"]
    worst = min(found.phrases, key=lambda phrase: phrase.evidence)
    assert "not fresh" in found.text[worst.start : worst.end]


def test_every_link_between_the_pages_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "pretrained/README.md"]:
        for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
                slugs = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in slugs, (page.name, path, anchor)
