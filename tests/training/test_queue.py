"""The Train page's runs, with a stand-in for the worker where the training does not matter."""

import json
import sys
import time

import pytest
from streamlit.testing.v1 import AppTest

from han_viz import HanVizError
from han_viz.checkpoints.catalogue import metadata_of
from han_viz.ui.views.train import runs, worker
from han_viz.ui.views.train.settings import Settings, host_settings
from han_viz.ui.views.train.status import MODEL, ORDER, STATUS, STOP, Line, Order, Status
from tests.samples import reviews

STAND_IN = """
import os, sys, time
os.chdir(sys.argv[1])
while not os.path.exists("stop"):
    if os.path.exists("die"):
        os._exit(9)
    time.sleep(0.01)
open("model.safetensors", "w").close()
"""
LINE = Line(epoch=0, loss=None, validation_loss=1, validation_accuracy=0.5)


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setattr(runs, "WORKER", [sys.executable, "-S", "-c", STAND_IN])
    for name in "_TICK_SECONDS", "_IDLE_SECONDS", "ABSENT_SECONDS":
        monkeypatch.setattr(runs, name, 0.01)
    started = []

    def run(epochs=1, is_present=lambda: True, **settings):
        new = runs.Run(Settings(**settings), is_present)
        (new.folder / STATUS).write_text(Status(history=[LINE] * (epochs + 1)).model_dump_json())
        new.start()
        started.append(new)
        return new

    yield run
    for each in started:
        each.close()
    until(lambda: all(each.state == "closed" for each in started))
    assert not any(each.folder.exists() for each in started)


def test_runs_take_turns_and_a_dead_worker_frees_its_place(start):
    first, second, third = (start(queue=2) for _ in range(3))
    until(lambda: first.state == "working")
    assert [second.place(), third.place(), second.state] == [(1, 2), (2, 2), "waiting"]
    with pytest.raises(HanVizError, match="queue for training is full"):
        start(queue=2)
    second.stop()
    until(lambda: second.state == "failed")
    assert third.place() == (1, 1)
    (first.folder / "die").touch()
    until(lambda: (first.state, third.state) == ("failed", "working"))
    third.stop()
    until(lambda: third.state == "finished")


@pytest.mark.parametrize(("epochs", "state"), [(0, "failed"), (1, "finished")])
def test_the_time_limit_keeps_what_there_is(start, epochs, state):
    run = start(epochs, minutes=0)
    until(lambda: run.state == state)
    assert run.stopped == "time"


def test_the_worker_and_its_files_go_with_the_visitor(start):
    present = [True]
    run = start(is_present=lambda: present[0])
    until(lambda: run.state == "working")
    present[0] = False
    until(lambda: run.state == "closed")
    assert not run.folder.exists()
    assert runs.waiting(Settings()) == 0


def test_a_stopped_worker_writes_its_best_epoch_and_nothing_to_the_log(tmp_path, capsys):
    rows = [(row["text"], row["label"]) for row in reviews(30)]
    settings = {"arch": "han", "language": "en", "description": "", "page_language": "en"}
    (tmp_path / ORDER).write_text(Order(rows=rows, start_from=None, **settings).model_dump_json())
    (tmp_path / STOP).touch()
    worker.work(tmp_path)
    status = Status.model_validate_json((tmp_path / STATUS).read_text())
    assert (status.epochs, [line.epoch for line in status.history]) == (30, [0, 1])
    assert metadata_of(tmp_path / MODEL).training["best_epoch"] == 1
    assert capsys.readouterr() == ("", "")


def test_the_hosts_settings(monkeypatch):
    monkeypatch.setenv("HAN_VIZ_TRAIN_WORKERS", "0")
    assert host_settings() == Settings(workers=0)
    monkeypatch.setenv("HAN_VIZ_TRAIN_ROWS", "many")
    with pytest.raises(HanVizError, match="HAN_VIZ_TRAIN_ROWS is 'many'"):
        host_settings()


def page_with_a_dataset(rows):
    import streamlit as st

    from han_viz import HanVizError
    from han_viz.ui.views.dataset.sheet import Sheet
    from han_viz.ui.views.train.page import train_page

    st.session_state.page_language = "en"
    if "sheet" not in st.session_state:
        st.session_state.sheet = Sheet("-d.json", rows)
    try:
        train_page(None, None)
    except HanVizError as error:
        st.error(str(error))


def test_the_page_keeps_its_limits_and_outlives_a_dead_worker(monkeypatch):
    monkeypatch.setattr(runs, "WORKER", [sys.executable, "-S", "-c", "raise SystemExit(9)"])
    rows = json.dumps([*reviews(30)]).encode()
    app = AppTest.from_function(page_with_a_dataset, args=[rows], default_timeout=120)
    with monkeypatch.context() as patch:
        patch.setenv("HAN_VIZ_TRAIN_ROWS", "29")
        assert "the limits are 29 rows" in app.run().error[0].value
        patch.setenv("HAN_VIZ_TRAIN_WORKERS", "0")
        assert "turned training off" in app.run().info[0].value
    app.run().button("train").click().run()
    run = app.session_state["training"].run
    until(lambda: run.state == "failed")
    assert not (run.folder / ORDER).exists()
    assert "ended unexpectedly" in app.run().error[0].value
    assert app.code[0].value.startswith("han-viz train ./-d.json --text-column text")
    app.button("train-again").click().run()
    assert "**30 rows**" in app.markdown[0].value
    until(lambda: not run.folder.exists())
