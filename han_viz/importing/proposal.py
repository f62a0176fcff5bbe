"""The tokenizer that finds most of a sample's words in a vocabulary.

Starting every Korean analyser would take most of a minute, so their cuts of the sample are stored.
`python -m han_viz.importing.proposal` writes them anew.
"""

import json
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from han_viz.text.document import STAND_INS, TOKENIZERS, TokenizerName
from han_viz.text.language import Language

SAMPLES: dict[Language, str] = {
    "en": "I didn't like it, but it's not bad. The people are good, and they've got time.",
    "ko": (
        "영화가 좋았다. 정말 재미있는 작품이고 배우들의 연기도 너무 좋았어요. "
        "시간이 없어서 못 봤는데 다시 보고 싶습니다. 볼 만한 것은 하나도 없는 것 같네요. "
        "이렇게 하면 안 되지만 그래도 마음에 든다. 정부는 지난해 문제가 있었다고 밝혔다. "
        "사람들이 많이 하는 말을 생각하게 됩니다. 아름다운 이야기입니다."
    ),
}
STORED_CUTS = Path(__file__).with_name("sample_cuts.json")

_FOR_ANY_LANGUAGE = ("whitespace", "characters")
_MOSTLY = 0.9


def cut(name: TokenizerName, language: Language) -> list[list[str]]:
    """Each word's forms."""
    return [[*word.forms] for word in TOKENIZERS[name].words(SAMPLES[language])]


@cache
def _sample(name: TokenizerName, language: Language) -> list[list[str]]:
    stored = json.loads(STORED_CUTS.read_bytes()) if language == "ko" else {}
    return stored.get(name) or cut(name, language)


def propose_tokenizer(forms: Sequence[str], language: Language) -> TokenizerName:
    """Among equals, the first. Single letters are in any vocabulary, so they must be most of it."""
    known = set(forms)
    words = [form for form in forms if form and not form.startswith(("<", "["))]
    if (
        "characters" in STAND_INS
        and sum(len(form) == 1 for form in words) > _MOSTLY * len(words) > 20
    ):
        return "characters"

    def share(name: TokenizerName) -> float:
        sample = [word for word in _sample(name, language) if word[0][:1] not in ".,"]
        return sum(not known.isdisjoint(word) for word in sample) / len(sample)

    names = [name for name in STAND_INS if name != "characters"]
    if language == "en":
        return max((name for name in names if name in ("treebank", *_FOR_ANY_LANGUAGE)), key=share)
    analysers = [name for name in names if name not in ("treebank", *_FOR_ANY_LANGUAGE)]
    return max([*analysers, "whitespace"], key=share)


if __name__ == "__main__":
    cuts = {name: cut(name, "ko") for name in STAND_INS if name not in ("treebank", "characters")}
    lines = (f'"{name}": {json.dumps(words, ensure_ascii=False)}' for name, words in cuts.items())
    STORED_CUTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
