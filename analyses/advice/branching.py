"""A game loop that copies the game wherever a situation arises, and plays each option out on the same random numbers.

Games are dealt and played just as in a run, so the hidden cards lie as the players' own moves imply.
"""

import functools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from montecard.analyses.advice import options as grouping
from montecard.analyses.advice.aims import KERNEL_ERRORS, Aim, outcome_of, why_stopped
from montecard.analyses.advice.options import LOWEST, MOST_BY, NAMED, OWN, GroupOption, Situation, group_place
from montecard.analyses.experiment.setup import Setup
from montecard.analyses.worth.probing import copy_seats
from montecard.sim.engine import driver
from montecard.sim.engine.driver import BAD_MOVE, ENDLESS, FINISHED, Chair, Workplace, draw_seating, take_seats
from montecard.sim.engine.match import seat_program
from montecard.sim.errors import PlayError
from montecard.sim.kernel.bits import has_bit
from montecard.sim.kernel.marks import kernel, outlined
from montecard.sim.kernel.records import WORD, address_of, blank, copy_bytes, copy_record, record_at, whole
from montecard.sim.kernel.streams import below, open_stream, random_bits, subkey
from montecard.sim.language import tr
from montecard.sim.model.deals import block_key, open_table_streams
from montecard.sim.model.game import Game
from montecard.sim.model.parts import OVER
from montecard.strategies.lookahead.rollouts import ask_chair, rollout_of
from montecard.strategies.text.interpreter import feature_reader
from montecard.strategies.text.vocabulary import actions_of, features_of

# A situation has a row for the move that the player made, and then one for each option on offer, WHICH being its place.
# An option that IS_CHOSEN picks that same move, and has no outcome. With no options, each legal move has a row.
BLOCK, IS_USUAL, ACTION, VALUE, WHICH, IS_CHOSEN, OUTCOME, CELL = range(8)
WIDTH = CELL + MOST_BY

SECOND_THOUGHTS = 12  # times that the player is asked again, for its own pick within a group
SORTING_STREAM = -2


class Branching(driver.DriverJob):
    """The branching driver's job, and its counts so far."""

    games: int = whole()
    advised: int = whole("the set of players whose situations count")
    is_score: int = whole()
    sorting: int = whole("its address")
    spare: int = whole("the address of room for all the memories, and then for one more")
    before: int = whole("the address of that last one")
    rows: int = whole("so far, also those for which there was no room")
    branches: int = whole("so far")
    decisions: int = whole("so far, outside the branches")


@kernel
def _note(job: Branching, rows: np.ndarray, sorting: Any, place: int, which: int, usual: int, outcome: int) -> None:
    """Writes a row. `place` and `usual` index the legal moves; `which` is -1 in a situation's first row."""
    if job.rows < len(rows):
        row, group = rows[job.rows], sorting.groups[place]
        row[BLOCK], row[IS_USUAL], row[OUTCOME] = job.game // job.rotations, which < 0, outcome
        row[ACTION], row[VALUE] = sorting.actions[group], sorting.values[group]
        row[WHICH], row[IS_CHOSEN] = which, place == usual
        for axis in range(MOST_BY):
            row[CELL + axis] = sorting.cell[axis]
    job.rows += 1


@kernel
def _place_within(sorting: Any, group: int, move: int) -> int:
    """The index of a move among the legal ones, or -1 if the move is not in that group."""
    for place in range(sorting.count):
        if sorting.moves[place] == move and sorting.groups[place] == group:
            return place
    return -1


@outlined
def _own_pick(job: Branching, view: Any, sorting: Any, chair: Chair, group: int) -> int:
    """The index of the move in a group that the player picks when asked again, or else of a random one in it."""
    pick, count = 0, 0
    for place in range(sorting.count):
        if sorting.groups[place] == group:
            count += 1
            pick = place if below(sorting.rng, count) == 0 else pick
    again = blank(Chair)
    copy_record(again, chair)
    again.memory = job.spare
    for _ in range(SECOND_THOUGHTS if count > 1 else 0):
        copy_bytes(again.memory, job.before, again.memory_size)
        open_stream(again.rng, random_bits(sorting.rng))
        own = _place_within(sorting, group, ask_chair(again, view))
        if own >= 0:
            return own
    return pick


