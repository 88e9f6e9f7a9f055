"""The Arrow tables of kept games, events and decisions.

For decisions, the games are played again under rules that first write each in a log. So the driver, and every run that
keeps no decisions, pays nothing for it.
"""

import dataclasses
import functools
from collections.abc import Callable, Sequence
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyarrow as pa

from montecard.analyses.experiment.setup import Setup
from montecard.sim.compiler.reach import plain_function, read_code
from montecard.sim.engine.match import Outcomes, metric_names
from montecard.sim.errors import PlayError, refusal
from montecard.sim.kernel import records
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import Record, Row, address_of, blank, copy_record, record_at
from montecard.sim.language import msg, tr
from montecard.sim.model.game import Game
from montecard.sim.model.metrics import LEAD_METRICS
from montecard.sim.model.parts import MAX_PLAYERS
from montecard.strategies.contract import generated
from montecard.strategies.text.steps import holds

Columns = dict[str, pa.Array]

LOG = "decision_log"
# The whole numbers of a line: these, then each seat's score, then the fields of the view that moves are named by.
SEAT, MOVE, ACTION, CHOICES, ELAPSED, SCORES = range(6)
NAMED_BY = SCORES + MAX_PLAYERS


def categories(choices: Sequence[str | None], picks: np.ndarray, missing: np.ndarray | None = None) -> pa.Array:
    """A dictionary-encoded column of `choices[picks]`. It is null where `missing`, or where the choice is None."""
    texts = [choice and choice.encode("utf-8", "replace").decode() for choice in choices]
    distinct = {text: place for place, text in enumerate(dict.fromkeys(text for text in texts if text is not None))}
    places = np.array([-1 if text is None else distinct[text] for text in texts], np.int32)[picks]
    unknown = places < 0 if missing is None else (places < 0) | missing
    indices = pa.array(places, mask=unknown if unknown.any() else None)
    return pa.DictionaryArray.from_arrays(indices, pa.array(list(distinct), pa.string()), safe=False)


def labelled(labels: Sequence[str], values: np.ndarray) -> pa.Array:
    """A column with each value's label or, if it has none, its number. A value that is not a number is missing."""
    missing = np.isnan(values)
    named = (values >= 0) & (values < len(labels)) & (values == np.floor(values))
    picks = np.where(named, values, 0).astype(np.intp)
    others, places = np.unique(values[~(named | missing)], return_inverse=True)
    picks[~(named | missing)] = len(labels) + places
    return categories([*labels, *(f"{other:.15g}" for other in others)], picks, missing)


@functools.lru_cache(maxsize=8)
def _typed(setup: Setup) -> pa.Array:
    return categories([setup.run_command().removeprefix("montecard run ")], np.zeros(0, np.intp)).dictionary


