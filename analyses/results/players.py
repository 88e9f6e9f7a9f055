"""The results that hand back a player: those of `exploit`, `guide`, `learn` and `fit`."""

from typing import Literal, NotRequired, TypedDict

from montecard.analyses.results import shared
from montecard.analyses.results.play import RunResult
from montecard.analyses.results.shared import Answered, Conditions, Figure, Sampled, SharedConditions
from montecard.analyses.results.tuning import SpaceConditions


class SearchAccount(Sampled):
    """What a search for a reply aimed at, and how much it tried."""

    metric: shared.MeasureInfo
    lower_is_better: bool
    tried: int
    partial: bool


class ReplyResult(Conditions, SearchAccount):
    """What `exploit` and `guide` share. `check` and the figures are None if Ctrl-C came before the final check."""

    against: str
    start: str
    strategy: str
    check: RunResult | None  # on fresh seeds, with the reply first
    start_figure: Figure | None
    gain: Figure | None
    command: str


class ExploitResult(ReplyResult):
    """The result of `exploit`."""

    kind: Literal["exploit"]
    reply_figure: Figure | None
    path: list[str]  # the reply after each improvement, before it was pruned
    untried: int  # changes that the last full round had no budget for
    budget: int
    learn_command: str | None


class GuideTest(TypedDict):
    """One condition of a guide's rule."""

    feature: str
    sign: str
    value: float
    label: str | None
    narrows: bool  # whether it can tell the action's moves apart


class GuidePreference(TypedDict):
    """A feature by which a guide's rule picks among moves."""

    feature: str
    lowest: bool


class GuideRule(TypedDict):
    """One rule of a guide, and what is lost without it."""

    text: str
    action: str
    decision: int  # the same for actions that are ever legal together
    has_rivals: bool
    mode: str
    tests: list[GuideTest]
    prefer: list[GuidePreference]
    worth: Figure | None


class GuideGain(TypedDict):
    """What a guide gains against one field."""

    field: str
    guide_figure: Figure
    start_figure: Figure
    gain: Figure


class GuideResult(ReplyResult):
    """The result of `guide`."""

    kind: Literal["guide"]
    practice: str
    teacher: str
    meanings: dict[str, str]
    advice: list[GuideRule]
    guide_figure: Figure | None
    teacher_figure: Figure | None
    gap_closed: Figure | None  # the gain over the teacher's; None unless the teacher is clearly ahead of the start
    elsewhere: list[GuideGain]  # against other fields, on a quarter of the games
    budget: int | None


class LearningPoint(Figure):
    """A learner's figure against one field, after so many games of training."""

    field: str
    games: int


class OneLineCheck(TypedDict):
    """The best one-line rule that was found, and what it gains over a trained player at that player's own table."""

    strategy: str
    gain: Figure
    is_stronger: bool


class LearnResult(SpaceConditions, shared.Spent, Answered):
    """The result of `learn`."""

    kind: Literal["learn"]
    strategy: str
    against: list[str]
    start: str | None
    metric: str
    budget: int
    curve: list[LearningPoint]
    curve_players: int
    finished: bool
    field: str
    score_sign: int
    check: RunResult | None
    one_line: NotRequired[OneLineCheck | None]


class FittedDial(shared.Interval):
    """The fitted mean of one parameter (dial) of a group's players, beside that parameter's range in `crowd`."""

    name: str
    about: str
    estimate: float
    crowd_low: float
    crowd_high: float
    state: str  # fixed, narrowed, open or misfit


class FittedMetric(TypedDict):
    """A metric's mean in the user's noted games, and in the simulated groups that were saved."""

    players: int
    metric: str
    games: int
    observed: float
    observed_low: float
    observed_high: float
    simulated: float
    agrees: bool


class FitResult(SharedConditions, Sampled, Answered):
    """The result of `fit`."""

    kind: Literal["fit"]
    results: str  # the file of notes
    noted_games: int
    ignored_columns: list[str]
    players_assumed: bool
    strategy: str
    clubs: int
    fits: bool
    fit_chance: float
    dials: list[FittedDial]
    metrics: list[FittedMetric]
    check: RunResult
