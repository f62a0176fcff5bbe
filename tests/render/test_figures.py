"""Files of each kind, and the terminal."""

import base64
import csv
import io
import re
import shutil
import subprocess
from dataclasses import replace
from itertools import pairwise
from xml.etree import ElementTree

import pytest
import typst
from PIL import Image

import han_viz
from han_viz import HanVizError, compare, compare_many
from han_viz.render.colours import colour
from han_viz.render.draw import draw
from han_viz.render.drawing import View
from han_viz.render.export import drawing_source, file_bytes, offers, result_source
from han_viz.render.fonts import ems
from han_viz.render.paper import Paper
from han_viz.render.terminal import terminal_text, wants_colour
from han_viz.results.explanation import ModelInfo, WhatIf, shares
from tests.render.drawn import (
    SVG,
    review,
    spoken,
    svg_shades,
    svg_text,
    svg_words,
    viewer_content,
    with_marks,
    with_phrases,
)
from tests.samples import Markup

SENTENCES = (
    "재밌지만 $5 50% a_b & #1 \\end{x} ~ ^ <b> 👍 ₩9 ★.\f",
    "길게 말해 보았다 " * 20 + "w" * 90,
)
AWKWARD = spoken(*SENTENCES, name="</text>\x01\\input{x}", hops=3)


@pytest.mark.parametrize("width", [None, 180])
def test_the_svg_holds_the_whole_text_within_its_width(width, tmp_path):
    han_viz.export(AWKWARD, tmp_path / "out.SVG", width=width)
    svg = (tmp_path / "out.SVG").read_text("utf-8")
    words, edge = svg_words(svg), float(ElementTree.fromstring(svg).get("viewBox").split()[2])
    assert "".join(word.text for word in words) == "".join(AWKWARD.text.split())
    assert max(float(word.get("x")) + float(word.get("textLength", 0)) for word in words) < edge


def test_widths_are_the_fonts_own():
    assert [ems(letter) for letter in "iWЖ한"] == pytest.approx(
        [0.222, 0.944, 0.923, 0.92], abs=0.004
    )


def test_a_sign_that_our_fonts_lack_does_not_overlap_its_neighbours():
    """★ is an em wide, and ₩ nearly so."""
    tokens = spoken("★ ★ ₩ ★").tokens
    touching = [replace(token, start=at, end=at + 1) for at, token in enumerate(tokens)]
    explanation = replace(spoken("★★₩★"), tokens=tuple(touching))
    words = svg_words(result_source(explanation, "svg"))
    centres = [float(word.get("x")) + float(word.get("textLength", 0)) / 2 for word in words]
    assert len(centres) == 4
    assert all(right - left >= 14.5 for left, right in pairwise(centres))


def test_both_sides_differ_in_colour_and_without_it():
    svg, latex = (result_source(review(), form) for form in ("svg", "latex"))
    assert svg_shades(svg) == [(colour("positive"), 1), (colour("negative"), 0.5)]
    assert re.findall(r"hvword{hv(\w+)!([1-9]\d*)}{{(\w+)}", latex) == [
        ("positive", "100", "not"),
        ("positive", "100", "bad"),
        ("negative", "50", "very"),
        ("negative", "50", "late"),
    ]
    assert re.findall(r"hvlined{.*?}{\\hvword{.*?}{{(\w+)", latex) == ["very", "late"]
    assert "kotex" not in latex
    for source in (svg_text(svg), latex):
        assert "Positive because of “not bad”, in spite of “very late”." in source.replace("{}", "")


