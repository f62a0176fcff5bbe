import csv
import re
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import pandas as pd
import plotly.graph_objects
import pytest
import typst
from PIL import Image

import han_viz
from han_viz import HanVizError
from han_viz.render.export import rendered
from han_viz.render.scores import Entry, entry_section
from han_viz.render.sheets import csv_lines
from han_viz.render.summaries import lean_summary
from han_viz.render.terminal import to_terminal
from han_viz.render.wording import reasons
from han_viz.results.explanation import ModelInfo, shares
from han_viz.results.many import compare_many
from han_viz.results.what_if import laid_over
from tests.results.test_comparison import letters, written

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


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
@pytest.mark.parametrize(("language", "text"), [("en", "Naïve “plot”, 5% good."), ("ko", TEXT)])
def test_a_comparisons_latex_compiles_with_every_letter(bundled, tmp_path, engine, language, text):
    found = han_viz.compare(*(bundled(f"{k}-{language}").explain(text) for k in ("han", "sase")))
    for figure in ("heatmap", "difference"):
        han_viz.export(found, tmp_path / f"{figure}.tex", figure=figure)
        command = [engine, "-interaction=batchmode", "-halt-on-error", f"{figure}.tex"]
        subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
        assert b"Missing character" not in (tmp_path / f"{figure}.log").read_bytes()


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


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("out.docx", {}, "gives no format"),
        ("out.jsonl", {}, "gives no format"),
        ("out.tex", {"figure": "matrix"}, "no matrix as latex"),
        ("out.svg", {"figure": "difference"}, "no difference"),
        ("out.svg", {"hop": 0}, "Choose from 1 to"),
        ("out.svg", {"hop": 1, "shading": "text"}, "not both"),
        ("out.svg", {"shading": "dark"}, "no shading 'dark'"),
        ("out.png", {"shading": "evidence"}, "no evidence"),
    ],
)
def test_what_has_no_such_file_is_refused(seen, tmp_path, name, options, cause):
    with pytest.raises(HanVizError, match=cause):
        han_viz.export(seen, tmp_path / name, **options)
    assert not [*tmp_path.iterdir()]


def opacities(path):
    return [*map(float, re.findall(r'fill-opacity="(.*?)"', path.read_text("utf-8")))]


def words_of(svg):
    return " ".join("".join(ElementTree.fromstring(svg).itertext()).split())


def test_the_shading_and_hop_are_the_callers(bundled, cli, tmp_path):
    seen = bundled("sase-en").explain("A lovely film.", method="contribution")
    han_viz.export(seen, "hop.svg", hop=2)
    cli("explain", seen.text, "--model", "sase-en", "--hop", 2, "-o", "command.svg")
    han_viz.export(seen, "mean.svg", shading="attention")
    for name, values in ("hop", seen.hops[1]), ("command", seen.hops[1]), ("mean", shares(seen)):
        expected = [value / max(values) for value in values]
        assert opacities(tmp_path / f"{name}.svg") == pytest.approx(expected, abs=0.006)


def test_a_comparison_is_drawn_on_one_scale_and_as_its_difference(tmp_path):
    found = han_viz.compare(letters(0.8, 0.2), letters(0.4, 0.6))
    for name in ("both.svg", "both.tex", "both.csv"):
        han_viz.export(found, tmp_path / name)
    assert opacities(tmp_path / "both.svg") == [1, 0.25, 0.5, 0.75]
    latex = (tmp_path / "both.tex").read_text("utf-8")
    assert re.findall(r"hvplus!(\d+)}{{[ab]}", latex) == ["100", "25", "50", "75"]
    assert "0,2,3,b,0.2,0.6," in (tmp_path / "both.csv").read_text("utf-8")
    fills = re.findall(r'fill="#(\w+)" fill-opacity', rendered(found, "svg", "difference"))
    assert fills == ["F7A51F", "B195F5"]


