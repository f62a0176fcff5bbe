"""Finding Chromium and starting it. Run as a module, this installs one if there is none."""

import os
import platform
import shutil
import subprocess
import sys
from typing import Any

from playwright.sync_api import Browser, Playwright

_SHELL = "chromium-headless-shell"  # with no window of its own, it takes much less time
_NAMES = (_SHELL, "chromium", "chromium-browser", "google-chrome")
_IS_ROOT = hasattr(os, "geteuid") and os.geteuid() == 0


def _on_path() -> str | None:
    return next(filter(None, map(shutil.which, _NAMES)), None)


def launch(playwright: Playwright) -> Browser:
    return playwright.chromium.launch(**launch_options())


def launch_options() -> dict[str, Any]:
    """Playwright turns off Chromium's background networking by itself."""
    system = _on_path()
    # Chromium will not start its sandbox as root, nor can Playwright's own build on every Linux.
    sandbox = bool(system) and not _IS_ROOT
    return {"executable_path": system, "chromium_sandbox": sandbox}


def install() -> None:
    has_apt = _IS_ROOT and _is_debian()
    if shutil.which(_SHELL) if has_apt else _on_path():
        return
    if has_apt:
        subprocess.run(["apt-get", "update", "-qq"], check=True)
        packages = [_SHELL, "fonts-noto-cjk"]
        quiet = os.environ | {"DEBIAN_FRONTEND": "noninteractive"}
        subprocess.run(
            ["apt-get", "install", "-y", "-qq", "--no-install-recommends", *packages],
            check=True,
            env=quiet,
        )
    else:
        with_libraries = ["--with-deps"] if _IS_ROOT else []
        command = [sys.executable, "-m", "playwright", "install", *with_libraries, "chromium"]
        subprocess.run(command, check=True)


def _is_debian() -> bool:
    """Ubuntu's package is only a stub for a snap."""
    return sys.platform == "linux" and platform.freedesktop_os_release()["ID"] == "debian"


if __name__ == "__main__":
    install()
