"""Turns scraped or pasted text into what a person would see: no markup, escapes or mojibake."""

import re

import ftfy
from ftfy.fixes import decode_escapes, unescape_html

# ftfy mends wrongly decoded UTF-8 and full-width letters. It leaves the text's own spelling alone.
_FTFY = ftfy.TextFixerConfig(
    unescape_html=False,  # ftfy would repeat this without a limit
    uncurl_quotes=False,
    fix_latin_ligatures=False,
    fix_line_breaks=False,
    remove_control_chars=False,
    normalization=None,
    explain=False,
)

_BROKEN_ENTITY = re.compile(r"&(nbsp|quot|#39)(?![0-9=;])| ?(?<![&;])(#39)(?=;[a-z]);")

_ATTRIBUTES = r"""(?:\s+[\w:-]+=(?:"[^"<>]*"|'[^'<>]*'|[^\s"'<>]+))*+\s*/?>"""
_BLOCK = "br|p|div|li|ul|ol|h[1-6]|hr|table|tr|td|th|blockquote|pre|html|body"
_INLINE = "a|b|i|u|em|strong|span|font|img|sup|sub|small|code|mark|wbr"
_SIGN_OF_HTML = re.compile(rf"<(?i:br\s*/?|/(?:{_BLOCK}|{_INLINE}))>")
_BLOCK_TAG = rf"</?(?i:{_BLOCK}){_ATTRIBUTES}\s*"
_BLOCK_TAGS = re.compile(rf"{_BLOCK_TAG}(?:{_BLOCK_TAG})*")
_INLINE_TAG = re.compile(rf"</?(?i:{_INLINE}){_ATTRIBUTES}")

_ESCAPED_CHARACTER = re.compile(
    r"""\\(?:["']|u[0-9a-fA-F]{4}|U000[0-9a-fA-F]{5}|x[89a-fA-F][0-9a-fA-F])"""
)
_ESCAPED_LINE_END = re.compile(r"(?:\\\\?r)?\\\\?n")
_SURE_ESCAPED_LINE_END = re.compile(r"\\n(?![a-z])|[.!?]\\n")
_ESCAPED_SPACE = re.compile(r"\\[rt](?![a-z])")
_PATH_OR_LATEX = re.compile(r"\b[C-Z]:\\[a-z]|\\(?!n|[rt](?![a-z]))[A-Za-z]")

_INVISIBLE = re.compile(
    r"\u00ad\n?|[\u200b\u2060\ufeff]|(?<=[A-Za-z가-힣])[\u200c-\u200f]+(?=[A-Za-z가-힣])"
)
_CLITIC = r"(?:t|T|s|m|d|re|ve|ll)(?![\w'’-])"
_ODD_APOSTROPHE = re.compile(rf"[\ufffd′'](?<=[A-Za-z].)(?:(?<!')|(?<=')')(?={_CLITIC})")
_SPACED_APOSTROPHE = re.compile(rf"(?<=[A-Za-z]) ?(['’]) ?(?={_CLITIC})")
_SIGN_OF_SPACED_APOSTROPHE = re.compile(rf"['’](?: |(?<= .)){_CLITIC}")  # far quicker to find


def mended(text: str) -> str:
    """The text with one layer of damage undone. An entity such as `&amp;#39;` has two."""
    if "&" in text or "#" in text:
        text = unescape_html(_BROKEN_ENTITY.sub(r"&\1\2;", text))
    if _SIGN_OF_HTML.search(text):  # without one, <table> may be what the writer speaks of
        text = _BLOCK_TAGS.sub("\n\n", _INLINE_TAG.sub("", text))
    if "\\" in text:
        text = _without_escapes(text)
    if "_" in text:
        text = text.replace("_x000D_", "")  # Excel's carriage return
    if not text.isascii():
        text = _INVISIBLE.sub("", ftfy.fix_text(text, _FTFY))
    if _SIGN_OF_SPACED_APOSTROPHE.search(text):
        text = _SPACED_APOSTROPHE.sub(r"\1", text)
    return _ODD_APOSTROPHE.sub("'", text)


def _without_escapes(text: str) -> str:
    """The text with the backslash escapes of JSON and Python undone, but not `\\nabla`."""
    text = _ESCAPED_CHARACTER.sub(lambda escape: decode_escapes(escape[0]), text)
    if _PATH_OR_LATEX.search(text):
        return text
    if _SURE_ESCAPED_LINE_END.search(text):
        text = _ESCAPED_LINE_END.sub("\n", text)
    return _ESCAPED_SPACE.sub(" ", text)
