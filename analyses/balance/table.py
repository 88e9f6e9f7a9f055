"""Plays and works out all that `balance` says of one version of a game at one player count."""

import tomllib
from collections.abc import Sequence
from dataclasses import replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from montecard.analyses.balance import flags, tasks
from montecard.analyses.balance.tasks import DealTask, DecisionTask
from montecard.analyses.best_reply.one_line import OneLine
from montecard.analyses.best_reply.replies import SimpleRule
from montecard.analyses.comparison.candidates import Candidate, MeasureSet, goals_for, teams_by_strength
from montecard.analyses.comparison.measures import BALANCE, read_measures
from montecard.analyses.experiment.setup import Setup, player_from
from montecard.analyses.play.run import run_figures
from montecard.analyses.results.balance import BalanceFigures, SimplePlan, SkillFigures, Usage, Yardstick
from montecard.analyses.results.shared import Figure, Spent
from montecard.analyses.stats.intervals import Estimate
from montecard.analyses.stats.sampling import BlockSample, Goals
from montecard.analyses.worth.cards import TAKEN, CardTask, CardWorths, basis_of
from montecard.analyses.worth.totals import Totals, TotalsTask
from montecard.sim.model.game import Game
from montecard.sim.model.pace import MINUTES
from montecard.strategies.spec import DEFAULT_BASE, Player

YARDSTICKS = Path(__file__).with_name("yardsticks.toml")  # `make yardsticks` writes it
TABLE_MEASURES = (MINUTES, *(name for name in BALANCE if name != "skill_gap"))
# The games for each purpose, as shares of those among ordinary players.
STRONG_SHARE, SKILL_SHARE, DEAL_SHARE, DECISION_SHARE, CARD_SHARE = 0.4, 0.25, 0.3, 0.15, 0.5
SKILLS = ("among_random", "among_ordinary")
SECOND_LOOK = 3  # times as many games in all, where the first ones leave a flag open
MAIN_COUNT = 3  # times as many for the cards at the player count whose cards are charted


@cache
def _yardsticks() -> list[Yardstick]:
    return list(tomllib.loads(YARDSTICKS.read_text("utf-8"))["yardstick"])


def yardsticks_for(players: int) -> list[Yardstick]:
    """Each built-in game's figures, at its player count that is nearest to this one."""
    nearest_last = sorted(_yardsticks(), key=lambda each: -abs(each["players"] - players))
    return sorted({each["game"]: each for each in nearest_last}.values(), key=lambda each: each["title"])


def _candidate(setup: Setup, names: Sequence[str]) -> Candidate[None]:
    return Candidate(None, [setup], MeasureSet(read_measures(setup.game, names, len(setup.players))))


def _order_of(game: Game, rule: SimpleRule) -> list[str]:
    """The cards that a rule goes for in turn, if it prefers by their place in the game's list."""
    names = game.cards.names if game.cards else ()
    is_by_card = any(each.name == rule.prefer and tuple(each.labels) == tuple(names) for each in game.features)
    return list(names if rule.low else reversed(names)) if is_by_card and not rule.then else []


def _estimate(candidate: Candidate[None], name: str) -> Estimate:
    return candidate.estimate(next(each for each in candidate.measured.measures if each.name == name))