def source_columns(setup: Setup, index: np.ndarray) -> Columns:
    """The columns that say which game each row is from: its set-up, its number and its block."""
    return {
        "setup": pa.DictionaryArray.from_arrays(np.zeros(len(index), np.int32), _typed(setup), safe=False),
        "game_index": pa.array(index),
        "block": pa.array(index // setup.games_per_block),
    }


def outcome_columns(setup: Setup, outcomes: Outcomes, games: np.ndarray, seats: np.ndarray) -> Columns:
    """The columns of rows that each concern a seat: who sat there, and how the game ended for them."""
    nobody = (seats < 0) | (seats >= len(setup.players))
    cells, mask = games * len(setup.players) + np.where(nobody, 0, seats), nobody if nobody.any() else None
    return {
        "player": categories([player.name for player in setup.players], outcomes.seating.ravel()[cells], mask),
        "win": pa.array(outcomes.win_shares.ravel()[cells], mask=mask),
        "final_score": pa.array(outcomes.scores.ravel()[cells], mask=mask),
    }


def by_seat(name: str, held: Sequence[pa.Array], seats: int) -> Columns:
    """A column for each of so many seats, of which those past the players are empty."""
    empty = [pa.nulls(len(held[0]), held[0].type)] * (seats - len(held))
    return {f"{name}_{seat}": column for seat, column in enumerate([*held, *empty])}


def table_of(ours: Columns, own: Columns, prefix: str) -> pa.Table:
    """A table of montecard's columns and the game's `own`. An own column whose name is taken gets the prefix."""
    columns = dict(ours)
    for name, column in own.items():
        while name in columns:
            name = f"{prefix}_{name}"
        columns[name] = column
    return pa.table(columns)


def event_rows(setup: Setup, first_game: int, games: int) -> dict[str, pa.Table]:
    """A table for each kind of event. The games are played again, since an analysis records only what it counts."""
    if not (events := setup.game.events):
        raise refusal(
            "game_lacks_part", "{game} has no events, so there are none to keep", game=setup.game.name
        ).blaming("keep_events")
    outcomes, tables = setup.match.play(first_game, games, events), {}
    codes, rows = outcomes.trace[:, :2].T.copy()
    order = np.arange(len(rows)) - np.searchsorted(rows, np.arange(games))[rows]
    for event in events:
        places = np.flatnonzero(codes == event.code)
        fields = dict(zip(event.fields, outcomes.trace[places, 2 : 2 + len(event.fields)].T.copy(), strict=True))
        games_of, seats = rows[places].astype(np.int64), fields.pop("seat", None)
        ours = source_columns(setup, first_game + games_of) | {
            "order": pa.array(order[places].astype(np.int32)),
            "seat": pa.nulls(len(places), pa.int32()) if seats is None else pa.array(seats),
            **({} if seats is None else outcome_columns(setup, outcomes, games_of, seats)),
        }
        own = {
            name: labelled(event.labels[name], values) if event.labels.get(name) else pa.array(values)
            for name, values in fields.items()
        }
        tables[event.name] = table_of(ours, own, "event")
    return tables


def game_rows(setup: Setup, first_game: int, outcomes: Outcomes, seats: int) -> pa.Table:
    """A table with a row for each game, and columns for so many seats."""
    names = [player.name for player in setup.players]
    ours = {
        **source_columns(setup, np.arange(first_game, first_game + len(outcomes.rows))),
        **by_seat("player", [categories(names, column) for column in outcomes.seating.T], seats),
        **by_seat("win", [pa.array(column) for column in outcomes.win_shares.T], seats),
        **by_seat("score", [pa.array(column) for column in outcomes.scores.T], seats),
    }
    metrics = {name: pa.array(outcomes.metric(name)) for name in metric_names(setup.game) if name not in LEAD_METRICS}
    return table_of(ours, metrics, "metric")


class DecisionRowLog(Record):
    """Where the logging rules write a line for each decision."""

    lines: int = records.whole("their address")
    capacity: int = records.whole()
    count: int = records.whole("decisions so far, also those for which there was no room")


class ScoreRow(Record):
    """Room for every seat's score."""

    values: Row = records.wholes(MAX_PLAYERS)


@dataclasses.dataclass(frozen=True)
class _LoggingGame:
    """A game that writes a `line` for each decision. `name_move` needs no more of a view than its fields `named_by`."""

    game: Game
    line: type[Any]
    name_move: Callable[[Any, int], str]
    named_by: list[str]


def _writer(game: Game, named_by: list[str]) -> Callable[[Any, int, Any], None]:
    """The kernel `write(state, move, line)`. The mover has just been shown the view."""
    names: dict[str, Any] = {"blank": blank, "holds": holds, "Moves": game.move_list, "Scores": ScoreRow}
    names |= {"score": game.score, "legal_moves": game.legal_moves, "nan": float("nan")}
    lines = [
        "def write(state, move, line):",
        "view, moves, scores, action = state.view, blank(Moves).moves, blank(Scores).values, -1",
        "score(state, scores)",
        f"for seat in range(view.players): line.numbers[{SCORES} + seat] = scores[seat]",
    ]
    for place, action in enumerate(game.actions):
        names[f"action_{place}"] = action.moves
        lines.append(f"if action < 0 and holds(moves, 0, action_{place}(view, moves), move): action = {place}")
    numbers = {SEAT: "state.mover", MOVE: "move", ACTION: "action", CHOICES: "legal_moves(view, moves)"}
    numbers |= {ELAPSED: f"state.metrics.{game.length}"}
    numbers |= {NAMED_BY + place: f"view.{name}" for place, name in enumerate(named_by)}
    lines += [f"line.numbers[{place}] = {value}" for place, value in numbers.items()]
    actions = [action.name for action in game.actions]
    for place, feature in enumerate(game.features):
        names[f"feature_{place}"] = feature.value
        applies = " or ".join(f"action == {actions.index(name)}" for name in feature.actions)
        value = f"1.0 * feature_{place}(view, move) if {applies} else nan" if applies else f"feature_{place}(view)"
        lines.append(f"line.features[{place}] = {value}")
    return outlined(generated("\n    ".join(lines), names))


@functools.lru_cache(maxsize=16)
def _logging_game(game: Game) -> _LoggingGame:
    name_move = (game.origin.game if game.origin else game).name_move
    code = getattr(plain_function(name_move), "__code__", None)
    numbers = [name for name, field in game.view.layout.items() if field.item is np.int64 and field.length is None]
    named_by = [name for name in numbers if code and name in read_code(code)[2]]
    line = records.record_type(
        "Line", {"numbers": records.wholes(NAMED_BY + len(named_by)), "features": records.reals(len(game.features) + 1)}
    )
    write, own_apply, size = _writer(game, named_by), game.apply, line.nbytes

    @kernel
    def apply(state: Any, move: int) -> None:
        log = record_at(DecisionRowLog, state.decision_log)
        if log.count < log.capacity:
            write(state, move, record_at(line, log.lines + log.count * size))
        log.count += 1
        own_apply(state, move)

    state = records.record_type(
        game.state.__name__, {LOG: records.whole("the address of a DecisionRowLog")}, game.state
    )
    return _LoggingGame(dataclasses.replace(game, state=state, apply=apply), line, name_move, named_by)


def _lines(setup: Setup, first_game: int, outcomes: Outcomes) -> tuple[np.ndarray, np.ndarray]:
    """The whole numbers and the features of some games' decisions, by column."""
    logged, count = _logging_game(setup.game), int(outcomes.metric("decisions").sum())
    width = logged.line.layout["numbers"].length
    lines = np.zeros((count, logged.line.nbytes // 8), np.int64)
    log, prepared = DecisionRowLog(), logged.game.state()
    log.lines, log.capacity = lines.ctypes.data, count
    copy_record(prepared, setup.rules.prepared)
    setattr(prepared, LOG, address_of(log))
    rules = dataclasses.replace(setup.rules, game=logged.game, prepared=prepared)
    advice = tr("To find the fault: montecard check {spec}", spec=setup.game.spec)
    try:
        again = dataclasses.replace(setup.match, rules=rules).play(first_game, len(outcomes.rows))
    except PlayError as error:
        message = msg("a feature, an action or the score failed when decisions were kept: {error}. {advice}")
        raise refusal("faulty_game", message, error=error, advice=advice) from None
    if (again.scores != outcomes.scores).any() or (again.metric("decisions") != outcomes.metric("decisions")).any():
        message = msg("a feature, an action or the score changes the game when it is worked out. {advice}")
        raise refusal("faulty_game", message, advice=advice)
    columns = lines.T.copy()
    return columns[:width], columns[width:].view(np.float64)


def _move_names(logged: _LoggingGame, numbers: np.ndarray) -> pa.Array:
    """A column of the moves' names, missing where a name depends on more of the view than its plain numbers."""
    code = numbers[MOVE]
    for column in numbers[NAMED_BY:]:
        code = np.unique(code, return_inverse=True)[1] * len(column) + np.unique(column, return_inverse=True)[1]
    _, examples, picks = np.unique(code, return_index=True, return_inverse=True)
    names: list[str | None] = [None] * len(examples)
    for place, (move, *values) in enumerate(numbers[[MOVE, *range(NAMED_BY, len(numbers))]][:, examples].T.tolist()):
        with suppress(Exception):
            view = SimpleNamespace(**dict(zip(logged.named_by, values, strict=True)))
            names[place] = str(logged.name_move(view, move))
    return categories(names, picks)


def decision_rows(setup: Setup, first_game: int, outcomes: Outcomes, seats: int) -> pa.Table:
    """A table with a row for each decision in games that have been played, with scores for so many `seats`."""
    game, counts = setup.game, outcomes.metric("decisions")
    numbers, features = _lines(setup, first_game, outcomes)
    games = np.repeat(np.arange(len(counts)), counts)
    scores = [pa.array(column) for column in numbers[SCORES : SCORES + len(setup.players)]]
    ours = source_columns(setup, first_game + games) | {
        "decision": pa.array((np.arange(len(games)) - (np.cumsum(counts) - counts)[games]).astype(np.int32)),
        "elapsed": pa.array(numbers[ELAPSED]),
        "seat": pa.array(numbers[SEAT].astype(np.int32)),
        **outcome_columns(setup, outcomes, games, numbers[SEAT]),
        "choices": pa.array(numbers[CHOICES].astype(np.int32)),
        "action": categories([*(action.name for action in game.actions), None], numbers[ACTION]),
        "move": pa.array(numbers[MOVE]),
        "move_name": _move_names(_logging_game(game), numbers),
        **by_seat("score", scores, seats),
    }
    own = {
        feature.name: labelled(feature.labels, values) if feature.labels else pa.array(values, from_pandas=True)
        for feature, values in zip(game.features, features, strict=False)
    }
    return table_of(ours, own, "feature")