def _build_picker(game: Game) -> Callable[..., int]:
    read = feature_reader(game)

    @outlined
    def pick(job: Branching, view: Any, sorting: Any, chair: Chair, option: np.ndarray) -> int:
        """The place of an option's move, or -1 if it is not on offer. The player's own pick wins any tie."""
        group, how, what = group_place(sorting, int(option[0]), option[1]), int(option[2]), int(option[3])
        if group == sorting.group_count:
            return -1
        if how == NAMED:
            return _place_within(sorting, group, what)
        if sorting.own_picks[group] < 0:
            sorting.own_picks[group] = _own_pick(job, view, sorting, chair, group)
        best, sign, ties = sorting.own_picks[group], -1 if how == LOWEST else 1, 0
        if how == OWN:
            return best
        most = sign * read(view, sorting.moves[best], what)
        for place in range(sorting.count):
            if sorting.groups[place] == group:
                value = sign * read(view, sorting.moves[place], what)
                ties = 1 if value > most else ties + (ties > 0 and value == most)
                if value >= most and ties > 0 and below(sorting.rng, ties) == 0:
                    best, most = place, value
        return best

    return pick


def _build_brancher(game: Game) -> Callable[..., int]:
    play_on, outcome, layout, pick = rollout_of(game), outcome_of(game), game.state, _build_picker(game)

    @outlined
    def branch_out(
        job: Branching, work: Workplace, state: Any, sorting: Any, move: int, options: np.ndarray, rows: np.ndarray
    ) -> int:
        """Plays out each option. The first row holds the seat until the real game gives its outcome."""
        seat, usual, twin, seats = state.mover, -1, blank(layout), blank(Workplace)
        for place in range(sorting.count):
            if sorting.moves[place] == move:
                usual = sorting.own_picks[sorting.groups[place]] = place
        _note(job, rows, sorting, max(usual, 0), -1, usual, seat)
        for place in range(0 if len(options) else sorting.count):
            _note(job, rows, sorting, place, sorting.moves[place], usual, 0)
        for which in range(len(options)):
            place = pick(job, state.view, sorting, work.seats[seat], options[which])
            if place < 0:
                continue
            if place != usual and not sorting.is_played[place]:
                copy_record(twin, state)
                copy_seats(seats, work, state.view.players, job.spare)
                status = play_on(twin, sorting.moves[place], seats, job.step_limit)
                if status != FINISHED:
                    job.player = twin.seating[twin.mover]
                    return status
                sorting.outcomes[place], sorting.is_played[place] = outcome(twin, seats.scores, seat, job.is_score), 1
                job.branches += 1
            _note(job, rows, sorting, place, which, usual, sorting.outcomes[place])
        return FINISHED

    return branch_out


