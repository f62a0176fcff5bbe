"""A wheel and a git+file URL, each in a new environment: python -m benchmarks.installs [PYTHON]

Run it from the checkout. Each is used from another folder, with nothing on the PATH.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder
from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import launch
from tests.browser.server import serving

ROOT = Path(__file__).resolve().parent.parent


def check(source: str, python: str, folder: Path) -> None:
    subprocess.run([python, "-m", "venv", folder / "env"], check=True)
    scripts = folder / "env" / "bin"
    pins = "--constraint", str(ROOT / "constraints.txt")
    subprocess.run([scripts / "pip", "install", "--quiet", *pins, source], check=True)
    bare = {key: value for key, value in os.environ.items() if key != "JAVA_HOME"} | {"PATH": ""}
    command = [str(scripts / "han-viz"), "explain", "정말 재밌는 영화였다.", "--format", "json"]
    explanation = json.loads(subprocess.check_output(command, cwd=folder, env=bare))
    assert (explanation["model"]["name"], explanation["label"]) == ("han-ko-everyday", "positive")
    with (
        serving([command[0], "app", "--port"], folder) as (url, _),
        sync_playwright() as playwright,
    ):
        page = launch(playwright).new_page(color_scheme="dark")
        page.goto(url)
        expect(page.locator(".hv-label")).to_have_text(["positive"] * 2, timeout=120_000)
        expect(page.locator(".hv-cell").first).to_be_attached(timeout=120_000)
        expect(page.get_by_test_id("stApp")).to_have_css("background-color", "rgb(18, 21, 28)")
    print(f"{source}: Korean without Java, and the themed page with its models.", flush=True)


def main(python: str = sys.executable) -> None:
    with tempfile.TemporaryDirectory() as built:
        (wheel,) = WheelBuilder(str(ROOT)).build(directory=built, versions=["standard"])
        for source in (wheel, f"git+{ROOT.as_uri()}"):
            with tempfile.TemporaryDirectory() as folder:
                check(source, python, Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
