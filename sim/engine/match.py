"""Plays any requested games of a match, which is a set of rules, a compiled strategy for each player and a seed."""

import functools
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from montecard.sim.engine import driver
from montecard.sim.engine.driver import Chair, DriverJob
from montecard.sim.engine.fusing import Fusion, fusion_for, kinds_among
from montecard.sim.errors import PlayError, refusal
from montecard.sim.kernel.records import WORD, address_of
from montecard.sim.language import msg, tr
from montecard.sim.model.events import EVERY_EVENT, NO_EVENT, ROW_WIDTH, Event, Log, read_trace
from montecard.sim.model.game import Game
from montecard.sim.model.metrics import COMMON_METRICS, LEAD_METRICS
from montecard.sim.model.parts import MAX_PLAYERS
from montecard.sim.model.programs import FAILED, CompiledPolicy
from montecard.sim.model.rules import Rules

# A user's function may take luck from elsewhere in ways that reading it cannot show, so games are played twice: the
# first few, then a share of each batch, up to a limit.
FIRST_REPLAYED, ONE_REPLAYED_IN, MOST_REPLAYED = 24, 32, 5000
GAMES_COMPARED = 256  # between a fused driver and the usual one, before it takes over
STUCK_SECONDS, WATCHED_SECONDS = 1.0, 0.3

CACHE_LINE = 64
_BY_ADDRESS = ("address", "params", "memory")
_under_way: dict[DriverJob, tuple[Sequence[CompiledPolicy], float]] = {}  # each with its programs, and when it began

# Once glibc has freed a block this large, it keeps smaller ones for reuse. Else each batch would fault in new pages.
np.empty(16 * 2**20, np.uint8)


@dataclass(frozen=True)
class Outcomes:
    """The results of a batch of games, one row each.

    `trace` has a row for each event: its code, its game's row, its fields. `counts` has each player's counters.
    `ticks` has each game's duration, if the games were timed.
    """

    rules: Rules
    rows: np.ndarray
    trace: np.ndarray
    counts: list[dict[str, int]]
    ticks: np.ndarray = field(default_factory=lambda: np.empty(0, np.int64))

    @property
    def scores(self) -> np.ndarray:
        """The scores, by game and seat."""
        return self.rows[:, -self.rules.players :]

    @property
    def winners(self) -> np.ndarray:
        """Whether a seat has a share of the win, by game and seat."""
        return (self.rows[:, [driver.WINNERS]] >> np.arange(self.rules.players) & 1).astype(bool)

    @property
    def win_shares(self) -> np.ndarray:
        """The share of the win, by game and seat. Each seat has all of its team's."""
        winners, sides = self.winners, self.rules.game.sides
        teams = winners[:, sorted(set(sides.captain[: self.rules.players]))].sum(axis=1, keepdims=True)
        return winners / np.maximum(teams, 1)

    @property
    def seating(self) -> np.ndarray:
        """The player who sat in each seat, by game."""
        shifts = driver.SEATING_BITS * np.arange(self.rules.players)
        return self.rows[:, [driver.SEATING]] >> shifts & (1 << driver.SEATING_BITS) - 1

    def metric(self, name: str) -> np.ndarray:
        return self.rows[:, driver.DECISIONS + metric_names(self.rules.game).index(name)]

    def log(self) -> Log:
        return read_trace(self.rules.game.events, self.trace)

    def events(self, event: Event) -> tuple[np.ndarray, dict[str, np.ndarray]]:
        """The events of one kind, in order: the row of each one's game, and each field's values."""
        rows = self.trace[self.trace[:, 0] == event.code, : 2 + len(event.fields)].T.astype(np.int64, order="C")
        return rows[1], dict(zip(event.fields, rows[2:], strict=True))


def metric_names(game: Game) -> list[str]:
    """The metrics in the order of a row. The lead metrics are 0 unless they were asked for."""
    return [*COMMON_METRICS, *LEAD_METRICS, *game.metrics]