def _build_driver(game: Game) -> Callable[[int, np.ndarray, np.ndarray], int]:
    start, observe, apply, is_legal = game.start, game.observe, game.apply, game.allows
    layout, sorting_layout = game.state, grouping.sorting_record(game)
    sort_moves, branch_out, outcome = grouping.sorter_of(game), _build_brancher(game), outcome_of(game)

    @kernel
    def play_game(
        job: Branching, work: Workplace, state: Any, sorting: Any, options: np.ndarray, rows: np.ndarray
    ) -> int:
        for _ in range(job.step_limit + 1):
            seat = state.mover
            if seat == OVER:
                return FINISHED
            chair, state.view.seat = work.seats[seat], seat
            observe(state, seat)
            arises = has_bit(job.advised, state.seating[seat]) and sort_moves(state.view, sorting)
            if arises:
                copy_bytes(job.before, chair.memory, chair.memory_size)
            move = ask_chair(chair, state.view)
            if not is_legal(state.view, move):
                job.player = state.seating[seat]
                return BAD_MOVE
            status = branch_out(job, work, state, sorting, move, options, rows) if arises else FINISHED
            if status != FINISHED:
                return status
            apply(state, move)
            job.decisions += 1
        return ENDLESS

    def drive(job_address: int, options: np.ndarray, rows: np.ndarray) -> int:
        job, work, state = record_at(Branching, job_address), blank(Workplace), blank(layout)
        sorting = record_at(sorting_layout, job.sorting)
        for index in range(job.first_game, job.first_game + job.games):
            job.game, first_row = index, job.rows
            key, rotation = block_key(job.seed, index // job.rotations), index % job.rotations
            copy_record(state, record_at(layout, job.prepared))
            draw_seating(job, work, state.view.players, key)
            take_seats(job, work, state, rotation, key)
            open_table_streams(state, key)
            open_stream(sorting.rng, subkey(subkey(key, SORTING_STREAM), rotation))
            start(state)
            status = play_game(job, work, state, sorting, options, rows)
            if status != FINISHED:
                return status
            for place in range(first_row, min(job.rows, len(rows))):
                if rows[place, IS_USUAL]:
                    rows[place, OUTCOME] = outcome(state, work.scores, int(rows[place, OUTCOME]), job.is_score)
        return FINISHED

    return drive


@functools.lru_cache(maxsize=64)
def _driver(game: Game) -> Callable[[int, np.ndarray, np.ndarray], int]:
    from montecard.sim.compiler.graph import compiled

    return compiled(_build_driver(game), checked=game.is_checked)


def advised_players(setup: Setup) -> int:
    """The number of players whose situations count: all if they are alike, and otherwise only the first."""
    return len(setup.players) if setup.games_per_block == 1 else 1


def branches(
    setup: Setup, situation: Situation, aim: Aim, options: Sequence[GroupOption], first_block: int, blocks: int
) -> tuple[np.ndarray, int, int]:
    """Plays some blocks. Returns their rows, the count of branches played out, and that of the games' decisions."""
    game, job, sorting = setup.game, Branching(), grouping.sorting_record(setup.game)()
    if game.is_checked:
        setup.play(0, 0)  # it explains a game that does not compile
    rule = np.frombuffer(situation.encoded(game), np.int64).copy()
    sorting.rule, sorting.rule_size = rule.ctypes.data, rule.nbytes
    sorting.action, sorting.splits[:] = list(actions_of(game)).index(situation.action), situation.splits
    sorting.by[:] = [*map(features_of(game).number, situation.by), *[-1] * MOST_BY][:MOST_BY]

    programs = setup.match.programs
    spaces = [seat_program(program, chair) for program, chair in zip(programs, job.players, strict=False)]
    memories = sum(program.memory_size for program in programs)
    spaces.append(np.zeros(2 * memories // WORD + 1, np.int64))
    job.spare, job.before = spaces[-1].ctypes.data, spaces[-1].ctypes.data + memories
    job.seed, job.rotations, job.step_limit = setup.seed, setup.games_per_block, game.step_limit
    job.first_game, job.games = first_block * job.rotations, blocks * job.rotations
    job.prepared, job.sorting = address_of(setup.rules.prepared), address_of(sorting)
    job.advised, job.is_score = (1 << advised_players(setup)) - 1, aim.is_score

    drive, wanted, room = _driver(game), np.array(options, float).reshape(-1, 4), 256 * job.games + 4096
    while True:
        rows, job.rows, job.branches, job.decisions = np.empty((room, WIDTH)), 0, 0, 0
        try:
            status = drive(address_of(job), wanted, rows)
        except KERNEL_ERRORS as error:
            raise _failure(setup, job, None, error) from error
        if status != FINISHED:
            raise _failure(setup, job, status, None)
        if job.rows <= room:
            return rows[: job.rows], job.branches, job.decisions
        room = job.rows


def _failure(setup: Setup, job: Branching, status: int | None, error: Exception | None) -> PlayError:
    setup.play(job.game, 1)  # if the game itself fails, this says why
    if isinstance(error, ZeroDivisionError):
        message = tr('--when or the rules divided by zero. Test first, as in "hand > 0 and pile / hand > 1"')
        return PlayError(message, job.game)
    return PlayError(why_stopped(setup, status, job.player, error), job.game)
