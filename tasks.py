"""Installs han-viz into .venv/, and then runs the page or the checks, on any system.

python tasks.py run [flags of han-viz app]
python tasks.py test [flags of pytest]
python tasks.py lint
"""

import os
import subprocess
import sys
import venv
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent
VENV = ROOT / ".venv"
SCRIPTS = VENV / ("Scripts" if sys.platform == "win32" else "bin")
PYTHON = SCRIPTS / ("python.exe" if sys.platform == "win32" else "python")
LISTS = [ROOT / name for name in ("requirements.txt", "constraints.txt", "pyproject.toml")]
PINS = ["--constraint", "constraints.txt"]
SUPPORTED = [(3, 11), (3, 12), (3, 13)]


def main(task: str = "", *flags: str) -> None:
    os.chdir(ROOT)
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # or every process would compile torch anew
    if task == "run":
        install_to_run()
        call(SCRIPTS / "han-viz", "app", *flags)
    elif task == "lint":
        install_to_test()
        lint()
    elif task == "test":
        install_to_test()
        lint()
        test(flags)
    else:
        sys.exit(__doc__)


def install_to_run() -> None:
    if is_outdated(VENV / ".run"):
        make_environment()
        call(PYTHON, "-m", "pip", "install", *PINS, "--editable", ".")
        (VENV / ".run").touch()


def install_to_test() -> None:
    """Installs with uv, which is quicker. Only pip knows which torch the machine is set to take."""
    if is_outdated(VENV / ".test"):
        make_environment()
        call(PYTHON, "-m", "pip", "install", *PINS, "--no-compile", "torch", "uv")
        uv_install = "-m", "uv", "pip", "install", "--system-certs"
        call(PYTHON, *uv_install, "--python", PYTHON, *PINS, "--editable", ".[dev]")
        (VENV / ".test").touch()
        (VENV / ".run").touch()


def is_outdated(stamp: Path) -> bool:
    """Whether a list of packages has changed since the install that left this file."""
    return not stamp.exists() or any(path.stat().st_mtime > stamp.stat().st_mtime for path in LISTS)


def make_environment() -> None:
    if PYTHON.exists():
        return
    if sys.version_info[:2] not in SUPPORTED:
        sys.exit(
            "han-viz needs Python 3.11 to 3.13. Start this with one of them, as in "
            "python3.13 tasks.py run, or on Windows py -3.13 tasks.py run."
        )
    venv.create(VENV, with_pip=True, symlinks=sys.platform != "win32")


def lint() -> None:
    call(SCRIPTS / "ruff", "check", ".")
    call(SCRIPTS / "ruff", "format", "--check", ".")
    call(SCRIPTS / "mypy")
    call(SCRIPTS / "lint-imports", "--no-cache")


def test(flags: Sequence[str]) -> None:
    call(PYTHON, "-m", "tests.browser.chromium")
    os.environ["OMP_NUM_THREADS"] = "1"
    call(PYTHON, "-m", "pytest", "--numprocesses", "2", "--dist", "loadscope", "-rsfE", *flags)


def call(*words: str | Path) -> None:
    """Runs a command, and exits with its status if it fails."""
    with subprocess.Popen(words) as process:
        try:
            process.wait()
        except KeyboardInterrupt:  # the command got it too, and is ending
            process.wait()
    if process.returncode:
        sys.exit(process.returncode)


if __name__ == "__main__":
    main(*sys.argv[1:])
