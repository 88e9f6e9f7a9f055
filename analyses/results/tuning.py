"""The results of `sweep` and `tune`."""

from typing import Any, Literal, NotRequired, TypedDict

from montecard.analyses.results.balance import CardRow
from montecard.analyses.results.play import RunFigures, RunResult
from montecard.analyses.results.shared import Answered, Figure, MeasureInfo, Sampled, SharedConditions, Spent, Values


class Varied(TypedDict):
    """A setting after --vary, with the user's values."""

    name: str
    kind: str  # rule, parameter, placeholder, players or game
    values: list[Any]


class SpaceConditions(SharedConditions):
    """The conditions of a result in which settings vary."""

    strategies: list[str]
    varied: list[Varied]
    adapts: bool


class MeasuresInfo(TypedDict):
    """What is measured, and the two players of the skill gap."""

    measures: list[MeasureInfo]
    stronger: str | None
    weaker: str | None


class SkippedPoint(TypedDict):
    """A point that cannot be played."""

    values: Values
    reason: str


class SweepRow(RunFigures):
    """One point of a sweep. Its `changes` are its differences from the row at index `baseline`."""

    values: Values
    is_usual: bool  # whether it has the usual value of every setting, all of which are rules
    measures: dict[str, Figure]
    baseline: int
    changes: dict[str, Figure]


class Extremes(TypedDict):
    """The indices of the rows that may be highest and lowest in a measure, at one player count or over all."""

    measure: str
    players: int | None
    differ: bool
    highest: list[int]
    lowest: list[int]


# A switch's main effect, or its interaction `with` another. That key is a keyword, which a class cannot declare.
_With = TypedDict("_With", {"with": str})


class SwitchEffect(Figure, _With):
    """What switching a rule on does to a measure. For an interaction, the key `with` names the other switch."""

    players: int
    measure: str
    switch: str


class DoNothing(TypedDict):
    """The first player without the rules or parameters that vary. `gains` are those of the best point over it."""

    players: int
    strategy: str
    measures: dict[str, Figure]
    gains: dict[str, Figure]


class SweepResult(SpaceConditions, MeasuresInfo, Sampled, Answered):
    """The result of `sweep`."""

    kind: Literal["sweep"]
    rows: list[SweepRow]
    extremes: list[Extremes]
    do_nothing: list[DoNothing]
    effects: list[SwitchEffect]
    training_noise: dict[str, float | None]  # by measure, how far it differs between twin players
    skipped: list[SkippedPoint]


class TriedPoint(TypedDict):
    """One choice of settings, with its figures from the search."""

    values: Values
    games: int
    measures: dict[str, Figure]


class RequirementRow(TypedDict):
    """Whether a requirement is met. None is too close to call."""

    requirement: str
    met: bool | None


class PassedOver(TriedPoint):
    """A choice that serves the aim better than the pick, and is not known to meet the requirements."""

    requirements: list[RequirementRow]
    reaches: bool


class CellChange(TypedDict):
    """A cell of the card sheet that a tuning changes."""

    card: str
    column: str
    before: int
    after: int


class EvenedCards(TypedDict):
    """The cards' worths with the sheet as it was and as it is picked. `gain` is how much their spread shrinks."""

    changes: list[CellChange]
    before: list[CardRow]
    after: list[CardRow]
    spread_before: Figure
    gain: Figure
    sheet: str | None  # where the new one was saved
    command: str  # that compares the two


class TunedPick(Spent):
    """A tuning's answer for one player count. The last three keys are absent if `outcome` is "unchecked"."""

    players: int
    best: Values
    strategy: str
    outcome: str
    target: float | None  # the first of the `targets`
    targets: dict[str, float]  # by measure
    teams: dict[str, Figure]  # in a cooperative game, the win rate of a beginner, an ordinary and a strong team
    check: RunResult | None
    checks: list[RunResult]  # one for each field
    measures: dict[str, Figure]
    requirements: list[RequirementRow]
    precision: float | None  # the most by which another value could still be better
    lead: float | None
    training_noise: float | None
    as_good: int
    runners_up: list[TriedPoint]
    tried: list[TriedPoint]
    at_edge: list[str]
    do_nothing: DoNothing | None
    cards: EvenedCards | None
    commands: NotRequired[list[str]]
    others_may_meet: NotRequired[bool]
    passed_over: NotRequired[list[PassedOver]]


class TuneResult(SpaceConditions, MeasuresInfo, Sampled, Answered):
    """The result of `tune`. `best` and `check` are those of the usual player count."""

    kind: Literal["tune"]
    against: list[str]
    aim: str  # target, minimize or maximize
    lowest_wins: bool | None
    method: str  # race, cma or steer
    best: Values
    check: RunResult | None
    answers: list[TunedPick]
    skipped: list[SkippedPoint]
