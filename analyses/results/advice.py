"""The results of `advise`: on a kind of situation, on a position, or on a record."""

from typing import Literal, NotRequired, TypedDict

from montecard.analyses.results.shared import Answered, Figure, MeasureInfo, Sampled, SharedConditions


class AdviceMetric(MeasureInfo):
    """What advice is judged by. `sign` is -1 where less is better."""

    sign: int


class AdviceBase(SharedConditions, Sampled, Answered):
    """What all results of `advise` have. The first of `players` is the one who is advised."""

    kind: Literal["advise"]
    players: list[str]
    metric: AdviceMetric
    situations: int


class OptionName(TypedDict):
    """The name of a choice. A choice that picks within a `group` of moves also has the parts of its name."""

    action: str
    name: str
    group: NotRequired[str]
    is_outside: NotRequired[bool]  # whether its moves are those that fail the condition after --when
    test: NotRequired[str]  # the condition that its moves meet, under --split
    move: NotRequired[str]
    feature: NotRequired[str]
    lowest: NotRequired[bool]


class OptionRow(OptionName, Figure):
    """A choice's figure, and its difference from the best choice."""

    behind: Figure


class SituationOption(OptionRow):
    """A choice in a kind of situation, with the shares of situations in which it is `possible` and `chosen`."""

    gain: Figure  # over the usual choice
    possible: float
    chosen: float


class FeatureBin(TypedDict):
    """A range of a feature's values, and their `mean` over the situations in it."""

    name: str
    least: float
    most: float
    mean: float | None


class FeatureAxis(TypedDict):
    """A feature after --by, and its bins."""

    name: str
    is_named: bool
    bins: list[FeatureBin]


class CellOption(Figure):
    """A choice within one cell, and its gain over the baseline."""

    name: str
    gain: Figure
    offered: int | None


class SituationCell(TypedDict):
    """The situations in one bin of each feature, with their choices, best first."""

    bins: list[int]
    situations: int
    is_clear: bool
    clear_action: str | None
    options: list[CellOption]


class SituationResult(AdviceBase):
    """Advice on a kind of situation. One that never arose has no options, and lacks the last two keys."""

    subject: Literal["situation"]
    action: str
    when: str
    per_game: Figure | None  # how often one player meets it
    usual: Figure | None
    options: list[SituationOption]
    is_clear: bool  # whether the best option clearly beats every other that it meets
    by: list[FeatureAxis]
    baseline: str | None  # the option that the cells' gains are over; None for the usual choice
    cells: list[SituationCell]
    where_both_offered: NotRequired[bool]
    shortlisted: NotRequired[list[str]]  # the actions of which only the best moves are listed


class MoveOption(OptionRow):
    """A move in a position, and the number of determinizations (`worlds`) in which it was played out."""

    worlds: int
    told: NotRequired[str]  # the move by its card, where its name has only a place


class WorldsInfo(TypedDict):
    """The count of determinizations, their effective sample size, and how well they fit the play so far."""

    count: int
    effective: int
    are_few: bool
    moves_weighed: int
    unexplained: float
    fit_badly: bool


class TurningLine(TypedDict):
    """A line that a position left out, with which another move comes ahead."""

    key: str
    line: str
    name: str
    gain: Figure


class PositionResult(AdviceBase):
    """Advice on one position."""

    subject: Literal["position"]
    seat: int
    options: list[MoveOption]
    is_clear: bool
    worlds: WorldsInfo
    assumed: dict[str, str | None]  # the lines that were filled in; None for one that was drawn afresh
    turning_lines: list[TurningLine]


class JudgedChoice(Figure):
    """One choice in a record, and its `loss` against the best `other` move."""

    number: int
    line: int
    text: str
    action: str
    name: str
    other: str
    told: NotRequired[str]  # these two name the moves by their cards
    other_told: NotRequired[str]
    other_value: Figure
    loss: Figure  # below 0 if the move was the best
    is_mistake: bool
    horizon: int | None  # the decisions after which its rollouts were stopped, if they were
    worlds: WorldsInfo


class ReviewResult(AdviceBase):
    """The review of a record, costliest choice first. `options` are those of that choice."""

    subject: Literal["record"]
    seat: int
    choices: list[JudgedChoice]
    options: list[MoveOption]
    can_weigh: bool
    not_judged: list[int]  # the lines of the choices for which no hidden cards fit the play


AdviceResult = SituationResult | PositionResult | ReviewResult
