import re
import sys

import pytest
from playwright.sync_api import expect, sync_playwright

from han_viz.ui.links import packed
from han_viz.ui.place import Place
from tests.browser.chromium import launch
from tests.browser.server import serving
from tests.samples import ROOT

expect.set_options(timeout=30_000)


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield launch(playwright)


@pytest.fixture(scope="package")
def address():
    command = [sys.executable, "-m", "streamlit", "run", "app.py", "--server.port"]
    with serving(command, ROOT) as (url, _):
        yield url


@pytest.fixture
def visit(browser, address):
    """Opens the page as a new visitor. No visit may raise an error or ask for anything outside.

    It opens as it does for users, unless a `task` is given.
    """
    contexts, faults = [], []

    def open_page(url=address, task=None, **options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 900}} | options)
        contexts.append(context)
        context.route(
            re.compile(rf"^(?!{re.escape(url.partition('?')[0])})http"),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.goto(url if "?" in url or not task else f"{url}?at={packed(Place(task=task))}")
        expect(page.locator(".hv-word").first).to_be_attached(timeout=120_000)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not faults
