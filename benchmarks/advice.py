"""How long `advise` takes among `crowd`, and whether a review finds a blunder that was planted in a game."""

import itertools
import random
import tempfile
import time
from pathlib import Path
from typing import Any

import montecard
from benchmarks.measure import report
from montecard.analyses.advice.aims import read_aim
from montecard.analyses.advice.move_racing import RacingRound, legal_moves
from montecard.analyses.advice.rollouts import DecisionPoint, RolloutTask
from montecard.analyses.experiment.setup import Setup, set_up
from montecard.sim.engine.driver import Workplace
from montecard.sim.engine.match import seat_program
from montecard.sim.model.position import Position
from montecard.sim.notation.files import write_record
from montecard.sim.parallel.runner import Played
from montecard.strategies.lookahead.chains import WINDOW
from montecard.strategies.lookahead.rollouts import ask_chair, start_afresh

TABLE = ["master", "crowd"]
CORES = 2
POSITIONS = {
    "to challenge": "hand: chili 3, wasabi 9, pepper 10, spice wild\ndeclared: wasabi 7\npile: 4",
    "to play": "hand: chili 3, chili 8, wasabi 9, pepper 5, pepper 10, spice wild\ndeclared: wasabi 3\ndecide: play",
}
BLUNDER, BLUNDERS = 0.15, 20  # what one costs in chance of winning, at least; and how many are planted


def _half_width(figures: list[Any]) -> float:
    return 50 * max(each["high"] - each["low"] for each in figures)


def _timed(what: str, seconds: float, points: float, **question: Any) -> None:
    """Processor time over two cores stands for the wait, so that a busy machine does not spoil the figure."""
    montecard.advise("spicy", TABLE, **question, games=64, seed=0, jobs=1)
    began = time.process_time()
    result = montecard.advise("spicy", TABLE, **question, seed=1, jobs=CORES).to_dict()
    report(f"{what}: seconds on {CORES} cores", (time.process_time() - began) / CORES, ".1f", most=seconds)
    best = result["options"][:3]
    figures = (
        [each["loss"] for each in result["choices"]]
        if "choices" in result
        else best + [each["behind"] for each in best]
    )
    report("  to within so many points", _half_width(figures), ".2f", most=points)


def times(folder: Path) -> None:
    """Prints how long advice takes on a situation, on each position and on a record."""
    _timed("challenge when pile == 4", 10, 1, action="challenge", when="pile == 4")
    for name, text in POSITIONS.items():
        (folder / "position.txt").write_text(text, encoding="utf-8")
        _timed(f"a position, {name}", 5, 2, position=folder / "position.txt")
    montecard.replay("spicy", "crowd", seat=0, record=folder / "game.txt", seed=1)
    _timed("a review", 30, 4, record=folder / "game.txt")


def _racing_round(setup: Setup, view: Any, moves: list[int], stage: int, blocks: int) -> RacingRound:
    task = RolloutTask(setup, read_aim(setup.game, None), DecisionPoint((bytes(view),), (WINDOW,)), tuple(moves), stage)
    return RacingRound(task, played=Played(blocks, task(0, blocks)))


def _blunder(setup: Setup, position: Position, move: int) -> int | None:
    """The worst move, if it costs enough. It is picked, measured and reviewed in different worlds."""
    first = _racing_round(setup, position.view(), position.moves(), 1, 2)
    worst = first.ranked()[-1]
    if first.difference(move, worst).value < BLUNDER:
        return None
    second = _racing_round(setup, position.view(), [move, worst], 2, 16)
    return worst if second.difference(move, worst).value >= BLUNDER else None


def planted(setup: Setup, index: int) -> tuple[list[str], int, list[Any]] | None:
    """The record of a game in which seat 0 makes one blunder, that choice's number, and the view at each choice.

    None if there was no chance.
    """
    game, work, rng = setup.game, Workplace(), random.Random(index)
    spaces = [seat_program(program, chair) for program, chair in zip(setup.match.programs, work.seats, strict=False)]
    for chair in work.seats[: len(spaces)]:
        start_afresh(chair, rng.getrandbits(62))
    position, moves = Position(game, len(spaces), block=index), []
    views, number, earliest = [], 0, rng.randrange(20)
    while not position.over:
        move = ask_chair(work.seats[position.mover], position.view())
        if position.mover == 0 and len(position.moves()) > 1:
            views.append(position.view())
            if not number and len(views) > earliest and (blunder := _blunder(setup, position, move)) is not None:
                move, number = blunder, len(views)
        moves.append(move)
        position.play(move)
    if not number:
        return None
    return write_record(Position(game, len(spaces), block=index), moves, 0, (0, index)), number, views


def _loss_again(setup: Setup, view: Any, choice: Any) -> float:
    """What a reviewed choice cost, in many fresh worlds."""
    named = {setup.game.name_move(view, move): move for move in legal_moves(setup.game, view)}
    moves = [named[choice["other"]], named[choice["name"]]]
    return _racing_round(setup, view, moves, 3, 200).difference(*moves).value


def blunders(folder: Path, name: str = "spicy", count: int = BLUNDERS, worlds: int | None = None) -> None:
    """Prints how often a review puts a planted blunder first.

    `master` makes mistakes of its own among `crowd`, so one that comes before the blunder may really cost more.
    """
    setup, path, found, outdone = set_up(name, TABLE, 4, {}, 2), folder / "planted.txt", 0, 0
    games = filter(None, (planted(setup, index) for index in itertools.count()))
    for lines, number, views in itertools.islice(games, count):
        path.write_text("\n".join(lines), encoding="utf-8")
        first, *_ = choices = montecard.advise(name, TABLE, record=path, games=worlds, seed=1).to_dict()["choices"]
        own = next(each for each in choices if each["number"] == number)
        found += own is first
        for what, each in [("planted", own)] + [("  MISSED, for", first)] * (own is not first):
            report(f"  {what} {each['name']}, not {each['other']}: points lost", 100 * each["loss"]["value"], ".1f")
        if own is not first:
            blunder, rival = (_loss_again(setup, views[each["number"] - 1], each) for each in (own, first))
            report("    measured again, that costs more than the blunder by", 100 * (rival - blunder), ".1f")
            outdone += rival > blunder
    report(f"{name}: of {count} planted blunders, first in their review", found, "d", least=-(-9 * count // 10))
    report("  of the others, rightly not first", outdone, "d")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        times(Path(folder))
        blunders(Path(folder))
