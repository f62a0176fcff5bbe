"""The Windows build, under Wine: python -m benchmarks.windows FOLDER [TEST_PATH...]

Run it from the checkout, on Linux, with micromamba and Debian's wine, wine64 and
gcc-mingw-w64-x86-64-win32. FOLDER keeps the Windows Python and its packages (2 GB) for the next
run. It runs what is committed.
"""

import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

from playwright.sync_api import expect, sync_playwright

from tests.browser.chromium import launch
from tests.browser.server import serving

ROOT = Path(__file__).resolve().parent.parent
PYTHON_VERSION = "3.12"
TESTS = [
    "tests/checkpoints",
    "tests/importing/test_families.py",
    "tests/tables",
    "tests/test_outputs.py",
    "tests/test_shell.py",
    "tests/test_cli.py",
    "tests/text/test_analysers.py",
    "tests/training/test_queue.py",
]

# Python does without these two if it cannot find them. Under Wine 8 it finds them, and crashes.
LACKING = [("platform.py", "import _wmi", "import _none"), ("shutil.py", '"CopyFile2"', '"None"')]

# Every Rust extension calls this function, which Wine 8 lacks.
PROCESS_PRNG = """
#include <windows.h>
BOOLEAN NTAPI SystemFunction036(PVOID, ULONG);
__declspec(dllexport) BOOL WINAPI ProcessPrng(PBYTE data, SIZE_T size) {
    return SystemFunction036(data, (ULONG)size);
}
"""


def run(*words: object, **options: Any) -> str:
    """Runs a command, and returns its output. Wine needs a pipe there, and no terminal as input."""
    done = subprocess.run(
        [str(word) for word in words], stdin=subprocess.DEVNULL, capture_output=True, **options
    )
    output: str = done.stdout.decode(errors="replace")
    if done.returncode:
        sys.exit(f"{words} failed:\n{output}\n{done.stderr.decode(errors='replace')}")
    return output


def install_python(folder: Path) -> None:
    python = folder / "python"
    os.environ.pop("PYTHONPATH", None)
    os.environ.update(
        WINEPREFIX=str(folder / "prefix"),
        WINEDEBUG="-all",
        WINEDLLOVERRIDES="ucrtbase=n,b;mscoree=;mshtml=",
        WINEPATH=f"{python};{python / 'Library/bin'}",
        KMP_AFFINITY="disabled",
    )
    library = folder / "prefix/drive_c/windows/system32/bcryptprimitives.dll"
    if library.exists():
        return
    packages = f"python={PYTHON_VERSION}", "ucrt", "vc14_runtime"
    run("micromamba", "create", "-y", "-p", python, "--platform=win-64", "-cconda-forge", *packages)
    for name, used, unknown in LACKING:
        module = python / "Lib" / name
        module.write_text(module.read_text("utf-8").replace(used, unknown), "utf-8")
    run("wine", "winecfg", "-v", "win10")
    (source := folder / "prng.c").write_text(PROCESS_PRNG, "utf-8")
    run("x86_64-w64-mingw32-gcc", "-shared", "-o", library, source, "-ladvapi32")


def install_packages(folder: Path, checkout: Path) -> None:
    """Puts the Windows wheels into .venv from outside, since pip under Wine is very slow."""
    if not checkout.exists():
        run("git", "clone", ROOT, checkout)
    run("git", "fetch", ROOT, "HEAD", cwd=checkout)
    run("git", "reset", "--hard", "FETCH_HEAD", cwd=checkout)
    if not (checkout / ".venv").exists():
        run("wine", folder / "python/python.exe", "-m", "venv", ".venv", cwd=checkout)
    run(
        *(sys.executable, "-m", "uv", "pip", "install", "--system-certs"),
        *("--python-platform=x86_64-pc-windows-msvc", f"--python-version={PYTHON_VERSION}"),
        *("--target=.venv/Lib/site-packages", "--constraint=constraints.txt"),
        *("--requirement=requirements.txt", "pytest", "hypothesis", "transformers"),
        cwd=checkout,
    )


def check_the_page(folder: Path, checkout: Path) -> None:
    """Starts it with the README's command, and has it read a text in each language."""
    start = f'wine "{folder}/python/python.exe" tasks.py run --port "$0" </dev/null 2>&1 | cat >&2'
    try:
        with (
            serving(["sh", "-c", start], checkout, seconds=900) as (url, _),
            sync_playwright() as playwright,
        ):
            page = launch(playwright).new_page()
            page.goto(url)
            for text, word in ("The soup was awful.", "awful"), ("국물이 최악이었다.", "최악"):
                page.get_by_role("textbox").first.fill(text, timeout=300_000)
                page.keyboard.press("Control+Enter")
                shaded = page.locator(".hv-word", has_text=word)
                expect(shaded.first).to_be_visible(timeout=300_000)
                expect(page.locator(".hv-label")).to_have_text(["negative"] * 2)
    finally:
        subprocess.run(["wineserver", "--kill"], check=False)  # only our own prefix's processes
    print("tasks.py run served the page, in English and Korean.", flush=True)


def check_the_commands(checkout: Path) -> None:
    command = "wine", checkout / ".venv/Scripts/han-viz.exe"
    examples = "han_viz/ui/example_files/reviews-ko.csv"
    trained = "나의 모델.safetensors"
    run(*command, "train", examples, "--epochs=1", "-o", trained, cwd=checkout)
    found = run(*command, "explain", "맛있어요", "--model", trained, "--format=json", cwd=checkout)
    assert json.loads(found)["text"] == "맛있어요"
    run(*command, "explain", "A fine day.", "-o", "picture.png", cwd=checkout)
    assert (checkout / "picture.png").read_bytes().startswith(b"\x89PNG")
    print("The commands trained on Korean text, explained it, and wrote a PNG.", flush=True)


def passes(path: str, checkout: Path) -> bool:
    """Runs these tests in a process of their own, since Wine itself can crash in a long run."""
    command = ["wine", ".venv/Scripts/python.exe", "-m", "pytest", "-q", "--tb=short", path]
    done = subprocess.run(command, cwd=checkout, stdin=subprocess.DEVNULL, capture_output=True)
    output = done.stdout.decode(errors="replace")
    print(f"{path}: {output if done.returncode else output.splitlines()[-1]}", flush=True)
    return done.returncode == 0


def main(folder_name: str, *tests: str) -> None:
    folder = Path(folder_name).resolve()
    folder.mkdir(parents=True, exist_ok=True)
    checkout = folder / "han viz"
    install_python(folder)
    install_packages(folder, checkout)
    if not tests:
        check_the_page(folder, checkout)
        check_the_commands(checkout)
    failed = [path for path in tests or TESTS if not passes(path, checkout)]
    if failed:
        sys.exit(f"Failed: {', '.join(failed)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
