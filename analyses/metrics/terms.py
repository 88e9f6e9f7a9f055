"""Plays one set-up, or two on the same deals, and adds up an expression's terms block by block."""

import math
from collections.abc import Hashable, Iterator, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import BATCH_GAMES, Setup, watching
from montecard.analyses.metrics.event_expressions import (
    WIN,
    event_fields,
    event_named,
    names_player,
    outcome_fields,
    outcomes_in,
    work_out,
)
from montecard.analyses.metrics.expressions import PLAYER_TERMS, Expression, Term
from montecard.analyses.stats.blocks import WHOLE_WIN, block_rows, columns_of
from montecard.analyses.stats.intervals import ANYTHING, Limits
from montecard.sim.engine.driver import WINNERS
from montecard.sim.engine.match import Outcomes
from montecard.sim.engine.moments import Tally, add_odd_blocks, add_to, moments_of
from montecard.sim.errors import refusal
from montecard.sim.language import msg
from montecard.sim.model.events import Event
from montecard.sim.model.game import Game
from montecard.sim.model.metrics import LEAD_METRICS
from montecard.sim.model.pace import MINUTES, TICKS_A_SECOND
from montecard.strategies.contract import Policy
from montecard.strategies.crowd.draws import club_count, club_numbers

LARGEST_EVENT_VALUE = 2**31


@dataclass(frozen=True)
class TermTask:
    """Adds up an expression's terms at one set-up, or at two. `--keep-games` stores its games only if it `is_kept`.

    blocks            the moments of each set-up's terms in turn
    filled            for each of those, the blocks in which it was not 0
    differed          the blocks in which the set-ups' terms differed
    below 0, above 1  for each term, how often a single game or event gave it such a value
    powers            for each term, the sums of the first four powers of its value, or of the set-ups' difference
    odd blocks        where twin players take turns, the count and the totals of the odd blocks
    clubs             against a fitted file, each club's count of blocks and its totals
    """

    setups: tuple[Setup, ...]
    expression: Expression
    is_kept: bool = True

    @cached_property
    def key(self) -> str:
        terms = [term.identity for term in self.expression.terms]
        return digest(["terms and powers", [setup.key for setup in self.setups], terms])

    @property
    def games_per_block(self) -> int:
        return sum(setup.games_per_block for setup in self.setups)

    @property
    def pace(self) -> Hashable:
        return type(self).__name__, tuple(setup.pace for setup in self.setups), self.expression.terms

    @property
    def scales(self) -> np.ndarray:
        """The divisor that turns each column's mean per block into a mean per game."""
        return np.array([term_scale(setup, term) for setup in self.setups for term in self.expression.terms], float)

    def __call__(self, first_block: int, blocks: int) -> Tally:
        tally: Tally = {}
        for first in range(first_block, first_block + max(blocks, 1), BATCH_GAMES):
            count = min(BATCH_GAMES, first_block + blocks - first)
            with nullcontext() if self.is_kept else watching(lambda *_: None):
                sides = self.sides(first, count, tally)
            add_sums(tally, sides)
            if any(setup.has_twins for setup in self.setups):
                add_odd_blocks(tally, np.hstack(sides), first)
            if self._fitted:
                rows = np.hstack(sides)
                by_club = np.zeros((club_count(self._fitted), 1 + rows.shape[1]), np.int64)
                clubs = club_numbers(self._fitted, self.setups[0].seed, first, count)
                np.add.at(by_club, clubs, np.column_stack([np.ones(count, np.int64), rows]))
                add_to(tally, {"clubs": by_club.ravel().tolist()})
        return tally

    @cached_property
    def _fitted(self) -> Policy | None:
        policy = max((player.policy for setup in self.setups for player in setup.players), key=club_count)
        return policy if club_count(policy) > 1 else None

    def sides(self, first_block: int, blocks: int, tally: Tally) -> list[np.ndarray]:
        """Plays each set-up, and gives its rows: one for each block, with a column for each term."""
        batches = (term_games(setup, self.expression.terms, first_block, blocks) for setup in self.setups)
        return [np.vstack([self.side_rows(side, each, tally) for each in own]) for side, own in enumerate(batches)]

    def side_rows(self, side: int, outcomes: Outcomes, tally: Tally) -> np.ndarray:
        """The rows of one batch of a set-up's games. The tally gets their strays and firings."""
        setup, terms = self.setups[side], self.expression.terms
        rows, singles = term_rows(setup, terms, outcomes)
        count_strays(tally, singles)
        setup.count_firings(tally, outcomes, f"{side} ")
        return rows[:, -len(terms) :]


