"""The game loop (driver), which plays any game with any compiled strategies and writes one result row a game."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from montecard.sim.engine.clock import clock_of, no_clock
from montecard.sim.kernel.bits import count_bits, either, has_bit, lowest_bit, rarely
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import (
    Record,
    Row,
    address_of,
    blank,
    copy_record,
    many,
    nested,
    record_at,
    record_type,
    scratch,
    small,
    whole,
    wholes,
    zero_bytes,
)
from montecard.sim.kernel.streams import Stream, below, open_stream, subkey
from montecard.sim.model.deals import FIRST_SEAT_STREAM, SEATING_STREAM, block_key, open_table_streams
from montecard.sim.model.events import Trace
from montecard.sim.model.game import Game
from montecard.sim.model.parts import MAX_PLAYERS, OVER
from montecard.sim.model.programs import call_program

# The columns of a row: these, the common metrics, the lead metrics, the game's metrics, then each seat's score.
SEATING, WINNERS, DECISIONS, TIES, MARGIN, LEAD_CHANGES, HALF_TIME_LEADS, COMEBACKS, GAME_METRICS = range(9)
SEATING_BITS = 4

FINISHED, BAD_MOVE, ENDLESS = range(3)
NOBODY = MAX_PLAYERS


class Chair(Record):
    """One player's compiled strategy: the addresses of its code, parameters and memory, and its random stream."""

    address: int = whole()
    params: int = whole()
    memory: int = whole()
    memory_size: int = whole()
    rng: Stream = nested(Stream)
    padding: Row = wholes(2, "to a power of two, for a quick index")


class DriverJob(Record):
    """The game loop's input (seed, first game and players), and its report of progress and of any bad move."""

    seed: int = whole()
    rotations: int = whole("games in a block")
    first_game: int = whole()
    step_limit: int = whole()
    prepared: int = whole("the address of the state that each game starts from")
    players: Sequence[Chair] = many(Chair, MAX_PLAYERS)
    trace: Trace = nested(Trace)
    pace: int = whole("if the games are timed, the address of each action's ticks")
    ticks: int = whole("and the address of each game's total")

    game: int = whole("the index of the game being played")
    deciding: int = whole("in a watched game: the player, plus MAX_PLAYERS times the steps that are left")
    seat: int = whole("who made a bad move")
    player: int = whole()
    move: int = whole()


class Workplace(Record):
    """The driver's working memory for one game."""

    seats: Sequence[Chair] = many(Chair, MAX_PLAYERS)
    seating: Row = small(MAX_PLAYERS, "the block's random seating, before rotation")
    scores: Row = wholes(MAX_PLAYERS)
    clock: int = whole("the game's length when the lead was last looked at")
    leads: int = whole("entries in the list of leads")


@kernel
def draw_seating(job: DriverJob, work: Workplace, players: int, key: int) -> None:
    """Shuffles the players once for a block (the games that rotate one seating), unless seats are fixed."""
    stream = blank(Stream)
    open_stream(stream, subkey(key, SEATING_STREAM))
    for player in range(players):
        place = below(stream, player + 1) if job.rotations > 1 else player
        work.seating[player] = work.seating[place]
        work.seating[place] = player


@kernel
def take_seats(job: DriverJob, work: Workplace, state: Any, rotation: int, key: int) -> int:
    """Seats the players, with empty memories, and returns the seating packed into one number."""
    players, packed = state.view.players, 0
    for seat in range(players):
        player = work.seating[seat + rotation - either(seat + rotation >= players, players, 0)]
        chair = work.seats[seat]
        copy_record(chair, job.players[player])
        open_stream(chair.rng, subkey(key, FIRST_SEAT_STREAM + seat))
        if chair.memory_size:
            zero_bytes(chair.memory, chair.memory_size)
        state.seating[seat] = player
        packed |= player << SEATING_BITS * seat
    return packed


@kernel
def _margin(scores: Row, players: int, winners: int, sign: int) -> int:
    winner, best_other = lowest_bit(winners), -(2**62)
    for seat in range(players):
        best_other = max(best_other, either(seat == winner, best_other, sign * scores[seat]))
    return either(count_bits(winners) == 1 and players > 1, sign * scores[winner] - best_other, 0)


