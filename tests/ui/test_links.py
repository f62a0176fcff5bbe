import base64
import json
import zlib

import pytest

from han_viz.ui.links import packed, unpacked
from han_viz.ui.place import Edits, Place, Wording
from tests.ui.reading import messages, names


def code_of(content):
    data = content if isinstance(content, bytes) else json.dumps(content).encode()
    return base64.urlsafe_b64encode(zlib.compress(data)).decode().rstrip("=")


def test_a_place_comes_back_whole():
    place = Place(
        text="좋다 <b>&\n",
        history=[Edits(struck=((0, 2),), starts=(0, 3))],
        earlier=Wording(text="싫다", history=[Edits(by_lines=True)]),
        method="occlusion",
        views={"inspect": {"hop": 3}},
    )
    assert unpacked(packed(place)) == place


def test_a_link_without_a_version_shows_what_it_showed():
    old = {
        "text": "Fine.<br /><br />It is not good.",
        "task": "Films",
        "language": "ko",
        "breaks": "lines",
        "evidence": "occlusion",
        "method": "occlusion",
        "target": "negative",
        "shading": {"han": "sentence", "sase": "3"},
        "pair": {"model-B-en-Films": "han-en", "model-A-en-Films": "sase-en-topic"},
        "pair_view": "difference",
        "struck": [[23, 26]],
    }
    place = unpacked(code_of(old))
    assert (place.inspected, place.compared) == (["han-ko", "sase-ko"], ["sase-en-topic", "han-en"])
    assert (place.task, place.method, place.target) == ("Films", "occlusion", "negative")
    assert place.views["inspect"] == {"side": "evidence", "scale": "sentence", "hop": 4}
    assert place.views["compare"]["arrangement"] == "difference"
    start = len("Fine.\n\nIt is ")  # the tags are mended now
    assert place.edits == Edits(struck=((start, start + 3),), by_lines=True)


@pytest.mark.parametrize(
    "content",
    [[], {"method": "x"}, {"version": 2, "history": []}, {"text": "a" * 10**7}, b"[" * 10**5],
    ids=["list", "method", "no history", "huge", "deep"],
)
def test_a_link_that_is_not_a_place_gets_a_message_and_a_working_page(app, content):
    app.query_params["at"] = code_of(content)
    page = app.run()
    assert "link is damaged" in messages(page)["frame"]["notice"]
    assert names(page) == ["han-en-everyday", "sase-en-everyday"]


def test_a_links_offsets_may_lie_anywhere_and_its_models_are_never_swapped(app):
    edits = Edits(struck=((5, 10**12), (5, 9)), starts=(0, 999))
    place = Place(text="Good film", history=[edits], inspected=["han-en", "elsewhere"])
    app.query_params["at"] = packed(place)
    page = app.run()
    assert names(page) == ["han-en"]
    assert "elsewhere" in page.warning[0].value
