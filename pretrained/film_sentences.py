"""Short sentences with negation and contrast, which long reviews teach badly.

python pretrained/film_sentences.py en|ko > FILE writes them as JSON Lines. They are made from
patterns, and model-labelled by two rules: negation turns a word over, and what follows "but"
decides.
"""

import json
import random
import sys
from collections.abc import Callable

_Clause = Callable[[random.Random, bool, bool], str]  # is it positive, and does a "but" follow
_ROWS = 8_000

_EN_WORDS = {
    True: "good great funny excellent enjoyable interesting entertaining convincing memorable "
    "moving clever original exciting beautiful impressive charming believable fun brilliant nice "
    "engaging satisfying wonderful amazing fantastic",
    False: "bad boring dull terrible awful disappointing stupid predictable annoying weak tedious "
    "poor silly horrible slow lame confusing pointless bland cheesy forgettable",
}
_EN_VERBS = {
    True: "like,liked love,loved enjoy,enjoyed recommend,recommended appreciate,appreciated",
    False: "hate,hated dislike,disliked regret,regretted",
}
_EN_FEELINGS = {
    True: "impressed moved entertained convinced amused hooked touched",
    False: "bored disappointed annoyed confused irritated",
}
_EN_PARTS = "acting plot story script ending music cast show direction"
_EN_THINGS = [
    *["it", "this", "this film", "this movie", "the movie", "the film"] * 2,
    *(f"the {part}" for part in _EN_PARTS.split()),
]

# Each word's stem, and its form before -는데 or -ㄴ데, and in the past.
_KO_WORDS = {
    True: "좋,좋은데,좋았 재밌,재밌는데,재밌었 재미있,재미있는데,재미있었 훌륭하,훌륭한데,훌륭했 "
    "괜찮,괜찮은데,괜찮았 신선하,신선한데,신선했 멋지,멋진데,멋졌 웃기,웃긴데,웃겼 "
    "감동적이,감동적인데,감동적이었 흥미롭,흥미로운데,흥미로웠 아름답,아름다운데,아름다웠 "
    "유쾌하,유쾌한데,유쾌했 탄탄하,탄탄한데,탄탄했 자연스럽,자연스러운데,자연스러웠",
    False: "나쁘,나쁜데,나빴 지루하,지루한데,지루했 유치하,유치한데,유치했 어색하,어색한데,어색했 "
    "뻔하,뻔한데,뻔했 식상하,식상한데,식상했 실망스럽,실망스러운데,실망스러웠 싫,싫은데,싫었 "
    "산만하,산만한데,산만했 답답하,답답한데,답답했 진부하,진부한데,진부했 아깝,아까운데,아까웠 "
    "재미없,재미없는데,재미없었 지겹,지겨운데,지겨웠",
}
_KO_THINGS = [
    *[""] * 8,
    *["영화가", "영화는", "연기가", "연기는", "스토리가", "스토리는"],
    *["결말이", "결말은", "음악이", "음악은", "연출이", "연출은"],
    *["내용이", "내용은", "전개가", "전개는", "작품이", "소재는"],
    "이 영화는",
]


def _english(chance: random.Random, positive: bool, _: bool) -> str:
    negated, thing = chance.random() < 0.45, chance.choice(_EN_THINGS)
    if chance.random() < 0.2:
        verb, past = chance.choice(_EN_VERBS[positive != negated].split()).split(",")
        denial = chance.choice(["did not", "didn't", "do not", "don't", "didn't really", "can't"])
        return f"I {denial} {verb} {thing}" if negated else f"I {past} {thing}"
    if chance.random() < 0.12:
        link = chance.choice(["was not", "wasn't", "was never"]) if negated else "was"
        feeling = chance.choice(_EN_FEELINGS[positive != negated].split())
        return f"I {link} {feeling} {chance.choice(['', f'by {thing}'])}"
    word = chance.choice(_EN_WORDS[positive != negated].split())
    if chance.random() < 0.1:
        return f"{'nothing' if negated else 'everything'} in {thing} is {word}"
    if chance.random() < 0.15:
        return f"not {word}{chance.choice(['', ' at all'])}" if negated else word
    links = ["is", "was"]
    degrees = ["", "", "very", "really", "so", "quite"]
    if negated:
        links = ["is not", "was not", "isn't", "wasn't", "is never"]
        degrees = ["", "", "", "very", "that", "so", "too", "at all"]
    return f"{thing} {chance.choice(links)} {chance.choice(degrees)} {word}"


def _korean(chance: random.Random, positive: bool, goes_on: bool) -> str:
    negated, thing = chance.random() < 0.45, chance.choice(_KO_THINGS)
    stem, yet, past = chance.choice(_KO_WORDS[positive != negated].split()).split(",")
    degrees = ["", "", "", "전혀", "별로", "그다지"] if negated else ["", "", "정말", "너무", "좀"]
    start = f"{thing} {chance.choice(degrees)} "
    if negated and chance.random() < 0.7:
        start += f"{stem}{chance.choice(['지', '지', '지는', '진', '지가'])} "
        stem, yet, past = "않", "않은데", "않았"
    elif negated:
        start += "안 "
    if goes_on:
        return start + chance.choice([yet, f"{stem}지만", f"{past}는데", f"{past}지만"])
    return start + chance.choice(
        [f"{stem}다", f"{stem}다", f"{past}다", f"{past}어요", f"{past}음"]
    )


def _sentence(chance: random.Random, clause: _Clause, joint: str, positive: bool) -> str:
    text = clause(chance, positive, False)
    if chance.random() < 0.35:
        text = clause(chance, not positive, True) + joint + text
    text = " ".join(text.split())
    return text[0].upper() + text[1:] + chance.choice([".", ".", "", "!"])


def main(language: str) -> None:
    chance = random.Random(0)
    clause, joints = (_english, [", but ", " but "]) if language == "en" else (_korean, [" ", ", "])
    for row in range(_ROWS):
        text = _sentence(chance, clause, chance.choice(joints), positive=bool(row % 2))
        print(json.dumps({"text": text, "label": "positive" if row % 2 else "negative"}))


if __name__ == "__main__":
    main(sys.argv[1])
