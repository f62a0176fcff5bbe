"""Firefox as people install it. Playwright drives only a build of its own, so this is Selenium."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

PROGRAMS = shutil.which("firefox-esr") or shutil.which("firefox"), shutil.which("geckodriver")

_FIND = """
const within = (root, selector) => [
  ...root.querySelectorAll(selector),
  ...[...root.querySelectorAll("*")].filter(e => e.shadowRoot)
    .flatMap(e => within(e.shadowRoot, selector)),
];
const find = (key, selector) =>
  [...document.querySelectorAll(key ? `.st-key-${key}` : "body")].flatMap(e => within(e, selector));
"""
_IS_IDLE = "return !document.querySelector('.stApp:not([data-test-script-state=notRunning])')"


class Tab:
    """An element is named by a container's key and a selector, which reaches into our pictures."""

    def __init__(self, driver, downloads: Path):
        self.driver, self.downloads = driver, downloads

    def run(self, script, *values):
        return self.driver.execute_script(_FIND + script, *values)

    def wait(self, look, expected=None):
        """Until `look` gives what is expected, or else anything."""
        from selenium.common import TimeoutException
        from selenium.webdriver.support.wait import WebDriverWait

        try:
            wait = WebDriverWait(self.driver, 60, poll_frequency=0.1)
            return wait.until(lambda _: look() if expected is None else look() == expected)
        except TimeoutException:
            raise AssertionError(f"Found {look()!r}, and waited for {expected!r}") from None

    def each(self, key, selector, value="e.textContent"):
        return self.run(f"return find(...arguments).map(e => {value})", key, selector)

    def shows(self, key, selector, expected, value="e.textContent"):
        self.wait(lambda: self.each(key, selector, value), expected)

    def element(self, key, selector, text=""):
        script = """const [key, selector, text] = arguments;
            const e = find(key, selector).find(e => e.textContent.includes(text));
            e?.scrollIntoView({ block: "center" });
            return e"""
        return self.wait(lambda: self.run(_IS_IDLE) and self.run(script, key, selector, text))

    def click(self, key, selector, text=""):
        self.element(key, selector, text).click()

    def downloaded(self, pattern):
        return self.wait(
            lambda: (
                not [*self.downloads.glob("*.part")]
                and next((f for f in self.downloads.glob(pattern) if f.stat().st_size), None)
            )
        )


@contextmanager
def firefox(downloads: Path) -> Iterator[Tab]:
    """With both programs named, Selenium fetches nothing."""
    from selenium import webdriver

    browser, driver = PROGRAMS
    options = webdriver.FirefoxOptions()
    options.binary_location = browser
    options.add_argument("-headless")
    options.enable_bidi = True
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    options.set_preference("dom.disable_beforeunload", True)  # or an upload keeps it from quitting
    with webdriver.Firefox(options, webdriver.FirefoxService(driver)) as started:
        faults = []
        started.script.add_javascript_error_handler(faults.append)
        started.set_window_size(1280, 1000)
        yield Tab(started, downloads)
        assert not [fault.text for fault in faults]
