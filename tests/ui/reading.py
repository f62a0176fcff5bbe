"""The page without a browser: what it sends to its components, and what they would send back."""

import json
import zlib

from han_viz.ui.navigation import Route


def visitor(page):
    return page.session_state["session"]


def run(page, path="inspect"):
    visitor(page).part(Route).destination = path
    page.run()
    assert not page.exception
    return page


def messages(page):
    """By each component's key."""
    sent = (json.loads(zlib.decompress(each.proto.bytes)) for each in page.get("bidi_component"))
    return {message["key"]: message for message in sent}


def drawing(page, key="inspect"):
    """The fullest that the viewer was sent."""
    sent = messages(page)
    return sent.get(f"{key}-update", sent.get(key, {})).get("drawing")


def words_of(page, key="inspect"):
    return json.dumps(drawing(page, key), ensure_ascii=False)


def names(page, key="inspect"):
    return [panel["heading"]["name"] for panel in drawing(page, key)["panels"]]
