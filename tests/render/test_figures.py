import csv
import re
from dataclasses import replace
from xml.etree import ElementTree

import pytest

import han_viz
from han_viz import HanVizError
from han_viz.render.sheets import csv_lines
from han_viz.results.explanation import ModelInfo, shares

TEXT = "재밌지만 $5 50% a_b & #1 \\end{x} ~ ^ <b> 👍.\f " + "길게 말해 보았다 " * 12 + "w" * 90
SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture(scope="module")
def seen(bundled):
    return replace(bundled("sase-ko").explain(TEXT), model=ModelInfo("</text>\x01\\input{x}"))


def test_the_svg_holds_the_whole_text_as_text(seen, tmp_path):
    han_viz.export(seen, tmp_path / "out.SVG")
    root = ElementTree.parse(tmp_path / "out.SVG").getroot()
    words = root.findall(f".//{SVG}g[@class='words']/{SVG}text")
    assert "".join(word.text for word in words) == "".join(TEXT.split())
    assert len({word.get("y") for word in words}) > 1  # it wraps
    assert "Mean of the hops" in "".join(root.itertext())


def test_evidence_has_both_colours_in_both_figures(bundled, tmp_path):
    mixed = bundled("han-en").explain("Awful plot. And superb acting.", method="occlusion")
    for name in ("e.svg", "e.tex"):
        han_viz.export(mixed, tmp_path / name)
    fills = re.findall(r'fill="(#\w+)" fill-opacity', (tmp_path / "e.svg").read_text("utf-8"))
    assert {*fills} == {"#62A8EC", "#F2806F"}
    latex = (tmp_path / "e.tex").read_text("utf-8")
    boxes = {word: side for side, word in re.findall(r"hv(plus|minus)!\d+}{{(\w+)}", latex)}
    assert boxes["Awful"] != boxes["superb"]
    assert "kotex" not in latex


def test_the_matrix_has_a_label_for_each_token(seen, bundled, tmp_path):
    han_viz.export(seen, tmp_path / "m.svg", figure="matrix")
    groups = ElementTree.parse(tmp_path / "m.svg").iter(f"{SVG}g")
    assert sum(len(g) for g in groups if "rotate" in g.get("transform", "")) == len(seen.tokens)
    with pytest.raises(HanVizError, match="no hops"):
        han_viz.export(bundled("han-en").explain("Good."), tmp_path / "m.svg", figure="matrix")


def test_latex_keeps_the_text_as_text(seen, tmp_path):
    han_viz.export(seen, tmp_path / "out.tex")
    source = (tmp_path / "out.tex").read_text("utf-8")
    for part in [
        *(r"\$", r"\%", r"\_", r"\&", r"\#", r"\{", r"\}", r"\textbackslash{}input", "재밌"),
        *(r"\textasciitilde{}", r"\textasciicircum{}", r"\usepackage{kotex}", "[U+1F44D]"),
    ]:
        assert part in source
    assert re.findall(r"\\(?:end|input)\{\w*", source) == [r"\end{document"]


def test_the_csv_has_each_tokens_numbers(seen, tmp_path):
    han_viz.export(seen, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = [*csv.DictReader(stream)]
    assert [row["token"] for row in rows] == [seen.text[t.start : t.end] for t in seen.tokens]
    assert [float(row["share"]) for row in rows] == shares(seen)
    assert [float(row["hop_2"]) for row in rows] == [*seen.hops[1]]


@pytest.mark.parametrize("cell", ["=A1", "+cmd", "-1+1", "@x", " =A1", "\t=A1", "＝A1"])
def test_no_cell_is_a_formula(cell):
    assert next(csv.reader(csv_lines([[cell, "-1.5", -2]]))) == [f"'{cell}", "-1.5", "-2"]


@pytest.mark.parametrize(
    ("flags", "start"),
    [
        (["--format", "svg"], "<svg"),
        (["--format", "svg", "--figure", "matrix"], "<svg"),
        (["--format", "latex"], "% Made"),
        (["--format", "csv"], "sentence,start"),
    ],
)
def test_the_command_writes_each_format(cli, flags, start):
    assert cli("explain", "A lovely film.", "--model", "sase-en", *flags).out.startswith(start)


def test_what_has_no_such_file_is_refused(seen, tmp_path):
    with pytest.raises(HanVizError, match="gives no format"):
        han_viz.export(seen, tmp_path / "out.png")
    with pytest.raises(HanVizError, match="HTML or JSON"):
        han_viz.export(han_viz.compare(seen, seen), tmp_path / "out.svg")
    assert not [*tmp_path.iterdir()]
