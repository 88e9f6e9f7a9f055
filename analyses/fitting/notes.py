"""Reads a group's noted results for `fit`: a row for each game, or for several, and a column for each metric.

A column may be headed by any name that montecard prints for its metric.
"""

import difflib
import functools
import random
import re
import tomllib
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from importlib import resources
from typing import Any

import numpy as np

from montecard.analyses.results.shared import FileRead
from montecard.sim.errors import InputError, quoted, refusal
from montecard.sim.language import LANGUAGES, msg, speaking, tr
from montecard.sim.model.game import Game
from montecard.sim.model.metrics import COMMON_METRICS, LEAD_METRICS
from montecard.sim.model.position import Position
from montecard.sim.model.rules import read_players
from montecard.sim.parsing.sheets import Cell, Line, read_sheet
from montecard.sim.parsing.values import normalize, read_whole

PLAYERS, GAMES = "players", "games"
_SPELLINGS = [
    (PLAYERS, ("players", "player count")),
    (PLAYERS, ("人数", "プレイ人数", "参加人数", "参加者数", "プレイヤー数", "プレイヤー人数")),
    (GAMES, ("games", "games played", "game count", "games noted")),
    (GAMES, ("ゲーム数", "試合数", "対戦数", "プレイしたゲーム数")),
]
_FILLERS = {"number", "no", "of", "total", "the", "の", "した", "された", "を", "が", "に"}
_REMARK = re.compile(r"(.*?) ?[(\[【](.*)")
_UNITS = re.compile(
    r"(\W|_|all|total|sum|count|n|times|cards|whole|table|per game|y|yes|no|1|0|回数?|枚数?|人|個|合計|全員|全体)*"
)

LEAST_GAMES, LARGEST_COUNT, MOST_GAMES_A_ROW = 5, 10**6, 10_000
TRIAL_GAMES, TRIAL_STEPS = 40, 1000
_NOT_COUNTED = ("", "-", "–", "—", "?", "na", "n/a", "#n/a", "nan", "null", "none", "unknown")
_YES, _NO = ("yes", "y", "true", "はい", "○", "〇"), ("no", "n", "false", "いいえ", "×")
_YES_OR_NO = dict.fromkeys(_YES, 1) | dict.fromkeys(_NO, 0)
_TOTAL = re.compile(r"\b((grand |sub)?totals?|sum)\b|合計|小計|総計|累計|^計$")
_AVERAGE = re.compile(r"\b(averages?|avg|mean|median)\b|^(max|min|maximum|minimum|sd|stdev)$|平均|中央値|^最[大小]値?$")
_SUMMARY = re.compile(f"{_TOTAL.pattern}|{_AVERAGE.pattern}")


def _key(heading: str) -> str:
    """A heading's key: the same for "Number of challenges (won)" and challenges_won, in English or Japanese."""
    # Japanese has no spaces, and is split where its script changes.
    words = re.findall(r"[ぁ-ゖ]+|[ァ-ヺー]+|[^\W_ぁ-ー]+|[%/]", normalize(heading))
    return " ".join(sorted(word for word in words if word not in _FILLERS) or words)


def _uncounted(key: str) -> str:
    """A key without the Japanese for "number of", so that パスの回数 and パス are alike."""
    return " ".join(sorted(re.sub(r"(回数|枚数|数)\b", "", key).split()))


