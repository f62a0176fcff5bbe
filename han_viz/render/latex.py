"""The heatmap as a LaTeX document, whose body can be copied into a paper."""

import re
import unicodedata

import regex

from han_viz.render.fonts import letters
from han_viz.render.heatmap import Span
from han_viz.render.print_style import Drawing

_PREAMBLE = r"""% Made with han-viz, for xelatex or pdflatex. For a paper, copy the packages
% and the commands into your preamble, and the document's body into a figure.
\documentclass{article}
\usepackage{iftex}
\ifPDFTeX\usepackage[T1]{fontenc}\usepackage{lmodern}\fi
\usepackage{xcolor}"""
_COMMANDS = r"""\newcommand{\hvword}[2]{{\setlength{\fboxsep}{0pt}\colorbox{#1}{\strut#2}}}
\newcommand{\hvstruck}[1]{\sbox0{#1}\rlap{\rule[.5ex]{\wd0}{.5pt}}\usebox0}
\newcommand{\hvbar}[2]{\makebox[3em][l]{\color{#1}\rule{#2em}{1.3ex}}}
\newcommand{\hvrow}[3]{\par\smallskip\noindent\hangindent=9em
  \makebox[9em]{\footnotesize\makebox[2em][l]{#1}#2\hfill#3\quad}}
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
}
_HANGUL = regex.compile(r"[가-힣ㄱ-ㅣ]")
_IN_EVERY_FONT = regex.compile(r"[ -~¡-¬®-ÿŒœŠšŽžŁł‘’“”–—…€•]")
_LONGEST_BOX = 24  # letters; a box never breaks


def heatmap_latex(drawing: Drawing) -> str:
    colours = {"hvplus": drawing.hue, "hvminus": drawing.minus or drawing.hue}
    low, high = map(_escape, drawing.ends)
    steps, longest = range(-5 if drawing.minus else 0, 6), drawing.longest
    scale = "".join(rf"\hvword{{{_colour(step / 5)}}}{{\quad}}" for step in steps)
    body = [
        r"\begingroup\raggedright",
        *(rf"\definecolor{{{name}}}{{HTML}}{{{code}}}" for name, code in colours.items()),
        rf"\noindent\textbf{{{_escape(drawing.headline)}}}",
    ]
    for title, rows in drawing.panels:
        if title:
            title = title.replace("\n", ": ")
            body.append(rf"\par\medskip\noindent{{\small\textbf{{{_escape(title)}}}}}")
        body += (
            rf"\hvrow{{{number}}}{{{_bar(bar / longest)}}}"
            rf"{{{_escape(drawing.number(bar))}}}%" + "\n" + "".join(map(_span, spans)).strip()
            for number, bar, spans in rows
        )
    body += [
        rf"\par\medskip\footnotesize\noindent {_escape(drawing.legend)}: {low} {scale} {high}",
        rf"\par\noindent {_escape(drawing.caption)}",
        r"\par\endgroup",
    ]
    korean = [r"\usepackage{kotex}"] * any(map(_HANGUL.search, body))
    return "\n".join([_PREAMBLE, *korean, _COMMANDS, *body, r"\end{document}"])


def _colour(shade: float) -> str:
    return f"{'hvminus' if shade < 0 else 'hvplus'}!{round(100 * abs(shade))}"


def _bar(length: float) -> str:
    return rf"\hvbar{{{'hvminus' if length < 0 else 'hvplus'}}}{{{3 * abs(length):.2f}}}"


def _span(span: Span) -> str:
    """A space is a line end in the source, since TeX reads only lines of a bounded length."""
    if span.shade is None:
        return _escape(span.text).replace(" ", "{}\n")
    line = {"unknown": r"\underline", "unread": r"\hvstruck"}.get(span.mark, "")
    found = letters(span.text)
    parts = ("".join(found[at : at + _LONGEST_BOX]) for at in range(0, len(found), _LONGEST_BOX))
    boxes = (rf"\hvword{{{_colour(span.shade)}}}{{{line}{{{_escape(p)}}}}}" for p in parts)
    return "".join(f"\\penalty9000{box}%\n" for box in boxes)


def _escape(text: str) -> str:
    """A character that TeX's fonts may lack is written as its code, or it would vanish."""
    return "".join(
        _ESCAPES.get(c) or (c if _IN_EVERY_FONT.match(c) or _HANGUL.match(c) else _code(c))
        for c in re.sub(r"\s+", " ", unicodedata.normalize("NFC", text))
    )


def _code(character: str) -> str:
    return rf"{{\scriptsize[U+{ord(character):04X}]}}"
