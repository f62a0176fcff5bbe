import pytest

from han_viz import HanVizError
from han_viz.ui.examples import read_examples
from han_viz.ui.host import host
from tests.ui.reading import messages, names, run, visitor


def test_a_teachers_examples(app, tmp_path, monkeypatch):
    path = tmp_path / "examples.csv"
    rows = "Title;text\nOne;It is good.\nOne;It is not good.\n;Plain words here\n"
    path.write_text(rows, encoding="utf-8")
    monkeypatch.setattr(host, "examples", read_examples(path))
    (group,) = messages(run(app))["frame"]["examples"]
    assert [title for _, title in group["items"]] == ["One", "One (2)", "Plain words here"]
    assert visitor(app).place.text == "It is good."
    path.write_text("text\n" + "some words\n" * 41, encoding="utf-8")
    with pytest.raises(HanVizError, match="1 to 40 examples"):
        read_examples(path)


def test_the_first_example_is_in_a_language_that_the_hosts_model_reads(app, bundled, monkeypatch):
    monkeypatch.setattr(host, "models", {"han-ko": bundled("han-ko")})
    assert names(run(app)) == ["han-ko", "han-ko-everyday", "sase-ko-everyday"]