def test_a_figure_for_a_paper_has_the_size_and_the_words_that_were_asked_for(tmp_path):
    explanation = review(outside_attention=0.4)
    for name in ("out.svg", "out.pdf", "out.png", "out.tex"):
        han_viz.export(
            explanation, tmp_path / name, width=240, font_size=9, title=False, caption=False
        )
    svg = (tmp_path / "out.svg").read_text("utf-8")
    root = ElementTree.fromstring(svg)
    units_a_point = float(root.get("viewBox").split()[2]) / 240
    assert (root.get("width"), float(root.get("font-size")) / units_a_point) == ("240pt", 9)
    assert re.search(rb"/MediaBox ?\[0 0 240 ", (tmp_path / "out.pdf").read_bytes())
    assert Image.open(tmp_path / "out.png").width == 4 * 240
    latex = (tmp_path / "out.tex").read_text("utf-8")
    assert r"\hsize=240bp" in latex
    assert r"\fontsize{9bp}" in latex
    for shown in (" ".join(each.text for each in root.iter(f"{SVG}text")), latex):
        assert "mine" not in shown
        assert "Bars:" not in shown
        assert "went to padding" in shown  # a notice always stays


def test_the_matrix_is_whole_however_long_the_text():
    explanation = spoken("word " * 199 + "last", hops=2)
    texts = ElementTree.fromstring(result_source(explanation, "svg", "matrix")).iter(f"{SVG}text")
    assert [
        each.text for each in texts if each.get("class") == "column"
    ] == explanation.text.split()


def test_the_matrix_has_each_weight_in_its_cell():
    explanation = replace(spoken("a b c"), hops=((0.0, 0.0, 1.0), (0.36, 0.64, 0.0)))
    paths = ElementTree.fromstring(result_source(explanation, "svg", "matrix")).iter(f"{SVG}path")
    cells = {path.get("d").partition("h")[0]: path.get("fill-opacity") for path in paths}
    assert cells == {"M2 0": "1", "M0 1": "0.6", "M1 1": "0.8"}


def test_long_names_of_models_stay_apart_and_distinct():
    many = compare_many([spoken("a b", name=f"{'long-name-' * 9}{end}") for end in "xyz"])
    for figure in ("matrix", "probability", "agreement"):
        root = ElementTree.fromstring(result_source(many, "svg", figure))
        names = [each for each in root.iter(f"{SVG}text") if "long-name" in each.text]
        assert [each.text[-1] for each in names] == [*"xyz"]
        assert all(float(b.get("y")) - float(a.get("y")) >= 14.9 for a, b in pairwise(names))
        assert max(12 * ems(each.text) for each in names) <= 0.4 * 720


def test_latex_keeps_the_text_as_text():
    source = result_source(AWKWARD, "latex")
    for part in [
        *(r"\$", r"\%", r"\_", r"\&", r"\#", r"\{", r"\}", r"\textbackslash{}input", "재밌"),
        *(r"\textasciitilde{}", r"\textasciicircum{}", r"\usepackage{kotex}", "[U+1F44D]"),
    ]:
        assert part in source
    assert re.findall(r"\\(?:end|input)\{\w*", source) == [r"\end{document"]


@pytest.mark.parametrize("engine", ["pdflatex", "xelatex"])
def test_latex_compiles_with_every_letter(engine, tmp_path):
    if not shutil.which(engine):
        pytest.skip(f"{engine} is not installed")
    marked = with_marks(
        spoken("Naïve “plot”, zzz graet late and not bad", *SENTENCES),
        zzz={"known": False},
        graet={"corrected": True},
        late={"read": False},
    )
    signed = with_phrases(marked, {"graet": -1.0, "not bad": 2.0})
    han_viz.export(compare(signed, signed), tmp_path / "out.tex", width=300, font_size=9)
    command = [engine, "-interaction=batchmode", "-halt-on-error", "out.tex"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True)
    assert b"Missing character" not in (tmp_path / "out.log").read_bytes()


def test_the_csv_has_each_tokens_numbers(tmp_path):
    han_viz.export(AWKWARD, tmp_path / "out.csv")
    with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as stream:
        rows = [*csv.DictReader(stream)]
    assert [row["token"] for row in rows] == AWKWARD.text.split()
    assert [float(row["share"]) for row in rows] == shares(AWKWARD)
    assert [float(row["hop_2"]) for row in rows] == [*AWKWARD.hops[1]]


