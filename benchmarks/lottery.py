"""A game of rare, large outcomes whose means are known exactly, for the calibration of verdicts.

Each player keeps a sure point, or gambles for `prize` points at one in `odds`. The table's jackpot has the same prize
and odds. With `doubling` it then doubles, again and again, with a chance of a fifth each time: 4/3 as much on average.
"""

from collections.abc import Callable
from typing import Any

from montecard.kit import (
    OVER,
    Action,
    BaseState,
    BaseView,
    Event,
    Game,
    Record,
    Switch,
    Whole,
    below,
    branch,
    nested,
    whole,
    wholes,
)

KEEP, GAMBLE = range(2)
PAYOUT = Event("payout", "the jackpot is paid", {"seat": "to whom", "size": "how much"}, lambda event, seat: None)


class Metrics(Record):
    jackpot: int = whole("what the jackpot paid")
    takings: int = whole("the jackpot, and a die from 0 to 9")
    stake: int = whole("the prize")


class State(BaseState):
    view: BaseView = nested(BaseView)
    metrics: Metrics = nested(Metrics)
    points: Any = wholes(4)
    odds: int = whole()
    doubling: int = whole()
    shuffle: int = whole()


def prepare(state: State, rules: Any) -> None:
    state.metrics.stake, state.odds = rules["prize"], rules["odds"]
    state.doubling, state.shuffle = rules["doubling"], rules["shuffle"]


def start(state: State) -> None:
    branch(state.cards, state.shuffle)
    if below(state.cards, state.odds) == 0:
        state.metrics.jackpot = state.metrics.stake
        while state.doubling and state.metrics.jackpot < 2**29 and below(state.cards, 5) == 0:
            state.metrics.jackpot *= 2
        PAYOUT.emit(state, seat=below(state.cards, state.view.players), size=state.metrics.jackpot)
    state.metrics.takings = state.metrics.jackpot + below(state.cards, 10)


def legal_moves(view: BaseView, moves: Any) -> int:
    moves[0], moves[1] = KEEP, GAMBLE
    return 2


def apply(state: State, move: int) -> None:
    won = below(state.cards, state.odds) == 0
    state.points[state.mover] = 1 if move == KEEP else state.metrics.stake * won
    state.mover = state.mover + 1 if state.mover + 1 < state.view.players else OVER


def score(state: State, scores: Any) -> None:
    for seat in range(state.view.players):
        scores[seat] = state.points[seat]


def only(move: int) -> Callable[[BaseView, Any], int]:
    def listed(view: BaseView, moves: Any) -> int:
        moves[0] = move
        return 1

    return listed


LOTTERY = Game(
    name="lottery",
    title="Lottery",
    doc="",
    version=1,
    players=range(2, 5),
    usual_players=2,
    state=State,
    max_moves=2,
    length="takings",
    options=[
        Whole("prize", "", 1000, 1, 10**6),
        Whole("odds", "", 2000, 1, 10**7),
        Switch("doubling", ""),
        Whole("shuffle", "changes the luck, and nothing else", 0, 0, 100),
    ],
    prepare=prepare,
    start=start,
    observe=lambda state, seat: None,
    legal_moves=legal_moves,
    apply=apply,
    score=score,
    name_move=lambda view, move: ("keep", "gamble")[move],
    actions=[Action("keep", "", only(KEEP)), Action("gamble", "", only(GAMBLE))],
    events=[PAYOUT],
)
