import json
import shlex

from playwright.sync_api import expect

import han_viz
from han_viz.render.shading import shade
from tests.browser.actions import assert_shaded, download, drop, go_to, part, plot, settle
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
    expect(other.get_by_text("Nobody else sees your file")).to_be_visible()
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
    assert_shaded(part(page, "train-heatmap"), seen, shade(seen).values)
    command = shlex.split(part(page, "train-result").locator("pre").inner_text())
    assert command[:3] == ["han-viz", "train", "my secret.json"]
    assert command[command.index("--from") + 1] == "auto"

    page.get_by_role("button", name="Play the epochs").click()
    slider = page.locator(".hv-player").get_by_role("slider")
    slider.press("End")
    last = record["history"][-1]["epoch"]
    expect(page.locator(".hv-player b")).to_have_text(f"my-secret-han-epoch-{last}")
    slider.press("Home")
    expect(page.locator(".hv-player b")).to_have_text("my-secret-han-epoch-0")

    go_to(page, "Train")
    page.get_by_role("button", name="Open in Compare").click()
    expect(part(page, "verdict-A")).to_contain_text("my-secret-han")
    expect(part(page, "verdict-A").locator(".hv-label")).to_have_text("good")

    go_to(other, "Your models")
    expect(part(other, "train-form")).to_have_count(0)
    settle(other)
    assert "secret" not in other.content()