@pytest.mark.parametrize(
    ("flags", "start"),
    [
        (["--format", "svg"], "<svg"),
        (["--format", "svg", "--figure", "matrix"], "<svg"),
        (["--format", "latex"], "% Made"),
        (["--format", "csv"], "sentence,start"),
    ],
)
def test_the_command_writes_each_format(cli, flags, start, tmp_path):
    han_viz.export(review(hops=2), tmp_path / "saved.json")
    assert cli("explain", "--model", tmp_path / "saved.json", *flags).out.startswith(start)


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
        ("out.svg", {"width": 3.3}, "An inch has 72"),
        ("out.svg", {"width": "8cm"}, "give a width from"),
        ("out.pdf", {"font_size": 0}, "font size from 4"),
        ("out.html", {"width": 300}, "is for a figure"),
    ],
)
def test_what_has_no_such_file_is_refused(tmp_path, name, options, cause):
    with pytest.raises(HanVizError, match=cause):
        han_viz.export(AWKWARD, tmp_path / name, **options)
    assert not [*tmp_path.iterdir()]


def test_a_model_without_hops_has_no_matrix(tmp_path):
    with pytest.raises(HanVizError, match="no hops"):
        han_viz.export(review(), tmp_path / "out.svg", figure="matrix")


@pytest.mark.parametrize(
    ("options", "opacities"),
    [({}, [1]), ({"hop": 1}, [1, 0.25]), ({"shading": "attention"}, [0.5, 1])],
)
def test_the_shading_and_hop_are_the_callers(options, opacities, tmp_path):
    explanation = with_phrases(replace(spoken("a b"), hops=((0.8, 0.2),)), {"b": 3.0})
    han_viz.export(explanation, tmp_path / "out.svg", **options)
    shades = svg_shades((tmp_path / "out.svg").read_text("utf-8"))
    assert [opacity for _fill, opacity in shades] == opacities


def test_a_comparison_is_drawn_on_one_scale_and_as_its_difference():
    pair = compare(
        with_marks(spoken("a b"), a={"attention": 0.8}, b={"attention": 0.2}),
        with_marks(spoken("a b"), a={"attention": 0.4}, b={"attention": 0.6}),
    )
    assert [each[1] for each in svg_shades(result_source(pair, "svg"))] == [1, 0.25, 0.5, 0.75]
    latex = result_source(pair, "latex")
    assert re.findall(r"hvattention!(\d+)}{{[ab]}", latex) == ["100", "25", "50", "75"]
    assert "0,2,3,b,0.2,0.6," in result_source(pair, "csv")
    difference = svg_shades(result_source(pair, "svg", "difference"))
    assert difference == [(colour("first"), 1), (colour("second"), 1)]


@pytest.mark.parametrize(
    "join",
    [
        lambda one: one,
        lambda one: [one, one],
        lambda one: compare(one, one),
        lambda one: compare_many([one] * 3),
    ],
    ids=["one", "two", "pair", "run"],
)
def test_every_picture_that_is_offered_says_what_was_struck_and_why_to_doubt_it(join):
    struck = replace(
        with_marks(review(hops=2), soup={"read": False}),
        model=ModelInfo("mine", caution="Its vocabulary was guessed."),
        what_if=WhatIf("The was not bad It came very late", {"positive": 0.9}, ((4, 8),)),
    )
    drawing = draw(join(struck))
    files = [(each, form) for each in offers(drawing) for form in each.forms]
    pictures = [(each, form) for each, form in files if form in ("svg", "latex", "html")]
    assert len(pictures) >= 3
    for offer, form in pictures:
        source = drawing_source(drawing, form, offer.figure, View(side=offer.sides[0]))
        words = svg_text(source) if form == "svg" else source
        assert "without “soup”" in words
        assert "Its vocabulary was guessed." in words


