import torch
from streamlit.testing.v1 import AppTest

import han_viz.model
from tests.samples import ROOT


def test_the_page_goes_on_with_the_cpu_when_the_gpu_is_full(monkeypatch):
    load, threads = han_viz.model.load, torch.get_num_threads()

    def full(path, device):
        if device != "cpu":
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")
        return load(path, device)

    monkeypatch.setattr(han_viz.model, "load", full)
    monkeypatch.setattr("han_viz.ui.main.warm_up_korean", lambda: None)
    page = AppTest.from_file(ROOT / "app.py", default_timeout=120).run()
    torch.set_num_threads(threads)
    assert not page.exception
    assert "goes on with the CPU" in page.info[0].value
    assert any("positive" in each.proto.json for each in page.get("bidi_component"))


def test_a_command_names_the_way_out(cli, monkeypatch):
    def full(*_):
        raise RuntimeError("MPS backend out of memory")

    monkeypatch.setattr(han_viz.model, "load", full)
    assert "--device cpu" in cli("explain", "A film.", status=2).err
