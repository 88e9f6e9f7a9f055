"""Plays several matches that differ only in their first player with the forking driver, and lays out its memory."""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from montecard.sim.compiler.lazy import address_once
from montecard.sim.engine import driver, forking
from montecard.sim.engine.driver import Chair
from montecard.sim.engine.forking import NO_SEAT, Branch, FieldCounter, ForkJob, Passenger, SharedParams
from montecard.sim.engine.match import CACHE_LINE, Outcomes, under_way
from montecard.sim.kernel.records import WORD, AnyRecord, Record, address_of
from montecard.sim.kernel.streams import Stream
from montecard.sim.model.events import EVERY_EVENT, NO_EVENT, ROW_WIDTH, Event
from montecard.sim.model.game import Game
from montecard.sim.model.parts import BaseView
from montecard.sim.model.programs import CompiledPolicy, Nothing, layered
from montecard.sim.model.rules import Rules

# `layered` keeps track of where a counter lies, so the address that a shared base needs travels as one.
_ANSWER = "the shared answer"


class Forked(NamedTuple):
    """One line-up's games. Two games of a batch have the same number in `leaves` only if all their moves were alike."""

    outcomes: Outcomes
    leaves: np.ndarray


def shared(base: CompiledPolicy) -> CompiledPolicy:
    """A base that is asked only once at each decision, for all the programs of some `Forks` that are laid over it.

    Each must ask it exactly once at every decision, with the real view, and before it draws any random number.
    """
    address = address_once(forking.ask_shared, BaseView, SharedParams, Nothing, Stream)
    top = CompiledPolicy(address, bytes(SharedParams()), 0, {_ANSWER: SharedParams.layout["answer"].offset})
    return layered(top, 0, base, memories=0)


def _counters(program: CompiledPolicy) -> dict[str, int]:
    return {name: offset for name, offset in program.counters.items() if name != _ANSWER}


