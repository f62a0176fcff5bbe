import sys
import time

from playwright.sync_api import expect

from tests.browser.actions import go_to, part, press
from tests.browser.server import serving
from tests.samples import ROOT

SCRIPT = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
from han_viz.cli import main
from han_viz.training import runs
from tests.training.stand_in import pretends

runs.carry_out = pretends
main(["app", "--port", sys.argv[1]])
"""


def test_a_run_and_its_files_go_a_lifetime_after_the_tab(visit, tmp_path, monkeypatch):
    monkeypatch.setenv("STREAMLIT_SERVER_DISCONNECTED_SESSION_TTL", "2")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    with serving([sys.executable, "-c", SCRIPT], tmp_path) as (url, _):
        page = visit(url)
        go_to(page, "Train")
        press(page, "English example")
        press(page, "Start training")
        expect(part(page, "train-live")).to_be_visible()
        page.wait_for_timeout(3_000)  # a visitor who is present outlasts the lifetime
        (folder,) = tmp_path.glob("han-viz-*")
        page.close()
        deadline = time.monotonic() + 60
        while folder.exists():
            assert time.monotonic() < deadline
            time.sleep(0.1)
