"""Checks that a compiled game stays within its arrays, is fixed by its seed, and matches its uncompiled replay."""

import functools
from typing import Any

import numpy as np

from montecard.sim.engine.match import Match, Outcomes
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.fault import Fault
from montecard.sim.model.game import Game
from montecard.sim.model.position import Position
from montecard.sim.model.programs import CompiledPolicy, Nothing
from montecard.sim.model.rules import Rules, settle_rules

BEYOND_CHANCE = 3.5  # standard errors


@functools.lru_cache(maxsize=16)
def _random_program(game: Game, checked: bool) -> CompiledPolicy:
    from montecard.sim.compiler.graph import compiled_address

    address = compiled_address(game.random_player, (game.view, Nothing, Nothing, Stream), checked)
    return CompiledPolicy(address, bytes(Nothing()), 0)


def random_match(rules: Rules, seed: int) -> Match:
    """A match of random players, with bounds checks on."""
    from montecard.sim.compiler.internals import checks_everything

    checked = rules.game.is_checked or not checks_everything()
    return Match(rules, [_random_program(rules.game, checked)] * rules.players, seed, 1, checked=checked)


def check_direction(batch: Outcomes) -> None:
    """Checks that `winners` agrees with `lowest_wins`, on which margins, leads and strategies rely."""
    game = batch.rules.game
    if game.has_teams:  # a seat with a poor score may win with its team
        return
    merits = batch.scores * game.score_sign
    best, worst = (merits == end(merits, axis=1, keepdims=True) for end in (np.max, np.min))
    telling = ~best.all(axis=1)
    by_best, by_worst = (int(((batch.winners <= seats).all(axis=1) & telling).sum()) for seats in (best, worst))
    if 2 * by_worst > telling.sum() and by_worst - by_best > BEYOND_CHANCE * (by_worst + by_best) ** 0.5:
        seen = f"in {by_worst:,} of {telling.sum():,} games with unequal scores"
        if game.lowest_wins:
            raise Fault("winners", f"the highest score won {seen}: remove lowest_wins=True from the Game", "winners")
        raise Fault("winners", f"the lowest score won {seen}: give the Game lowest_wins=True", "winners")


def check_batches(played: Position, seed: int, games: int) -> None:
    """Checks compiled games against one another, and against `played`, which is game 0 played uncompiled."""
    game, match = played.game, random_match(played.rules, seed)
    batch = match.play(0, games)
    if not (game.is_cooperative or batch.winners.any(axis=1).all()):
        raise Fault("winners", "a game ended with no winner: `winners` must name at least one seat")
    if not np.array_equal(match.play(games // 2, games - games // 2).rows, batch.rows[games // 2 :]):
        raise Fault("seed", "the same seed gave another result: take all luck from state.cards and state.order")

    if bytes(settle_rules(game, played.rules.players, played.rules.given).prepared) != bytes(played.rules.prepared):
        raise Fault("seed", "the same options gave another state: all luck belongs in `start`", "prepare")
    if not played.over:
        return

    replay = match.play(0, 1, game.events)
    counted = (batch.scores[0].tolist(), np.flatnonzero(batch.winners[0]).tolist())
    metrics: dict[str, Any] = {name: int(batch.metric(name)[0]) for name in game.metrics}
    if not np.array_equal(replay.rows[0], batch.rows[0]):
        raise Fault("replay", "a game ends otherwise when its events are recorded: `emit` must change nothing")
    if counted != (played.scores, played.winners) or metrics != {n: getattr(played.state.metrics, n) for n in metrics}:
        raise Fault(
            "seed",
            f"a game ends otherwise compiled (scores {counted[0]}) than uncompiled (scores {played.scores}): look for "
            "luck that is not from the state's streams, a number past 63 bits, or a shift by 64 or more",
        )
    if replay.log() != played.log:
        raise Fault("replay", "a game reports other events compiled than uncompiled: a field may not fit in 32 bits")
