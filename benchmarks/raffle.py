"""A game in which one piece of advice has an exactly known effect, for the calibration of verdicts.

Each player is meek or bold, and then a winner is drawn. A lone bold player wins more than the fair share by `edge`
hundredths of the usual margin, which is a twenty-fifth of that share. Each seat's draw is independent of the others',
so that playing the same deals saves no games.
"""

from typing import Any

from benchmarks.lottery import legal_moves, only
from montecard.kit import OVER, Action, BaseState, BaseView, Game, Record, Whole, below, branch, nested, whole

MEEK, BOLD = range(2)
TICKETS = 2500  # for each player


class Metrics(Record):
    bold: int = whole("players who were bold")


class State(BaseState):
    view: BaseView = nested(BaseView)
    metrics: Metrics = nested(Metrics)
    edge: int = whole()
    winner: int = whole("until the draw, the last seat that was bold")


def prepare(state: State, rules: Any) -> None:
    state.edge = rules["edge"]


def apply(state: State, move: int) -> None:
    players = state.view.players
    if move == BOLD:
        state.metrics.bold, state.winner = state.metrics.bold + 1, state.mover
    state.mover = state.mover + 1 if state.mover + 1 < players else OVER
    if state.mover == OVER:
        branch(state.cards, state.winner)
        if below(state.cards, TICKETS * players) >= TICKETS + state.edge * (state.metrics.bold == 1):
            state.winner = (state.winner + 1 + below(state.cards, players - 1)) % players


def score(state: State, scores: Any) -> None:
    for seat in range(state.view.players):
        scores[seat] = seat == state.winner


RAFFLE = Game(
    name="raffle",
    title="Raffle",
    doc="",
    version=1,
    players=range(2, 7),
    usual_players=4,
    state=State,
    max_moves=2,
    length="bold",
    options=[Whole("edge", "", 0, -TICKETS, TICKETS)],
    prepare=prepare,
    start=lambda state: None,
    observe=lambda state, seat: None,
    legal_moves=legal_moves,
    apply=apply,
    score=score,
    name_move=lambda view, move: ("meek", "bold")[move],
    actions=[Action("meek", "", only(MEEK)), Action("bold", "", only(BOLD))],
)
