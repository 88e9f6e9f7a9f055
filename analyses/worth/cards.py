"""The worth of each card: what it causes, which the win rate of those who held it does not tell.

Where cards are taken, the game is played on from each move on offer. Where they are only dealt, the deal is already a
random experiment, and the worth is the slope of the outcome on the copies in a seat's first hand.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from montecard.analyses.results.balance import CardRow
from montecard.analyses.stats.intervals import CONFIDENCE, Estimate, shared_confidence
from montecard.analyses.worth import probing
from montecard.analyses.worth.probing import Probed, probe_games
from montecard.analyses.worth.totals import Sums, Totals, TotalsTask
from montecard.sim.cards.reading import COUNT
from montecard.sim.model.game import Game

TAKEN, DEALT = "taken", "dealt"
ROLLOUTS = 8  # for each game
NO_WORD, MOST_JOKERS = "none", 4  # so few cards with no suit, or the like, are in no group
FEW_CARDS = 16  # more kinds than these are also put into groups, of at most so many for a column


class CardGroup(NamedTuple):
    """One card, or with a `column` all those that have the same value in it."""

    name: str
    cards: tuple[int, ...]
    column: str = ""


def basis_of(game: Game) -> str | None:
    """Whether a game's cards are judged by being taken or by being dealt. None if it does not say what cards it has."""
    return None if not game.cards else TAKEN if game.card_taken else DEALT if game.count_held else None


def games_per_deal(game: Game) -> int:
    """About how many games' work a CardTask does for each one that it plays, since a rollout is half a game."""
    return 1 + ROLLOUTS // 2 * (basis_of(game) == TAKEN)


def _labels(values: Sequence[object]) -> list[str]:
    """A column's values as the names of groups, with many numbers in tens, such as "11-20". None has no name."""
    numbers = [value for value in values if isinstance(value, int)]
    width = 1 if len(set(numbers)) <= FEW_CARDS else 10 ** math.ceil(math.log10(np.ptp(numbers) / FEW_CARDS))

    def label(value: object) -> str:
        if not isinstance(value, int) or width == 1:
            return "" if value is None else str(value)
        low = (value - 1) // width * width + 1
        ends = max(low, min(numbers)), min(low + width - 1, max(numbers))
        return "–".join(map(str, dict.fromkeys(ends)))

    return list(map(label, values))


@lru_cache(maxsize=64)
def groups_of(game: Game) -> list[CardGroup]:
    """Each card and then, in a pack of many, the cards that share a value in a column, such as a number or a suit."""
    names, words = game.cards.names, game.cards.labels
    columns = {
        column: [words[column][at] for at in figures] if column in words else figures
        for column, figures in game.cards.columns.items()
        if column != COUNT and len(names) > FEW_CARDS
    }
    jokers = [card for card in range(len(names)) if any(values[card] == NO_WORD for values in columns.values())]
    jokers = jokers if len(jokers) <= MOST_JOKERS else []
    groups = [CardGroup(name, (card,)) for card, name in enumerate(names)]
    for column, values in columns.items():
        labels = _labels([None if card in jokers else value for card, value in enumerate(values)])
        members = {label: tuple(card for card, own in enumerate(labels) if own == label) for label in labels if label}
        if 1 < len(members) <= FEW_CARDS:
            groups += [CardGroup(label, cards, column) for label, cards in members.items()]
            groups += [CardGroup(names[card], (card,), column) for card in jokers]
    return groups


@dataclass(frozen=True)
class CardTask(TotalsTask):
    """The totals for the worth of each of a game's `groups_of` cards."""

    @cached_property
    def _members(self) -> np.ndarray:
        """By card and group, 1 for a member. A last row of zeros is for moves that take no card."""
        groups = groups_of(self.setup.game)
        members = np.zeros((len(self.setup.game.cards.names) + 1, len(groups)))
        for place, group in enumerate(groups):
            members[list(group.cards), place] = 1
        return members

    @cached_property
    def _rate(self) -> float:
        return self.rate_for(ROLLOUTS, by_card=True) if basis_of(self.setup.game) == TAKEN else 0.0

    def quantities(self, first_game: int, games: int) -> Sums:
        probed = probe_games(self.setup, first_game, games, self._rate, by_card=True)
        return self._taken(probed) if basis_of(self.setup.game) == TAKEN else self._dealt(probed)

    def _dealt(self, probed: Probed) -> Sums:
        held, outcomes = probed.cards[:, probing.DEALT] @ self._members[:-1], probed.outcomes
        wins, scores = outcomes.win_shares, outcomes.scores
        sums = {"held by seat": held, "squares": (held * held).sum(axis=1), "wins": wins, "scores": scores}
        return sums | {f"held {name}": np.einsum("gsc,gs->gc", held, sums[name]) for name in ("wins", "scores")}

    def _taken(self, probed: Probed) -> Sums:
        counts, rows = probed.cards @ self._members[:-1], probed.rollouts
        sums = {"seen": probing.SEEN, "picked": probing.PICKED, "turns": probing.TURNS, "held": probing.TAKEN}
        found = {name: counts[:, place].sum(axis=1) for name, place in sums.items()}
        found["held wins"] = np.einsum("gsc,gs->gc", counts[:, probing.TAKEN], probed.outcomes.win_shares)

        _, firsts, decision = np.unique(rows[:, probing.NUMBER], return_index=True, return_inverse=True)
        takes = self._members[rows[:, probing.CARD]]

        def added(values: np.ndarray, places: np.ndarray, count: int) -> np.ndarray:
            totals = np.zeros((count, takes.shape[1]))
            np.add.at(totals, places, values)
            return totals

        own, others = added(takes, decision, len(firsts)), added(1 - takes, decision, len(firsts))
        # Where only a sample of the moves was tried, each stands for more.
        weights = (own * others > 0) * rows[firsts][:, [probing.LEGAL]] / np.maximum(own + others, 1)
        signs = takes / np.maximum(own, 1)[decision] - (1 - takes) / np.maximum(others, 1)[decision]
        for name, gains in zip(("wins", "scores"), probed.gains(), strict=True):
            found[f"gained {name}"] = added(
                signs * weights[decision] * gains[:, None], rows[:, probing.GAME], len(counts)
            )
        return found | {"offers": added(weights, rows[firsts, probing.GAME], len(counts))}


