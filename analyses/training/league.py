"""The league of opponents: who plays against the learner at each table of its training, and under which rules."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from montecard.sim.errors import InputError
from montecard.sim.model.game import Game
from montecard.sim.model.rules import Rules, settle_rules
from montecard.strategies.built_in import scripted_policy, strategies_of
from montecard.strategies.contract import Policy, Strategy
from montecard.strategies.crowd.person import dials_of, person_policy
from montecard.strategies.learned.network import Network

LEARNER, REPLY = "learner", "reply"
RULE_SETS = 400
OPENED = 0.5  # of the tables with only learners, those at which another policy plays one seat's opening
QUIRKS = 2.0  # the most noise in a copy, in standard deviations of its weights
# The shares of the learner's decisions that are made at each kind of table, apart from those with its reply.
SHARES = {"itself": 0.3, "scripted": 0.24, "people": 0.24, "copies": 0.12, "mixed": 0.1}


class PerturbedCopy(NamedTuple):
    """A snapshot of the learner or its reply (`age` 0 is the present learner), with habits of its own.

    `leans` are added to the logits by action. Noise of the size `quirks` is added to the moves' table, so that it likes
    some kinds of move and shuns others, the same ones in every game.
    """

    age: int
    temperature: float = 1
    leans: tuple[float, ...] = ()
    quirks: float = 0

    def of(self, network: Network, rng: np.random.Generator) -> Network:
        """A snapshot's network with the noise added."""
        rows = network.weights["move_rows"]
        noise = rng.normal(0, self.quirks * rows.std(), rows.shape) * rows.any(axis=1, keepdims=True)
        return replace(network, weights={**network.weights, "move_rows": np.clip(rows + noise, -32767, 32767)})


Seat = str | Policy | PerturbedCopy


class LineUp(NamedTuple):
    """The seats and rules of one table. `scripted` is the index of the scripted strategy in all other seats, if any.

    `opening` is a learner's seat, and the policy that plays its first moves.
    """

    rules: Rules
    seats: list[Seat]
    scripted: int | None = None
    opening: tuple[int, Seat] | None = None


def rule_sets(usual: Rules, counts: Sequence[int], varied: Mapping[str, Sequence[Any]], seed: int) -> list[Rules]:
    """The rules to draw from. Half are the usual ones; each of the others changes about a third of what is varied.

    Values that do not go together, or not with some number of players, are passed over, unless all are.
    """
    rng, counts = np.random.default_rng(seed), [*counts, usual.players, usual.players]
    plain = {count: settle_rules(usual.game, count, usual.given) for count in counts}
    sets = [plain[counts[place % len(counts)]] for place in range(RULE_SETS // 2 if varied else len(counts))]
    refusals = []
    for rules in list(sets) if varied else ():
        sure = rng.choice(list(varied))
        names = [name for name in varied if name == sure or rng.random() < 0.25]
        changes = {name: varied[name][int(rng.integers(len(varied[name])))] for name in names}
        try:
            sets.append(settle_rules(usual.game, rules.players, {**usual.given, **changes}))
        except InputError as error:
            refusals.append(error)
    if len(refusals) == len(sets):
        raise refusals[0]
    return sets


def _with_jittered_parameters(strategy: Strategy, rng: np.random.Generator) -> Policy:
    given = {}
    for name, each in strategy.parameters.items():
        if rng.random() < 0.5:
            value = each.default + rng.normal() * (abs(each.default) * 0.6 or (each.high - each.low) / 10)
            value = float(np.clip(value, each.low, each.high))
            given[name] = round(value) if each.item is np.int64 else value
    return scripted_policy(strategy, given)


@dataclass(frozen=True)
class League:
    """Draws the learner's opponents: itself, its reply, scripted strategies, people and copies; or only `fields`.

    In a cooperative game it meets only itself, since a team does best when its members can rely on each other.
    """

    game: Game
    rules: Sequence[Rules]
    fields: Sequence[Policy]
    actions: int

    @property
    def scripted(self) -> list[Strategy]:
        return list(strategies_of(self.game).values())

    @property
    def has_reply(self) -> bool:
        """Whether a second learner seeks the weaknesses of the first. Partners have none to seek."""
        return not (self.fields or self.game.is_cooperative)

    def _scripted(self, rng: np.random.Generator, wins: np.ndarray) -> tuple[int, Policy]:
        """A scripted opponent, and its place. Those that the learner still loses to come up most."""
        needs = (1.1 - wins) ** 1.5
        place = int(rng.choice(len(needs), p=needs / needs.sum()))
        strategy = self.scripted[place]
        return place, _with_jittered_parameters(strategy, rng) if rng.random() < 0.5 else scripted_policy(strategy, {})

    def _person(self, rng: np.random.Generator) -> Policy:
        """A mostly unskilled person, with some dials anywhere: such players must be punished, not hedged against."""
        dials = {name: round(rng.random(), 2) for name in dials_of(self.game) if rng.random() < 0.5}
        dials["skill"] = round(rng.random() ** 3, 2)
        return person_policy(self.game, scripted_policy(self.scripted[-1], {}), dials, True)

    def _perturbed(self, ages: int, rng: np.random.Generator) -> PerturbedCopy:
        age, spread = int(rng.integers(ages)), rng.choice([0, 1.5, 3])
        return PerturbedCopy(
            age, rng.choice([0.5, 1, 2]), tuple(rng.normal(0, spread, self.actions)), QUIRKS * rng.random()
        )

    def _opener(self, rng: np.random.Generator, ages: int) -> Seat:
        kind = rng.random()
        if kind < 0.4:
            return scripted_policy(self.scripted[0], {})
        return self._person(rng) if kind < 0.6 else self._perturbed(ages, rng)

    def draw(self, rng: np.random.Generator, wins: np.ndarray, ages: int, self_play: float, reply: float) -> LineUp:
        """A line-up. `self_play` is the chance that the learner meets only itself, and `reply` the chance that it
        otherwise meets its reply. `wins` is by scripted strategy."""
        rules = self.rules[int(rng.integers(len(self.rules)))]
        others, place = rules.players - 1, None
        is_alone = rng.random() < self_play or not self.has_reply
        kind = rng.choice(list(SHARES), p=list(SHARES.values()))
        kind = "itself" if is_alone else "reply" if rng.random() < reply else kind
        seats: list[Seat] = [LEARNER] * others
        if self.fields:
            seats = [self.fields[int(rng.integers(len(self.fields)))]] * others
        elif kind == "reply":
            seats[:1] = [REPLY if rng.random() < 0.9 else PerturbedCopy(int(rng.integers(ages)))][:others]
        elif kind == "scripted":
            place, policy = self._scripted(rng, wins)
            seats = [policy] * others
        elif kind == "people":
            seats = [self._person(rng)] * others
        elif kind == "copies":
            copies = others if rng.random() < 0.3 else min(others, 1)
            seats[:copies] = [self._perturbed(ages, rng)] * copies
        elif kind == "mixed":
            choices = [(LEARNER, self._scripted(rng, wins)[1], self._perturbed(ages, rng)) for _ in range(others)]
            seats = [each[rng.choice(3, p=[0.3, 0.45, 0.25])] for each in choices]
        seats.append(LEARNER)
        order, opening = rng.permutation(rules.players).tolist(), None
        if not is_alone and others and isinstance(seats[0], str) and rng.random() < OPENED:
            opening = order.index(0), self._opener(rng, ages)
        return LineUp(rules, [seats[seat] for seat in order], place, opening)
