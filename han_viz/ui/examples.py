"""Texts to start from. All are invented, as are their films."""

EXAMPLES = {
    "Mixed review": (
        "The story is set on an island off the coast of Norway. The first half hour is a little "
        "dull. Then the storm arrives, and the film becomes something wonderful. The two leads "
        "are superb together, funny and heartbreaking by turns. My sister came with me. We both "
        "loved it."
    ),
    "Bad review": (
        "The trailer promised a clever thriller. What we get is two hours of people explaining "
        "the plot to each other in car parks. The dialogue is awful, the twist makes no sense, "
        "and a fine cast is wasted. My neighbour fell asleep, and I envied him."
    ),
    "Buried opinion": (
        "The film was shot in Portugal over nine weeks. It follows a ferry pilot and her grown-up "
        "son. Every scene is a delight. The distributor plans a release in the spring."
    ),
    "Negation": (
        "This film is not good. It is not funny, it is not scary, and it is not worth your evening."
    ),
    "Sarcasm": (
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
