"""What results of several kinds have: figures with intervals, and the conditions under which they hold."""

from typing import Any, NotRequired, TypedDict

Values = dict[str, Any]  # by name, the values of rules or settings, which may be of any type that users give


class Interval(TypedDict):
    """The ends of a 95% interval. They are None if there were too few games."""

    low: float | None
    high: float | None


class Figure(Interval):
    """An estimate with its interval. `value` is None if its denominator was 0."""

    value: float | None


class MeasureInfo(TypedDict):
    """What a figure measures."""

    name: str
    label: str
    percent: bool
    share: bool  # whether it is a win rate, and so has a fair share
    per_share: NotRequired[bool]  # whether player counts are compared in multiples of the fair share
    metric: NotRequired[str]  # the game's metric that it reads
    is_named: NotRequired[bool]  # whether the label is the user's own


class Firing(TypedDict):
    """How often one text rule decided a move."""

    player: str
    rule: str
    count: int
    per_game: float


class FileRead(TypedDict):
    """The rows and columns of a user's CSV file or workbook that a result rests on."""

    file: str
    rows: int
    columns: list[str]
    option: NotRequired[str]


class GameNaming(TypedDict):
    """Which game a result is about, and where the display names of its words are found."""

    game: str
    house_rules_of: NotRequired[str]
    teams: NotRequired[list[int]]  # by seat, the first seat of its team: all 0 in a cooperative game
    display_names: NotRequired[dict[str, dict[str, Any]]]
    descriptions: NotRequired[dict[str, dict[str, str]]]  # by kind and name, what a user's game says of its own words


class GameConditions(GameNaming):
    """The game, rules and seed for which a result holds."""

    game_title: str
    rules_version: int
    rules: Values
    changed_rules: Values
    stand_ins: dict[str, str]  # by option, why its value is a guess
    seed: int
    untrained: NotRequired[dict[str, dict[str, list[Any]]]]  # by learned player and rule, the values new to it
    twins: NotRequired[bool]  # whether two networks took turns, so that each interval covers the figures of both
    files_read: NotRequired[list[FileRead]]
    flawed_players: NotRequired[dict[str, str]]  # those whose training is unfinished or has failed
    pace: NotRequired[dict[str, float]]  # by action, the seconds on which any minutes rest
    parameters: NotRequired[dict[str, dict[str, float]]]  # by player, the values of its text rules' parameters


class Conditions(GameConditions):
    """The conditions of a result at one player count."""

    player_count: int


class SharedConditions(GameConditions):
    """The conditions of a result that may span several player counts."""

    player_count: int | list[int]


class Answered(TypedDict):
    """Whether a question was interrupted, and the command that asks it again."""

    partial: bool
    command: str


class Spent(TypedDict):
    """The games and the time that a result took."""

    games: int
    seconds: float  # of play alone, without start-up or compiling


class Sampled(Spent):
    """The games behind some intervals, and their confidence."""

    confidence: float
