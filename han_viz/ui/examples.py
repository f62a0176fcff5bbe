"""Texts to start from. All are invented, as are their shops, films, firms and towns."""

from functools import cache
from itertools import islice
from typing import Literal, NamedTuple

from han_viz.errors import HanVizError
from han_viz.files import PathLike
from han_viz.i18n import N_
from han_viz.limits import MAX_EXAMPLES
from han_viz.progress import Progress
from han_viz.render.wording import shorten
from han_viz.results.series import numbered
from han_viz.text.cleaning import clean
from han_viz.text.language import Language, detect_language

Task = Literal["Everyday", "Films", "Topic"]

_EVERYDAY = {
    N_("Delivery"): (
        "We ordered two curries and some bread on Friday. The food was delicious and still hot. "
        "The driver was a bit late, and one lid had come off. We will definitely order again."
    ),
    N_("Product"): (
        "I bought this blender in March. It looks lovely on the counter. After six weeks the jug "
        "cracked, and the motor smells of burning. Support never answered my emails."
    ),
    N_("Hotel"): (
        "The hotel is ten minutes from the station. We had a twin room on the fourth floor. "
        "The staff could not have been kinder. Breakfast is served from seven."
    ),
    N_("App"): "Used to love this app. Since the update it crashes constantly and I can't log in.",
    N_("Mixed opinion"): "The seats are comfortable and the view is great, but the food is bland.",
    N_(
        "Plain fact"
    ): "The library closes at six on Saturdays. I'll return the books on my way home.",
    "배달": (
        "금요일 저녁에 치킨 두 마리를 시켰어요. 배달은 조금 늦었어요. "
        "그래도 튀김이 바삭하고 소스가 정말 맛있네요. 또 주문할게요."
    ),
    "상품": (
        "지난달에 이 믹서기를 샀습니다. 디자인은 예쁩니다. 그런데 삼 주 만에 고장이 났고 "
        "고객센터는 전화도 받지 않습니다."
    ),
    "숙소": (
        "숙소는 역에서 십 분 거리에 있습니다. 저희는 4층 방에 묵었습니다. "
        "직원분들이 정말 친절했습니다. 조식은 일곱 시부터입니다."
    ),
    "앱": "업데이트하고 나서 계속 튕기고 로그인도 안 됨ㅠㅠ 예전이 훨씬 나았음",
    "엇갈린 의견": "자리는 편하고 전망도 좋은데 음식은 싱거워요.",
    "단순 사실": "도서관은 토요일에 여섯 시까지 해요. 집에 가는 길에 책을 반납할게요.",
}
_REVIEWS = {
    N_("Mixed review"): (
        "The story is set on an island off the coast of Norway. The first half hour is a little "
        "dull. Then the storm arrives, and the film becomes something wonderful. The two leads "
        "are superb together, funny and heartbreaking by turns. My sister came with me. We both "
        "loved it."
    ),
    N_("Bad review"): (
        "The trailer promised a clever thriller. What we get is two hours of people explaining "
        "the plot to each other in car parks. The dialogue is awful, the twist makes no sense, "
        "and a fine cast is wasted. My neighbour fell asleep, and I envied him."
    ),
    N_("Buried opinion"): (
        "The film was shot in Portugal over nine weeks. It follows a ferry pilot and her grown-up "
        "son. Every scene is a delight. The distributor plans a release in the spring."
    ),
    N_("Negation"): (
        "This film is not good. It is not funny, it is not scary, and it is not worth your evening."
    ),
    N_("Sarcasm"): (
        "What a triumph. I never knew that ninety minutes could last a whole week. I recommend it "
        "warmly to anyone who has trouble sleeping."
    ),
    "호평": (
        "주말에 동생과 함께 극장에 갔다. 초반에는 전개가 조금 느렸지만 "
        "중반부터는 눈을 뗄 수가 없었다. 두 배우의 연기가 정말 훌륭하고 음악도 아름답다. "
        "상영 시간은 두 시간 정도다. 오래 기억에 남을 영화다."
    ),
    "혹평": (
        "예고편을 보고 기대를 많이 했다. 그런데 이야기는 지루하고 대사는 유치하다. "
        "좋은 배우들을 데려다가 이렇게밖에 못 만드나. 돈도 시간도 아까웠다."
    ),
    "숨은 의견": (
        "이 영화는 통영에서 석 달 동안 촬영했다. 주인공은 여객선을 모는 선장이다. "
        "장면 하나하나가 감동적이다. 개봉은 내년 봄이라고 한다."
    ),
    "반전": "영상은 예쁘고 음악도 좋았는데 스토리가 너무 뻔하다. 결말만 달랐으면 좋았을 텐데.",
    "말투": "와 진짜 꿀잼ㅋㅋㅋ 기대 안 하고 봤는데 하나도 안 지루함 ㅠㅠ 꼭 보세요 👍",
}
_ARTICLES = {
    N_("Business"): (
        "Ferry operator raises its forecast\n"
        "Shares in the island ferry company rose by 9% after it reported record quarterly profits. "
        "The summer was unusually dry. Analysts said that cheaper fuel had helped, but warned that "
        "the firm's debt could slow its growth. Investors will vote on a takeover offer in May."
    ),
    N_("Sport"): (
        "Late goal keeps the visitors in the cup\n"
        "It rained for most of the evening. The champions were a goal down at half-time, and lost "
        "their captain to a knee injury. A substitute scored twice in the last ten minutes. "
        "Their coach called it the best match of the season."
    ),
    N_("Two topics"): (
        "Ministers to debate rules for online games\n"
        "The government wants software firms to check the age of their users. Makers of consoles "
        "and mobile phones say that the technology is not ready. The opposition party has promised "
        "to fight the bill in parliament before the election."
    ),
    "교통": (
        "우리 동네에 버스 노선을 늘려 주세요\n"
        "저는 삼 년째 이곳에 살고 있습니다. 아파트 단지는 계속 늘어나는데 지하철역까지 가는 버스는 "
        "한 대뿐입니다. 출퇴근 시간에는 도로가 막혀 한 시간이 걸립니다. 대책을 부탁드립니다."
    ),
    "교육": (
        "초등 돌봄 교실을 늘려 주세요\n"
        "올해 첫째 아이가 학교에 들어갔습니다. 맞벌이 부모는 수업이 끝난 뒤 아이를 맡길 곳이 "
        "없습니다. 교사와 교실을 늘려 모든 학생이 돌봄을 받게 해 주십시오."
    ),
    "두 주제": (
        "공원에서 반려견 목줄 단속을 강화해 주세요\n"
        "지난 주말 산책을 하다가 목줄 없는 개가 자전거와 부딪히는 사고를 보았습니다. "
        "강아지에게도 시민의 안전에도 위험한 일입니다. 표지판을 세우고 순찰을 늘려 주십시오."
    ),
}
TASKS: dict[Task, str] = {
    "Everyday": N_("Everyday"),
    "Films": N_("Films"),
    "Topic": N_("Topic"),
}
EXAMPLES: dict[Task, dict[str, str]] = {
    "Everyday": _EVERYDAY,
    "Films": _REVIEWS,
    "Topic": _ARTICLES,
}


