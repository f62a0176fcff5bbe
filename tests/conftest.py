import functools
import json

import pytest
import torch
from hypothesis import settings
from streamlit.testing.v1 import AppTest

import han_viz
from han_viz.cli import main
from han_viz.ui.frame import Frame
from han_viz.ui.session import Session
from tests.importing.saving import saved
from tests.samples import ROOT

settings.register_profile("quick", derandomize=True, deadline=None, database=None, max_examples=150)
settings.load_profile("quick")


def pytest_make_parametrize_id(val, argname):
    """An archive's bytes hold the time, and every worker must give a test the same name."""
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def bundled():
    return functools.cache(lambda name: han_viz.load(name, "cpu"))


@pytest.fixture
def app(monkeypatch):
    """The page without a browser, not yet run. Running it changes torch's thread count."""
    monkeypatch.setattr("han_viz.ui.main.warm_up_korean", lambda: None)
    threads = torch.get_num_threads()
    page = AppTest.from_file(ROOT / "app.py", default_timeout=120)
    page.session_state["session"] = Session(parts={Frame: Frame(has_place=True)})
    yield page
    torch.set_num_threads(threads)


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*arguments, status=0):
        assert main([*map(str, arguments)]) == status
        return capsys.readouterr()

    return run


@pytest.fixture
def run_import(cli, tmp_path):
    """Returns what was printed. A checkpoint or a vocabulary may be given as its bytes."""

    def run(checkpoint, vocabulary=None, *flags, status=0):
        data = checkpoint if isinstance(checkpoint, bytes) else saved(checkpoint)
        (tmp_path / "theirs").write_bytes(data)
        if vocabulary is not None:
            data = vocabulary if isinstance(vocabulary, bytes) else json.dumps(vocabulary).encode()
            (tmp_path / "words").write_bytes(data)
            flags = ("--vocab", "words", *flags)
        return cli("import", "theirs", "-o", "ours.safetensors", *flags, status=status).err

    return run


@pytest.fixture
def imported(run_import):
    def run(*arguments):
        run_import(*arguments)
        return han_viz.load("ours.safetensors", "cpu")

    return run


@pytest.fixture
def refused(run_import, tmp_path):
    def run(*arguments):
        message = run_import(*arguments, status=2)
        assert len(message.splitlines()) == 1
        assert "weights_only" not in message
        assert {path.name for path in tmp_path.iterdir()} <= {"theirs", "words"}
        return message

    return run
