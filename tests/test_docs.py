import json
import re

import pytest
import torch

import han_viz
from han_viz import Explanation
from han_viz.training.recipe import Recipe
from tests.importing import families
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


def test_the_example_of_cutting_a_text_runs():
    names = {}
    exec(block("docs/importing.md", "python", 0), names)
    assert all(token.known for token in names["seen"].tokens)


def test_the_example_of_renaming_keys_gives_a_model_with_its_own_numbers(cli, tmp_path):
    weights, text = families.state_dict("sgrvinod"), [["we", "loved", "it"], ["good"]]
    layers = dict.fromkeys(key.rpartition(".")[0] for key in weights)
    levels = [f"{a}_{b}" for a in ("word", "sentence") for b in ("gru", "projection", "context")]
    own = dict(zip(layers, ["embed", *levels, "output"], strict=True))
    parts = (key.rpartition(".") for key in weights)
    torch.save({f"{own[a]}.{b}": weights[f"{a}.{b}"] for a, _, b in parts}, "mine.pt")
    (tmp_path / "words.txt").write_text("\n".join(families.vocabulary("sgrvinod")))
    exec(block("docs/importing.md", "python", 1), {})
    cli("import", "renamed.pt", "--vocab", "words.txt", "-o", "mine.safetensors")
    found = han_viz.load("mine.safetensors", "cpu").explain_tokens(text).probabilities
    expected = families.sgrvinod(weights, text)[0].softmax(0).tolist()
    assert [*found.values()] == pytest.approx(expected, abs=1e-5)


def test_the_example_of_writing_json_is_drawn_and_compared(cli):
    exec(block("docs/importing.md", "python", 2), {})
    assert "Great 56.0%" in cli("explain", "--model", "theirs.json").out
    fields = json.loads(cli("compare", "theirs.json", "han-en", "--format", "json").out)
    assert [unit["first"] for unit in fields["sentences"]] == pytest.approx([0.3, 0.7])


def test_the_example_of_evidence_runs():
    names = {}
    exec(block("docs/evidence.md", "python"), names)
    assert max(names["seen"].tokens, key=lambda token: token.evidence).form == "not"


def test_every_link_between_the_pages_leads_somewhere():
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "pretrained/README.md"]:
        for path, anchor in re.findall(r"\]\(([^)#:]*)#?([^):]*)\)", page.read_text("utf-8")):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                titles = re.findall(r"(?m)^#+ (.*)", target.read_text("utf-8").lower())
                slugs = [re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles]
                assert anchor in slugs, (page.name, path, anchor)
