"""The result of `balance`. docs/your-game.md defines its figures."""

from typing import Literal, NotRequired, TypedDict

from montecard.analyses.results.play import SeatRow
from montecard.analyses.results.shared import Answered, Figure, GameConditions, Interval, Sampled, SharedConditions


class BalanceFlag(Figure):
    """A figure that has passed its threshold, or is near it, at some player counts. It is the one `at` the worst."""

    code: str
    subject: str  # the card, seat, plan, move or ending, if it is about one
    threshold: float
    is_close: bool  # if not, it is near only since its interval is wide
    players: list[int]
    at: int


class CardRow(Interval):
    """What a card gains over the others: `worth` in the chance of winning, and `score` in the final score.

    With a `column`, it stands for all cards that have the value `name` there.
    """

    name: str
    column: str
    worth: float
    score: Figure
    win_rate: Figure  # of the seats that had it, counted once for each copy
    pick_rate: float | None  # of the choices at which it was on offer
    pick_number: float | None


class Yardstick(TypedDict):
    """A built-in game's figures for skill and the deal, as multiples of the fair share."""

    game: str
    title: str
    players: int
    among_random: Figure
    among_ordinary: Figure
    deal: Figure


class SkillFigures(TypedDict):
    """The strong player's wins among others, and the wins that come with a winning deal, in fair shares.

    A cooperative game has the win rates of whole `teams` instead.
    """

    among_random: Figure | None
    among_ordinary: Figure | None
    deal: Figure | None
    teams: dict[str, Figure]
    yardsticks: list[Yardstick]


class DecisionFigures(TypedDict):
    """One strong player's decisions in a game, those with a choice, and those that the win rests on."""

    made: float
    choices: float
    matter: Figure
    cost: Figure  # in the chance of winning, of one move at random


class Usage(Figure):
    """The share of strong players' games with an ending, or with a move, of those in which it was on offer."""

    name: str
    kind: str  # action, move or ending


class SimplePlan(TypedDict):
    """The best one-line rule that was found. `reach` is how far it gets from random play to the strong player's."""

    strategy: str
    win_rate: Figure
    random_win_rate: Figure
    strong_win_rate: Figure
    reach: Figure
    order: NotRequired[list[str]]  # the cards, the most wanted first, if the plan goes by their order


class BalanceFigures(TypedDict):
    """The balance of a game at one player count."""

    players: int
    fair_share: float | None
    flags: list[BalanceFlag]
    near: list[BalanceFlag]
    measures: dict[str, Figure]
    minutes_range: list[float]  # within which eight games in ten end
    seats: list[SeatRow]
    strong_seats: list[SeatRow]
    skill: SkillFigures
    decisions: DecisionFigures
    usage: list[Usage]
    plan: SimplePlan | None
    cards: list[CardRow]
    card_groups: list[CardRow]


class BalanceChange(Figure):
    """A measure or a card's worth, less that in the other version. Its interval allows for all those at its count."""

    players: int
    kind: str  # measure or card
    name: str
    before: Figure
    after: Figure


class OtherVersion(GameConditions):
    """The version of the game that is compared with."""

    spec: str
    flags: list[BalanceFlag]
    changes: list[BalanceChange]


class BalanceResult(SharedConditions, BalanceFigures, Sampled, Answered):
    """The result of `balance`. With several player counts, `flags` and `near` cover all, and the rest is one's."""

    kind: Literal["balance"]
    strategy: str
    stronger: str
    card_basis: str | None  # taken or dealt
    tune_command: str  # that would even the cards out, if their sheet has one column of figures to change
    thresholds: dict[str, float]
    versus: OtherVersion | None
    by_players: NotRequired[list["BalanceResult"]]
