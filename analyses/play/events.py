"""The `events` command: how often an event happens and with what outcome, grouped by its fields."""

import itertools
from collections.abc import Hashable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from montecard.analyses.commands import EventsRequest
from montecard.analyses.experiment.by_players import PLAYERS, by_players, setups_for
from montecard.analyses.experiment.question import digest, read_games
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.metrics import event_expressions
from montecard.analyses.metrics.event_expressions import (
    OUTCOMES,
    PLAYER,
    WIN,
    Fields,
    event_named,
    outcome_fields,
    outcomes_in,
    with_outcomes,
    work_out,
)
from montecard.analyses.request import Question, as_list
from montecard.analyses.results.play import EventGroup, EventsResult
from montecard.analyses.results.shared import Figure, Values
from montecard.analyses.stats.blocks import WHOLE_WIN
from montecard.analyses.stats.intervals import CONFIDENCE
from montecard.analyses.stats.means import mean_of, ratio_of
from montecard.analyses.stats.sampling import BlockSample, sample_of
from montecard.sim.engine.match import Outcomes
from montecard.sim.engine.moments import ODD, Moments, Tally, add_odd_blocks, add_to, moments_of
from montecard.sim.errors import InputError, quoted, refusal, unknown
from montecard.sim.language import msg, tr
from montecard.sim.loading.registry import find_game
from montecard.sim.model.events import Event
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.ranges import split_items
from montecard.sim.parsing.values import normalize, read_list
from montecard.strategies.text.expressions import Node, parse_expression

MAX_BY, MAX_MEANS, MAX_GROUPS = 3, 8, 5000
GROUP = "group"


@dataclass(frozen=True)
class EventTask:
    """Sums each block's count of events and their totals, for each group of events."""

    setup: Setup
    event_name: str
    by: tuple[str, ...]
    means: tuple[str, ...]
    where: str | None
    trees: tuple[Node, ...]  # the condition, then what is averaged

    @property
    def key(self) -> str:
        return digest(["events", self.setup.key, self.asked])

    @property
    def asked(self) -> Values:
        return {"event": self.event_name, "by": list(self.by), "mean": list(self.means), "where": self.where}

    @property
    def games_per_block(self) -> int:
        return self.setup.games_per_block

    @property
    def pace(self) -> Hashable:
        return "events", self.setup.pace, self.event_name

    @property
    def event(self) -> Event:
        return event_named(self.setup.game, self.event_name)

    @property
    def repeats(self) -> int:
        """How often an event counts: once for each rotation that its game stands for, if players are told apart."""
        tells_apart = PLAYER in self.by or event_expressions.names_player(*self.trees)
        return len(self.setup.players) // self.games_per_block if tells_apart else 1

    @property
    def outcomes(self) -> set[str]:
        """The outcomes of the game that are asked about."""
        return outcomes_in(self.event, *self.trees, *(Node("word", name) for name in self.by))

    @property
    def unit(self) -> int:
        """What one event counts for in the sums, so that a shared win is a whole number too."""
        return WHOLE_WIN if WIN in outcomes_in(self.event, *self.trees[1:]) else 1

    def __call__(self, first_block: int, blocks: int) -> Tally:
        tally: Tally = {}
        for outcomes in self.setup.batches(first_block, blocks, [self.event]):
            self._add_batch(tally, outcomes, first_block)
            first_block += len(outcomes.rows) // self.games_per_block
            self.setup.count_firings(tally, outcomes)
        return tally

    def _add_batch(self, tally: Tally, outcomes: Outcomes, first_block: int) -> None:
        games, fields = event_expressions.event_fields(outcomes, self.event, rotate=self.repeats > 1)
        if self.outcomes:
            fields = outcome_fields(outcomes, self.event, games, fields)
        if self.where:
            kept = work_out(self.trees[0], fields) != 0
            games, fields = games[kept], {name: values[kept] for name, values in fields.items()}
        values = [np.ones(len(games)), *(work_out(tree, fields) for tree in self.trees[1:])]
        for text, column in zip(self.means, values[1:], strict=True):
            scaled = column * self.unit
            if np.any(np.abs(scaled - np.round(scaled)) > 1e-9) or np.any(np.abs(column) >= 2**31):
                message = msg("--mean takes whole numbers of usual size, and {text} is not always one")
                raise refusal("over_limit", message, text=quoted(text))
        add_to(tally, {"beyond 0 and 1": [int(np.count_nonzero((each < 0) | (each > 1))) for each in values]})
        add_to(tally, {"below 0": [int(np.count_nonzero(each < 0)) for each in values]})
        values = [np.round(each * self.unit) for each in values]

        names, group = self._groups(fields, len(games))
        blocks = len(outcomes.rows) // self.games_per_block
        cell = group * blocks + games // self.games_per_block
        totals = np.stack([np.bincount(cell, each, len(names) * blocks) for each in values], axis=1)
        for name, rows in zip(names, totals.reshape(len(names), blocks, len(values)), strict=True):
            add_to(tally, {name: moments_of(rows)})
            if self.setup.has_twins:
                add_odd_blocks(tally, rows, first_block, f"{ODD} {name}")

    def _groups(self, fields: Fields, count: int) -> tuple[list[str], np.ndarray]:
        """The tally's key for each group that occurs, and for each event the place of its group."""
        columns = [np.array([*self.setup.group_of, -1])[fields[by]] if by == PLAYER else fields[by] for by in self.by]
        code = np.zeros(count, np.int64)
        for column in columns:
            distinct, places = np.unique(column, return_inverse=True)
            code = code * len(distinct) + places
        _, examples, group = np.unique(code, return_index=True, return_inverse=True)
        if len(examples) > MAX_GROUPS:
            message = msg("--by {by} makes more than {max_groups:,} groups, the limit")
            raise refusal("over_limit", message, by=", ".join(self.by), max_groups=MAX_GROUPS)
        return [" ".join([GROUP, *(str(column[example]) for column in columns)]) for example in examples], group


