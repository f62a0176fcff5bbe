"""Many visitors at once, in Chromium: python -m benchmarks.load [ANALYSES [UPLOADS [VISITORS]]]

Run it from the checkout, on Linux. It starts a server of its own, and fails on any error, on any
picture of another visitor's text, if memory grows or passes 2 GB, or if Ctrl-C leaves it running.

Memory goes up and down with the work in hand and with garbage that awaits collection. A leak is
what raises its floor, so each round is judged by its lowest reading.
"""

import asyncio
import re
import signal
import sys
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path
from statistics import median
from typing import Any

import psutil
from playwright.async_api import Browser, Page, async_playwright, expect

from benchmarks.timing import COMMAND
from han_viz.checkpoints.catalogue import find_model
from han_viz.ui.examples import EXAMPLES
from tests.browser.chromium import launch_options
from tests.browser.server import serving

ROUNDS, PATIENCE = 5, 300_000
TEXTS = [*EXAMPLES["Films"].values()]
LONG = (" ".join(TEXTS[5:]) + "\n\n") * 220
_FIRST_WORDS = "heatmaps => heatmaps.map(rows => rows.querySelector('.hv-word').textContent)"


class Visitor:
    """Each of its texts and models starts with its own number."""

    def __init__(self, page: Page, number: int) -> None:
        self.page, self.number = page, number
        self.marks: Iterator[int] = count(number * 10_000)
        self.faults: list[object] = []
        page.set_default_timeout(PATIENCE)
        page.on("pageerror", lambda error: self.faults.append(error))

    async def analyse(self, text: str = "") -> float:
        mark = next(self.marks)
        text = text or TEXTS[(self.number + mark) % len(TEXTS)]
        await self.page.locator(".editor textarea").fill(f"{mark} {text}")
        start = time.perf_counter()
        await self.page.get_by_role("button", name="Explain").click()
        heatmaps = self.page.locator(".hv-rows")
        while (words := await heatmaps.evaluate_all(_FIRST_WORDS)) != [str(mark)] * 2:
            assert all(int(w) // 10_000 == self.number for w in words if w.isdigit()), words
            assert time.perf_counter() - start < PATIENCE / 1e3, "no answer"
            await asyncio.sleep(0.25)
        assert not await self.page.get_by_test_id("stException").count()
        assert not self.faults, self.faults
        return time.perf_counter() - start

    async def upload(self) -> None:
        page, name = self.page, f"model{next(self.marks)}"
        await page.get_by_role("link", name="Your models").click()
        data = find_model("han-en").read_bytes()
        await page.locator(".st-key-drop-checkpoint input").set_input_files(
            {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        )
        cards = page.locator("[class*='st-key-upload-']")
        await expect(cards).to_have_text([re.compile(name)], timeout=PATIENCE)
        await page.get_by_role("button", name="Remove").click()
        await page.get_by_role("button", name="Undo").wait_for()
        await page.get_by_role("link", name="Inspect").click()
        await page.locator(".hv-word").first.wait_for(state="attached")

    async def visit(self, analyses: int, uploads: int) -> list[float]:
        for _ in range(uploads):
            await self.upload()
        return [await self.analyse() for _ in range(analyses)]


async def arrive(browser: Browser, url: str, number: int) -> Visitor:
    visitor = Visitor(await browser.new_page(viewport={"width": 900, "height": 500}), number)
    await visitor.page.goto(url)
    await visitor.page.locator(".hv-word").first.wait_for(state="attached")
    return visitor


def megabytes(pid: int, field: str = "VmRSS") -> int:
    """The memory of a process and its children, one of which is the Korean analyser."""
    pids = [pid, *(child.pid for child in psutil.Process(pid).children(recursive=True))]
    statuses = "".join(Path(f"/proc/{each}/status").read_text() for each in pids)
    return sum(map(int, re.findall(rf"{field}:\s*(\d+)", statuses))) // 1024


async def lowest_while(work: asyncio.Future[Any], pid: int) -> int:
    """The server's least memory during the work, in MB."""
    lowest = megabytes(pid)
    while not work.done():
        await asyncio.sleep(0.5)
        lowest = min(lowest, megabytes(pid))
    return lowest


async def crowd(url: str, pid: int, analyses: int, uploads: int, people: int) -> None:
    """A quarter of the visitors also upload models."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(**launch_options())
        visitors = await asyncio.gather(*(arrive(browser, url, n + 1) for n in range(people)))
        uploaders = max(1, people // 4)
        analyses_each, uploads_each = analyses // ROUNDS // people, uploads // ROUNDS // uploaders
        floors = []
        for done in range(1, ROUNDS + 1):
            work = asyncio.gather(
                *(each.visit(analyses_each, uploads_each) for each in visitors[:uploaders]),
                *(each.visit(analyses_each, 0) for each in visitors[uploaders:]),
            )
            floors.append(await lowest_while(work, pid))
            times = [wait for waits in await work for wait in waits]
            print(
                f"{done * len(times):,} analyses, {done * uploads_each * uploaders} uploads: "
                f"at least {floors[-1]:,} MB, median wait {median(times):.1f} s",
                flush=True,
            )
        alone = median(await visitors[1].visit(5, 0))
        slow, waits = asyncio.create_task(visitors[0].analyse(LONG)), []
        while not slow.done():
            waits.append(await visitors[1].analyse())
        print(
            f"While {len(LONG):,} Korean characters took {slow.result():.1f} s, another visitor "
            f"got {len(waits)} answers; the slowest took {max(waits):.1f} s ({alone:.1f} s alone). "
            f"{megabytes(pid):,} MB; the peak was {megabytes(pid, 'VmHWM'):,} MB."
        )
        assert megabytes(pid, "VmHWM") < 2_000
        assert floors[-1] < 1.05 * floors[ROUNDS // 2], "memory is not level"


def main(analyses: int = 1_000, uploads: int = 50, visitors: int = 20) -> None:
    with serving([COMMAND, "app", "--port"], Path.cwd()) as (url, server):
        asyncio.run(crowd(url, server.pid, analyses, uploads, visitors))
        start = time.perf_counter()
        server.send_signal(signal.SIGINT)
        server.wait(20)
        print(f"Ctrl-C ended the server in {time.perf_counter() - start:.1f} s.")


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
