"""The results of `check` and `games`."""

from typing import Any, Literal, NotRequired, TypedDict, final

from montecard.analyses.results.shared import Answered, Values


class CheckRow(TypedDict):
    """One check. A failed one has the `players` and `rules` at which it failed."""

    check: str
    about: str
    status: str  # passed, failed or skipped
    detail: str
    players: int | None
    rules: Values
    waits_for: NotRequired[str]
    is_needless: NotRequired[bool]  # it was skipped since the game has nothing that could fail it


class CheckResult(Answered):
    """The result of `check`."""

    kind: Literal["check"]
    game: str
    game_title: str
    passed: bool
    checks: list[CheckRow]
    table_count: int
    refused_tables: int
    games: int
    games_walked: int
    seed: int


class Documented(TypedDict):
    """The name of something in a game, such as an action or a metric, with its description."""

    name: str
    about: str


class GameSummary(Documented):
    """A game in one line."""

    title: str
    least_players: int
    most_players: int
    usual_players: int
    rules_version: int


class OptionLimits(TypedDict):
    """The type of an option, and the values that it accepts."""

    type: str  # whole, switch, choice, names, handicap or figures
    low: NotRequired[int]
    high: NotRequired[int]
    most: NotRequired[int]
    choices: NotRequired[list[str]]
    lengths: NotRequired[list[int]]


class OptionInfo(Documented, OptionLimits):
    """An option for --rule: `default` and `allowed` in words, and then the same as data."""

    default: str
    allowed: str
    stand_in: str
    defaults: list[Values]  # a `value` for each count of `players`


class ParameterInfo(Documented):
    """A strategy's parameter, with the values that its author gave."""

    default: Any
    low: Any
    high: Any


class StrategyInfo(Documented):
    """A strategy for -p."""

    parameters: list[ParameterInfo]


class WordInfo(Documented):
    """A word for text rules, and the actions with which it can be used. A feature also has its named `values`."""

    actions: list[str]
    values: NotRequired[list[str]]


class EventInfo(Documented):
    """An event, and the meaning of each of its fields."""

    fields: dict[str, str]


@final
class GameList(TypedDict):
    """The result of `games`."""

    kind: Literal["games"]
    games: list[GameSummary]


@final
class GameDescription(GameSummary):
    """The result of `games NAME`."""

    kind: Literal["games"]
    options: list[OptionInfo]
    strategies: list[StrategyInfo]
    actions: list[Documented]
    features: list[WordInfo]
    seats: list[WordInfo]
    facts: list[WordInfo]
    metrics: list[Documented]
    events: list[EventInfo]
    view: list[Documented]
