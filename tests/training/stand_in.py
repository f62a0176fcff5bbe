"""Jobs in the place of the Train page's worker. They need no torch, and so start at once."""

import os

from han_viz.training.orders import MODEL, WORK, EpochScores, Status


def pretends(channel, order, folder):
    (folder / WORK).mkdir()
    (folder / WORK / "rows").touch()
    channel.send(
        Status(history=[EpochScores(0, None, 1, 0.5)] * (order.keywords.get("epochs", 1) + 1))
    )
    while not channel.poll(0.01):
        if (folder / "die").exists():
            dies()
    channel.recv()
    (folder / MODEL).touch()


def dies(*_):
    os._exit(9)
