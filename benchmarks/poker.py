"""Hands a learned player of Kuhn or Leduc poker to OpenSpiel, which works out exactly how far it can be beaten."""

from typing import Any

import numpy as np

from montecard.sim.kernel.records import address_of
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.game import Game
from montecard.sim.model.position import Position
from montecard.sim.model.programs import CompiledPolicy, call_program
from montecard.strategies.learned.playing import NetworkState


def _chances(game: Game, program: CompiledPolicy, view: Any) -> dict[int, float]:
    """Each legal move's, as the compiled player works it out."""
    params, memory, rng = np.frombuffer(program.params, np.uint8).copy(), Stream(), Stream()
    call_program(program.address, view, params.ctypes.data, address_of(memory), rng)
    net = NetworkState(params)
    moves, _, odds = params[NetworkState.nbytes :].view(np.int64)[: 3 * game.max_moves].reshape(3, -1)[:, : net.count]
    return dict(zip(moves.tolist(), (odds / net.all_odds).tolist(), strict=True))


def _view(game: Game, theirs: Any) -> Any:
    """Our view of an OpenSpiel state, from playing its history again."""
    state, history = Position(game, 2).state, theirs.full_history()
    dealt = [step.action for step in history if step.player < 0]
    if game.name == "kuhn":
        state.dealt[:2] = dealt
    else:
        state.deck[:2] = [card // 2 for card in dealt[:2]]
    for step in history:
        if step.player >= 0:
            state.view.seat = state.mover
            game.apply(state, step.action + 2 * state.view.facing_bet if game.name == "kuhn" else step.action)
    if len(dealt) == 3:
        state.view.board = dealt[2] // 2
    state.view.seat = state.mover
    game.observe(state, state.mover)
    return state.view


def policy_of(game: Game, program: CompiledPolicy) -> Any:
    """A compiled player's chance of each move in each state, as an OpenSpiel policy."""
    import pyspiel
    from open_spiel.python.policy import TabularPolicy

    policy = TabularPolicy(pyspiel.load_game(f"{game.name}_poker"))
    for state, row in zip(policy.states, policy.action_probability_array, strict=True):
        for move, chance in _chances(game, program, _view(game, state)).items():
            row[move % len(row)] = chance
    return policy


def exploitability_of(policy: Any) -> float:
    """What a best reply to a policy wins, in chips a hand: the mean of the two seats."""
    import pyspiel

    return pyspiel.exploitability(policy.game, {key: list(row) for key, row in policy.to_dict().items()})


def exploitability(game: Game, program: CompiledPolicy) -> float:
    """What a best reply to a compiled player wins, in chips a hand."""
    return exploitability_of(policy_of(game, program))


def against_random(game: Game, program: CompiledPolicy) -> float:
    """Chips a hand, over both seats."""
    from open_spiel.python.algorithms.expected_game_score import policy_value
    from open_spiel.python.policy import TabularPolicy

    policy = policy_of(game, program)
    root, uniform = policy.game.new_initial_state(), TabularPolicy(policy.game)
    return float(policy_value(root, [policy, uniform])[0] + policy_value(root, [uniform, policy])[1]) / 2
