import streamlit as st
import torch

import han_viz.model
from tests.ui.reading import names


def test_the_page_goes_on_with_the_cpu_when_the_gpu_is_full(app, monkeypatch):
    load = han_viz.model.load

    def full(path, device):
        if device != "cpu":
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2.00 GiB")
        return load(path, device)

    monkeypatch.setattr(han_viz.model, "load", full)
    st.cache_resource.clear()  # another test may have loaded the models
    page = app.run()
    assert not page.exception
    assert "goes on with the CPU" in page.info[0].value
    assert names(page) == ["han-en-everyday", "sase-en-everyday"]


def test_a_command_names_the_way_out(cli, monkeypatch):
    def full(*_):
        raise RuntimeError("MPS backend out of memory")

    monkeypatch.setattr(han_viz.model, "load", full)
    assert "--device cpu" in cli("explain", "A film.", status=2).err
