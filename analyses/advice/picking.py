"""Finds the best way to pick a move from each group, in a first round of games that no reported figure rests on.

A move cannot be picked by how it turned out, since that would use cards that the player cannot see. So the ways are
rules that a player can follow: one named move, or the highest or the lowest value of a feature.
"""

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from montecard.analyses.advice.options import HIGHEST, LOWEST, NAMED, OWN, GroupOption
from montecard.analyses.stats.intervals import critical_value, shared_confidence
from montecard.sim.engine.moments import Moments, moments_of
from montecard.sim.model.game import Game
from montecard.strategies.text.vocabulary import features_of

MOST_NAMED = 5  # of a group that stands for many unlike moves, so many of the best are reported
MOST_WAYS = 16  # that are reported of one group
COMMON_SHARE = 0.1  # of any other group's situations: a move that is in fewer is not tried by name
FEWEST_TRIES = 10


class Lead(NamedTuple):
    """How much better a way did than the player's own pick, in the situations that offered it."""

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