class BatchMemory:
    """The layout of a batch's DriverJob, parameters and memories, on cache lines that no other thread writes.

    The layout is computed once for each match, since computing it holds the GIL.
    """

    def __init__(self, rules: Rules, programs: Sequence[CompiledPolicy], seed: int, rotations: int) -> None:
        job, self._programs, self._starts, self._size = DriverJob(), programs, [], DriverJob.nbytes
        job.seed, job.rotations, job.trace.wanted = seed, rotations, NO_EVENT
        job.step_limit, job.prepared = rules.game.step_limit, address_of(rules.prepared)
        for program, chair in zip(programs, job.players, strict=False):
            self._starts.append(self._size)
            chair.address, chair.memory_size = program.address, program.memory_size
            chair.params, chair.memory = self._size, self._size + len(program.params)
            self._size = chair.memory + program.memory_size
        self._job = bytes(job)
        chairs = (DriverJob.layout["players"].offset + Chair.nbytes * np.arange(len(programs))) // WORD
        self._codes, params, memories = (chairs + Chair.layout[name].offset // WORD for name in _BY_ADDRESS)
        self._offsets = np.concatenate([params, memories])
        addresses = kinds_among(programs)
        self._kinds = np.array([addresses.index(program.address) for program in programs])

    def laid_out(self, is_fused: bool) -> tuple[np.ndarray, DriverJob]:
        space = np.zeros((self._size + 2 * CACHE_LINE) // WORD, np.int64)[CACHE_LINE // WORD :]
        raw = space.view(np.uint8)
        written = raw.data
        written[: DriverJob.nbytes] = self._job
        for start, program in zip(self._starts, self._programs, strict=True):
            written[start : start + len(program.params)] = program.params
        space[self._offsets] += space.ctypes.data
        if is_fused:
            space[self._codes] = self._kinds
        return space, DriverJob(raw)

    def counts(self, space: np.ndarray) -> list[dict[str, int]]:
        return [
            {name: int(space[(start + offset) // WORD]) for name, offset in program.counters.items()}
            for start, program in zip(self._starts, self._programs, strict=True)
        ]


def seat_program(program: CompiledPolicy, chair: Chair) -> np.ndarray:
    """Allocates a strategy's parameters and memory outside a batch. The caller must keep the result alive."""
    margin, params = CACHE_LINE // WORD, len(program.params) // WORD
    space = np.zeros(2 * margin + params + program.memory_size // WORD, np.int64)[margin:]
    space[:params] = np.frombuffer(program.params, np.int64)
    chair.address, chair.memory_size = program.address, program.memory_size
    chair.params = space.ctypes.data
    chair.memory = chair.params + len(program.params)
    return space


@functools.lru_cache(maxsize=64)
def _driver(game: Game, recording: bool, checked: bool, has_clock: bool) -> Callable[..., int]:
    from montecard.sim.compiler.graph import compiled

    return compiled(driver.build_driver(game, recording, has_clock=has_clock), checked)


@dataclass(frozen=True)
class Match:
    """Rules, a compiled strategy for each player, and a seed, which together fix every game.

    Game `i` is seat rotation `i % rotations` of block (deal) `i // rotations`. `rotations` is 1 or the player count.
    `uncompiled` runs the rules as plain Python, for a traceback; `checked` adds bounds checks to built-in games.
    """

    rules: Rules
    programs: Sequence[CompiledPolicy]
    seed: int
    rotations: int
    uncompiled: bool = False
    checked: bool = False
    _replayed: list[int] = field(default_factory=lambda: [0], init=False, repr=False, compare=False)

    def play(
        self, first_game: int, games: int, events: Sequence[Event] = (), leads: bool = False, pace: Sequence[int] = ()
    ) -> Outcomes:
        """Plays games, recording at least the given kinds of event, and following the lead if asked. Thread-safe.

        With a `pace`, which has the ticks that each action takes, it times them.
        """
        varied = pace if len(set(pace)) > 1 or self.rules.game.resolve else ()  # an even pace in turns needs no clock
        if events or leads or varied:
            outcomes = self._recorded(first_game, games, events, leads, varied)
        else:
            outcomes = self._plain(first_game, games)
        if pace and not varied:
            outcomes = replace(outcomes, ticks=pace[0] * outcomes.metric("decisions"))
        if users := self.users:
            done = self._replayed[0]
            count = min(max(FIRST_REPLAYED - done, games // ONE_REPLAYED_IN * (done < MOST_REPLAYED)), games)
            self._replayed[0] += count
            again = self._attempt(first_game, count, events, leads, 0)[0].rows if count else outcomes.rows[:0]
            for place in np.flatnonzero((again != outcomes.rows[:count]).any(axis=1)):
                message = msg(
                    "game {first_game} went otherwise when it was played again with the same seed, so no "
                    "figure could be repeated. Look in {users} for luck that is not from rng or the state's "
                    "streams, and for anything that is remembered outside memory or the state"
                )
                raise refusal("faulty_game", message, first_game=first_game + place, users=" and ".join(users))
        return outcomes

    @functools.cached_property
    def users(self) -> list[str]:
        """The names of the users' code in the match that might take luck from elsewhere."""
        users = [program.written_by_user for program in self.programs if program.written_by_user]
        return [*dict.fromkeys(users), *[self.rules.game.spec] * (self.rules.game.uncompiled and not self.uncompiled)]

    def _recorded(self, first: int, games: int, events: Sequence[Event], leads: bool, pace: Sequence[int]) -> Outcomes:
        capacity = 128 * games + 4096 if events else 0
        while True:
            outcomes, needed = self._attempt(first, games, events, leads, capacity, pace=pace)
            if needed <= capacity:
                return outcomes
            capacity = needed

    @functools.cached_property
    def fusion(self) -> Fusion | None:
        return None if self.uncompiled or self.checked else fusion_for(self.rules, self.programs)

    @functools.cached_property
    def _memory(self) -> BatchMemory:
        return BatchMemory(self.rules, self.programs, self.seed, self.rotations)

    def _plain(self, first: int, games: int) -> Outcomes:
        fusion = self.fusion
        if fusion and fusion.drive and (outcomes := self._fused(fusion.drive, first, games)):
            return outcomes
        usual = self._attempt(first, games, (), False, 0)[0]

        def agrees(drive: Callable[..., int]) -> bool:
            tried = self._fused(drive, first, min(games, GAMES_COMPARED))
            return tried is not None and np.array_equal(tried.rows, usual.rows[:GAMES_COMPARED])

        if fusion:
            fusion.consider(usual.rows, self.rotations, agrees)
        return usual

    def _fused(self, drive: Callable[..., int], first: int, games: int) -> Outcomes | None:
        """Plays a batch with a fused driver. Returns None on failure, as only the usual driver can assign blame."""
        try:
            return self._attempt(first, games, (), False, 0, drive)[0]
        except PlayError:
            return None

    def _attempt(
        self,
        first: int,
        games: int,
        events: Sequence[Event],
        leads: bool,
        room: int,
        fused: Any = None,
        pace: Sequence[int] = (),
    ) -> tuple[Outcomes, int]:
        game = self.rules.game
        space, job = self._memory.laid_out(bool(fused))
        job.first_game, trace = first, np.empty((room, ROW_WIDTH), np.int32)
        if events:
            job.trace.wanted = events[0].code if len(events) == 1 else EVERY_EVENT
            job.trace.rows, job.trace.capacity = trace.ctypes.data, room
        rows = np.empty((games, driver.GAME_METRICS + len(game.metrics) + self.rules.players), np.int64)
        by_action, ticks = np.array(pace, np.int64), np.zeros(games if pace else 0, np.int64)
        if pace:
            job.pace, job.ticks = by_action.ctypes.data, ticks.ctypes.data

        try:
            lead_rows = np.empty((game.step_limit + 2 if leads else 0, 2), np.int64)
            self._drive(job, rows, lead_rows, bool(events) or leads, fused)
        except PlayError as error:
            error.trace = trace[: job.trace.count]
            raise
        written = job.trace.count if events else 0
        return Outcomes(self.rules, rows, trace[:written], self._memory.counts(space), ticks), written

    def _drive(self, job: DriverJob, rows: np.ndarray, leads: np.ndarray, recording: bool, fused: Any) -> None:
        game = self.rules.game
        is_uneven = len(set(game.seconds.values())) > 1 or bool(game.resolve)
        has_clock = bool(job.pace) or (is_uneven and not recording)  # as `run` will need it
        if fused:
            drive = fused
        elif self.uncompiled:
            drive = driver.build_driver(game, recording, has_clock=has_clock)
        else:
            drive = _driver(game, recording, self.checked or game.is_checked, has_clock)
            drive(address_of(job), rows[:0], leads)  # so that a failure to compile is not blamed on a game
        try:
            with under_way(job, self.programs):
                status = drive(address_of(job), rows, leads)
        except Exception as error:
            cause = f"{type(error).__name__}: {error}"
            message = msg("the rules of {game} failed in game {game2} ({cause})")
            raise PlayError(tr(message, game=game.name, game2=job.game, cause=cause), job.game) from error
        if status == driver.ENDLESS:
            message = msg("game {game} had not ended after {step_limit:,} decisions, the limit")
            raise PlayError(tr(message, game=job.game, step_limit=game.step_limit), job.game)
        if status == driver.BAD_MOVE:
            what = "failed" if job.move == FAILED else f"made the illegal move {job.move}"
            message = tr("the strategy in seat {seat} {what} in game {game}", seat=job.seat, what=what, game=job.game)
            raise PlayError(message, job.game, job.seat, job.player)


@contextmanager
def under_way(job: DriverJob, programs: Sequence[CompiledPolicy]) -> Iterator[None]:
    """Lets `stuck` watch a job within the block. The job's `deciding` is an index into `programs`."""
    _under_way[job] = programs, time.monotonic()
    try:
        yield
    finally:
        del _under_way[job]


def stuck() -> list[str]:
    """One message for each user's strategy that seems stuck on a single move, to be shown after Ctrl-C."""

    def decisions() -> dict[Any, str]:
        return {
            (job.game, job.deciding, id(job)): programs[job.deciding % MAX_PLAYERS].written_by_user
            for job, (programs, began) in list(_under_way.items())
            if job.deciding and time.monotonic() - began > STUCK_SECONDS
        }

    if before := decisions():
        time.sleep(WATCHED_SECONDS)
    names = {name: key[0] for key, name in decisions().items() if name and key in before}
    return [
        tr("{name} had not finished one move in game {game}: it may loop for ever.", name=name, game=game)
        for name, game in names.items()
    ]
