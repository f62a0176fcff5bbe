"""Shapley values of a few players: exact for the fewest, and otherwise from fixed orders."""

import random
from functools import cache
from itertools import permutations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

_MOST_EXACT = 4  # players
_ORDERS = 2  # each of which is also taken backward


class Plan(NamedTuple):
    """The players' values are `weights` times the values of `coalitions`."""

    coalitions: list[tuple[int, ...]]  # each in order; the empty one is worth 0, and not listed
    weights: NDArray[np.float64]  # [players, coalitions]


@cache
def plan(players: int) -> Plan:
    """The mean of what each player adds to those before it, over orders of the players.

    The values add up to that of the whole coalition, whichever orders are taken.
    """
    orders = _orders(players)
    columns: dict[tuple[int, ...], NDArray[np.float64]] = {}
    for order in orders:
        for size, player in enumerate(order, 1):
            column = columns.setdefault(tuple(sorted(order[:size])), np.zeros(players))
            column[player] += 1
            if size < players:
                column[order[size]] -= 1
    return Plan([*columns], np.stack([*columns.values()], 1) / len(orders))


def _orders(players: int) -> list[tuple[int, ...]]:
    if players <= _MOST_EXACT:
        return [*permutations(range(players))]
    chance = random.Random(players)
    forward = [tuple(range(players))]  # the order of reading
    for _ in range(_ORDERS - 1):
        forward.append(tuple(sorted(range(players), key=lambda _player: chance.random())))
    return forward + [order[::-1] for order in forward]