class Table:
    """The games of one player count. `setup` seats the ordinary players, and `strong` is the strongest there is."""

    def __init__(self, setup: Setup, strong: Player, plan: OneLine | None, games: int, is_main: bool) -> None:
        self.setup, self.game, self.plan, self.players = setup, setup.game, plan, len(setup.players)
        self.fair_share, anyone = self.game.fair_share(self.players), player_from(self.game, DEFAULT_BASE)
        among_strong = replace(setup, players=(strong,) * self.players)

        def seated(first: Player, others: Sequence[Player]) -> Candidate[None]:
            team = [first] * (self.players - 1) if self.game.is_cooperative else others[1:]
            return _candidate(replace(setup, players=(first, *team)), ["win_rate"])

        self.ordinary = _candidate(setup, [*TABLE_MEASURES, "win_rate"])
        self.strong = _candidate(among_strong, ["win_rate", "seat_advantage", *self.game.endings])
        self.pairings = {"random": seated(anyone, among_strong.players)}
        if plan:
            self.pairings["plan"] = _candidate(plan.seated(among_strong), ["win_rate"])
        if self.fair_share:
            self.pairings["among_random"] = seated(strong, [anyone] * self.players)
            self.pairings["among_ordinary"] = seated(strong, setup.players)
        else:
            self.pairings["beginner"] = seated(teams_by_strength(self.game, strong)["beginner"], [])
        self.goals: Goals = goals_for([self.ordinary], games) | goals_for([self.strong], _part(games, STRONG_SHARE))
        self.goals |= goals_for(self.pairings.values(), _part(games, SKILL_SHARE))
        self.deals = self._sample(DealTask(setup), _part(games, DEAL_SHARE))
        self.decisions = self._sample(DecisionTask(among_strong), _part(games, DECISION_SHARE))
        card_games = _part(games, CARD_SHARE * (MAIN_COUNT if is_main else 1))
        self.cards = self._sample(CardTask(setup), card_games) if basis_of(self.game) else None

    def _sample(self, task: TotalsTask, games: int) -> BlockSample[TotalsTask]:
        self.goals[sample := BlockSample(task)] = task.setup.blocks_for(games)
        return sample

    @property
    def has_played(self) -> bool:
        return all(sample.blocks for sample in self.goals)

    @property
    def spent(self) -> Spent:
        games, seconds = zip(*((sample.games, sample.played.seconds) for sample in self.goals), strict=True)
        return {"games": sum(games), "seconds": sum(seconds)}

    @cached_property
    def worths(self) -> CardWorths | None:
        return CardWorths(Totals(self.cards)) if self.cards else None

    @property
    def card_estimates(self) -> dict[str, Estimate]:
        return self.worths.of_cards if self.worths else {}

    @property
    def skill_goals(self) -> Goals:
        """The games that `skill_estimates` needs."""
        return {each: self.goals[each] for each in (self.deals, *(self.pairings[name].arms[0] for name in SKILLS))}

    def skill_estimates(self) -> dict[str, Estimate]:
        """What skill and the deal are worth, as multiples of the fair share."""
        skills = {name: _estimate(self.pairings[name], "win_rate").at_share(1) for name in SKILLS}
        return skills | {"deal": tasks.deal_worth(Totals(self.deals))}

    @cached_property
    def estimates(self) -> dict[str, Estimate]:
        """The measures by name, in the form in which two versions can be compared."""
        found = {name: _estimate(self.ordinary, name) for name in TABLE_MEASURES}
        wins = {name: _estimate(each, "win_rate") for name, each in self.pairings.items()}
        strong = _estimate(self.strong, "win_rate")
        if share := self.fair_share:
            found["strong_seat_advantage"] = _estimate(self.strong, "seat_advantage")
            found["leader_wins"] = (-found["comebacks"]).less(-1)
            found["skill_edge"] = wins["among_random"].less(share)
            found |= self.skill_estimates()
        else:
            found = {name: found[name] for name in (MINUTES, "length", "length_spread")}
            found |= {"beginner": wins["beginner"], "ordinary": _estimate(self.ordinary, "win_rate"), "strong": strong}
            found["skill_edge"] = strong - wins["random"]
        if self.plan and (edge := strong - wins["random"]).bounds()[0] > 0:
            found["plan_reach"] = (wins["plan"] - wins["random"]) / edge
        if self.worths and len(self.card_estimates) > 1:
            found["card_spread"] = self.worths.spread
        return found | {"choices_that_matter": tasks.choices_that_matter(Totals(self.decisions))}

    @cached_property
    def measures(self) -> dict[str, Figure]:
        """The measures as they are reported. Those that a sweep has get the same intervals as there."""
        swept = self.ordinary.figures() | {"strong_seat_advantage": self.strong.figures()["seat_advantage"]}
        return {name: swept.get(name) or estimate.interval().figure() for name, estimate in self.estimates.items()}

    def _skill(self) -> SkillFigures:
        measures = self.measures
        return {
            "among_random": measures.get("among_random"),
            "among_ordinary": measures.get("among_ordinary"),
            "deal": measures.get("deal"),
            "teams": {name: measures[name] for name in ("beginner", "ordinary", "strong") if name in measures},
            "yardsticks": yardsticks_for(self.players) if self.fair_share else [],
        }

    def _plan(self) -> SimplePlan | None:
        if not (self.plan and "plan_reach" in self.measures):
            return None
        plan, random, strong = (
            each.figures()["win_rate"] for each in (self.pairings["plan"], self.pairings["random"], self.strong)
        )
        return {
            "strategy": self.plan.spec,
            "win_rate": plan,
            "random_win_rate": random,
            "strong_win_rate": strong,
            "reach": self.measures["plan_reach"],
            "order": _order_of(self.game, self.plan.rule),
        }

    def _endings(self) -> list[Usage]:
        figures = self.strong.figures()
        return [{"name": name, "kind": "ending", **figures[name]} for name in self.game.endings]

    def _checks(self, figures: BalanceFigures) -> list[flags.Check]:
        return list(flags.checks_of(figures, self.card_estimates, basis_of(self.game) == TAKEN))

    def ask_for_more(self) -> None:
        """Raises the goals of the games behind each figure whose interval holds its threshold."""
        pairings = [arm for each in self.pairings.values() for arm in each.arms]
        behind: dict[str, Sequence[BlockSample[Any] | None]] = {
            **dict.fromkeys(flags.CARD_FLAGS, (self.cards,)),
            **dict.fromkeys(("simple_plan", "no_skill"), pairings),
            **dict.fromkeys(("too_hard", "unused_ending"), self.strong.arms),
            "unused_move": [self.decisions],
        }
        for check in (each for each in self._checks(self.figures) if each.is_open):
            is_strong = check.figure is self.measures.get("strong_seat_advantage")
            for sample in filter(None, behind.get(check.code, (self.strong if is_strong else self.ordinary).arms)):
                self.goals[sample] = SECOND_LOOK * sample.blocks
        for name in ("worths", "estimates", "measures", "figures"):
            del vars(self)[name]

    @cached_property
    def figures(self) -> BalanceFigures:
        """All the figures, with their flags."""
        decisions, cards = Totals(self.decisions), self.worths.rows() if self.worths else []
        figures: BalanceFigures = {
            "players": self.players,
            "fair_share": self.fair_share,
            "flags": [],
            "near": [],
            "measures": self.measures,
            "minutes_range": tasks.minutes_range(Totals(self.deals)),
            "seats": run_figures(self.ordinary.own[0])["seats"],
            "strong_seats": run_figures(self.strong.own[0])["seats"],
            "skill": self._skill(),
            "decisions": tasks.decision_figures(decisions),
            "usage": [*tasks.move_usage(decisions), *self._endings()],
            "plan": self._plan(),
            "cards": [row for row in cards if not row["column"]],
            "card_groups": [row for row in cards if row["column"]],
        }
        checks = self._checks(figures)
        figures["flags"] = flags.in_order(flags.flag_for(each, self.players) for each in checks if each.is_over)
        figures["near"] = flags.in_order(flags.flag_for(each, self.players) for each in checks if each.is_near)
        return figures


def _part(games: int, share: float) -> int:
    return max(round(games * share), 1)