def _slope(sums: Sums, outcome: str) -> np.ndarray:
    """The slope of an outcome on the copies held, within seats, since seats may be dealt unlike hands."""
    games, by_seat = sums["games"], sums[outcome]
    held = sums["held by seat"].reshape(*by_seat.shape, -1)
    spread = sums["squares"] - (held * held).sum(axis=1) / games
    covariance = sums[f"held {outcome}"] - np.einsum("rsc,rs->rc", held, by_seat) / games
    return np.where(spread > 1e-6, covariance / spread, np.nan)


class CardWorths:
    """What follows from the totals of a CardTask. Cards that were never on offer or never dealt have no worth."""

    def __init__(self, totals: Totals) -> None:
        self.totals, self.game = totals, totals.setup.game
        self.groups, self.is_taken = groups_of(self.game), basis_of(self.game) == TAKEN

    def _held(self, sums: Sums) -> np.ndarray:
        if self.is_taken:
            return sums["held"]
        return sums["held by seat"].reshape(*sums["wins"].shape, -1).sum(axis=-2)

    def _gains(self, outcome: str) -> list[Estimate]:
        if self.is_taken:
            offers = self.totals.all["offers"]
            return self.totals.estimates(lambda sums: sums[f"gained {outcome}"] / sums["offers"], seen=offers)
        return self.totals.estimates(lambda sums: _slope(sums, outcome), seen=self._held(self.totals.all))

    @cached_property
    def of_groups(self) -> dict[CardGroup, Estimate]:
        """The gain in win rate from each card and group that has one."""
        pairs = zip(self.groups, self._gains("wins"), strict=True)
        return {group: worth for group, worth in pairs if not math.isnan(worth.value)}

    @cached_property
    def of_cards(self) -> dict[str, Estimate]:
        """Each card's worth by name, the best first."""
        worths = {group.name: worth for group, worth in self.of_groups.items() if not group.column}
        return dict(sorted(worths.items(), key=lambda each: -each[1].value))

    @cached_property
    def spread(self) -> Estimate:
        """The best card's worth less the worst's. Its interval reaches down as far as noise may have lifted it."""
        worths = list(self.of_cards.values())
        if len(worths) < 2:
            return Estimate(math.nan)
        best, worst, confidence = worths[0], worths[-1], shared_confidence(len(worths) - 1)
        tops = [each.value for each in worths if (best - each).bounds(confidence)[0] <= 0]
        bottoms = [each.value for each in worths if (each - worst).bounds(confidence)[0] <= 0]
        gap = best - worst
        return replace(gap, bias=(gap.value - max(min(tops) - max(bottoms), 0), 0.0), limits=(0.0, 2.0))

    def rows(self) -> list[CardRow]:
        """The figures of each card and group, the best first."""
        totals, rows = self.totals, list[CardRow]()
        scores = self._gains("scores")
        wins = totals.estimates(lambda sums: sums["held wins"] / self._held(sums), (0, 1), self._held(totals.all))
        for place, group in enumerate(self.groups):
            if worth := self.of_groups.get(group):
                found = worth.interval(CONFIDENCE).figure()
                rows.append(
                    {
                        "name": group.name,
                        "column": group.column,
                        "worth": worth.value,
                        "low": found["low"],
                        "high": found["high"],
                        "score": scores[place].interval().figure(),
                        "win_rate": wins[place].interval().figure(),
                        "pick_rate": self._ratio("picked", "seen", place),
                        "pick_number": self._ratio("turns", "held", place),
                    }
                )
        return sorted(rows, key=lambda row: -row["worth"])

    def _ratio(self, above: str, below: str, place: int) -> float | None:
        sums = self.totals.all
        return float(sums[above][place] / sums[below][place]) if self.is_taken and sums[below][place] else None
