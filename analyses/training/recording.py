"""Records a learner's decisions while the ordinary driver plays, and works out what each one led to."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from montecard.sim.engine.driver import FIRST_SEAT_STREAM, block_key
from montecard.sim.kernel.records import (
    WORD,
    Record,
    Row,
    address_of,
    copy_bytes,
    many,
    nested,
    record_at,
    whole,
    wholes,
)
from montecard.sim.kernel.streams import Stream, subkey
from montecard.sim.model.game import BaseView
from montecard.sim.model.programs import Link, Nothing, Program, ask, layered
from montecard.strategies.learned.network import POINTS, VALUES, WIN
from montecard.strategies.learned.playing import Mind, Wiring, Words

# A decision's row. KEY is that of its seat's stream, which tells its game; START is the place of its first token.
KEY, SEAT, START, COUNT, CHOSEN, ODDS, ALL_ODDS, WIN_VALUE, POINTS_VALUE, COLUMNS = range(10)
TOKEN = 4  # bytes


class Log(Record):
    """Both counts go on past their room, and then say how much room it would have taken."""

    decisions: int = whole("an address")
    decision_count: int = whole()
    decision_room: int = whole()
    tokens: int = whole("an address")
    token_count: int = whole()
    token_room: int = whole()


class Part(Record):
    """Of the learner's parameters, to be copied to the log."""

    offset: int = whole()
    size: int = whole()
    size_a_move: int = whole()
    size_a_token: int = whole()


class Recorder(Record):
    learner: Link = nested(Link)
    teacher: Link = nested(Link, "if there is one, its move is played and recorded")
    log: int = whole("an address")
    parts: Any = many(Part, 3)


class Decision(Record):
    at: Row = wholes(COLUMNS)


def _record(view: BaseView, params: Recorder, memory: Record, rng: Stream) -> int:
    move, home = ask(params.learner, view, memory, 0, rng), address_of(params.learner) + params.learner.params_offset
    mind, log = record_at(Mind, home), record_at(Log, params.log)
    if params.teacher.address and move >= 0:
        move = ask(params.teacher, view, memory, 0, rng)
        for place in range(mind.count):
            if record_at(Words, home + _MOVES).at[place] == move:
                mind.chosen = place
    if mind.count < 2 or move < 0:
        return move
    if log.decision_count < log.decision_room:
        row = record_at(Decision, log.decisions + log.decision_count * COLUMNS * WORD).at
        row[KEY], row[SEAT], row[START] = rng.key, view.seat, log.token_count
        row[COUNT], row[CHOSEN], row[ODDS], row[ALL_ODDS] = mind.count, mind.chosen, mind.odds, mind.all_odds
        row[WIN_VALUE], row[POINTS_VALUE] = mind.out.at[VALUES + WIN], mind.out.at[VALUES + POINTS]
    log.decision_count += 1
    for place in range(3):
        part = params.parts[place]
        size = part.size + part.size_a_move * mind.count + part.size_a_token * mind.tokens
        if log.token_count + size // TOKEN <= log.token_room:
            copy_bytes(log.tokens + log.token_count * TOKEN, home + part.offset, size)
        log.token_count += size // TOKEN
    return move


_MOVES = Mind.nbytes  # they follow the mind


def _games_of(decisions: np.ndarray, seed: int, games: np.ndarray) -> None:
    game, key = 0, block_key(seed, 0)
    for place in range(len(decisions)):
        while subkey(key, FIRST_SEAT_STREAM + decisions[place, SEAT]) != decisions[place, KEY]:
            game += 1
            key = block_key(seed, game)
        games[place] = game


def _look_back(turns: np.ndarray, values: np.ndarray, returns: np.ndarray, trust: float) -> None:
    """`returns` comes with the outcome of each game and seat. `turns` says whose each decision is, in which game."""
    for place in range(len(turns) - 1, -1, -1):
        for kind in range(2):
            later = returns[turns[place], kind]
            returns[turns[place], kind] = later + trust * (values[place, kind] - later)
            values[place, kind] = later


@functools.cache
def _compiled(function: Callable[..., Any]) -> Any:
    from montecard.sim.compiler.graph import compiled, compiled_address

    if function is _record:
        return compiled_address(function, (BaseView, Recorder, Nothing, Stream))
    return compiled(function)


class Recording:
    """What a learner decides in the games of one match, which starts at game 0 and rotates no seats.

    With `raw` it keeps, in place of tokens, the view's values, each move's action, and each move's values.
    """

    def __init__(self, wiring: Wiring, learner: Program, teacher: Program | None = None, raw: bool = False) -> None:
        self._log, params, layout = Log(), Recorder(), wiring.strategy.params.layout
        params.log = address_of(self._log)
        if raw:
            values, actions, moves = params.parts
            values.offset, values.size = layout["values"].offset, layout["values"].nbytes
            actions.offset, actions.size_a_move = layout["actions"].offset, WORD
            moves.offset, moves.size_a_move = layout["move_values"].offset, layout["move_values"].item_size
        else:
            params.parts[0].offset, params.parts[0].size_a_token = wiring.strategy.params.nbytes, TOKEN
        self.program = layered(
            Program(_compiled(_record), bytes(params), 0), Recorder.layout["learner"].offset, learner
        )
        if teacher:
            self.program = layered(self.program, Recorder.layout["teacher"].offset, teacher)
        self._log.decision_count, self._log.token_count = 2**13, 2**21
        self.make_room()

    def make_room(self) -> bool:
        """Whether it had run out, so that the games must be played again."""
        log = self._log
        if log.decision_count <= log.decision_room and log.token_count <= log.token_room:
            return False
        log.decision_room, log.token_room = log.decision_count, log.token_count
        self._decisions = np.empty((log.decision_room, COLUMNS), np.int64)
        self._tokens = np.empty(log.token_room, np.int32)
        log.decisions, log.tokens = self._decisions.ctypes.data, self._tokens.ctypes.data
        self.rewind()
        return True

    def rewind(self) -> None:
        self._log.decision_count = self._log.token_count = 0

    @property
    def decisions(self) -> np.ndarray:
        return self._decisions[: self._log.decision_count]

    @property
    def tokens(self) -> np.ndarray:
        return self._tokens[: self._log.token_count]

    def experience(self, seed: int, outcomes: np.ndarray, values: np.ndarray, trust: float) -> "Experience":
        """`outcomes` is by game, seat and kind of value. A return leans on each later value by `trust`: GAE's 1 - λ."""
        games, returns = np.empty(len(self.decisions), np.int64), values.copy()
        _compiled(_games_of)(self.decisions, seed, games)
        turns = games * outcomes.shape[1] + self.decisions[:, SEAT]
        _compiled(_look_back)(turns, returns, outcomes.reshape(-1, 2).copy(), trust)
        return Experience(self.decisions, self.tokens, returns, returns - values)


@dataclass(frozen=True)
class Experience:
    """For each decision and kind of value: the return, and how far it lay above the learner's own guess."""

    decisions: np.ndarray
    tokens: np.ndarray
    returns: np.ndarray
    surprises: np.ndarray


def joined(parts: Sequence[Experience]) -> Experience:
    whole = Experience(*(np.concatenate([vars(part)[name] for part in parts]) for name in vars(parts[0])))
    starts = np.cumsum([0, *(len(part.tokens) for part in parts[:-1])])
    whole.decisions[:, START] += np.repeat(starts, [len(part.decisions) for part in parts])
    return whole