def _label(task: EventTask, field: str, value: int) -> int | str:
    if field == PLAYER:
        return task.setup.group_names[value] if value >= 0 else "nobody"
    labels = task.event.labels.get(field)
    return value if labels is None else labels[value] if 0 <= value < len(labels) else str(value)


def _mean(moments: Moments, place: int, tally: Tally) -> Figure:
    is_rate, signed = not tally["beyond 0 and 1"][place], tally["below 0"][place] > 0
    return ratio_of(moments, place, 0, is_rate, signed).interval().figure()


def _rows(sample: BlockSample[EventTask]) -> list[EventGroup]:
    task, rows = sample.task, list[EventGroup]()
    groups = {tuple(map(int, key.split()[1:])): sums for key, sums in sample.tally.items() if key.split()[0] == GROUP}
    for values, sums in sorted(groups.items()):
        odd = sample.tally.get(" ".join([ODD, GROUP, *map(str, values)]), [0] * len(sums))[1:]
        # Batches without the group add only zeros, and so count among the blocks.
        twins = [sample.blocks // 2, *odd] if task.setup.has_twins else ()
        moments = Moments([sample.blocks, *sums[1:]], 1 + len(task.means), twins)
        per_game = mean_of(moments, 0, task.games_per_block * task.repeats * task.unit, signed=False)
        rows.append(
            {
                "values": {field: _label(task, field, value) for field, value in zip(task.by, values, strict=True)},
                "events": round(moments.total(0) / task.repeats / task.unit),
                "per_game": per_game.interval().figure(),
                "means": {text: _mean(moments, place, sample.tally) for place, text in enumerate(task.means, 1)},
            }
        )
    return rows


def _answer(runner: Runner, request: EventsRequest, task: EventTask, games: int) -> EventsResult:
    setup = task.setup
    sample = sample_of(runner, task, setup.blocks_for(games))
    return {
        "kind": "events",
        **setup.conditions(),
        "event": task.event_name,
        "by": list(task.by),
        "mean": list(task.means),
        "where": task.where,
        "players": [
            {"name": name, "count": len(group.members)}
            for name, group in zip(setup.group_names, setup.groups, strict=True)
        ],
        "meanings": dict(task.event.fields) | {name: OUTCOMES[name] for name in sorted(task.outcomes)},
        "rates": [text for place, text in enumerate(task.means, 1) if not sample.tally["beyond 0 and 1"][place]],
        "games": sample.games,
        "seconds": sample.played.seconds,
        "confidence": CONFIDENCE,
        "rows": _rows(sample),
        "firings": setup.firings(sample.tally, sample.games),
        "partial": sample.games < games,
        "command": replace(request, **setup.table, **task.asked, games=sample.games).command,
    }


def _field(event: Event, name: Any) -> str:
    fields = [*event.fields, *([PLAYER] if "seat" in event.fields else []), PLAYERS]
    for field in fields:
        if normalize(field) == normalize(name):
            return field
    raise unknown("field", name, fields, tr("in the event {event}", event=event.name))


def _tree(event: Event, flag: str, text: str) -> Node:
    try:
        tree = event_expressions.bound(event, parse_expression(text))
        if flag == "--mean":
            event_expressions.refuse_names(event, tree)
        return tree
    except InputError as error:
        raise InputError(tr("in {flag} {text}: {error}", flag=flag, text=quoted(text), error=error)) from None


def ask_events(request: EventsRequest) -> Question:
    """Checks the event, its groups and its means."""
    game = find_game(request.game)
    if request.event is None:
        message = msg("name an event with --event: {value}")
        raise refusal("missing_option", message, value=", ".join(each.name for each in game.events))
    kind = with_outcomes(event_named(game, str(request.event)))
    by = [_field(kind, name) for name in itertools.chain(*map(read_list, as_list(request.by)))]
    fields = dict.fromkeys(name for name in by if name != PLAYERS or name in kind.fields)
    means = dict.fromkeys(text for given in as_list(request.mean) for text in split_items(str(given)))
    if len(fields) > MAX_BY or len(means) > MAX_MEANS:
        message = msg("events takes --by at most {max_by} times and --mean at most {max_means} times")
        raise refusal("over_limit", message, max_by=MAX_BY, max_means=MAX_MEANS)
    where = None if request.where is None else str(request.where)
    trees = (_tree(kind, "--where", where or "1"), *(_tree(kind, "--mean", text) for text in means))
    setups = setups_for(request, request.strategies, every=len(fields) < len(set(by)), describes=True)
    task = EventTask(setups[0], kind.name, tuple(fields), tuple(means), where, trees)
    if WIN in task.outcomes and WIN in task.by:
        raise refusal("bad_metric", 'a win may be shared, so --by cannot take it. Use --where "win > 0", or --mean win')
    count = read_games(request.games)

    def ask(setup: Setup) -> Question:
        own = replace(task, setup=setup)
        return Question("events", setup.identity | task.asked, lambda runner: _answer(runner, request, own, count))

    return by_players(request, setups, ask, **task.asked, games=count)
