"""The result of `claim`, and its verdicts."""

from typing import Literal, NotRequired, TypedDict

from montecard.analyses.results.shared import Answered, Firing, Interval, Sampled, SharedConditions, Values

SUPPORTED, REFUTED, EQUAL = "supported", "refuted", "no practical difference"
UNDECIDED, DEPENDS = "undecided", "depends"
SELDOM = 0.1  # of the games: advice that changes a move in fewer seldom arises


class Effect(Interval):
    """What a claim is about, with its interval: a quantity, or the difference between two sides."""

    estimate: float | None


class JudgedEffect(Effect):
    """An effect with its verdict. `value` and `baseline` are each side's own level."""

    verdict: str
    value: float | None
    baseline: float | None
    games: int


class WhenApplies(JudgedEffect):
    """The effect in the `parted` games, in which the two strategies made a different move."""

    too_rare: bool  # whether fewer than 30 games parted
    parted: int


class ClubAverage(Effect):
    """The effect averaged over all the simulated groups (clubs) that `fit` matched to a user's noted games."""

    spread: float  # between the clubs, as a standard deviation
    depends: bool


class TwinEffects(TypedDict):
    """The effect with each of two independently trained players, and whether the verdict depends on which."""

    low: float
    high: float
    depends: bool


class TwinsApart(TypedDict):
    """What a claim's row has if its twin players gave clearly different effects."""

    twins: NotRequired[TwinEffects]


class BestReading(TypedDict):
    """What a claim's row has if one reading of its advice did better than leaving the choice to chance."""

    reading: NotRequired[str]  # the rule that picked among the moves that the advice left open


class CurvePoint(TypedDict):
    """The effect when the opponents have one `level` of a trait, which shows as a `share` of some habit."""

    level: float
    share: float | None
    estimate: float
    low: float
    high: float


class Crossing(Effect):
    """Where a claim turns true or false. A claim that is not shown to turn may have a range in which it is settled."""

    settled_from: NotRequired[float | None]
    settled_to: NotRequired[float | None]


class TurningPoint(Crossing):
    """How a claim's effect varies with a trait of the opponents."""

    trait: str
    meaning: str
    habit: str  # a clause about what can be counted at a table, if anything can
    traits: list[str]
    matters: bool
    status: str  # turns, steady or unclear
    holds: str | None  # above or below the estimate; everywhere, nowhere, no practical difference; in part, not in part
    turns_again: NotRequired[bool]
    share: Crossing  # in shares of the habit, and not in levels
    curve: list[CurvePoint]
    games: int  # beyond the claim's own
    by_average: bool  # whether inner levels are from games whose opponents only average them


class ClaimRow(JudgedEffect, TwinsApart, BestReading):
    """A claim against one field at one player count."""

    against: str
    players: int
    margin: float
    on_edge: bool | None  # whether the effect sits on the margin
    never_applied: bool | None
    never_seen: bool | None
    never_varied: bool | None
    blocks: int
    blocks_differed: int | None
    clubs: ClubAverage | None
    applies: float | None  # the share of games in which a move is changed
    when_applies: WhenApplies | None
    turning_point: TurningPoint | None


def seldom_arises(row: ClaimRow) -> bool:
    """Whether a row shows no practical difference where the two strategies seldom make a different move."""
    is_same = row["blocks_differed"] == 0 and row["low"] == row["high"]  # as the strategies are known to be
    return row["verdict"] == EQUAL and row["applies"] is not None and row["applies"] < SELDOM and not is_same


def twins_disagree(row: ClaimRow) -> bool:
    """Whether a row has no verdict because none holds for both of two independently trained players."""
    return "twins" in row and row["twins"]["depends"]


class ClaimSides(TypedDict):
    """What a claim compares: two strategies, two sets of rules, two games, or nothing."""

    strategy: str
    beats: str | None
    versus_rules: Values
    versus_game: dict[str, str] | None  # the labels of `own` and `other`
    lower_is_better: bool
    is_advice: bool | None


class ClaimResult(ClaimSides, SharedConditions, Sampled, Answered):
    """The result of `claim`."""

    kind: Literal["claim"]
    verdict: str
    depends_on: list[str]  # field, players, club or training
    metric: str
    is_rate: bool
    above: float | None
    below: float | None
    margin: float  # the least of the fields'
    fields: list[ClaimRow]
    firings: list[Firing]