def _margin_of(game: Game) -> Callable[[Row, int, int, int], int]:
    """The kernel `_margin`, which in a game of teams is between the teams' totals."""
    add_up, captains = game.sides.add_up, game.sides.captains

    @kernel
    def between_teams(scores: Row, players: int, winners: int, sign: int) -> int:
        totals, best_other = blank(Workplace).scores, -(2**62)
        add_up(players, scores, totals)
        for seat in range(players):
            best_other = max(best_other, either(has_bit(winners, seat), best_other, sign * totals[seat]))
        is_clear = count_bits(winners & captains) == 1 and count_bits(winners) < players
        return sign * totals[lowest_bit(winners)] - best_other if is_clear else 0

    return between_teams if game.has_teams else _margin


@kernel
def _note_lead(work: Workplace, leads: np.ndarray, leaders: int) -> None:
    leader = lowest_bit(leaders) if count_bits(leaders) == 1 else NOBODY
    if work.leads == 0 or leads[work.leads - 1, 1] != leader:
        leads[work.leads, 0], leads[work.leads, 1] = work.clock, leader
        work.leads += 1


@kernel
def _write_leads(work: Workplace, leads: np.ndarray, winners: int, row: np.ndarray) -> None:
    changes, last, at_half_time = 0, NOBODY, NOBODY
    for entry in range(work.leads):
        leader = leads[entry, 1]
        if 2 * leads[entry, 0] <= work.clock:
            at_half_time = leader
        if leader != NOBODY:
            changes += last != NOBODY and leader != last
            last = leader
    row[LEAD_CHANGES] = changes
    row[HALF_TIME_LEADS] = at_half_time != NOBODY
    row[COMEBACKS] = at_half_time != NOBODY and not has_bit(winners, at_half_time)


def _metric_values(game: Game) -> type[Any]:
    return record_type("MetricValues", {"values": wholes(len(game.metrics))})


def recorders(game: Game, recording: bool) -> tuple[Callable[..., None], ...]:
    """Three kernels that a recording driver runs before a game, after each move, and at the end."""
    metrics = _metric_values(game)
    score, best_scores, length = game.score, game.best_scores, list(game.metrics).index(game.length)
    leaders = 0 if game.is_cooperative else game.sides.captains  # a team leads in its captain's name

    @kernel
    def nothing(job: DriverJob, work: Workplace, state: Any, leads: np.ndarray, row: np.ndarray) -> None:
        pass

    @kernel
    def before(job: DriverJob, work: Workplace, state: Any, leads: np.ndarray, row: np.ndarray) -> None:
        copy_record(state.trace, job.trace)
        state.trace.game = job.game - job.first_game
        work.clock = work.leads = 0

    @kernel
    def after_move(job: DriverJob, work: Workplace, state: Any, leads: np.ndarray, row: np.ndarray) -> None:
        job.trace.count = state.trace.count
        clock = record_at(metrics, address_of(state.metrics)).values[length]
        if len(leads) and clock != work.clock and state.mover != OVER:
            work.clock = clock
            score(state, work.scores)
            _note_lead(work, leads, best_scores(state, work.scores) & leaders)

    @kernel
    def at_end(job: DriverJob, work: Workplace, state: Any, leads: np.ndarray, row: np.ndarray) -> None:
        if len(leads):
            work.clock = row[GAME_METRICS + length]
            _note_lead(work, leads, row[WINNERS] & leaders)
            _write_leads(work, leads, row[WINNERS], row)

    return (before, after_move, at_end) if recording else (nothing, nothing, nothing)