def add_sums(tally: Tally, sides: Sequence[np.ndarray], prefix: str = "") -> None:
    """Adds the `blocks`, `filled`, `differed` and `powers` of each side's rows to a tally, under a prefix."""
    rows, own = np.hstack(sides), sides[0] - sides[1] if sides[1:] else sides[0]
    sums = {
        "blocks": moments_of(rows),
        "filled": np.count_nonzero(rows, axis=0).tolist(),
        "differed": [int(np.count_nonzero((sides[0] != sides[-1]).any(axis=1)))],
        "powers": [total for column in own.T for total in _powers(column)],
    }
    add_to(tally, {prefix + key: values for key, values in sums.items()})


def count_strays(tally: Tally, singles: Sequence[np.ndarray]) -> None:
    """Counts each term's single values below 0 and above 1, which show that it is no rate."""
    add_to(tally, {"below 0": [int(np.count_nonzero(each < 0)) for each in singles]})
    add_to(tally, {"above 1": [int(np.count_nonzero(each > 1)) for each in singles]})


def _powers(column: np.ndarray) -> list[int]:
    values, counts = (each.astype(object) for each in np.unique(column, return_counts=True))
    return [int(values**power @ counts) for power in (1, 2, 3, 4)]


def needs_leads(terms: Sequence[Term]) -> bool:
    """Whether any term needs the slower driver that follows the lead."""
    return any(term.kind == "metric" and term.name in LEAD_METRICS for term in terms)


def needs_clock(terms: Sequence[Term]) -> bool:
    """Whether any term needs the games to be timed."""
    return any(term.kind == MINUTES for term in terms)


def events_for(game: Game, terms: Sequence[Term]) -> list[Event]:
    """The kinds of event that some terms need."""
    return [event_named(game, name) for name in dict.fromkeys(term.name for term in terms if term.kind == "event")]


def term_games(setup: Setup, terms: Sequence[Term], first: int, blocks: int, leads: bool = False) -> Iterator[Outcomes]:
    """Plays some blocks in batches, and records any events, leads and time that the terms need."""
    return setup.batches(first, blocks, events_for(setup.game, terms), leads or needs_leads(terms), needs_clock(terms))


def term_rows(
    setup: Setup, terms: Sequence[Term], outcomes: Outcomes, tally: Tally | None = None
) -> tuple[np.ndarray, list[np.ndarray]]:
    """The `block_rows` with a further column for each term, and the single values of each term."""
    rows = block_rows(setup, outcomes, tally)
    found = [_measure(setup, term, outcomes, rows) for term in terms]
    return np.column_stack([rows, *(sums for sums, _ in found)]) if terms else rows, [values for _, values in found]


def game_terms(setup: Setup, terms: Sequence[Term], outcomes: Outcomes) -> np.ndarray:
    """Each term's value in each game, for outcomes with every rotation of the seating. A block's add up to its row."""
    return np.column_stack([_by_game(setup, term, outcomes) for term in terms])