def test_every_figure_says_what_was_struck_and_why_to_doubt_it(bundled):
    model, struck = bundled("sase-en"), range(2, 9)
    short = model.explain("A dull film.", method="contribution")
    seen = laid_over(short, model.explain("A lovely dull film."), struck)
    seen = replace(seen, model=ModelInfo("mine", caution="Its vocabulary was guessed."))
    matrix, pair = rendered(seen, "svg", "matrix"), han_viz.compare(seen, seen)
    figures = [rendered(each, "svg") for each in (seen, pair, compare_many([seen, seen]))]
    for words in (*map(words_of, [matrix, *figures]), rendered(seen, "latex")):
        for part in ("without “lovely”", "Its vocabulary was guessed.", "ontribution", "not read"):
            assert part in words
    many = compare_many([seen, seen])
    for result, kind in (seen, "matrix"), (pair, None), (many, None), (many, "probability"):
        title = han_viz.figure(result, kind).layout.title
        assert "without “lovely”" in title.text + title.subtitle.text
        assert title.subtitle.text.count("Its vocabulary was guessed.") == 1
    assert "Its vocabulary was guessed." in entry_section(Entry(1, "", [seen]))
    for drawn in (matrix, han_viz.to_html(seen)):
        assert 'line-through" opacity=".7">lovely<' in drawn
        assert "hv-cells hv-minus" in drawn
        assert "Contribution in the hop" in drawn
    assert "hv-cells hv-minus" not in rendered(seen, "svg", "matrix", "text")
    assert reasons(seen) in to_terminal(seen, colour=False)
    assert lean_summary(seen) in han_viz.to_html(seen)


def test_png_and_pdf_draw_hangul_with_the_packages_own_font(tmp_path, monkeypatch):
    fonts, asked = typst.Fonts, []
    monkeypatch.setattr(
        typst, "Fonts", lambda own, **paths: asked.append(own) or fonts(own, **paths)
    )
    pictures = []
    for word in ("한글", "뷁똠"):
        seen = written(word, [(0, 2, 1)])
        for name in ("out.png", "out.pdf"):  # the second time, over the first
            han_viz.export(seen, tmp_path / name)
        pictures.append((tmp_path / "out.png").read_bytes())
    assert asked == [False] * 4  # no font of this machine
    assert pictures[0] != pictures[1]  # as two rows of empty boxes would be
    assert Image.open(tmp_path / "out.png").width == 3 * 720
    assert b"HanVizHangul" in (tmp_path / "out.pdf").read_bytes()


def test_a_figure_past_a_limit_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr("han_viz.render.printing.MAX_PNG_PIXELS", 1_000)
    monkeypatch.setattr("han_viz.render.print_style.MAX_DRAWN_WORDS", 1)
    with pytest.raises(HanVizError, match="too large for a PNG"):
        han_viz.export(letters(1), tmp_path / "out.png")
    with pytest.raises(HanVizError, match="would hold 2 words"):
        han_viz.export(compare_many([letters(1)] * 2), tmp_path / "out.svg")


def test_a_report_has_figures_too(bundled, monkeypatch):
    monkeypatch.setattr(bundled("han-en"), "caution", "Its vocabulary was guessed.")
    rows = {"text": ["A wonderful film.", "An awful mess."], "label": ["negative", "negative"]}
    report = han_viz.evaluate(pd.DataFrame(rows), bundled("han-en"))
    assert han_viz.figure(report).data[0].text[0] == ["1", "1"]
    assert han_viz.figure(report, "distribution").data[0].x == (1, 1)
    assert han_viz.figure(report, "calibration").data[0].name == "han-en"
    assert han_viz.figure(report).layout.title.subtitle.text == "Its vocabulary was guessed."
    assert "Its vocabulary was guessed." in report._repr_html_()


def test_plotly_figures_hold_the_results_numbers(bundled):
    seen = bundled("sase-en").explain("Awful plot. And superb acting.", method="contribution")
    other = bundled("han-en").explain(seen.text, method="contribution", target=seen.target)
    bars = han_viz.figure(seen, "sentences")
    assert isinstance(bars, plotly.graph_objects.Figure)
    assert bars.data[0].y == tuple(sentence.evidence for sentence in seen.sentences)
    assert bars.layout.title.subtitle.text == f"Contribution, for {seen.target}"
    for shading, hops in (None, seen.hop_evidence), ("attention", seen.hops):
        cells = han_viz.figure(seen, "matrix", shading=shading).data[0].z
        assert cells[1] == pytest.approx(hops[1], abs=1e-5)
    paired = han_viz.figure(han_viz.compare(seen, other), shading="attention")
    assert paired.data[1].y == pytest.approx([sentence.attention for sentence in other.sentences])
    many = compare_many([seen, other])
    assert han_viz.figure(many).data[0].z[0] == [seen.tokens[0].evidence, other.tokens[0].evidence]
    assert han_viz.figure(many, "probability").data[0].y == many.probabilities
    distances = han_viz.figure(many, "agreement", shading="attention").data[0].z
    assert distances[1][2] == many.from_uniform[1]
    with pytest.raises(HanVizError, match=r"Choose from: sentences\."):
        han_viz.figure(other, "matrix")
