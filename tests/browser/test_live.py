import sys

from playwright.sync_api import expect

from tests.browser.actions import press
from tests.browser.server import serving
from tests.samples import ROOT

SCRIPT = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
import streamlit, han_viz, han_viz.ui.models
from tests.live.modules import Flat, wrapped

han_viz.ui.models.warm_up_korean = lambda: None
first, second = wrapped(Flat(), name="first try"), wrapped(Flat(hops=2), name="han-en")
address = han_viz.serve(first, port=int(sys.argv[1]), wait=False)
assert streamlit.get_option("server.address") == "127.0.0.1" and address.endswith(sys.argv[1])
assert not streamlit.get_option("browser.gatherUsageStats")
han_viz.serve(second)
"""


def test_a_script_serves_its_own_module_from_any_folder(visit, tmp_path):
    with serving([sys.executable, "-c", SCRIPT], tmp_path) as (url, process):
        page = visit(url)
        expect(page.locator(".hv-model").first).to_have_text("han-enFlat")
        press(page, "han-en")
        expect(page.get_by_text("A live module.").first).to_be_visible()
        expect(page.get_by_text("first try")).to_have_count(0)
        assert process.poll() is None
