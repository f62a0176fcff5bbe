"""Starting the server from the command line, and handing the page its settings."""

import json
import os
from typing import NamedTuple

from han_viz.files import bundled

_VARIABLE = "_HAN_VIZ_PAGE"


class PageSettings(NamedTuple):
    models: list[str]
    device: str


def page_settings() -> PageSettings:
    return PageSettings(*json.loads(os.environ.get(_VARIABLE, '[[], "auto"]')))


def serve(port: int | None, settings: PageSettings) -> None:
    """Streamlit finds our .streamlit/ beside app.py, whatever the working folder."""
    from streamlit.web import cli

    os.environ[_VARIABLE] = json.dumps(settings)
    options = [] if port is None else ["--server.port", str(port)]
    cli.main(["run", str(bundled("app.py")), *options], prog_name="streamlit")
