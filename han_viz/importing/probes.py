"""Texts that tell programs' ways of reading apart, and the lines that run a user's model on them.

Each text is made of the model's own words, and is about one thing. So the first one that we cannot
match says what the user's program does differently.
"""

import json
import random
import re
from typing import NamedTuple

from han_viz.i18n import N_, _
from han_viz.importing.fitting import Fitted
from han_viz.text.language import ENGLISH_FUNCTION_WORDS, Language

LONG_TEXT, LONG_SENTENCE, MANY_SENTENCES = 1_040, 260, 110
"""The words and the sentences of the long texts, each just past a usual limit."""

TOPICS = {
    "plain": N_("plain words"),
    "unknown": N_("unknown words"),
    "sentences": N_("the ends of sentences"),
    "capitals": N_("capitals"),
    "common": N_("very common words"),
    "endings": N_("the endings of words"),
    "punctuation": N_("punctuation"),
    "contractions": N_("apostrophes"),
    "digits": N_("digits"),
    "lines": N_("line breaks"),
    "letters": N_("other letters, and emoji"),
    "long": N_("long texts"),
}

# Each _ stands for a word of the vocabulary, and each ^ for one with a capital.
_PLAIN = [("plain", "_ _ _ _ _ _"), ("plain", "_ _ _ _ _ _ _ _ _")]
_MARKS = [
    ("sentences", "_ _ _. _ _! _ _ _ _? _."),
    ("punctuation", '_, _; _: (_) "_"'),
    ("punctuation", "_-_ _/_ & _ * _"),
    ("punctuation", "_... _!! _?!"),
    ("punctuation", "_._ _!_ _?_ _ ."),
    ("punctuation", "_), _ -- _ ?_"),
    ("sentences", '_ _!(_) "_." _ _'),
    ("digits", "_ 10 _ 2nd $3.50 _"),
    ("lines", "_ _\n_ _.\n\n_ _"),
]
_TEMPLATES: dict[Language, list[tuple[str, str]]] = {
    "en": [
        *_PLAIN,
        ("unknown", "_ qzxv _ _"),
        ("capitals", "^ _ THE ^ _"),
        ("common", "i think it is a _ and not the _"),
        ("common", "this was very _ but we had to _"),
        ("endings", "_ movies _ running amazing stories"),
        *_MARKS,
        ("sentences", "_ Mr. ^ _ in the U.S. _ _. ^ _"),
        ("contractions", "it's _ but i didn't _"),
        ("contractions", "'_' we've _ cannot shouldn’t've _"),
        ("letters", "_ café _😀 x_y 한글 _"),
    ],
    "ko": [
        *_PLAIN,
        ("unknown", "_ 뷁쀍 _ _"),
        ("common", "나는 이 _을 그 _에 좀 더"),
        ("common", "_의 _도 _가 잘 하다"),
        ("endings", "_ 좋았어요 재밌는 봤는데"),
        ("endings", "_ 했어욬ㅋㅋㅋㅋ ㅠㅠ _"),
        *_MARKS,
        ("letters", "_ Good TV _😀 漢 _"),
        ("contractions", "'_' _~ it's _"),
    ],
}
_ONLY_UNKNOWN: dict[Language, list[str]] = {
    "en": ["qzxv wvqz xqzv", "zqxw qzxv vxzq wvqz xqzv"],
    "ko": ["뷁쀍 뛟쒫 쀍뷁", "쒫뛟 뷁쀍 뛟쒫 쀍뷁 뷁뛟"],
}
_SLOT = re.compile(r"(?<!x)_|\^")
_MOST_WORDS = 12


class Probe(NamedTuple):
    topic: str  # one of TOPICS
    text: str


def plain_words(words: Fitted, language: Language) -> list[str]:
    """Some of the vocabulary's first words that any tokenizer leaves whole, and none leaves out."""
    pattern = r"[a-z]{3,}" if language == "en" else r"[가-힣]{2,}"
    forms = [form.partition("/")[0] for form in words.forms[:2_000]]
    plain = [form for form in dict.fromkeys(forms) if re.fullmatch(pattern, form)]
    plain = [form for form in plain if form not in ENGLISH_FUNCTION_WORDS]
    if len(plain) > 200:
        plain = plain[100:]  # a list of stop words may hold any of the commonest
    if language == "ko":  # an analyser cuts the ending off a verb
        plain = [form for form in plain if not form.endswith("다")] or plain
    return (plain or [form for form in forms if form.isalnum()] or ["a"])[:_MOST_WORDS]


def short_probes(words: Fitted, language: Language) -> list[Probe]:
    """The texts, from the plainest on."""
    plain, chance = plain_words(words, language), random.Random(0)

    def word(slot: re.Match[str]) -> str:
        chosen = chance.choice(plain)
        return chosen.capitalize() if slot[0] == "^" else chosen

    return [Probe(topic, _SLOT.sub(word, template)) for topic, template in _TEMPLATES[language]]


def only_unknown(language: Language) -> list[str]:
    """Texts that give the same ids under any vocabulary, and so test the network alone."""
    return _ONLY_UNKNOWN[language]


def lines_to_run(words: Fitted, language: Language, by_sentences: bool) -> str:
    """Python that prints what the user's own code answers for each text."""
    texts = [probe.text for probe in short_probes(words, language)]
    if words.unknown_id is not None:  # otherwise nothing is left of them, and the code may fail
        texts += only_unknown(language)
    entries = [json.dumps(text, ensure_ascii=False) for text in texts]
    if by_sentences:
        entries.append(f'" ".join(pick(words, k={LONG_SENTENCE}))')
        entries.append(f'". ".join(" ".join(pick(words, k=2)) for _ in range({MANY_SENTENCES}))')
    else:
        entries.append(f'" ".join(pick(words, k={LONG_TEXT}))')
    remark = _("predict is your own path from a string to the model's logits or probabilities")
    return "\n".join(
        [
            "import json, random, torch",
            "",
            f"words = {json.dumps(plain_words(words, language), ensure_ascii=False)}",
            "pick = random.Random(0).choices",
            "texts = [",
            *(f"    {entry}," for entry in entries),
            "]",
            "model.cpu().eval()",
            "examples = []",
            "for text in texts:",
            f"    # {remark}",
            "    scores = torch.as_tensor(predict(text)).flatten().tolist()",
            '    examples.append({"text": text, "scores": scores})',
            "print(json.dumps(examples))",
        ]
    )