def _by_game(setup: Setup, term: Term, outcomes: Outcomes) -> np.ndarray:
    if term.kind == "metric":
        return outcomes.metric(term.name)
    if term.kind == MINUTES:
        return outcomes.ticks
    if term.kind == "event":
        games, values = _event_values(setup, term, outcomes, False)
        return np.bincount(games, np.rint(values * _event_unit(setup.game, term)), len(outcomes.rows)).astype(np.int64)
    by_seat = outcomes.scores
    if term.is_win_rate:
        seats = np.arange(len(setup.players))
        wins = np.arange(2 ** len(seats))[:, None] >> seats & 1
        teams = (wins & setup.game.sides.captains >> seats).sum(axis=1, keepdims=True)
        by_seat = (wins * WHOLE_WIN // np.maximum(teams, 1))[outcomes.rows[:, WINNERS]]
    if term.kind not in PLAYER_TERMS:
        return by_seat[:, term.name]
    is_member = np.equal(setup.group_of, setup.group_of[term.name])
    return np.einsum("ij,ij->i", by_seat, is_member[outcomes.seating])


def term_limits(setup: Setup, term: Term, signed: bool, is_share: bool) -> Limits:
    """A term's lower and upper bounds. Identical players share their wins, so each of three wins at most a third."""
    if term.kind == "win_rate":
        alike = len(setup.groups[setup.group_of[term.name]].members)
        return 0.0, setup.game.sides.most_wins(alike, len(setup.players))
    return ANYTHING if signed else (0.0, 1.0 if is_share else math.inf)


def term_scale(setup: Setup, term: Term) -> int:
    """The divisor that turns a term's sum in a block into a value per game."""
    seats = len(setup.groups[setup.group_of[term.name]].members) if term.kind in PLAYER_TERMS else 1
    unit = WHOLE_WIN if term.is_win_rate else 60 * TICKS_A_SECOND if term.kind == MINUTES else 1
    return len(setup.players) * seats * (_event_unit(setup.game, term) if term.kind == "event" else unit)


def _event_unit(game: Game, term: Term) -> int:
    """What 1 counts for in the sums of an event's term, so that a shared win is a whole number too."""
    return WHOLE_WIN if WIN in outcomes_in(event_named(game, term.name), term.value) else 1


def _measure(setup: Setup, term: Term, outcomes: Outcomes, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A term's sum in each block, and the single values that it is made of."""
    columns, wins = columns_of(setup), np.arange(2)
    match term.kind:
        case "win_rate":
            return rows[:, columns.win(setup.group_of[term.name])], wins
        case "score":
            return rows[:, columns.score(setup.group_of[term.name])], outcomes.scores
        case "seat_win_rate":
            return rows[:, columns.seat_win(term.name)], wins
        case "seat_score":
            return rows[:, columns.seat_score(term.name)], outcomes.scores
        case "metric":
            return rows[:, columns.metric(term.name)], outcomes.metric(term.name)
        case "minutes":
            by_block = outcomes.ticks.reshape(-1, setup.games_per_block).sum(axis=1)
            return by_block * (len(setup.players) // setup.games_per_block), outcomes.ticks
    return _measure_events(setup, term, outcomes, len(rows))


def _measure_events(setup: Setup, term: Term, outcomes: Outcomes, blocks: int) -> tuple[np.ndarray, np.ndarray]:
    rotate = setup.games_per_block == 1 and names_player(term.value, term.condition)
    games, values = _event_values(setup, term, outcomes, rotate)
    units = np.rint(values * _event_unit(setup.game, term))
    sums = np.bincount(games // setup.games_per_block, units, blocks).astype(np.int64)
    return sums * (1 if rotate else len(setup.players) // setup.games_per_block), values


def _event_values(setup: Setup, term: Term, outcomes: Outcomes, rotate: bool) -> tuple[np.ndarray, np.ndarray]:
    """The game and the value of each event that a term counts."""
    games, fields = event_fields(outcomes, event := event_named(setup.game, term.name), rotate)
    if outcomes_in(event, term.value, term.condition):
        fields = outcome_fields(outcomes, event, games, fields)
    chosen = slice(None) if term.condition is None else work_out(term.condition, fields) != 0
    named = {part.value: fields[part.value][chosen] for part in term.value.walk() if part.kind == "word"}
    values = work_out(term.value, named or {"": games[chosen]})
    if not np.all(np.abs(values) <= LARGEST_EVENT_VALUE):
        message = msg("a value of one {term} event is beyond {largest_event_value:,}, the limit")
        raise refusal("over_limit", message, term=term.name, largest_event_value=LARGEST_EVENT_VALUE)
    return games[chosen], values
