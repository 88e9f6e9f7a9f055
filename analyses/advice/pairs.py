"""Compares the options of a kind of situation two at a time, in the situations that offer both.

A first round of games, which no reported figure rests on, sets each way to pick a move from a group against the
player's own pick. A move cannot be picked by how it turned out, since that would use cards that the player cannot see.
So the ways are rules that a player can follow: one named move, or the highest or the lowest value of a feature.
`Pairs` then ranks the options that are reported.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from montecard.analyses.advice.aims import Aim
from montecard.analyses.advice.options import HIGHEST, LOWEST, NAMED, OWN, GroupOption
from montecard.analyses.stats.intervals import ConfidenceInterval, critical_value, shared_confidence
from montecard.analyses.stats.means import ratio_of
from montecard.sim.engine.moments import Moments, moments_of
from montecard.sim.model.game import Game
from montecard.strategies.text.vocabulary import features_of

MOST_NAMED = 5  # of a group that stands for many unlike moves, so many of the best are reported
MOST_WAYS = 16  # that are reported of one group
COMMON_SHARE = 0.1  # of any other group's situations: a move that is in fewer is not tried by name
FEWEST_TRIES = 10

SELDOM = 100  # situations: an option that was on offer in fewer goes ahead only of those that it clearly beats
SUMS_A_PAIR = 5


class Lead(NamedTuple):
    """How much better a way of picking a move did than the player's own pick, in the situations that offered it."""

    offered: int
    mean: float
    half_width: float


def ways_within(game: Game, group: GroupOption, shares: Mapping[int, float], is_mixed: bool) -> list[GroupOption]:
    """The ways to pick from a group. `shares` has, by move, the share of the group's situations that offer it."""
    action, features = game.actions[group.action].name, features_of(game)
    moves = [move for move, share in sorted(shares.items()) if is_mixed or share >= COMMON_SHARE]
    ordered = [features.number(word) for word, each in features.items() if action in each.actions and not each.labels]
    picks = [(NAMED, move) for move in moves] + [(how, number) for number in ordered for how in (HIGHEST, LOWEST)]
    return [group._replace(how=how, what=what) for how, what in picks]


def lead_sums(options: Sequence[GroupOption], outcomes: np.ndarray, offered: np.ndarray) -> list[int]:
    """The sums that `best_ways` reads, from a row for each situation and a column for each option."""
    places = {option: place for place, option in enumerate(options)}
    own = outcomes[:, [places[option.group] for option in options]]
    return moments_of(np.hstack([(outcomes - own) * offered, offered]), 0)


def _leads(options: Sequence[GroupOption], sums: list[int], sign: int, critical: float) -> dict[GroupOption, Lead]:
    moments, leads = Moments(sums, 2 * len(options)), {}
    for place, option in enumerate(options):
        if count := moments.total(len(options) + place):
            mean = moments.total(place) / count
            error = math.sqrt(max(moments.product(place, place) / count - mean**2, 0) / count)
            leads[option] = Lead(count, sign * mean, critical * error if count >= FEWEST_TRIES else math.inf)
    return leads


def _best_within(group: GroupOption, scopes: Sequence[Mapping[GroupOption, Lead]], is_mixed: bool) -> list[GroupOption]:
    """A group's options to report. `scopes` have the leads in all situations, and then in each cell."""

    def ranked(leads: Mapping[GroupOption, Lead]) -> list[GroupOption]:
        ways = [option for option in leads if option.group == group and option.how != OWN]
        return sorted(ways, key=lambda way: (leads[way].half_width - leads[way].mean, -leads[way].mean))

    overall = scopes[0]
    named = [(way, overall[way]) for way in ranked(overall) if way.how == NAMED and is_mixed]
    kept = [way for way, lead in named if 2 * lead.offered > overall[group].offered or lead.mean > lead.half_width]
    kept = kept[:MOST_NAMED]
    always = [way for way in ranked(overall) if overall[way].offered == overall[group].offered][:1]
    heir = [way for way in always if way in kept or overall[way].mean > overall[way].half_width]
    kept += [way for way in heir if way not in kept]
    for leads in scopes:
        bar = max([0.0, *(leads[way].mean for way in kept if way in leads)])
        kept += [way for way in ranked(leads)[:1] if leads[way].mean - leads[way].half_width > bar]
    is_outdone = heir and not any(each[heir[0]].mean < -each[heir[0]].half_width for each in scopes if heir[0] in each)
    is_needed = is_mixed and not any(way.how == NAMED for way in heir)  # for the others to be compared with
    return [group] * (is_needed or not is_outdone) + kept[:MOST_WAYS]


def best_ways(
    options: Sequence[GroupOption], sums: Sequence[list[int]], sign: int, mixed: set[GroupOption]
) -> list[GroupOption]:
    """The options to report, from the `lead_sums` of all situations and then of each cell.

    A way replaces the player's own pick if it is clearly better and always on offer. `mixed` groups are those that
    only stand for too many moves to list, and their best moves are named if they are mostly on offer.
    """
    critical = critical_value(shared_confidence(sum(option.how != OWN for option in options)))
    scopes = [_leads(options, each, sign, critical) for each in sums]
    groups = [option for option in options if option.how == OWN]
    return [way for group in groups for way in _best_within(group, scopes, group in mixed)]


