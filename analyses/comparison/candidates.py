"""The candidates that sweeps and searches compare: each is a choice of settings, with the games played for it."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any, Generic, TypeVar

from montecard.analyses.commands import SweepRequest
from montecard.analyses.comparison.batch_means import BatchMeans, BatchMeansTask
from montecard.analyses.comparison.measures import CARD_SPREAD, Measure, SeatAdvantage
from montecard.analyses.experiment.setup import Setup, player_from
from montecard.analyses.play.run import run_result
from montecard.analyses.results.play import RunResult
from montecard.analyses.results.shared import Figure, Spent, Values
from montecard.analyses.results.tuning import DoNothing, MeasuresInfo
from montecard.analyses.stats.blocks import columns_of
from montecard.analyses.stats.intervals import ConfidenceInterval, Estimate, average
from montecard.analyses.stats.sampling import BlockSample, Goals, extend
from montecard.analyses.worth.cards import CardTask, CardWorths, games_per_deal
from montecard.analyses.worth.totals import Totals
from montecard.sim.errors import refusal
from montecard.sim.model.game import Game
from montecard.sim.parallel.runner import Runner
from montecard.strategies.built_in import strategies_of
from montecard.strategies.crowd.draws import with_ranges
from montecard.strategies.crowd.person import CROWD, person_policy, spread_of
from montecard.strategies.crowd.ranges import at_lows
from montecard.strategies.learned.policy import strongest
from montecard.strategies.spec import Player

STRONGER, WEAKER = "expert", "casual"
BEGINNER_SKILL = 0.25  # half that of `crowd`, on average
Label = TypeVar("Label")


@dataclass(frozen=True)
class MeasureSet:
    """The measures to estimate. `rivals` are the stronger and the weaker player, if the skill gap is among them."""

    measures: Sequence[Measure]
    rivals: tuple[Player, ...] = ()

    @classmethod
    def read(cls, game: Game, measures: Sequence[Measure], stronger: Any, weaker: Any) -> "MeasureSet":
        """The measures, with the skill gap's players if it is among them."""
        if not any(measure.skill for measure in measures):
            if stronger is not None or weaker is not None:
                raise refusal(
                    "conflicting_options", "--stronger and --weaker are for the skill gap: add --measure skill_gap"
                )
            return cls(measures)
        usual = (STRONGER, WEAKER) if has_rivals(game) else (strongest(game), CROWD)
        return cls(measures, (player_from(game, stronger or usual[0]), player_from(game, weaker or usual[1])))

    def about(self) -> MeasuresInfo:
        """What a result says of the measures."""
        stronger, weaker = [player.spec for player in self.rivals] or (None, None)
        return {"measures": [measure.about() for measure in self.measures], "stronger": stronger, "weaker": weaker}

    def options(self, chosen: Sequence[Measure]) -> Values:
        """The options of a request for these measures, of which the user chose some."""
        rivals = dict(zip(("stronger", "weaker"), (player.spec for player in self.rivals), strict=False))
        return {"measures": [measure.typed for measure in chosen], **rivals}

    @property
    def identity(self) -> object:
        return [[measure.name for measure in self.measures], [player.policy.identity for player in self.rivals]]


def teams_by_strength(game: Game, strong: Player) -> dict[str, Player]:
    """The members of a beginner, an ordinary and a strong team. The first two make only some of `strong`'s moves."""
    beginner = person_policy(game, strong.policy, {"skill": BEGINNER_SKILL}, names_base=True)
    spread = spread_of(game)
    ordinary = with_ranges(person_policy(game, strong.policy, at_lows(spread), names_base=True), spread)
    return {"beginner": Player(beginner.spec, beginner), "ordinary": Player(ordinary.spec, ordinary), "strong": strong}


def has_rivals(game: Game) -> bool:
    """Whether the game has scripted players for the skill gap, who need no training."""
    return {STRONGER, WEAKER} <= strategies_of(game).keys()


class Arm(BlockSample[BatchMeansTask]):
    """The games of one set-up, with the sums that some measures need."""

    def __init__(self, setup: Setup, measures: Sequence[Measure]) -> None:
        layout = columns_of(setup)
        terms = tuple(dict.fromkeys(term for measure in measures for term in measure.terms))
        columns = sorted({column for measure in measures for column in measure.columns(layout)})
        columns += range(layout.width, layout.width + len(terms))
        super().__init__(BatchMeansTask(setup, any(measure.leads for measure in measures), tuple(columns), terms))
        self._means: BatchMeans | None = None

    def blocks_for(self, games: int) -> int:
        return self.task.setup.blocks_for(games)

    @property
    def means(self) -> BatchMeans:
        if self._means is None or self._means.blocks != self.blocks:
            self._means = BatchMeans(self.task, self.played)
        return self._means