class _Arena:
    """The pattern of a block of memory whose parts hold one another's addresses. Each batch gets a copy of it."""

    def __init__(self) -> None:
        self.size = 0
        self._contents: list[tuple[int, bytes | Record]] = []
        self._pointers: dict[int, int] = {}  # from the offset of a word to that of what it points to

    def room(self, size: int, content: bytes | Record = b"") -> int:
        """Sets so many bytes aside, and returns their offset."""
        self._contents.append((self.size, content))
        self.size += size
        return self.size - size

    def records(self, layout: type[AnyRecord], count: int) -> list[tuple[AnyRecord, int]]:
        """Some new records in a row, each with its offset. They may be filled in until the first copy is made."""
        return [(record := layout(), self.room(layout.nbytes, record)) for _ in range(count)]

    def point(self, word: int, target: int) -> None:
        self._pointers[word] = target

    def link(self, layout: type[Record], offset: int, **targets: int) -> None:
        """Makes some fields of the record at an offset point to other offsets."""
        for name, target in targets.items():
            self.point(offset + layout.layout[name].offset, target)

    @functools.cached_property
    def _pattern(self) -> tuple[np.ndarray, np.ndarray]:
        words, pointers = np.zeros(self.size // WORD, np.int64), np.array([*self._pointers]) // WORD
        for offset, content in self._contents:
            data = np.frombuffer(bytes(content), np.int64)
            words[offset // WORD :][: len(data)] = data
        words[pointers] = [*self._pointers.values()]
        return words, pointers

    def copy(self) -> np.ndarray:
        """The memory for one batch, on cache lines that no other thread writes."""
        (words, pointers), margin = self._pattern, CACHE_LINE // WORD
        space = np.empty(len(words) + 2 * margin, np.int64)[margin:-margin]
        space[:] = words
        space[pointers] += space.ctypes.data
        return space


@functools.lru_cache(maxsize=64)
def _driver(game: Game, recording: bool) -> Callable[..., int]:
    from montecard.sim.compiler.graph import compiled

    return compiled(forking.build_forking_driver(game, recording), game.is_checked)


@dataclass(frozen=True)
class Forks:
    """Matches with the same rules, seed and `field`, which is every player but the first, and an entrant each.

    Where all seats are `alike` to the rules and to the field, all rotations of a deal start as one game. An entrant may
    then be None, for one more player of the field: its match has one game a block. `shared_size` is the size of the
    memory of a base that the programs have `shared`.
    """

    rules: Rules
    entrants: Sequence[CompiledPolicy | None]
    field: Sequence[CompiledPolicy]
    seed: int
    alike: bool
    shared_size: int | None = None

    @functools.cached_property
    def _rotations(self) -> list[int]:
        return [self.rules.players if entrant else 1 for entrant in self.entrants]

    @functools.cached_property
    def _layout(self) -> tuple[_Arena, list[int]]:
        """The pattern of a batch's memory, which starts with its job, and the offset of each entrant's parameters."""
        arena, game, players = _Arena(), self.rules.game, self.rules.players
        ((job, _),), answer = arena.records(ForkJob, 1), ForkJob.layout["answer"].offset
        job.seed, job.rotations, job.roots = self.seed, players, 1 if self.alike else players
        job.step_limit, job.prepared, job.trace.wanted = game.step_limit, address_of(self.rules.prepared), NO_EVENT

        def parameters(program: CompiledPolicy) -> int:
            offset = arena.room(len(program.params), program.params)
            if _ANSWER in program.counters:
                arena.point(offset + program.counters[_ANSWER], answer)
            return offset

        def seat(chair: Chair, offset: int, program: CompiledPolicy, params: int) -> None:
            chair.address, chair.memory_size = program.address, program.memory_size
            arena.link(Chair, offset, params=params, memory=arena.room(program.memory_size))

        own_params = [parameters(entrant) if entrant else 0 for entrant in self.entrants]
        games = [(turn, number) for turn in range(players) for number, own in enumerate(self._rotations) if turn < own]
        passengers = arena.records(Passenger, len(games))
        for (own, offset), (turn, number) in zip(passengers, games, strict=True):
            own.line_up, own.rotation, own.rows_per_block = number, NO_SEAT, sum(self._rotations)
            own.row = sum(self._rotations[:number]) + turn
            if entrant := self.entrants[number]:
                own.rotation = turn
                seat(own.chair, offset, entrant, own_params[number])

        field = {**({0: self.field[0]} if self.alike else {}), **dict(enumerate(self.field, 1))}
        params, first_counter = {player: parameters(program) for player, program in field.items()}, arena.size
        for player, program in field.items():
            for number, place in enumerate(_counters(program).values()):
                ((counter, offset),) = arena.records(FieldCounter, 1)
                counter.player, counter.number, job.counter_count = player, number, job.counter_count + 1
                arena.link(FieldCounter, offset, address=params[player] + place)

        branch = arena.room(Branch.nbytes + game.recording_state.nbytes)
        arena.link(ForkJob, 0, passengers=passengers[0][1], counters=first_counter, branch=branch)
        arena.link(ForkJob, 0, counts=arena.room(job.counter_count * WORD))
        for player, program in field.items():
            seat(job.players[player], ForkJob.layout["players"].offset + player * Chair.nbytes, program, params[player])
        job.shared_size, job.position_mask = players * (self.shared_size or 0), -(self.shared_size is not None)
        arena.link(forking.SharedAnswer, answer, memories=arena.room(job.shared_size))
        job.branch_size = arena.size - branch
        return arena, own_params

    def play(
        self, first_block: int, blocks: int, events: Sequence[Event] = (), leads: bool = False
    ) -> list[Forked] | None:
        """Each match's games, as `Match.play` gives them. None if any failed: only a Match can lay the blame."""
        game, passengers, (arena, own_params) = self.rules.game, sum(self._rotations), self._layout
        drive, room = _driver(game, bool(events) or leads), (128 * passengers * blocks + 4096) * bool(events)
        programs = [*filter(None, self.entrants), *self.field]
        rows = np.empty(
            (passengers * blocks, driver.GAME_METRICS + len(game.metrics) + self.rules.players + 1), np.int64
        )
        order, lead_rows = np.empty(passengers, np.int64), np.empty(((game.step_limit + 2) * leads, 2), np.int64)
        while True:
            space, (path, trace) = arena.copy(), np.empty((2, room, ROW_WIDTH), np.int32)
            job = ForkJob(space.view(np.uint8))
            waiting = np.empty(passengers * job.branch_size // WORD, np.int64)
            counts = np.zeros((len(self.entrants), self.rules.players, job.counter_count), np.int64)
            job.first_block, job.blocks, job.waiting = first_block, blocks, waiting.ctypes.data
            if events:
                job.trace.wanted = events[0].code if len(events) == 1 else EVERY_EVENT
                job.trace.rows, job.trace.capacity = path.ctypes.data, room
            try:
                with under_way(job, [max(programs, key=lambda each: bool(each.written_by_user))]):
                    if drive(address_of(job), order, rows, lead_rows, trace, counts) != driver.FINISHED:
                        return None
            except Exception:
                return None
            if job.events <= room:
                break
            room = job.events

        found, by_block = list[Forked](), rows.reshape(blocks, passengers, rows.shape[1])
        for number, (entrant, rotations) in enumerate(zip(self.entrants, self._rotations, strict=True)):
            first = sum(self._rotations[:number])
            own = by_block[:, first : first + rotations]
            fired = [
                dict(zip(_counters(program), values.tolist(), strict=False))
                for program, values in zip([entrant or self.field[0], *self.field], counts[number], strict=True)
            ]
            if entrant:
                fired[0] = {
                    name: int(space[(own_params[number] + at) // WORD]) for name, at in _counters(entrant).items()
                }
            games = np.ascontiguousarray(own[:, :, :-1]).reshape(-1, rows.shape[1] - 1)
            told = _events_of(trace[: job.events], first, rotations, passengers)
            found.append(Forked(Outcomes(self.rules, games, told, fired), own[:, :, -1]))
        return found


def _events_of(trace: np.ndarray, first: int, rotations: int, passengers: int) -> np.ndarray:
    """The events of one match, whose games are so many from place `first` in each block, in the order of its games."""
    if not len(trace):
        return trace
    block, turn = np.divmod(trace[:, 1] - first, passengers)
    places = np.flatnonzero((turn < rotations) & (block >= 0))
    games = block[places] * rotations + turn[places]
    order = np.argsort(games, kind="stable")
    own = trace[places[order]]
    own[:, 1] = games[order]
    return own