class Headings:
    """The headings that a game's notes may have. `names` gives the metric, PLAYERS or GAMES for each one's key."""

    def __init__(self, game: Game) -> None:
        docs = {name: doc for name, doc in (game.metrics | COMMON_METRICS | LEAD_METRICS).items() if name != PLAYERS}
        common = tomllib.loads((resources.files("montecard.sim.model") / "names.toml").read_text("utf-8"))
        printed = common["metric"] | dict(game.names.get("metric", {}))
        self.metrics, self.names = list(docs), dict[str, str]()
        for words in (docs, printed):
            meanings: dict[str, set[str]] = {}
            for name, code in ((name, code) for name in docs if words.get(name) for code in LANGUAGES):
                with speaking(code):
                    key = _key(tr(words[name]))
                for spelling in (key, _uncounted(key)):
                    meanings.setdefault(spelling, set()).add(name)
            self.names |= {key: min(names) for key, names in meanings.items() if key and len(names) == 1}
        self.names |= {_key(spelling): name for name, spellings in _SPELLINGS for spelling in spellings}
        self.names |= {_key(name): name for name in docs}

    def _exactly(self, heading: str) -> str | None:
        return self.names.get(key := _key(heading)) or self.names.get(_uncounted(key))

    def name_of(self, heading: str) -> str | None:
        """What a heading stands for. Words in brackets count, unless they give a unit or the metric's other name."""
        if name := self._exactly(heading):
            return name
        if (parts := _REMARK.fullmatch(normalize(heading)[:200])) and (name := self._exactly(parts[1])):
            return name if _UNITS.fullmatch(parts[2][:20]) or self._exactly(parts[2]) == name else None
        return None

    def columns(self, header: Line) -> dict[str, int]:
        """The index of each known column. Refuses a heading that looks like a misspelling of a missing one."""
        found: dict[str, int] = {}
        for place, cell in enumerate(header):
            if (name := self.name_of(cell.text)) and found.setdefault(name, place) != place:
                message = msg("row {row}: two columns are headed {name}. Keep one, for the whole table")
                raise refusal("bad_heading", message, row=cell.row, name=name)
        unused = {key: name for key, name in self.names.items() if name not in found}
        for place, cell in enumerate(header):
            if cell.text and place not in found.values() and (near := _near(cell.text, unused)):
                message = msg(
                    'the column {heading} is not a metric. Did you mean "{near}"? If not, give it another heading'
                )
                raise refusal("bad_heading", message, heading=quoted(cell.text), near=unused[near])
        return found


def _near(heading: str, keys: Collection[str]) -> str | None:
    """The key that a heading nearly matches, ignoring a remark in brackets. Headings like "Player 1" match none."""
    key = _key(re.sub(r"[(\[【].*", "", normalize(heading)[:100]))
    if re.fullmatch(r"\d* ?(game|player|ゲーム|試合|プレイヤー)\d*", key):
        return None
    return next(iter(difflib.get_close_matches(_uncounted(key), keys, 1, 0.85)), None)


@dataclass(frozen=True)
class Notes:
    """A club's notes. `games` has the rows for each player count: a column a metric, with NaN where none was noted.

    A row gives the means of as many games as `sizes` says. `source` has the file, rows and columns that were used.
    """

    metrics: list[str]
    games: dict[int, np.ndarray]
    sizes: dict[int, np.ndarray]
    source: FileRead
    ignored: list[str]
    players_assumed: bool

    def count(self, players: int | None = None) -> int:
        """How many games were noted, with so many players or in all."""
        return sum(int(sizes.sum()) for count, sizes in self.sizes.items() if players in (None, count))


@functools.lru_cache(maxsize=4)
def _signed(game: Game) -> set[str]:
    """The metrics that can be below 0. A user's game does not declare them, so random games look for them."""
    signed, rng = {"margin"} if game.winners else set(), random.Random(0)
    for seed in range(0 if game.built_in else TRIAL_GAMES):
        with suppress(Exception):  # a game that fails is explained once the fit plays it
            position = Position(game, game.usual_players, seed=seed)
            for _ in range(TRIAL_STEPS):
                if position.over:
                    break
                position.play(rng.choice(position.moves()))
            signed |= {name for name in game.metrics if getattr(position.state.metrics, name) < 0}
    return signed


