"""The Train page's runs, with a stand-in for the worker where the training does not matter."""

import json
import time
from multiprocessing import Pipe

import pytest
from streamlit.testing.v1 import AppTest

from han_viz import HanVizError
from han_viz.checkpoints.catalogue import metadata_of
from han_viz.training import orders, runs
from han_viz.training.orders import MODEL, WORK, Order
from han_viz.training.reporter import train_and_report
from han_viz.ui.views.train.settings import Settings, host_settings
from han_viz.ui.views.train.state import TrainState
from tests.samples import reviews
from tests.training.stand_in import dies, pretends


def until(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@pytest.fixture
def start(monkeypatch):
    monkeypatch.setattr(runs, "carry_out", pretends)
    monkeypatch.setattr(runs, "_TICK_SECONDS", 0.01)
    started = []

    def run(epochs=1, minutes=15):
        new = runs.QueuedRun(workers=1, most_waiting=2, minutes=minutes)
        new.start(Order([], {"epochs": epochs}, "", "en"))
        started.append(new)
        return new

    yield run
    for each in started:
        each.close()
    until(lambda: not any(each.folder.exists() for each in started))


def test_runs_take_turns_and_a_dead_worker_frees_its_place(start):
    first, second, third = start(), start(), start()
    until(lambda: first.status.history)
    assert [second.place(), third.place(), second.state] == [(1, 2), (2, 2), "waiting"]
    with pytest.raises(HanVizError, match="queue for training is full"):
        start()
    second.stop()
    until(lambda: second.state == "failed")
    assert third.place() == (1, 1)
    (first.folder / "die").touch()
    until(lambda: first.state == "failed" and third.status.history)
    third.stop()
    until(lambda: third.state == "finished")


def test_the_time_limit_keeps_a_finished_epoch(start, monkeypatch):
    run, now = start(), time.monotonic
    until(lambda: run.status.history)
    monkeypatch.setattr(runs, "monotonic", lambda: now() + 15 * 60)
    until(lambda: run.state == "finished")
    assert run.stopped_by == "time"


def test_an_early_stop_leaves_no_rows_behind(start):
    run = start(epochs=0)
    until(lambda: run.status.history)
    assert (run.folder / WORK / "rows").exists()
    run.stop()
    until(lambda: run.state == "failed")
    assert list(run.folder.iterdir()) == []


def test_closing_a_run_ends_its_worker_and_deletes_its_files(start):
    run = start()
    until(lambda: run.status.history)
    run.close()
    until(lambda: not run.folder.exists())
    assert runs.runs_ahead(workers=1) == 0


ORDER = Order(
    [(row["text"], row["label"]) for row in reviews(30)], {"start_from": "none"}, "", "en"
)


def test_a_stopped_worker_writes_its_best_epoch_and_nothing_to_the_log(tmp_path, capsys):
    class Stopped(list):
        send = list.append

        def poll(self):
            return True

    train_and_report(statuses := Stopped(), ORDER, tmp_path)
    assert (statuses[-1].epochs, [line.epoch for line in statuses[-1].history]) == (30, [0, 1])
    assert metadata_of(tmp_path / MODEL).training["best_epoch"] == 1
    assert capsys.readouterr() == ("", "")


def test_a_worker_whose_server_has_gone_deletes_its_folder(tmp_path, monkeypatch):
    monkeypatch.delattr("os.nice", raising=False)
    server, worker = Pipe()
    server.close()
    (folder := tmp_path / "run").mkdir()
    orders.carry_out(worker, ORDER, folder)
    assert not folder.exists()


def test_the_hosts_settings(monkeypatch):
    monkeypatch.setenv("HAN_VIZ_TRAIN_WORKERS", "0")
    assert host_settings() == Settings(workers=0)
    monkeypatch.setenv("HAN_VIZ_TRAIN_ROWS", "many")
    with pytest.raises(HanVizError, match="HAN_VIZ_TRAIN_ROWS is 'many'"):
        host_settings()


def page_with_a_file(name, data):
    import streamlit as st

    from han_viz import HanVizError
    from han_viz.ui.views.dataset.sheet import open_sheet, open_sheets
    from han_viz.ui.views.train.page import train_page

    if not open_sheets():
        open_sheet("train", name, data)
    try:
        train_page()
    except HanVizError as error:
        st.error(str(error))


def test_the_page_keeps_its_limits_outlives_a_dead_worker_and_shows_a_command_that_runs(
    monkeypatch, cli, tmp_path
):
    monkeypatch.setattr(runs, "carry_out", dies)
    data = json.dumps([*reviews(30)]).encode()
    app = AppTest.from_function(page_with_a_file, args=["-d.json", data], default_timeout=120)
    with monkeypatch.context() as patch:
        patch.setenv("HAN_VIZ_TRAIN_ROWS", "29")
        assert "the limits are 29 rows" in app.run().error[0].value
        patch.setenv("HAN_VIZ_TRAIN_WORKERS", "0")
        assert "turned training off" in app.run().info[0].value
    app.session_state["train-arch"] = "sase"
    app.run().select_slider("train-hops").set_value(2)
    app.select_slider("train-penalty").set_value(1.0)
    app.selectbox("train-start-en-sase").set_value("/none")
    app.button("train").click().run()
    run = app.session_state["session"].part(TrainState).training.run
    until(lambda: run.state == "failed")
    assert "ended unexpectedly" in app.run().error[0].value

    (tmp_path / "-d.json").write_bytes(data)
    cli(*app.code[0].value.split()[1:], "--epochs=1")
    trained = metadata_of(tmp_path / "d-sase.safetensors")
    assert (trained.sizes.hops, trained.training["recipe"]["penalty"]) == (2, 1.0)

    app.button("train-again").click().run()
    assert "**30 rows**" in app.markdown[0].value
    assert not run.folder.exists()


def test_a_file_without_labels_is_asked_for_them():
    lines = "\n".join(row["text"] for row in reviews(30)).encode()
    app = AppTest.from_function(page_with_a_file, args=["a.txt", lines], default_timeout=120).run()
    assert "too few" not in str([each.value for each in app.error])
    assert app.expander[0].proto.expanded
    assert "train" not in [button.key for button in app.button]
