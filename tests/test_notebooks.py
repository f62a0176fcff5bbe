import ast
import json

import pytest

from tests.samples import ROOT


@pytest.mark.parametrize("name", ["english", "korean"])
def test_a_notebook_runs_and_each_result_draws_itself(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cells = json.loads((ROOT / f"docs/notebooks/{name}.ipynb").read_text("utf-8"))["cells"]
    names, drawn = {}, {}
    for cell in (cell for cell in cells if cell["cell_type"] == "code"):
        *statements, last = ast.parse("".join(cell["source"])).body
        exec(compile(ast.Module(statements, []), name, "exec"), names)
        if (result := eval(ast.unparse(last), names)) is not None:
            is_chart = hasattr(result, "to_plotly_json")
            drawn[type(result).__name__] = result.to_json() if is_chart else result._repr_html_()
    kinds = {"Explanation", "Comparison", "MultiComparison", "Report", "DataFrame", "Figure"}
    assert {kind for kind, picture in drawn.items() if picture} == kinds
    assert {path.suffix for path in tmp_path.iterdir()} == {".pdf", ".png", ".svg"}