class CardArm(BlockSample[CardTask]):
    """The games that give the worths of one set-up's cards. Its rollouts count as games too."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(CardTask(setup))

    @property
    def games(self) -> int:
        return super().games * games_per_deal(self.task.setup.game)

    def blocks_for(self, games: int) -> int:
        return self.task.setup.blocks_for(-(-games // games_per_deal(self.task.setup.game)))

    @property
    def worths(self) -> CardWorths:
        return CardWorths(Totals(self))


class Candidate(Generic[Label]):
    """One choice of settings, named by `label`. Its measures are averaged over its set-ups, one for each field."""

    def __init__(self, label: Label, setups: Sequence[Setup], measured: MeasureSet) -> None:
        self.label, self.setups, self.measured = label, setups, measured
        own = [measure for measure in measured.measures if not (measure.skill or measure.name == CARD_SPREAD)]
        self.own, self.skill = [Arm(setup, own) for setup in setups], []
        if measured.rivals:
            stronger, weaker = measured.rivals
            setup = replace(setups[0], players=(stronger, *[weaker] * (len(setups[0].players) - 1)))
            self.skill = [Arm(setup, [measure for measure in measured.measures if measure.skill])]
        has_cards = any(measure.name == CARD_SPREAD for measure in measured.measures)
        self.cards = [CardArm(setup) for setup in setups if has_cards]
        self.arms: list[Arm | CardArm] = [*self.own, *self.skill, *self.cards]

    @property
    def games(self) -> int:
        return sum(arm.games for arm in self.arms)

    @property
    def seconds(self) -> float:
        return sum(arm.played.seconds for arm in self.arms)

    @property
    def has_played(self) -> bool:
        return all(arm.blocks for arm in self.arms)

    def estimate(self, measure: Measure) -> Estimate:
        """A measure's batch-means estimate, which allows paired comparisons between candidates."""
        if measure.name == CARD_SPREAD:
            return average([arm.worths.spread for arm in self.cards])
        measure = next((own for own in self.measured.measures if own.name == measure.name), measure)  # in its own game
        return average([measure.estimate(arm.means) for arm in self._arms_for(measure)])

    def interval(self, measure: Measure) -> ConfidenceInterval:
        """A measure as it is reported."""
        if measure.name == CARD_SPREAD:
            return self.estimate(measure).interval()
        each = [measure.interval(arm.means) for arm in self._arms_for(measure)]
        if len(each) == 1:
            return each[0]
        if isinstance(measure, SeatAdvantage):
            return ConfidenceInterval(*(sum(ends) / len(each) for ends in zip(*map(astuple, each), strict=True)))
        return self.estimate(measure).interval()

    def figures(self) -> dict[str, Figure]:
        """Every measure, as JSON data."""
        return {measure.name: self.interval(measure).figure() for measure in self.measured.measures}

    def runs(self, games: int) -> list[RunResult]:
        """For each field, the result of a `run` that was to play so many games."""
        return [run_result(arm, games) for arm in self.own]

    def commands(self, measure: Measure) -> list[str]:
        """For each field, the command that plays these games again and shows the measure."""
        arms = self._arms_for(measure)
        if measure.in_run:
            return [arm.task.setup.run_command(arm.games) for arm in arms]
        options = self.measured.options([measure]) if measure.skill else {"measures": measure.name}
        return [SweepRequest(**arm.task.setup.table, **options, games=arm.games).command for arm in arms]

    def _arms_for(self, measure: Measure) -> list[Arm]:
        return self.skill if measure.skill else self.own


def goals_for(candidates: Iterable[Candidate], games: int) -> Goals:
    """The blocks that give every arm of the candidates so many games."""
    return {arm: arm.blocks_for(games) for candidate in candidates for arm in candidate.arms}


def play_up_to(runner: Runner, candidates: Iterable[Candidate], games: int) -> None:
    """Brings every arm of the candidates up to so many games."""
    extend(runner, goals_for(candidates, games))


def do_nothing_row(idle: Candidate, best: Mapping[str, Estimate], confidence: float) -> DoNothing:
    """The figures of the candidate that does nothing, and by how much the `best` estimate of each measure passes it."""
    measures = [measure for measure in idle.measured.measures if measure.name in best]
    return {
        "players": len(idle.setups[0].players),
        "strategy": idle.setups[0].players[0].policy.spec,
        "measures": idle.figures(),
        "gains": {
            each.name: (best[each.name] - idle.estimate(each)).interval(confidence).figure() for each in measures
        },
    }


def spent_on(candidates: Sequence[Candidate]) -> Spent:
    """The games and the time that some candidates took."""
    return {"games": sum(each.games for each in candidates), "seconds": sum(each.seconds for each in candidates)}


def training_noise(candidates: Sequence[Candidate], measure: Measure) -> float | None:
    """The most by which a measure differs between twin players, beyond luck. None where there are no twins."""
    twinned = [each for each in candidates if each.has_played and any(setup.has_twins for setup in each.setups)]
    return max((2 * each.estimate(measure).twin_range for each in twinned), default=None)
