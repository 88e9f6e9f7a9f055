"""The results of `run`, `events`, `replay` and `tournament`."""

from typing import Literal, NotRequired, TypedDict

from montecard.analyses.results.shared import Answered, Conditions, Figure, Firing, Sampled, Values


class WinRate(TypedDict):
    """A win rate with its interval."""

    win_rate: float
    win_low: float | None
    win_high: float | None


class WinsAndScore(WinRate):
    """A win rate and a mean score, each with its interval."""

    score: float
    score_low: float | None
    score_high: float | None


class SeatCount(TypedDict):
    """How many seats a player holds."""

    name: str
    count: int


class PlayerRow(SeatCount, WinsAndScore):
    """The figures of players who are alike, for each of the `count` seats that they hold."""

    strategy: str
    handicap: Values


class SeatRow(WinsAndScore):
    """The figures of one seat."""

    seat: int


class RunFigures(Conditions, Sampled):
    """The figures of one set-up, which a run and each point of a sweep have."""

    trained_on_demand: NotRequired[bool]
    blocks: int
    players: list[PlayerRow]
    seats: list[SeatRow]
    ahead: dict[str, list[list[int]]] | None  # for "players" and "seats", the pairs whose first is shown to win more
    metrics: dict[str, float]  # each one's mean for one game
    metric_intervals: dict[str, list[float | None]]
    firings: list[Firing]


class RunResult(RunFigures, Answered):
    """The result of `run`."""

    kind: Literal["run"]


class EventGroup(TypedDict):
    """The events that share their `values` of the fields after --by."""

    values: Values
    events: int
    per_game: Figure  # at the whole table
    means: dict[str, Figure]


class EventsResult(Conditions, Sampled, Answered):
    """The result of `events`."""

    kind: Literal["events"]
    event: str
    where: str | None
    by: list[str]
    mean: list[str]
    players: list[SeatCount]
    meanings: dict[str, str]
    rates: list[str]  # those of `mean` that lie between 0 and 1
    rows: list[EventGroup]
    firings: list[Firing]


class ReplaySeat(TypedDict):
    """How one seat ended a replayed game."""

    seat: int
    player: str
    score: int
    win_share: float


class ReplayResult(Conditions, Answered):
    """The result of `replay`."""

    kind: Literal["replay"]
    game_index: int
    seat: int | None
    lines: list[str]
    seats: list[ReplaySeat]
    metrics: dict[str, int]
    error: str | None


class RankRow(WinRate):
    """An entrant at mixed tables. Its true place is from `rank` to `worst_rank`."""

    name: str
    rank: int
    worst_rank: int
    score: float


class RankGap(TypedDict):
    """The difference between two entrants' win rates at mixed tables."""

    first: str
    second: str
    difference: float
    low: float | None
    high: float | None
    tie: bool


class PairingRow(TypedDict):
    """One entrant alone against a field of another. It has no figures if it was interrupted first."""

    strategy: str
    against: str
    win_rate: float | None
    win_low: float | None
    win_high: float | None
    standing: str  # against the fair share: above, below, even or unclear


class FieldStatus(TypedDict):
    """Whether a lone newcomer beats a field of one entrant."""

    name: str
    status: str  # beaten, unbeaten or undecided
    best_newcomer: str
    win_rate: float | None


class TournamentResult(Conditions, Sampled, Answered):
    """The result of `tournament`."""

    kind: Literal["tournament"]
    strategies: list[str]
    ranking: list[RankRow]
    differences: list[RankGap]
    mixed_tables: list[list[str]]
    pairings: list[PairingRow]
    fields: list[FieldStatus]
    unbeaten: list[str]
    cycles: list[list[str]]
    firings: list[Firing]
