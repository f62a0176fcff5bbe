from zipfile import ZipFile

from hatchling.builders.wheel import WheelBuilder

from tests.samples import ROOT


def test_a_wheel_carries_the_page_its_settings_and_the_models(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with ZipFile(wheel) as archive:
        names = archive.namelist()
    assert all(name.startswith("han_viz") for name in names)
    for name in ("app.py", ".streamlit/config.toml", "pretrained/han-ko.safetensors"):
        assert f"han_viz/_bundled/{name}" in names
    assert "han_viz/render/templates/page.html" in names
