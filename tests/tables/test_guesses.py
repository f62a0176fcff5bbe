"""The text column is the one that reads as prose, and no row is dropped on a guess."""

import pandas as pd
import pytest

from han_viz import HanVizError
from tests.tables.samples import SAID, read

KOREAN = ["배송이 정말 빨랐어요", "이틀 만에 고장났어요", "직원분이 친절해요", "다시는 안 삽니다"]
LINKS = [f"https://example.com/the/best/shop?review=good+and+cheap&id={n}" for n in range(4)]
REPLIES = [
    f"Thank you for writing to us, {name}. We are sorry to hear it, and will look into it today."
    for name in ("Ann", "Ben", "Kim", "Lee")
]
NO_PROSE = {
    "links": LINKS,
    "scores": ["1", "5", "2.5", "4"],
    "file names": [f"the_best_film_of_the_year_{n}.txt" for n in range(4)],
    "dates": [f"2026-03-0{n} 10:15:00" for n in range(1, 5)],
    "garbled": [text.encode("cp949").decode("latin-1") for text in KOREAN],
}


def table(**columns):
    return pd.DataFrame(columns).to_csv(index=False)


@pytest.mark.parametrize("kind", ["links", "scores", "file names", "dates"])
@pytest.mark.parametrize("texts", [SAID, KOREAN], ids=["en", "ko"])
def test_prose_beats_a_name(tmp_path, kind, texts):
    content = table(text=NO_PROSE[kind], remarks=texts)
    assert read(tmp_path, content, labelled=False) == texts


@pytest.mark.parametrize("kind", NO_PROSE)
def test_a_table_without_prose_is_refused_with_samples_unless_a_column_is_named(tmp_path, kind):
    content = table(id=[7, 8, 9, 10], text=NO_PROSE[kind])
    with pytest.raises(HanVizError, match=r"no column that reads as .*'id' \(7\).*--text-column"):
        read(tmp_path, content, labelled=False)
    assert len(read(tmp_path, content, "text", labelled=False)) == 4


def test_long_replies_never_beat_short_reviews(tmp_path):
    named = table(**{"Developer Reply Text": REPLIES, "Review Text": SAID, "Review Link": LINKS})
    assert read(tmp_path, named, labelled=False) == SAID
    terse = table(reply=REPLIES, review=["Good", "Bad app", "Love it", "Crashes"])
    for content in table(reply=REPLIES, opinion=SAID), terse:
        with pytest.raises(HanVizError, match=r"more than one column: .*'reply' \(Thank you"):
            read(tmp_path, content, labelled=False)


@pytest.mark.parametrize("reviews", [NO_PROSE["garbled"], ["Makanannya tidak enak sekali"] * 4])
def test_reviews_that_cannot_be_read_do_not_lose_to_products_or_names(tmp_path, reviews):
    products = [f"Large red travel mug, set of {n}" for n in range(4)]
    with pytest.raises(HanVizError, match=r"more than one column: 'product' .*'review'"):
        read(tmp_path, table(product=products, review=reviews), labelled=False)
    names = ["John Smith", "Mary Brown", "Peter King", "Rose White"]
    with pytest.raises(HanVizError, match="no column that reads as"):
        read(tmp_path, table(user=names, review=reviews), labelled=False)


def test_a_column_of_json_is_no_rival(tmp_path):
    source = [f'{{"note": "{text}", "seen": true}}' for text in REPLIES]
    assert read(tmp_path, table(meta=source, opinion=SAID), labelled=False) == SAID


def test_the_models_language_breaks_a_tie(tmp_path, bundled):
    content = table(original=KOREAN, translation=SAID)
    assert read(tmp_path, content, labelled=False, model=bundled("han-en")) == SAID


@pytest.mark.parametrize("first", ["Why is it so slow?", "Great content", "Terrible", "Total 9/10"])
def test_a_first_row_that_may_be_a_header_stays_and_is_named(tmp_path, capsys, first):
    assert read(tmp_path, "\n".join([first, *SAID]), labelled=False) == [first, *SAID]
    assert f"Row 1 ('{first}') was taken as a text" in capsys.readouterr().err
    assert read(tmp_path, "\n".join([first, *SAID]), labelled=False, header_row=1) == SAID
    assert "taken as" not in capsys.readouterr().err


def test_a_header_without_a_known_name_is_named_too(tmp_path, capsys):
    assert read(tmp_path, table(opinion=SAID, who=[*"abcd"]), labelled=False) == SAID
    assert "Row 1 ('opinion, who') was taken as the header" in capsys.readouterr().err


def test_a_total_stays(tmp_path):
    found = read(tmp_path, "text,label\nIt works well.,1\nTotal,3\n합계,3\n")
    assert [text for text, _label in found] == ["It works well.", "Total", "합계"]


def test_rows_that_break_the_rules_are_kept_and_named(tmp_path, capsys):
    rows = ["1,It works well.,a", "2,Cut off", "3,Slow, but good,b", "4,Slow,but good,b"]
    rows += ['5,"Deluxe" it is not,"a, b"', '6,"Never again,a', "7,Fine.,b"]
    assert read(tmp_path, "\n".join(["id,text,label", *rows])) == [
        ("It works well.", "a"),
        ("Cut off", None),
        ("Slow, but good", "b"),
        ("", None),
        ('"Deluxe" it is not', "a, b"),
        ('"Never again', "a"),
        ("Fine.", "b"),
    ]
    said = capsys.readouterr().err
    for remark in "fewer cells than columns in row 3.", "row 4, so", "row 5. The", "in rows 6, 7.":
        assert remark in said


def test_commas_in_prose_and_in_prices_cut_nothing(tmp_path, capsys):
    texts = [f"Well, {text}" for text in SAID]
    assert read(tmp_path, "\n".join(["Comments", *texts]), name="a.csv", labelled=False) == texts
    assert "most hold commas" in capsys.readouterr().err
    unspaced = [f"음,{text}" for text in KOREAN]
    assert read(tmp_path, "\n".join(["리뷰", *unspaced]), labelled=False) == unspaced
    assert read(tmp_path, ";joy\n".join([*SAID, ""]), name="a.txt") == [(t, "joy") for t in SAID]
    priced = [f"{n};{text};{n},50" for n, text in enumerate(SAID)]
    for lines in priced, ["Nr;Meinung;Preis", *priced]:
        assert read(tmp_path, "\n".join(lines), labelled=False) == SAID


@pytest.mark.parametrize("start", ["[[Again]] Still good.", '["Best"] it is not.', "{sigh} Dull."])
def test_a_text_that_starts_with_a_bracket_is_no_json(tmp_path, start):
    assert read(tmp_path, "\n".join([start, *SAID]), labelled=False) == [start, *SAID]
