"""The messages that the page may show. Run as a module, this prints those that lack Korean.

python -m tests.translations [PATH ...] >> han_viz/locale/ko/PART.po
"""

import json
import sys
from pathlib import Path

from babel.messages.extract import extract_from_file

from han_viz.i18n import catalogue

PACKAGE = Path(__file__).parent.parent / "han_viz"
_KEYWORDS = {"_": None, "N_": None, "ngettext": (1, 2)}
_JINJA = "jinja2.ext:babel_extract"
_METHODS = {".py": "python", ".html": _JINJA, ".svg": _JINJA}


def messages(*places):
    """By their singular forms, each with its plural if it has one."""
    found = {}
    for place in places or [PACKAGE]:
        for path in sorted(place.rglob("*")) if place.is_dir() else [place]:
            if path.suffix in _METHODS:
                options = {"silent": "false"}
                for _, message, *_ in extract_from_file(
                    _METHODS[path.suffix], path, _KEYWORDS, options=options
                ):
                    one, *many = [message] if isinstance(message, str) else message
                    found[one] = next(iter(many), None)
    return found


if __name__ == "__main__":
    for one, many in messages(*map(Path, sys.argv[1:])).items():
        if not catalogue("ko").get(one):
            singular, plural = (json.dumps(text, ensure_ascii=False) for text in (one, many))
            rest = f"msgid_plural {plural}\nmsgstr[0]" if many else "msgstr"
            print(f'\nmsgid {singular}\n{rest} ""')
