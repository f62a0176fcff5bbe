import json
import shlex

from playwright.sync_api import expect

import han_viz
from tests.browser.actions import (
    assert_verdict,
    download,
    drop,
    go_to,
    panel,
    part,
    plot,
    press,
    settle,
)
from tests.training.test_runs import OPINIONS

TEXT = "The boat was lovely. We saw two dogs."
ROWS = json.dumps([row | {"label": ["bad", "good"][row["label"]]} for row in OPINIONS]).encode()


def test_training_playing_the_epochs_and_comparing_while_another_visitor_sees_nothing(
    visit, tmp_path
):
    page, other = visit(), visit()
    go_to(page, "Train")
    drop(page, "train", "my secret.json", ROWS)
    expect(part(page, "train-form")).to_contain_text("22 rows with a text and a label, 2 labels")
    page.get_by_role("button", name="Start training").click()
    expect(part(page, "train-live")).to_be_visible()

    go_to(other, "Train")
    expect(other.get_by_text("Only this tab sees your files")).to_be_visible()
    expect(part(page, "train-stop")).to_be_visible()
    page.get_by_role("textbox", name="A text to watch").fill(TEXT)
    page.keyboard.press("Control+Enter")
    expect(part(page, "train-heatmap")).to_contain_text("The boat was lovely.", timeout=240_000)
    expect(part(page, "train-scores")).to_contain_text("Linear baseline", timeout=240_000)
    expect(plot(page, "train-accuracy")).to_be_visible()
    settle(page)

    model = han_viz.load(download(page, "Download the model", tmp_path), "cpu")
    seen, record = model.explain(TEXT), model.metadata.training
    assert (model.labels, seen.label) == (("bad", "good"), "good")
    assert_verdict(part(page, "train-heatmap"), seen)
    command = shlex.split(part(page, "train-result").locator("pre").inner_text())
    assert command[:3] == ["han-viz", "train", "my secret.json"]
    assert command[command.index("--from") + 1] == "auto"

    press(page, "Play the epochs")
    slider = page.locator(".hv-viewer").get_by_role("slider")
    slider.press("End")
    last = record["history"][-1]["epoch"]
    expect(panel(page, f"my-secret-han-epoch-{last}").first).to_be_visible()
    slider.press("Home")
    expect(panel(page, "my-secret-han-epoch-0").first).to_be_visible()

    for button, models in ("Open in Inspect", 1), ("Open in Compare", 2):
        go_to(page, "Train")
        press(page, button)
        expect(page.locator(".editor textarea")).to_have_value(TEXT)
        expect(page.locator(".hv-label")).to_have_count(models)
        expect(panel(page, "my-secret-han").locator(".hv-label")).to_have_text("good")

    go_to(other, "Your models")
    expect(part(other, "train-form")).to_have_count(0)
    settle(other)
    assert "secret" not in other.content()
