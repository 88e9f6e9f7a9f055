"""Default trainings on Kuhn and Leduc poker, measured exactly by OpenSpiel. It needs `pip install -e ".[peers]"`."""

import importlib.util
import tempfile
import time
from pathlib import Path
from typing import Any

import montecard
from benchmarks.measure import report
from benchmarks.poker import against_random, exploitability, exploitability_of
from montecard.sim.loading.registry import find_game
from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy
from montecard.strategies.spec import read_player

EXAMPLES = Path(__file__).parents[1] / "examples"


def _learned(name: str, **options: Any) -> tuple[Game, CompiledPolicy]:
    game = find_game(EXAMPLES / f"{name}.py")
    with tempfile.TemporaryDirectory() as folder:
        result = montecard.learn(game, save=Path(folder, "a.player"), metric="score", seed=1, **options)
        return game, read_player(game, result.strategy).policy.program(game)


def _open_spiels(seconds: float) -> tuple[float, int]:
    """The exploitability that its regret policy gradient reaches in self-play, with its own defaults, and the games."""
    import torch
    from open_spiel.python import policy, rl_environment
    from open_spiel.python.pytorch.policy_gradient import PolicyGradient

    torch.set_num_threads(1)
    torch.manual_seed(1)
    table, games, end = rl_environment.Environment("leduc_poker"), 0, time.process_time() + seconds
    agents = [PolicyGradient(seat, table.observation_spec()["info_state"][0], 3, loss_str="rpg") for seat in (0, 1)]
    while time.process_time() < end:
        step, games = table.reset(), games + 1
        while not step.last():
            step = table.step([agents[step.observations["current_player"]].step(step).action])
        for agent in agents:
            agent.step(step)
    learned = policy.TabularPolicy(table.game)
    for state, row in zip(learned.states, learned.action_probability_array, strict=True):
        row[:] = agents[state.current_player()]._act(state.information_state_tensor(), state.legal_actions())[1]
    return exploitability_of(learned), games


def main() -> None:
    if not all(map(importlib.util.find_spec, ("pyspiel", "torch"))):
        print("OpenSpiel or PyTorch is not installed, so nothing was measured.")
        return
    report("Kuhn: exploitability, in chips a hand", exploitability(*_learned("kuhn")), ".4f", most=0.01)
    report(
        "Kuhn: the reply to random wins, of 0.4583",
        against_random(*_learned("kuhn", against="random")),
        ".4f",
        least=0.4483,
    )
    began = time.process_time()
    leduc, seconds = _learned("leduc"), time.process_time() - began
    report(f"Leduc: exploitability after {seconds:.0f} CPU seconds", exploitability(*leduc), ".4f", most=0.15)
    theirs, games = _open_spiels(seconds)
    report(f"Leduc: OpenSpiel's learner in that time ({games:,} games)", theirs, ".4f")
