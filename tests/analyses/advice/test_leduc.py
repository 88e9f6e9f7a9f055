"""Leduc poker is worked out exactly here, over all deals at once: by the first card, the second and the board."""

import functools
import itertools
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import montecard
from montecard.strategy import uniform

LEDUC = str(Path(__file__).parents[3] / "examples" / "leduc.py")
MOVES = ("fold", "call", "raise")

CHANCES = np.zeros((3, 3, 3))
for deal in itertools.permutations(range(6), 3):
    CHANCES[tuple(card // 2 for card in deal)] += 1 / 120
FIRST, SECOND, BOARD = np.indices(CHANCES.shape)
SHOWDOWN = np.sign(FIRST + 3 * (FIRST == BOARD) - SECOND - 3 * (SECOND == BOARD))


class Node(NamedTuple):
    first_round: int = 0  # its moves, once it is over
    moves: int = 0
    raises: int = 0
    stakes: tuple[int, int] = (1, 1)

    def after(self):
        """By legal move: the next node, or what seat 0 wins."""
        seat, high, found = self.moves % 2, max(self.stakes), {}
        if self.stakes[seat] < high:
            found[0] = np.full(CHANCES.shape, self.stakes[seat] * (2 * seat - 1))
        called = Node(moves=1, first_round=self.first_round, stakes=self.stakes)
        ended = high * SHOWDOWN if self.first_round else Node(self.moves + 1, 0, 0, (high, high))
        found[1] = ended if self.moves else called
        if self.raises < 2:
            raised = high + (4 if self.first_round else 2)
            found[2] = Node(
                self.first_round, self.moves + 1, self.raises + 1, (high, raised) if seat else (raised, high)
            )
        return found


def walk(policy, visit, node=Node(), reach=(1.0, 1.0)):  # noqa: B008
    """Seat 0's winnings by deal. `policy(node)` gives chances by move, and `visit` sees each move's winnings."""
    if not isinstance(node, Node):
        return node
    seat, chances, values = node.moves % 2, policy(node), {}
    for move, following in node.after().items():
        values[move] = walk(
            policy, visit, following, [each * chances[move] if at == seat else each for at, each in enumerate(reach)]
        )
    mean = sum(chances[move] * value for move, value in values.items())
    visit(node, reach, chances, values, mean)
    return mean


def known(node, figures):
    """Summed over what the mover cannot see."""
    hidden = (1 - node.moves % 2, *([] if node.first_round else [2]))
    return np.broadcast_to(figures.sum(axis=hidden, keepdims=True), CHANCES.shape)


def in_proportion(node, weights):
    weights = {move: weights.get((node, move), 0) + np.full(CHANCES.shape, 1e-12) for move in node.after()}
    return {move: weight / sum(weights.values()) for move, weight in weights.items()}


@functools.cache
def equilibrium():
    """By CFR+: each move's weight in the average strategy."""
    regrets, average = {}, {}
    for step in range(300):

        def learn(node, reach, chances, values, mean, step=step):
            seat = node.moves % 2
            for move in values if seat == step % 2 else ():
                gain = known(node, CHANCES * reach[1 - seat] * (values[move] - mean)) * (1 - 2 * seat)
                regrets[node, move] = np.maximum(regrets.get((node, move), 0) + gain, 0)
                average[node, move] = average.get((node, move), 0) + step * reach[seat] * chances[move]

        walk(lambda node: in_proportion(node, regrets), learn)
    return average


def as_strategy(weights):
    table = np.zeros((5, 4, 14, 14, 3, 4, 3))
    for node, move in weights:
        chances = np.moveaxis(in_proportion(node, weights)[move], node.moves % 2, 0)[:, 0]
        table[node.first_round, node.moves, *node.stakes, :, :, move] = chances[:, [0, 1, 2, 0]]

    def follow(view, moves, rng):
        luck = uniform(rng)
        for move in moves:
            luck -= table[view.first_round, view.moves, view.staked[0], view.staked[1], view.card, view.board, move]
            if luck < 0:
                return move
        return moves[0]

    return follow


def exact_values(weights, second_round):
    """By the mover's card and move, where it faces a first raise in that round."""
    totals, counts = np.zeros((3, 3)), np.zeros(3)

    def add(node, reach, chances, values, mean):
        if bool(node.first_round) == second_round and node.raises == 1:
            seat, likelihood = node.moves % 2, CHANCES * reach[0] * reach[1]
            counts[:] += likelihood.sum(axis=(1 - seat, 2))
            for move, value in values.items():
                totals[:, move] += (1 - 2 * seat) * (likelihood * value).sum(axis=(1 - seat, 2))

    walk(lambda node: in_proportion(node, weights), add)
    return totals / counts[:, None]


@pytest.mark.slow
@pytest.mark.parametrize("field", ["random", "equilibrium"])
def test_leduc_poker_has_its_exact_values(field):
    weights = equilibrium() if field == "equilibrium" else {}
    if weights:  # the first seat's value is known to be -0.0856
        assert (CHANCES * walk(lambda node: in_proportion(node, weights), lambda *_: None)).sum() == pytest.approx(
            -0.0856, abs=0.001
        )
    misses, widths = [], []
    for second_round, when in ((False, "board == face_down"), (True, "board != face_down")):
        asked = {"action": "call", "when": f"raises == 1 and {when}", "by": "card", "metric": "score"}
        result = montecard.advise(
            LEDUC, as_strategy(weights) if weights else field, **asked, games=200_000, seed=1
        ).to_dict()
        exact = exact_values(weights, second_round)
        for cell in result["cells"]:
            for each in cell["options"]:
                widths.append(each["high"] - each["low"])
                miss = each["value"] - exact[cell["bins"][0], MOVES.index(each["name"])]
                misses.append(abs(miss) / (each["high"] - each["value"]))
    assert len(misses) == 18
    assert np.median(widths) < 0.25
    assert max(misses) < 1.6  # in half-widths
    assert sum(miss > 1 for miss in misses) <= 3