def _opener(game: Game, prepared: np.ndarray | None) -> tuple[Any, Callable[[DriverJob, Any], None]]:
    """Returns the state's allocator, and a kernel that resets the state from the job or the constant `prepared`."""
    plain_state = game.state

    @kernel
    def from_job(job: DriverJob, state: Any) -> None:
        copy_record(state, record_at(plain_state, job.prepared))

    @kernel
    def from_constants(job: DriverJob, state: Any) -> None:
        copy_record(state, record_at(plain_state, constants.ctypes.data))

    constants: Any = prepared
    # A zone reaches its state by address, so that state cannot be taken apart.
    return (blank, from_job) if prepared is None else (blank if game.zoning else scratch, from_constants)


def outcome_writer(game: Game) -> Callable[[Workplace, Any, np.ndarray], None]:
    """The kernel `write_outcome(work, state, row)`, which notes a finished game's winners, metrics and scores."""
    score, winning_seats, sign = game.score, game.winning_seats, game.score_sign
    metric_count, metrics = len(game.metrics), _metric_values(game)
    captains, margin = game.sides.captains, _margin_of(game)

    @kernel
    def write_outcome(work: Workplace, state: Any, row: np.ndarray) -> None:
        score(state, work.scores)
        winners = winning_seats(state, work.scores)
        row[WINNERS], row[TIES] = winners, count_bits(winners & captains) > 1
        row[MARGIN] = margin(work.scores, state.view.players, winners, sign)
        row[LEAD_CHANGES] = row[HALF_TIME_LEADS] = row[COMEBACKS] = 0
        values = record_at(metrics, address_of(state.metrics)).values
        for metric in range(metric_count):
            row[GAME_METRICS + metric] = values[metric]
        for seat in range(state.view.players):
            row[GAME_METRICS + metric_count + seat] = work.scores[seat]

    return write_outcome


def build_driver(
    game: Game,
    recording: bool,
    choose: Any = call_program,
    prepared: np.ndarray | None = None,
    watched: bool = True,
    has_clock: bool = False,
) -> Callable[[int, np.ndarray, np.ndarray], int]:
    """Builds the kernel `drive(job_address, rows, leads)`, which plays one game a row and returns a status.

    With `recording`, it logs events, and also who is ahead if `leads` has room for one entry for each decision. For a
    fused (specialised) driver, the strategies in `choose` and the starting state `prepared` are compiled in. One that
    `has_clock` can time the games.
    """
    time_move = clock_of(game) if has_clock else no_clock
    start, observe, apply, is_legal = game.start, game.observe, game.apply, game.allows
    layout, (new, reset) = game.recording_state if recording else game.state, _opener(game, prepared)
    write_outcome, (before, after_move, at_end) = outcome_writer(game), recorders(game, recording)

    def drive(job_address: int, rows: np.ndarray, leads: np.ndarray) -> int:
        job, work, state = record_at(DriverJob, job_address), blank(Workplace), new(layout)
        block, rotation = divmod(job.first_game, job.rotations)
        for place in range(len(rows)):
            row, key = rows[place], block_key(job.seed, block)
            job.game = job.first_game + place
            reset(job, state)
            if rotation == 0 or place == 0:
                draw_seating(job, work, state.view.players, key)
            row[SEATING] = take_seats(job, work, state, rotation, key)
            open_table_streams(state, key)
            before(job, work, state, leads, row)
            start(state)
            after_move(job, work, state, leads, row)

            steps_left = job.step_limit
            while state.mover != OVER:
                steps_left -= 1
                if rarely(steps_left < 0):
                    return ENDLESS
                seat = state.mover
                chair = work.seats[seat]
                state.view.seat = seat
                observe(state, seat)
                if watched:
                    job.deciding = steps_left * MAX_PLAYERS + state.seating[seat]
                move = choose(chair.address, state.view, chair.params, chair.memory, chair.rng)
                if rarely(not is_legal(state.view, move)):
                    job.seat, job.player, job.move = seat, state.seating[seat], move
                    return BAD_MOVE
                time_move(job, place, state.view, move)
                apply(state, move)
                after_move(job, work, state, leads, row)

            row[DECISIONS] = job.step_limit - steps_left
            write_outcome(work, state, row)
            at_end(job, work, state, leads, row)
            rotation += 1
            if rotation == job.rotations:
                block, rotation = block + 1, 0
        return FINISHED

    return drive
