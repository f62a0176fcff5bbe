import base64
import zlib

import pytest

from han_viz import HanVizError
from han_viz.ui.examples import read_examples
from han_viz.ui.old_place import Place, packed, unpacked


def test_a_place_comes_back_whole():
    place = Place(text="좋다 <b>&\n", method="occlusion", struck=[(0, 2)], shading={"sase": "3"})
    assert unpacked(packed(place)) == place


@pytest.mark.parametrize(
    "content",
    [b"[]", b'{"method": "x"}', b'{"pair": {"uploads": "a"}}', b'{"text": "' + b"a" * 10**7],
    ids=["list", "method", "another key", "huge"],
)
def test_a_link_that_is_not_a_place_gets_a_message_and_a_working_page(app, content):
    app.query_params["at"] = base64.urlsafe_b64encode(zlib.compress(content)).decode()
    page = app.run()
    assert (not page.exception, "link is damaged" in page.warning[0].value) == (True, True)
    assert any("hv-word" in each.proto.json for each in page.get("bidi_component"))


def test_a_teachers_examples(tmp_path):
    path = tmp_path / "examples.csv"
    path.write_text("Title;text\nOne;It is good.\nOne;It is not good.\n;Plain words here\n")
    assert read_examples(path) == {
        "One": "It is good.",
        "One (2)": "It is not good.",
        "Plain words here": "Plain words here",
    }
    path.write_text("text\n" + "some words\n" * 41)
    with pytest.raises(HanVizError, match="1 to 40 examples"):
        read_examples(path)
