"""The games of a claim. The same games give its figure, its worth where strategies diverge, and its turning point."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from montecard.analyses.experiment.family import Family
from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import BATCH_GAMES, Setup, watching
from montecard.analyses.metrics.terms import (
    TermTask,
    add_sums,
    events_for,
    game_terms,
    needs_clock,
    needs_leads,
    term_games,
)
from montecard.sim.engine.driver import SEATING
from montecard.sim.engine.match import Outcomes
from montecard.sim.engine.moments import Moments, Tally, add_to, moments_of
from montecard.strategies.crowd.draws import Trait, trait_values, traits_of

BINS = 32  # into which a trait's range is divided
DIVERGED = "diverged "


def opponents_traits(setup: Setup) -> tuple[Trait, ...]:
    """The traits that the first player's opponents draw at random."""
    found = {trait.name: trait for player in setup.players[1:] for trait in traits_of(player.policy)}
    return tuple(trait for trait in found.values() if trait.low < trait.high)


def _rotated(outcomes: Outcomes, like: Outcomes) -> Outcomes:
    """Like players' one game on each deal, repeated for each of the seatings that another set-up has on that deal."""
    if len(outcomes.rows) == len(like.rows):
        return outcomes
    seats = outcomes.rules.players
    rows, trace = np.repeat(outcomes.rows, seats, axis=0), np.repeat(outcomes.trace, seats, axis=0)
    rows[:, SEATING] = like.rows[:, SEATING]
    trace[:, 1] = trace[:, 1] * seats + np.arange(len(trace)) % seats
    return replace(outcomes, rows=rows, trace=trace, ticks=np.repeat(outcomes.ticks, seats))


@dataclass(frozen=True)
class ClaimTask(TermTask):
    """A TermTask that may fork its two sides, which then differ only in the first player. If it `explains`, it adds:

    decisions     in the first side's games, as if it played every rotation
    diverged ...  when forked, a TermTask's sums over only the games that diverged, with their count as a last term
    trait NAME    for each bin of the opponents' average level of a trait, the moments of the single games' terms, and
                  then for each term the games in which it was not 0
    """

    is_forked: bool = False
    explains: bool = False
    traits: tuple[Trait, ...] = ()

    @cached_property
    def key(self) -> str:
        return digest(["claim", super().key, self.is_forked, self.explains, [trait.name for trait in self.traits]])

    @property
    def is_about_everyone(self) -> bool:
        """Whether the first player is just one of the field."""
        return not self.is_forked and self.setups[0].games_per_block == 1

    def diverged(self, tally: Tally) -> int:
        """How many games have diverged, of those that a forked task `explains`."""
        terms, sums = len(self.expression.terms), tally.get(f"{DIVERGED}blocks")
        return Moments(sums, 2 * (terms + 1)).total(terms) if sums else 0

    @cached_property
    def _family(self) -> Family:
        return Family(self.setups)

    def _timed(self, setup: Setup, outcomes: Outcomes, first_block: int) -> Outcomes:
        """Forked games with their minutes, if those are measured. Forks have no clock, so they are played again."""
        if not needs_clock(self.expression.terms):
            return outcomes
        with watching(lambda *_: None):
            again = setup.play(first_block * setup.games_per_block, len(outcomes.rows), timed=True)
        return replace(outcomes, ticks=again.ticks)

    def _batches(self, first_block: int, blocks: int) -> Iterator[tuple[list[Outcomes], np.ndarray | None]]:
        """Both sides' games of the same blocks and, if forked, whether they diverged, by block and rotation."""
        terms, seats = self.expression.terms, len(self.setups[0].players)
        events = events_for(self.setups[0].game, terms)
        if self.is_forked:
            for own, other in self._family.batches(first_block, blocks, events, needs_leads(terms)):
                sides = zip(self.setups, (own.outcomes, other.outcomes), strict=True)
                yield [self._timed(*side, first_block) for side in sides], own.leaves != other.leaves
                first_block += len(own.leaves)
            return
        step = BATCH_GAMES // seats // (64 if events else 1)
        for first in range(first_block, first_block + max(blocks, 1), step):
            count = min(step, first_block + blocks - first)
            yield [next(term_games(setup, terms, first, count)) for setup in self.setups], None

    def sides(self, first_block: int, blocks: int, tally: Tally) -> list[np.ndarray]:
        parts = []
        for outcomes, diverged in self._batches(first_block, blocks):
            parts.append([self.side_rows(side, own, tally) for side, own in enumerate(outcomes)])
            if self.explains and (count := len(parts[-1][0])):
                self._explain(first_block, outcomes, parts[-1], diverged, tally)
                first_block += count
        return [np.vstack(side) for side in zip(*parts, strict=True)]

    def _explain(
        self, first: int, outcomes: list[Outcomes], rows: list[np.ndarray], diverged: np.ndarray | None, tally: Tally
    ) -> None:
        seats, blocks, rotating = (
            len(self.setups[0].players),
            len(rows[0]),
            max(outcomes, key=lambda own: len(own.rows)),
        )
        decisions = int(outcomes[0].metric("decisions").sum()) * seats // self.setups[0].games_per_block
        add_to(tally, {"decisions": [decisions]})
        if (rotations := len(rotating.rows) // blocks) < seats:
            games = rows
        else:
            both = zip(self.setups, outcomes, strict=True)
            games = [game_terms(setup, self.expression.terms, _rotated(own, rotating)) for setup, own in both]
        if diverged is not None:
            kept = [own.reshape(blocks, rotations, -1) * diverged[:, :, None] for own in games]
            add_sums(tally, [np.column_stack([own.sum(axis=1), diverged.sum(axis=1)]) for own in kept], DIVERGED)
        if self.traits:
            # A game then stands for a block, which is as many games as there are rotations.
            self._add_by_traits(first, blocks, rotating.seating, np.hstack(games) * rotations, tally)

    def _add_by_traits(self, first: int, blocks: int, seating: np.ndarray, games: np.ndarray, tally: Tally) -> None:
        setup, seats = self.setups[0], seating.shape[1]
        drawn: list[tuple[np.ndarray, dict[str, np.ndarray]]] = []
        for group in setup.groups:
            if members := [member for member in group.members if member or self.is_about_everyone]:
                held = np.isin(seating, members).reshape(blocks, -1, seats)
                drawn.append((held, trait_values(group.player.policy, setup.seed, first, blocks, seats)))
        for trait in self.traits:
            having = [(held, values[trait.name]) for held, values in drawn if trait.name in values]
            total = sum(held[:, :, seat] * values[:, [seat]] for held, values in having for seat in range(seats))
            level = np.ravel(total / sum(held.sum(axis=2) for held, _ in having))
            bins = np.clip((level - trait.low) / (trait.high - trait.low) * BINS, 0, BINS - 1).astype(np.int8)
            add_to(tally, {f"trait {trait.name}": _sums_by_bin(games, bins)})


def _sums_by_bin(games: np.ndarray, bins: np.ndarray) -> list[int]:
    parts: Sequence[np.ndarray] = np.split(
        games[np.argsort(bins, kind="stable")], np.bincount(bins, None, BINS).cumsum()
    )
    return [total for part in parts[:BINS] for total in (*moments_of(part), *(part != 0).sum(axis=0).tolist())]
