"""The type of each command's result: the JSON that `--json` prints, `--out` stores and a report presents.

That of `study` is here, since it holds results of the other kinds.
A key that an earlier version did not store may be None: see `upgrade`.
"""

from typing import Generic, Literal, NotRequired, TypedDict, TypeVar

from montecard.analyses.results.advice import AdviceResult, SituationResult
from montecard.analyses.results.balance import BalanceResult
from montecard.analyses.results.claim import ClaimResult
from montecard.analyses.results.inspection import CheckResult, GameDescription, GameList
from montecard.analyses.results.play import EventsResult, ReplayResult, RunResult, TournamentResult
from montecard.analyses.results.players import ExploitResult, FitResult, GuideResult, LearnResult
from montecard.analyses.results.shared import Answered, Sampled, SharedConditions, Spent, Values
from montecard.analyses.results.tuning import SweepResult, TuneResult

OneCount = TypeVar("OneCount", RunResult, EventsResult, TournamentResult, SituationResult)


class ByPlayers(SharedConditions, Sampled, Answered, Generic[OneCount]):
    """The result of a command that is about one table, when it is given several player counts."""

    kind: Literal["run", "events", "tournament", "advise"]
    by_players: list[OneCount]


EntryResult = (
    RunResult | EventsResult | ClaimResult | TournamentResult | SweepResult | TuneResult | ExploitResult | ByPlayers
)


class VerdictChange(TypedDict):
    """What a row's verdict `was` under the usual rules, and whether it stands under others."""

    was: str | None
    standing: str  # holds, close call, changes or undecided


class Variation(TypedDict):
    """A claim played again under other rules, with a comparison for each of its rows."""

    rules: Values
    result: ClaimResult
    compared: list[VerdictChange]


class PlayedVersion(TypedDict):
    """An entry's result for one choice of the values after `each`."""

    values: Values
    result: EntryResult
    variations: list[Variation]


class EntryHeading(TypedDict):
    """What a study's file says of an entry."""

    id: str
    title: str
    notes: list[str]
    decides: bool
    is_footnote: bool
    featured: bool
    charts: int


class AnsweredEntry(EntryHeading):
    """One analysis of a study, in all its versions."""

    kind: str
    versions: list[PlayedVersion]
    complete: bool
    verdict: str


class QuestionHeading(TypedDict):
    """What a study's file says of a question. For an entry that stands alone, `is_question` is False."""

    id: str
    title: str
    source: str
    needs: str  # of its tests, to hold at a table: all, any, or nothing
    cannot_decide: str
    notes: list[str]
    is_question: bool
    featured: NotRequired[bool]


class AnsweredQuestion(QuestionHeading):
    """A question of a study, with its verdict and its entries."""

    verdict: str
    entries: list[AnsweredEntry]


class StudyResult(Spent, Answered):
    """The result of `study`."""

    kind: Literal["study"]
    title: str
    notes: list[str]
    questions: list[AnsweredQuestion]
    questions_left: int
    quick: bool
    seed: int


# All of these have conditions.
PlayedResult = EntryResult | AdviceResult | BalanceResult | GuideResult | LearnResult | FitResult | ReplayResult
AnyResult = PlayedResult | StudyResult | CheckResult | GameList | GameDescription