def test_png_and_pdf_draw_hangul_with_the_packages_own_font(monkeypatch):
    fonts, asked = typst.Fonts, []
    monkeypatch.setattr(
        typst, "Fonts", lambda machine, **paths: asked.append(machine) or fonts(machine, **paths)
    )
    texts = ("한글", "뷁똠", "한글 ★")
    svgs = [result_source(spoken(text, name="내 model"), "svg") for text in texts]
    first, second = (file_bytes(svg, "png") for svg in svgs[:2])
    assert first != second  # as two rows of empty boxes would be
    assert Image.open(io.BytesIO(first)).width == 3 * 720
    embedded = {*re.findall(rb"/BaseFont ?/\w+\+([A-Za-z]+)", file_bytes(svgs[2], "pdf"))}
    assert b"HanVizHangul" in embedded
    assert len(embedded - {b"HanVizHangul", b"LiberationSans"}) <= 1  # one for the star
    assert asked == [False, False, True]  # the machine's fonts, only for the star


def test_a_figure_past_a_limit_is_refused(monkeypatch, tmp_path):
    monkeypatch.setattr("han_viz.render.printing.MAX_PNG_PIXELS", 1_000)
    monkeypatch.setattr("han_viz.render.paper.MAX_DRAWN_WORDS", 2)
    with pytest.raises(HanVizError, match="too large for a PNG"):
        han_viz.export(spoken("a"), tmp_path / "out.png")
    with pytest.raises(HanVizError, match="would hold 3 words"):
        result_source(compare_many([spoken("a")] * 3), "svg", paper=Paper(width=300))


def test_every_string_stays_text_in_a_page_and_a_notebook():
    markup = "\"'><iframe/src=x></script></style></title>"
    explanation = spoken(markup, name=markup, probabilities={markup: 1.0}, hops=1)
    explanation = replace(explanation, model=ModelInfo(markup, markup, markup, markup))
    for source in (han_viz.to_html(explanation), explanation._repr_html_()):
        tags = [tag for tag, _attributes in Markup(source).tags]
        assert (tags.count("iframe"), tags.count("script")) == (0, 1)
        assert viewer_content(source)["drawing"]["panels"][0]["text"] == markup


def test_a_page_is_repeatable_and_opens_in_the_view_that_was_asked_for(tmp_path):
    assert han_viz.to_html(AWKWARD) == han_viz.to_html(AWKWARD)
    han_viz.export(AWKWARD, tmp_path / "out.html", hop=2)
    source = (tmp_path / "out.html").read_text("utf-8")
    assert viewer_content(source)["view"]["hop"] == 2
    assert re.findall(r"https?://[^\"]+|@import", source) == ["http://www.w3.org/2000/svg"] * 2


def test_a_notebook_without_scripts_shows_images():
    images = re.findall(r'base64,(.*?)"', review(hops=2)._repr_html_())
    heatmap, matrix = (base64.b64decode(image).decode() for image in images)
    assert [word.text for word in svg_words(heatmap)] == review().text.split()
    assert "Hop 2" in svg_text(matrix)


def test_a_terminal_gets_colour_but_no_control_character_of_the_model():
    drawing = draw(review(name="\x1b]0;title\x07"))
    plain, coloured = (terminal_text(drawing, View(), colour=each) for each in (False, True))
    assert "\x1b" not in plain
    assert "Strongest: not bad +2.00  very late −1.00\n" in plain
    assert re.findall(r"48;5;\d+(;3)?m(\w+)", coloured) == [
        ("", "not"),
        ("", "bad"),
        (";3", "very"),
        (";3", "late"),
    ]
    assert "\x1b]" not in coloured


def test_colour_is_only_for_a_terminal_that_wants_it(monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    assert (wants_colour(Terminal()), wants_colour(io.StringIO())) == (True, False)
    monkeypatch.setenv("NO_COLOR", "1")
    assert not wants_colour(Terminal())
