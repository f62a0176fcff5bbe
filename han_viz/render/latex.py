"""The heatmap as a LaTeX document, whose body can be copied into a paper."""

import re
import unicodedata
from collections.abc import Sequence

import regex

from han_viz.render.colours import UNDERLINED, colour
from han_viz.render.drawing import Drawing, Layer, Panel, Scale, Span, View
from han_viz.render.fonts import letters
from han_viz.render.paper import Paper, check_size, heatmap_caption, heatmap_title

_PREAMBLE = r"""% Made with han-viz, for xelatex or pdflatex. For a paper, copy the packages
% and the commands into your preamble, and the document's body into a figure.
\documentclass{article}
\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\usepackage{xcolor}"""
_COMMANDS = r"""\newcommand{\hvword}[2]{{\setlength{\fboxsep}{0pt}\colorbox{#1}{\strut#2}}}
\newcommand{\hvlined}[2]{{\sbox0{#2}\usebox0\llap{\color{#1}\rule[-\dp0]{\wd0}{.8pt}}}}
\newcommand{\hvstruck}[1]{{\sbox0{#1}\rlap{\rule[.5ex]{\wd0}{.5pt}}\usebox0}}
\newcommand{\hvunder}[3]{{\sbox0{#3}\rlap{\raisebox{#1}[0pt][0pt]{\hbox to\wd0{%
  \cleaders\hbox{\tiny#2}\hfil}}}\usebox0}}
\newcommand{\hvdotted}{\hvunder{-.5ex}{.}}
\newcommand{\hvwavy}{\hvunder{-.7ex}{$\sim$\kern-.2em}}
\newcommand{\hvbar}[2]{\makebox[3em][l]{\color{#1}\rule{#2em}{1.3ex}}}
\newcommand{\hvrow}[3]{\par\smallskip\noindent\hangindent=8em
  \makebox[8em]{\hvsmall\makebox[2em][l]{#1}#2\hfill#3\quad}}
\newcommand{\hvsmall}{\fontsize{.8em}{1em}\selectfont}
\pagestyle{empty}
\begin{document}"""
_ESCAPES = {character: rf"\{character}" for character in "$%_&#{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    "'": r"\textquotesingle{}",
    "`": r"\textasciigrave{}",
    "-": "-{}",
    ",": ",{}",
    "−": r"\textminus{}",
    "→": r"\textrightarrow{}",
    "₩": r"\textwon{}",
    "★": r"$\star$",
}
_HANGUL = regex.compile(r"[가-힣ㄱ-ㅣ]")
_IN_EVERY_FONT = regex.compile(r"[ -~¡-¬®-ÿŒœŠšŽžŁł‘’“”–—…€•]")
_MARKS = {"unknown": r"\hvdotted", "corrected": r"\hvwavy", "unread": r"\hvstruck"}
_LONGEST_BOX = 24  # letters; a box never breaks


def heatmap_latex(drawing: Drawing, view: View, paper: Paper, panels: Sequence[Panel]) -> str:
    """These panels, one below the other."""
    check_size(panels)
    layers = [panel.layer(view) for panel in panels]
    names = {name for layer in layers for name in (layer.scale.plus, layer.scale.minus) if name}
    body = [r"\begingroup\raggedright"]
    if paper.width:
        body.append(rf"\hsize={paper.width:g}bp \linewidth=\hsize")
    if paper.font_size:
        size, leading = paper.font_size, 1.25 * paper.font_size
        body.append(rf"\fontsize{{{size:g}bp}}{{{leading:g}bp}}\selectfont")
    for name in sorted(names):
        for each in (name, f"{name}-ink"):
            body.append(rf"\definecolor{{hv{each}}}{{HTML}}{{{colour(each)[1:].upper()}}}")
    if paper.has_title:
        body.append(rf"\noindent\textbf{{{escape(heatmap_title(drawing, panels))}}}")
    for place, (panel, layer) in enumerate(zip(panels, layers, strict=True)):
        if len(panels) > 1:
            body.append(rf"\par\medskip\noindent\textbf{{{escape(panel.heading.line)}}}")
        if paper.has_title and len(panels) <= 2 and layer.reasons:
            body.append(rf"\par\noindent {escape(layer.reasons_line)}")
        body += _rows(panel, layer)
        if not drawing.has_one_scale or place == len(panels) - 1:
            body.append(_legend(layer))
    if caption := heatmap_caption(drawing, panels, view, paper):
        body.append(rf"\par\noindent{{\hvsmall {escape(caption)}\par}}")
    body.append(r"\par\endgroup")
    packages = [r"\usepackage{kotex}"] if any(map(_HANGUL.search, body)) else []
    return "\n".join([_PREAMBLE, *packages, _COMMANDS, *body, r"\end{document}"])


def _rows(panel: Panel, layer: Layer) -> list[str]:
    rows = []
    for number, (spans, value) in enumerate(zip(panel.spans(layer), layer.bars, strict=True), 1):
        start = r"\par\smallskip\noindent{}"
        if len(panel.rows) > 1:
            length = 2.8 * abs(value) / (layer.longest or 1)
            bar = rf"\hvbar{{hv{layer.scale.colour(value)}-ink}}{{{length:.2f}}}"
            start = rf"\hvrow{{{number}}}{{{bar}}}{{{escape(layer.scale.number(value))}}}"
        rows.append(f"{start}%\n" + "".join(_span(span, layer.scale) for span in spans).strip())
    return rows


def _legend(layer: Layer) -> str:
    low, high = map(escape, layer.scale.ends)
    steps = range(-5 if layer.scale.minus else 0, 6)
    ramp = "".join(_box(r"\enspace", step / 5, layer.scale) for step in steps)
    key = rf"{escape(layer.title)}: \mbox{{{low} {ramp} {high}}}"
    return rf"\par\medskip\noindent{{\hvsmall {key}\par}}"


def _box(content: str, shade: float, scale: Scale) -> str:
    name, strength = scale.colour(shade), round(100 * abs(shade))
    box = rf"\hvword{{hv{name}!{strength}}}{{{content}}}"
    if name in UNDERLINED and strength:
        return rf"\hvlined{{hv{name}-ink!{min(100, 2 * strength)}}}{{{box}}}"
    return box


def _span(span: Span, scale: Scale) -> str:
    """A space is a line end in the source, since TeX reads only lines of a bounded length."""
    if span.shade is None:
        return escape(span.text).replace(" ", "{}\n")
    if span.text.isspace():  # inside a phrase
        return _box(r"\ ", span.shade, scale) + "\\allowbreak%\n"
    line, found = _MARKS.get(span.mark, ""), letters(span.text)
    parts = ("".join(found[at : at + _LONGEST_BOX]) for at in range(0, len(found), _LONGEST_BOX))
    boxes = (_box(f"{line}{{{escape(part)}}}", span.shade, scale) for part in parts)
    return "".join(f"\\penalty9000{box}%\n" for box in boxes)


def escape(text: str) -> str:
    """A character that TeX's fonts may lack is written as its code, or it would vanish."""
    return "".join(
        _ESCAPES.get(c) or (c if _IN_EVERY_FONT.match(c) or _HANGUL.match(c) else _code(c))
        for c in re.sub(r"\s+", " ", unicodedata.normalize("NFC", text))
    )


def _code(character: str) -> str:
    return rf"{{\scriptsize[U+{ord(character):04X}]}}"
