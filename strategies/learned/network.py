"""The layout of a learned player's neural network, which uses only integer arithmetic.

Each input selects a row of an embedding table by its value, and a set selects one for each member. The view's rows add
up to the first layer. Two more layers give the outputs: shifts, gates and values. A move's logit is the dot product of
the gates with ReLU(shifts + the move's own rows). So the network runs once a decision, and a move costs little.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import NamedTuple

import numpy as np

FIRST, SECOND, MOVE = 96, 64, 32  # the widths of the layers
SHIFTS, GATES, VALUES, OUTPUTS = 0, MOVE, 2 * MOVE, 2 * MOVE + 16
WIN, POINTS = range(2)  # the values: the expected share of the win, and the expected score in its standard deviations
ONE, WEIGHT_BITS = 512, 11  # 1.0 as a neuron holds it, and the binary places of a weight between two layers
MOST_INPUTS, MOST_LEVELS, MOST_MEMBERS, MOST_STEP = 2048, 2048, 64, 2**18
VIEW = ""  # in place of an action's name, for the inputs that are about no move
RULE = "rule "  # starts the name of an input that is one of the game's options


class Input(NamedTuple):
    """How a value is binned: into `levels`, counted from `low` in steps of `step`. A set has a level per member.

    The `usual` level has a row of zeros, which play skips. For a set, `step` is 0.
    """

    name: str
    low: int
    step: int
    levels: int
    usual: int

    @property
    def is_set(self) -> bool:
        return self.step == 0


@dataclass(frozen=True, eq=False)
class Network:
    """A policy and value network, with its inputs and its quantized weights. `inputs` are by action. Each action's
    rows, like the view's, start with one that always counts.

    Its logits are divided by `temperature`, which takes out the exploring that training puts in.
    """

    sources: tuple[str, ...]
    inputs: Mapping[str, tuple[Input, ...]]
    weights: Mapping[str, np.ndarray]
    temperature: float = 1.0

    @cached_property
    def reads_rules(self) -> bool:
        return any(each.name.startswith(RULE) for each in self.inputs[VIEW])


def first_rows(inputs: Mapping[str, tuple[Input, ...]]) -> dict[str, list[int]]:
    """For each action, the indices of its bias row, of each input's first row, and of the row after its last."""
    rows, start = {}, 1  # the moves' row 0 is zeros, for an action that the player has never met
    for action, own in inputs.items():
        rows[action] = list(accumulate([0 if action == VIEW else start, 1, *(each.levels for each in own)]))
        start = start if action == VIEW else rows[action][-1]
    return rows


def shapes(inputs: Mapping[str, tuple[Input, ...]]) -> dict[str, tuple[int, ...]]:
    """The shape of each array of weights, for some inputs."""
    ends = {action: rows[-1] for action, rows in first_rows(inputs).items()}
    return {
        "view_rows": (ends.pop(VIEW), FIRST),
        "second": (FIRST, SECOND),
        "second_bias": (SECOND,),
        "outputs": (SECOND, OUTPUTS),
        "outputs_bias": (OUTPUTS,),
        "move_rows": (max(ends.values(), default=1), MOVE),
    }


def scale_of(name: str) -> int:
    """The integer that stands for 1.0 in the array of weights with that name."""
    return 2**WEIGHT_BITS if name in ("second", "outputs") else ONE


def blank_network(sources: tuple[str, ...]) -> Network:
    """A network with no inputs, which plays at random."""
    return Network(sources, {VIEW: ()}, {name: np.zeros(shape, np.int16) for name, shape in shapes({VIEW: ()}).items()})