def _count(game: Game, name: str, cell: Cell, games: int = 1) -> float:
    """The checked number in a cell that covers `games` games, or NaN if nothing was counted."""
    try:
        text = normalize(cell.saved_text())
        if name == GAMES and name not in game.metrics:
            _refuse_merged(name, cell)
            return read_whole(name, text, 1, MOST_GAMES_A_ROW)
        if text in _NOT_COUNTED:
            return np.nan
        if name == PLAYERS:
            return read_whole(name, text, game.players[0], game.players[-1])
        _refuse_merged(name, cell)
        if name in game.rates:
            return read_whole(name, _YES_OR_NO.get(text, text) if games == 1 else text, 0, games)
        if re.fullmatch(r"\d{1,3}\.\d{3}", text) and float(text) % 1:
            message = msg("{name} is a count, and {text} has a point in it: write {value}")
            raise refusal("bad_cell", message, name=name, text=quoted(text), value=text.replace(".", ""))
        least = -LARGEST_COUNT if text.startswith("-") and name in _signed(game) else 0
        return read_whole(name, re.sub(r"(?<=\d)[, ](?=\d{3}$)|(?<=\d)\.000$", "", text), least, LARGEST_COUNT)
    except InputError as error:
        raise InputError(tr("row {row}: {error}", row=cell.row, error=error)) from None


def _refuse_merged(name: str, cell: Cell) -> None:
    if cell.is_merged:
        message = msg("the cell of {name} is merged with another, so it could be a total or each one's: unmerge it")
        raise refusal("bad_cell", message, name=name)


def _is_noted(cell: Cell) -> bool:
    return normalize(cell.text) not in _NOT_COUNTED


def _figure(cell: Cell) -> float:
    return float(cell.text) if re.fullmatch(r"-?\d{1,15}(\.\d*)?", cell.text) else np.nan


def _ends_in_sum(column: list[Cell]) -> bool:
    *others, last = np.nan_to_num([_figure(cell) for cell in column])
    return bool(last == sum(others) and sum(map(bool, others)) >= LEAST_GAMES - 1)


def _without_summaries(body: list[Line], places: Collection[int]) -> list[Line]:
    """Drops lines labelled "total", "average" or the like, if the figures agree or the label cannot be a remark."""
    texts = [[normalize(cell.text) for cell in line] for line in body]
    labels = [[(at, text) for at, text in enumerate(own) if _SUMMARY.search(text)] for own in texts]
    games = [line for line, own in zip(body, labels, strict=True) if not own]
    worded = {at for line in games for at, cell in enumerate(line) if re.fullmatch(r"\D*[^\W\d]\D*", cell.text)}
    last_game = max((number for number, own in enumerate(labels) if not own), default=len(body))
    is_total = [any(_TOTAL.search(text) for _, text in own) for own in labels]
    above = [line for number, line in enumerate(body[: last_game + 1]) if not is_total[number]]
    counts = {at: [each for line in above if not np.isnan(each := _figure(line[at]))] for at in places}
    usual = {at: (np.mean(each), np.median(each), min(each), max(each)) for at, each in counts.items() if each}

    def is_summary(number: int, place: int, label: str) -> bool:
        line = body[number]
        is_first = not any(cell.text for cell in line[:place])
        figures = {at: value for at in usual if not np.isnan(value := _figure(line[at]))}
        if is_first and (_TOTAL.fullmatch(label.rstrip(".:")) or (games and place not in worded)):
            return True
        if place in places or not figures:
            return is_first and bool(games)
        if _TOTAL.search(label):
            return 2 * sum(value > 1.5 * usual[at][3] for at, value in figures.items()) > len(figures)
        matches = np.array([[abs(value - each) <= 0.5 for each in usual[at]] for at, value in figures.items()])
        is_borne_out = is_first and number > last_game and len(figures) > 1 and matches.all(0).any()
        return bool(is_borne_out) or any(value % 1 for value in figures.values())

    return [line for number, line in enumerate(body) if not any(is_summary(number, *each) for each in labels[number])]