_KOREAN_TITLES = {  # as the English page names them
    "배달": N_("Delivery"),
    "상품": N_("Product"),
    "숙소": N_("Hotel"),
    "앱": N_("App"),
    "엇갈린 의견": N_("Mixed opinion"),
    "단순 사실": N_("Plain fact"),
    "호평": N_("Good review"),
    "혹평": N_("Bad review"),
    "숨은 의견": N_("Buried opinion"),
    "반전": N_("A turn"),
    "말투": N_("Slang"),
    "교통": N_("Transport"),
    "교육": N_("Education"),
    "두 주제": N_("Two topics"),
}


class MenuExample(NamedTuple):
    """An entry of the Examples menu."""

    title: str
    text: str
    language: Language


@cache
def examples_of(task: Task) -> list[MenuExample]:
    """Our examples for a task, with their titles in English."""
    return [
        MenuExample(_KOREAN_TITLES.get(name, name), text, detect_language(text))
        for name, text in EXAMPLES[task].items()
    ]


def is_example(text: str) -> bool:
    """Whether this is one of our examples, and so nothing that a visitor would miss."""
    return any(text in examples.values() for examples in EXAMPLES.values())


def task_of_model(name: str) -> Task:
    """The task of a bundled model."""
    tasks: dict[str, Task] = {"everyday": "Everyday", "topic": "Topic"}
    return tasks.get(name.rpartition("-")[2], "Films")


def read_examples(path: PathLike, encoding: str | None = None) -> list[MenuExample]:
    """A host's own examples, from a data file with perhaps a column `title` or `name`."""
    from han_viz.data.corpus import open_corpus

    progress = Progress(shown=True)
    with open_corpus(path, None, None, progress, labelled=False, encoding=encoding) as corpus:
        places = (corpus.table.place(name) for name in ("title", "name", "제목", "이름"))
        title_column = next((each for each in places if each is not None), None)
        rows = list(islice((row for row in corpus if row.text.strip()), MAX_EXAMPLES + 1))
    for notice in corpus.notices():
        progress.say(notice)
    if not 0 < len(rows) <= MAX_EXAMPLES:
        raise HanVizError(f"{path} must hold 1 to {MAX_EXAMPLES} examples. Add or remove some.")
    examples: list[MenuExample] = []
    for row in rows:
        text = clean(row.text)
        title = "" if title_column is None else clean(row.cells[title_column]).strip()
        title = numbered(shorten(title or text, 28), [each.title for each in examples])
        examples.append(MenuExample(title, text, detect_language(text)))
    return examples
