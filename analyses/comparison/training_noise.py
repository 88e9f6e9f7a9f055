"""How much of a sweep or a tuning among `learned` players is the luck of their training."""

import math
from collections.abc import Sequence
from dataclasses import replace

from montecard.analyses.comparison.candidates import Candidate, play_up_to
from montecard.analyses.comparison.measures import Measure
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.training.on_demand import trained_anew
from montecard.sim.parallel.runner import Runner
from montecard.strategies.learned.plan import ToTrain
from montecard.strategies.spec import Player


def _is_learned(player: Player) -> bool:
    return isinstance(player.plan, ToTrain) and player.plan.master is None


def _retrained(setup: Setup) -> Setup:
    return replace(setup, players=tuple(Player(player.name, trained_anew(player.plan)) for player in setup.players))


def played_again(runner: Runner, candidates: Sequence[Candidate], games: int) -> dict[Candidate, Candidate]:
    """For each that seats `learned` itself, a twin on the same deals whose players were trained on another seed."""
    twins = {
        each: Candidate(each.label, list(map(_retrained, each.setups)), each.measured)
        for each in candidates
        if any(_is_learned(player) for setup in each.setups for player in setup.players)
    }
    play_up_to(runner, twins.values(), games)
    return {each: twin for each, twin in twins.items() if twin.has_played}


def training_noise(twins: dict[Candidate, Candidate], measure: Measure) -> float | None:
    """The most by which training again moved a measure."""
    moves = [abs(twin.read(measure).value - each.read(measure).value) for each, twin in twins.items()]
    return max((move for move in moves if not math.isnan(move)), default=None)
