"""A survey of the values that features take in play, from which a search picks the numbers for its rules."""

import functools
from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

from montecard.analyses.best_reply.simple_rules import with_first
from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import Setup
from montecard.sim.engine.moments import Tally, add_to
from montecard.sim.kernel.records import (
    Record,
    address_of,
    blank,
    many,
    nested,
    reals,
    record_at,
    record_type,
    whole,
    wholes,
)
from montecard.sim.kernel.streams import Stream, below
from montecard.sim.model.game import Game
from montecard.sim.model.programs import Link, Nothing, Program, ask, layered
from montecard.strategies.contract import Overlay, Plan
from montecard.strategies.text.interpreter import feature_reader
from montecard.strategies.text.steps import action_lister
from montecard.strategies.text.vocabulary import actions_of, features_of

SAMPLES = 24  # of each action, from one block
MOVES = ""  # the name for an action's count of legal moves


class _Params(Record):
    base: Link = nested(Link)
    samples: int = whole("their address")


@functools.lru_cache(maxsize=64)
def _samples_record(game: Game) -> type[Any]:
    """For each action: how often it was legal, and rows of its count of moves and then each feature's value."""
    width = 1 + len(features_of(game))
    fields = {"seen": whole(), "applies": wholes(width), "values": reals(SAMPLES * width)}
    return record_type("Samples", {"actions": many(record_type("ActionSamples", fields), len(game.actions))})


@functools.lru_cache(maxsize=64)
def _sampler_address(game: Game) -> int:
    from montecard.sim.compiler.graph import compiled_address

    read, list_action, layout = feature_reader(game), action_lister(game), _samples_record(game)
    actions, width, move_list = len(game.actions), 1 + len(features_of(game)), game.move_list

    def choose(view: Any, params: _Params, memory: Any, rng: Stream) -> int:
        moves = blank(move_list).moves
        for action in range(actions):
            own, count = record_at(layout, params.samples).actions[action], list_action(view, action, moves)
            own.seen += count > 0
            row = own.seen - 1 if own.seen <= SAMPLES else below(rng, own.seen)
            if count and row < SAMPLES:
                move, own.values[row * width] = moves[below(rng, count)], count
                for place in range(1, width):
                    own.values[row * width + place] = read(view, move, place - 1) if own.applies[place] else 0.0
        return ask(params.base, view, memory, 0, rng)

    return compiled_address(choose, (game.view, _Params, Nothing, Stream), checked=game.is_checked)


@dataclass(frozen=True)
class _Sampling(Overlay):
    """Plays as its base does, and notes what it meets in the samples at an address."""

    base: Plan
    samples: int

    @property
    def identity(self) -> Any:
        return {"sampling": self.base.identity}

    def over(self, game: Game, base: Program) -> Program:
        params = _Params()
        params.samples = self.samples
        return layered(Program(_sampler_address(game), bytes(params), 0), 0, base)


def features_for(game: Game, action: str) -> list[str]:
    """Those that a rule for an action may use."""
    name = actions_of(game)[action].name
    return [word for word, feature in features_of(game).items() if not feature.actions or name in feature.actions]


@dataclass(frozen=True)
class SurveyTask:
    """Counts, under "ACTION FEATURE VALUE", the values that the first player meets, and the games' `decisions`."""

    setup: Setup

    @property
    def key(self) -> str:
        return digest(["survey", self.setup.key])

    @property
    def games_per_block(self) -> int:
        return len(self.setup.players)

    @property
    def pace(self) -> Hashable:
        return "survey", self.setup.pace

    def __call__(self, first_block: int, blocks: int) -> Tally:
        game, samples = self.setup.game, _samples_record(self.setup.game)()
        setup = with_first(self.setup, _Sampling(self.setup.players[0].plan, address_of(samples)))
        words, tally = [MOVES, *features_of(game)], Tally()
        places = {action: [0, *map(words.index, features_for(game, action))] for action in actions_of(game)}
        setup.play(0, 0)
        for block in range(first_block, first_block + blocks):
            for own, used in zip(samples.actions, places.values(), strict=True):
                own.seen, own.applies[:] = 0, [place in used for place in range(len(words))]
            outcomes = setup.play(block * self.games_per_block, self.games_per_block)
            add_to(tally, {"decisions": [int(outcomes.metric("decisions").sum())]})
            for own, (action, used) in zip(samples.actions, places.items(), strict=True):
                rows = own.values[:].reshape(SAMPLES, -1)[: own.seen].tolist()
                for key in (f"{action} {words[place]} {row[place]:.4g}" for row in rows for place in used):
                    tally.setdefault(key, [0])[0] += 1
        return tally
