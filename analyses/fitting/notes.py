"""Reads a club's notes: one row a game, and a column for each metric that was counted."""

import difflib
import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from montecard.sim.errors import InputError, quoted
from montecard.sim.language import tr
from montecard.sim.model.game import Game
from montecard.sim.model.metrics import COMMON_METRICS, LEAD_METRICS
from montecard.sim.model.rules import read_players
from montecard.sim.parsing.sheets import Cell, Line, read_sheet
from montecard.sim.parsing.values import plain, read_whole

PLAYERS = "players"
LEAST_GAMES, LARGEST_COUNT = 5, 10**6
_FOR_PLAYERS = (PLAYERS, "player_count", "number_of_players", "人数")
_NOT_COUNTED = ("", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown")
_YES_OR_NO = dict.fromkeys(("yes", "y", "true", "はい", "○", "〇"), 1) | dict.fromkeys(
    ("no", "n", "false", "いいえ", "×"), 0
)
_SUMMARY = re.compile(r"((grand |sub)?totals?|sum|average|avg|mean|median|合計|小計|計|平均)[.:]?")


@dataclass(frozen=True)
class Notes:
    """`games` has, for each number of players, a row a game and a column a metric, with NaN where none was noted."""

    metrics: list[str]
    games: dict[int, np.ndarray]
    ignored: list[str]
    players_assumed: bool


def _name(heading: str) -> str:
    """Without a unit or a remark in brackets."""
    return re.sub(r"[\W_]+", "_", re.sub(r"[(\[].*", "", plain(heading))).strip("_")


def _columns(header: Line, names: dict[str, str]) -> dict[str, int]:
    found: dict[str, int] = {}
    for place, cell in enumerate(header):
        if name := names.get(_name(cell.text)):
            if name in found:
                raise InputError(
                    tr(
                        "row {row}: two columns are headed {name}. Keep one, for the whole table",
                        row=cell.row,
                        name=name,
                    )
                )
            found[name] = place
    return found


def _refuse_slips(others: list[str], unused: Collection[str]) -> None:
    for heading in others:
        for near in difflib.get_close_matches(_name(heading)[:100], unused, 1, 0.85):
            raise InputError(
                tr(
                    'the column {heading} is not a metric. Did you mean "{near}"? If not, give it another heading',
                    heading=quoted(heading),
                    near=near,
                )
            )


def _count(game: Game, name: str, cell: Cell) -> float:
    text = plain(cell.text)
    try:
        if text in _NOT_COUNTED:
            return np.nan
        if name == PLAYERS:
            return read_whole(name, text, game.players[0], game.players[-1])
        if name in game.rates:
            return read_whole(name, _YES_OR_NO.get(text, text), 0, 1)
        if re.fullmatch(r"\d{1,3}\.\d{3}", text) and float(text) % 1:
            raise InputError(
                tr(
                    "{name} is a count, and {text} has a point in it: write {value}",
                    name=name,
                    text=quoted(text),
                    value=text.replace(".", ""),
                )
            )
        return read_whole(name, re.sub(r"(?<=\d)[, ](?=\d{3}$)", "", text), -LARGEST_COUNT, LARGEST_COUNT)
    except InputError as error:
        raise InputError(tr("row {row}: {error}", row=cell.row, error=error)) from None


def _is_noted(cell: Cell) -> bool:
    return plain(cell.text) not in _NOT_COUNTED


def _ends_in_sum(column: list[Cell]) -> bool:
    *others, last = (float(cell.text) if re.fullmatch(r"-?\d+(\.\d*)?", cell.text) else 0 for cell in column)
    return last == sum(others) and sum(map(bool, others)) >= LEAST_GAMES - 1


def _games(lines: list[Line], places: Collection[int], headings: Line) -> list[Line]:
    """The lines that are games, and not headings again, totals, averages or remarks beneath the table."""
    body = [
        line
        for line in lines
        if any(_is_noted(line[place]) and _name(line[place].text) != _name(headings[place].text) for place in places)
        and not any(_SUMMARY.fullmatch(plain(cell.text)) for cell in line)
    ]
    while body and len(texts := [cell for cell in body[-1] if cell.text]) == 1:
        if texts[0].is_number or plain(texts[0].text) in _YES_OR_NO:
            break
        body.pop()
    totals = [_ends_in_sum([line[place] for line in body]) for place in places if body and _is_noted(body[-1][place])]
    is_total = 2 * sum(totals) >= len(totals) > 0
    return body[:-1] if is_total else body


def _by_players(game: Game, rows: np.ndarray, counts: int, players: Any) -> dict[int, np.ndarray]:
    given = None if players is None else read_players(game, players)
    if rows.shape[1] == counts:
        return {given or game.usual_players: rows}
    if given is None and np.isnan(rows[:, -1]).any():
        raise InputError(tr("some games have no number of players: fill them in, or give it for those with --players"))
    seats = np.nan_to_num(rows[:, -1], nan=given or 0).astype(int)
    if given is not None and given not in seats:
        raise InputError(tr("no game had {given} players, by the notes' own column: leave out --players", given=given))
    return {int(count): rows[seats == count, :-1] for count in np.unique(seats)}


def _read(game: Game, lines: list[Line], players: Any) -> Notes:
    metrics = [name for name in (*game.metrics, *COMMON_METRICS, *LEAD_METRICS) if name != PLAYERS]
    names = dict.fromkeys(_FOR_PLAYERS, PLAYERS) | {_name(name): name for name in metrics}
    known = [len({names.get(_name(cell.text)) for cell in line} - {None, PLAYERS}) for line in lines]
    if not any(known):
        raise InputError(
            tr(
                "no column is headed with a metric of {game}. They are: {metrics}",
                game=game.name,
                metrics=", ".join(metrics),
            )
        )
    start = known.index(max(known))
    header, columns = lines[start], _columns(lines[start], names)
    others = [cell.text for place, cell in enumerate(header) if cell.text and place not in columns.values()]
    _refuse_slips(others, [name for name in metrics if name not in columns])
    body = _games(lines[start + 1 :], [place for name, place in columns.items() if name != PLAYERS], header)
    counted = [name for name in metrics if name in columns and any(_is_noted(line[columns[name]]) for line in body)]
    wanted = counted + [PLAYERS] * (PLAYERS in columns)
    if len(body) < LEAST_GAMES:
        raise InputError(
            tr(
                "a fit needs at least {least_games} games, one to a row, and there are {count}",
                least_games=LEAST_GAMES,
                count=len(body),
            )
        )
    rows = np.array([[_count(game, name, line[columns[name]]) for name in wanted] for line in body], float)
    games = _by_players(game, rows, len(counted), players)
    return Notes(counted, games, others, players is None and wanted == counted and len(game.players) > 1)


def read_notes(game: Game, path: str, players: Any) -> Notes:
    """`players` is the number of players in those games whose row does not say."""
    lines = read_sheet(path, "results file")
    try:
        return _read(game, lines, players)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