def _games(lines: list[Line], places: Collection[int], header: Line) -> list[Line]:
    """The lines that are games, and not headings again, totals, averages or remarks beneath the table."""
    headings = {place: normalize(header[place].text) for place in places}
    body = [
        line for line in lines if any(_is_noted(line[at]) and normalize(line[at].text) != headings[at] for at in places)
    ]
    while body and len(texts := [cell for cell in body[-1] if cell.text]) == 1:
        if texts[0].is_number or normalize(texts[0].text) in _YES_OR_NO:
            break
        body.pop()
    body = _without_summaries(body, places)
    totals = [_ends_in_sum([line[place] for line in body]) for place in places if body and _is_noted(body[-1][place])]
    is_total = 2 * sum(totals) >= len(totals) > 0
    return body[:-1] if is_total else body


def _seats(game: Game, noted: np.ndarray, given: int | None) -> np.ndarray:
    """Each row's number of players, where the notes have a column for that."""
    if given is None and np.isnan(noted).any():
        raise refusal(
            "bad_cell", "some games have no number of players: fill them in, or give it for those with --players"
        )
    seats = np.nan_to_num(noted, nan=given or 0).astype(int)
    if given is not None and given not in seats:
        raise refusal(
            "too_few_games", "no game had {given} players, by the notes' own column: leave out --players", given=given
        )
    return seats


def _numbers_the_rows(column: list[Cell]) -> bool:
    return len(column) >= LEAST_GAMES and bool(np.mean(np.diff([_figure(cell) for cell in column]) == 1) > 0.75)


def _read(game: Game, path: str, lines: list[Line], players: Any) -> Notes:
    headings, given = Headings(game), None if players is None else read_players(game, players)
    name_of = functools.cache(headings.name_of)
    known = [len({name_of(cell.text) for cell in line} & set(headings.metrics)) for line in lines]
    if not any(known):
        headings.columns(lines[0] if lines else [])
        message = msg("no column is headed with a metric of {game}. They are: {metrics}")
        raise refusal("bad_heading", message, game=game.name, metrics=", ".join(headings.metrics))
    start = known.index(max(known))
    header, columns = lines[start], headings.columns(lines[start])
    body = _games(lines[start + 1 :], [columns[name] for name in headings.metrics if name in columns], header)
    cells = {name: [line[place] for line in body] for name, place in columns.items()}
    counted = [name for name in headings.metrics if any(map(_is_noted, cells.get(name, ())))]
    has_sizes = GAMES in cells and GAMES not in game.metrics and not _numbers_the_rows(cells[GAMES])
    sizes = np.array([_count(game, GAMES, cell) for cell in cells[GAMES]] if has_sizes else [1] * len(body), int)
    if sizes.sum() < LEAST_GAMES:
        message = msg("a fit needs at least {least_games} games, one to a row, and there are {count}")
        raise refusal("too_few_games", message, least_games=LEAST_GAMES, count=int(sizes.sum()))
    sized = zip(body, sizes.tolist(), strict=True)
    rows = np.array(
        [[_count(game, name, line[columns[name]], size) / size for name in counted] for line, size in sized]
    )
    seats = np.full(len(body), given or game.usual_players)
    if PLAYERS in cells:
        seats = _seats(game, np.array([_count(game, PLAYERS, cell) for cell in cells[PLAYERS]], float), given)
    used = {columns[name] for name in (*counted, *[PLAYERS] * (PLAYERS in cells), *[GAMES] * has_sizes)}
    return Notes(
        counted,
        {int(count): rows[seats == count] for count in np.unique(seats)},
        {int(count): sizes[seats == count] for count in np.unique(seats)},
        {"file": path, "rows": len(body), "columns": [header[place].text for place in sorted(used)]},
        [cell.text for place, cell in enumerate(header) if cell.text and place not in used],
        given is None and PLAYERS not in cells and len(game.players) > 1,
    )


def read_notes(game: Game, path: str, players: Any) -> Notes:
    """Reads a CSV or .xlsx file of notes. `players` is the count in those games whose row does not say."""
    lines = read_sheet(path, "results file")
    try:
        return _read(game, path, lines, players)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