def pair_sums(outcomes: np.ndarray, offered: np.ndarray, blocks: np.ndarray) -> list[int]:
    """The sums that `Pairs` reads, from a row for each situation, in the order of `blocks`, and a column an option."""
    starts, sums = np.unique(blocks, return_index=True)[1], list[int]()
    for second in range(outcomes.shape[1]):
        counts = offered[:, : second + 1] * offered[:, [second]]
        gaps = (outcomes[:, : second + 1] - outcomes[:, [second]]) * counts
        gaps[:, second] = outcomes[:, second] * offered[:, second]
        if len(blocks):
            gaps, counts = np.add.reduceat(gaps, starts), np.add.reduceat(counts, starts)
        moments = Moments(moments_of(np.hstack([gaps, counts, gaps + counts]), 0), 3 * (second + 1))
        for first in range(second + 1):
            gap, count, both = (first + part * (second + 1) for part in range(3))
            squares = moments.product(gap, gap), moments.product(count, count)
            product = (moments.product(both, both) - sum(squares)) // 2
            sums += moments.total(gap), moments.total(count), *squares, product
    return sums


@dataclass(frozen=True)
class Pairs:
    """Pairwise comparisons of options, by index. Index `usual` is the player's own move, which is always on offer."""

    aim: Aim
    blocks: int
    sums: list[int]
    usual: int

    def moments(self, first: int, second: int) -> Moments:
        """Two columns: the earlier option's outcomes less the later one's, or one option's own; and their count."""
        low, high = sorted((first, second))
        start = SUMS_A_PAIR * (high * (high + 1) // 2 + low)
        return Moments([self.blocks, *self.sums[start : start + SUMS_A_PAIR]], 2)

    def offered(self, first: int, second: int) -> int:
        """The number of situations that offer both options."""
        return self.moments(first, second).total(1)

    def _ratio(self, first: int, second: int) -> ConfidenceInterval:
        blocks, gap, count, gaps, counts, product = self.moments(first, second).sums
        if not count:
            return ConfidenceInterval()
        sign, scale = 1 if first <= second else -1, self.aim.scale
        pair = Moments([blocks, sign * gap, scale * count, gaps, scale**2 * counts, sign * scale * product], 2)
        return ratio_of(pair, 0, 1, first == second and not self.aim.is_score).interval()

    def value(self, option: int) -> ConfidenceInterval:
        """The mean outcome where the option is on offer."""
        return self._ratio(option, option)

    def difference(self, first: int, second: int) -> ConfidenceInterval:
        """The first option's mean outcome less the second's, where both are on offer; no value if never."""
        return ConfidenceInterval.exact(0.0) if first == second else self._ratio(first, second)

    def beats(self, first: int, second: int) -> bool:
        difference = self.difference(first, second)
        return difference.excludes_zero and self.aim.sign * difference.value > 0

    @cached_property
    def ranked(self) -> list[int]:
        """The options that were on offer, best first.

        Next comes the one that the fewest of the rest clearly beat. Ties go by the difference from the best or, failing
        that, by the ratings that fit all the differences by least squares (Massey, 1997).
        """
        left = [option for option in range(self.usual) if self.offered(option, option)]
        counts, leads = np.zeros((self.usual + 1,) * 2), np.zeros(self.usual + 1)
        for first in left:
            for second in (*(each for each in left if each > first), self.usual):
                moments = self.moments(first, second)
                # The usual move only links options that never meet, and must not pull rare ones towards itself.
                weight = 1e-6 if second == self.usual else 1
                counts[first, second] = counts[second, first] = weight * moments.total(1)
                leads[[first, second]] += np.array([weight, -weight]) * float(self.aim.sign * moments.total(0))
        ratings = np.linalg.solve((np.diag(counts.sum(axis=1)) - counts)[np.ix_(left, left)], leads[left])
        seldom = min(SELDOM, max((self.offered(each, each) for each in left), default=0) / 2)
        rating = dict(zip(left, ratings / self.aim.scale, strict=True))
        betters = {option: {other for other in left if self.beats(other, option)} for option in left}
        order: list[int] = []

        def standing(option: int) -> tuple[int, bool, float]:
            lead = rating[option] - (rating[order[0]] if order else 0)
            if order and self.offered(option, order[0]):
                lead = self.aim.sign * self.difference(option, order[0]).value
            return len(betters[option].intersection(left)), self.offered(option, option) < seldom, -float(f"{lead:.9g}")

        while left:
            order.append(min(left, key=standing))
            left.remove(order[-1])
        return order

    def level(self, option: int) -> ConfidenceInterval:
        """The best option's value plus this one's difference from it, so that where it is offered cannot bias it."""
        best = self.ranked[0]
        own, behind = self.value(option), self.difference(option, best)
        counts = {self.offered(option, option), self.offered(option, best), self.offered(best, best)}
        return own if len(counts) == 1 or not behind.has_value else self.aim.shifted(self.value(best), behind)

    def rivals(self) -> list[int]:
        """The options that are ever on offer together with the best one, and that it does not clearly beat."""
        best, *others = self.ranked
        return [other for other in others if self.offered(best, other) and not self.beats(best, other)]
