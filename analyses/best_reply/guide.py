"""A guide: strong play boiled down to a few rules, each with its worth, measured on fresh seeds."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from montecard.analyses.best_reply.coach import Coach
from montecard.analyses.best_reply.decision_log import DecisionLog, log_decisions
from montecard.analyses.best_reply.replies import Neighbourhood, Reply
from montecard.analyses.best_reply.search import ReplySearch, gain_over, read_measure, refuse_unsearchable, round_budget
from montecard.analyses.best_reply.simple_rules import RulesPlan, SimpleRule, text_plan
from montecard.analyses.commands import GuideRequest
from montecard.analyses.comparison.batch_means import Estimate
from montecard.analyses.comparison.candidates import Candidate, figure, has_rivals, play_up_to
from montecard.analyses.comparison.measures import Measure
from montecard.analyses.comparison.space import spec_text
from montecard.analyses.experiment.question import Data, derived_seed, read_games
from montecard.analyses.experiment.setup import Setup, player_from, set_up
from montecard.analyses.request import Question
from montecard.analyses.stats.intervals import ConfidenceInterval
from montecard.sim.errors import refusal
from montecard.sim.language import tr, tr_n
from montecard.sim.loading.registry import find_game
from montecard.sim.model.game import Game
from montecard.sim.parallel.runner import Runner
from montecard.strategies.contract import Plan
from montecard.strategies.crowd.person import CROWD
from montecard.strategies.learned.plan import LEARNED, MASTER
from montecard.strategies.spec import Player
from montecard.strategies.text.vocabulary import actions_of, features_of

MOST_RULES = 7
ROUNDS, GROWTH = 16, 1.1  # later rounds look for smaller gains, and so get more games
OPENING, BLIND, TIDYING = 0.02, 0.2, 0.2  # shares of the budget; the coach's rounds have the rest
TIDYING_PASSES = 10
PRACTICE = "crowd(base=expert)"  # as varied as the crowd, whose networks take several times as long
USUAL_DECISIONS, LEAST_BUDGET, MOST_BUDGET = 200_000_000, 100_000, 2_000_000
ELSEWHERE = 1 / 4  # the share of the final games for each other field


def share_of(part: Estimate, whole: Estimate) -> Data | None:
    """By the delta method. There is none unless the whole is clearly above 0."""
    if not whole.bounds()[0] > 0:
        return None
    share = part.value / whole.value
    errors = (part.errors - share * whole.errors) / whole.value
    return figure(Estimate(share, errors, min(part.blocks, whole.blocks)).estimate())


def _among(setup: Setup, opponent: Player) -> Setup:
    return replace(setup, players=(setup.players[0], *[opponent] * (len(setup.players) - 1)))


def _decisions(game: Game, rivals: Mapping[str, set[str]]) -> dict[str, int]:
    """For each action, a number for its kind of decision. Actions that are ever legal together have the same."""
    kinds = dict(rivals)
    for action in rivals:
        joined = set[str]().union(*(kind for kind in kinds.values() if action in kind))
        kinds |= dict.fromkeys(joined, joined)
    return {action: min(map(list(actions_of(game)).index, kind)) for action, kind in kinds.items()}


def _described(game: Game, rule: SimpleRule, rivals: Mapping[str, set[str]], telling: set[tuple[str, str]]) -> Data:
    """A test `narrows` if it can tell the action's moves apart."""
    tests = [
        {**test._asdict(), "label": test.label(game), "narrows": (rule.action, test.feature) in telling}
        for test in rule.tests_in_order(game)
    ]
    return {
        "text": rule.text(game),
        "action": rule.action,
        "decision": _decisions(game, rivals)[rule.action],
        "has_rivals": len(rivals[rule.action]) > 1,
        "mode": rule.mode,
        "tests": tests,
        "prefer": [{"feature": word, "lowest": weight < 0} for word, weight in rule.weights],
    }


def _meanings(game: Game, rules: Sequence[SimpleRule]) -> dict[str, str]:
    """Of the game's words that the rules use."""
    words = [word for rule in rules for word in (*(test.feature for test in rule.tests), *dict(rule.weights))]
    actions = {rule.action: actions_of(game)[rule.action].doc for rule in rules}
    return actions | {word: features_of(game)[word].doc for word in words}


@dataclass
class _Guide:
    """The first player of `setup` is the start. `taught` has the teacher in its place, and `practice` its opponents
    during the search.
    """

    request: GuideRequest
    setup: Setup
    taught: Setup
    practice: Setup
    others: list[Player]
    measure: Measure
    games: int
    budget: int | None
    rivals: dict[str, set[str]] = field(default_factory=dict)  # as `DecisionLog.rivals`, over all lessons
    telling: set[tuple[str, str]] = field(default_factory=set)

    def _log(self, search: ReplySearch, player: Plan | None = None) -> DecisionLog:
        """From the games of a player; by default, of the guide so far."""
        search.runner.progress.check()
        began, start = time.perf_counter(), self.setup.players[0].plan
        setup = replace(self.practice, seed=derived_seed(self.setup.seed, f"lesson {search.deals}"))
        log = log_decisions(setup, player or RulesPlan(search.reply.rules, start), self.taught.players[0].plan)
        search.games, search.seconds = search.games + log.games, search.seconds + time.perf_counter() - began
        self.rivals = {action: met | self.rivals.get(action, met) for action, met in log.rivals.items()}
        self.telling |= log.telling()
        return log

    def _coached(self, search: ReplySearch, log: DecisionLog, budget: float) -> tuple[Coach, DecisionLog]:
        """Spends the budget on what a coach proposes. `log` is the start's; it gives that of the guide so far."""
        coach, taught = Coach(), search.reply
        openings = coach.openings(self._log(search, self.taught.players[0].plan))
        search.take_best(dict.fromkeys(openings, 0.0), budget * OPENING)
        for left in range(ROUNDS, 0, -1):
            games = (budget * (1 - BLIND - TIDYING) - search.games) * (GROWTH - 1) / (GROWTH**left - 1)
            if games <= 0 or search.runner.interrupted:
                break
            before, gained, count = search.reply, search.gained, len(search.reply.rules)
            search.runner.progress.describe(tr_n("Searching: {n} rule so far", "Searching: {n} rules so far", count))
            if before != taught:
                taught, log = before, self._log(search)
            coach.hear(search.take_best(coach.proposals(before, log), games))
            if len((grown := search.reply).rules) > MOST_RULES:
                cuts = coach.cuts(grown, log)
                search.drop_least({cut: cuts[cut] for cut in cuts if len(cut.rules) == MOST_RULES}, games / 2)
                coach.rule_out(set(grown.rules) - set(search.reply.rules))
                search.gained = gained  # of the gain, an unknown part went with the rule
        return coach, log

    def _find(self, search: ReplySearch) -> int:
        """Gives the budget."""
        game, log = self.setup.game, self._log(search)
        budget = self.budget or round_budget(USUAL_DECISIONS / max(log.decisions, 1), LEAST_BUDGET, MOST_BUDGET)
        coach, log = self._coached(search, log, budget)
        search.climb(Neighbourhood(game, log.survey(), {}, MOST_RULES), budget * (1 - TIDYING))
        whole_rules = True  # these go first
        for _ in range(TIDYING_PASSES):
            cuts, count = coach.cuts(search.reply, log), len(search.reply.rules)
            cuts = {cut: gain for cut, gain in cuts.items() if len(cut.rules) < count or not whole_rules}
            whole_rules &= search.drop_trifle(cuts, budget * TIDYING / TIDYING_PASSES)
        decisions = _decisions(game, self.rivals)
        search.reply = Reply(rules=tuple(sorted(search.reply.rules, key=lambda rule: decisions[rule.action])))
        return budget

    def answer(self, runner: Runner) -> Data:
        game, start, opponent = self.setup.game, self.setup.players[0], self.setup.players[-1]
        search, budget, teacher = ReplySearch(runner, self.practice, self.measure), self.budget, self.taught.players[0]
        try:
            budget = self._find(search)
        except KeyboardInterrupt:
            runner.interrupted = True
        if runner.interrupted and not search.path:
            raise KeyboardInterrupt
        runner.progress.describe(tr("Measuring the guide on fresh seeds"))
        rules = search.reply.rules[:MOST_RULES]  # Ctrl-C may have left one more
        checked, candidates = self._checked(search, rules)
        options: Data = {"against": opponent.spec, "start": start.spec, "teacher": teacher.spec}
        options = {name: None if spec == _usual_specs(game)[name] else spec for name, spec in options.items()}
        practice = self.practice.players[-1].spec
        options |= {"practice": None if practice == _usual_practice(game, opponent.spec) else practice}
        options |= {"metric": self.measure.name if not self.measure.share else None}
        options |= {"players": len(self.setup.players), "rules": self.setup.rules.given}
        options |= {"budget": self.budget, "games": None if self.games == GuideRequest.games else self.games}
        return {
            "kind": "guide",
            **self.taught.conditions(),
            "against": opponent.name,
            "practice": practice,
            "start": start.plan.spec,
            "teacher": teacher.name,
            "strategy": text_plan(game, rules, start.plan).spec,
            "meanings": _meanings(game, rules),
            **checked,
            "budget": budget,
            **search.account(candidates),
            "command": replace(self.request, game=game.spec, **options, seed=self.setup.seed).command,
        }

    def _checked(self, search: ReplySearch, rules: tuple[SimpleRule, ...]) -> tuple[Data, list[Candidate]]:
        """The guide, the start, the teacher, and the guide without each rule, all on the same fresh deals."""
        game, base, runner = self.setup.game, self.setup.players[0].plan, search.runner
        shorter = [RulesPlan(Reply(rules=rules).with_rule(place).rules, base) for place in range(len(rules))]
        # Under a layer, even a player like the others goes round the table, and so gets the same deals as the guide.
        plain = [RulesPlan((), plan) for plan in (base, self.taught.players[0].plan)]
        plans = [text_plan(game, rules, base), *plain, *shorter]
        guide, start, teacher, *without = candidates = [search.checker(self.setup, plan) for plan in plans]
        tables = [_among(self.setup, other) for other in self.others if rules]
        pairs = [[search.checker(table, plan) for plan in plans[:2]] for table in tables]
        visitors = [each for pair in pairs for each in pair]
        play_up_to(runner, candidates, self.games)
        play_up_to(runner, visitors, math.ceil(self.games * ELSEWHERE))
        advice, everyone = [_described(game, rule, self.rivals, self.telling) for rule in rules], candidates + visitors
        if runner.interrupted:
            empty = dict.fromkeys(("check", "guide_figure", "start_figure", "teacher_figure", "gain", "gap_closed"))
            return {"advice": [each | {"worth": None} for each in advice], **empty, "elsewhere": []}, everyone
        gain, gap = (gain_over(each, start, self.measure) for each in (guide, teacher))
        for each, other in zip(advice, without, strict=True):
            each["worth"] = figure(gain_over(guide, other, self.measure).estimate())
        return {
            "advice": advice,
            "check": guide.checks(self.games)[0],
            **self._figures(guide, start),
            "teacher_figure": figure(teacher.estimate(self.measure)),
            "gap_closed": share_of(gain, gap) if rules else None,
            "elsewhere": [{"field": pair[0].label, **self._figures(*pair)} for pair in pairs],
            **({} if rules else {"gain": figure(ConfidenceInterval(0.0, 0.0, 0.0))}),
        }, everyone

    def _figures(self, guide: Candidate, start: Candidate) -> Data:
        return {
            "guide_figure": figure(guide.estimate(self.measure)),
            "start_figure": figure(start.estimate(self.measure)),
            "gain": figure(gain_over(guide, start, self.measure).estimate()),
        }


def _has_players(game: Game) -> bool:
    """Whether a beginner, an expert and a master come with these very rules."""
    return bool(game.extras.master) and has_rivals(game) and not game.base


def _usual_specs(game: Game) -> dict[str, str]:
    start, teacher = ("casual", MASTER) if _has_players(game) else ("random", LEARNED)
    return {"against": CROWD, "start": start, "teacher": teacher}


def _usual_practice(game: Game, against: str) -> str:
    return PRACTICE if _has_players(game) and against == CROWD else against


def ask_guide(request: GuideRequest) -> Question:
    """Checks the guide's players: who follows it, who teaches it, and whom it is for."""
    game = find_game(request.game)
    usual = _usual_specs(game)
    opponents, *more = (request.against if isinstance(request.against, list) else [request.against]) or [None]
    if more:
        raise refusal("conflicting_options", "guide takes one field of opponents: give --against only once").blaming(
            "against", request.against
        )
    given = {"against": opponents, "start": request.start, "teacher": request.teacher}
    specs = {name: usual[name] if spec is None else spec for name, spec in given.items()}
    measure, count = (
        read_measure(game, request.metric),
        game.usual_players if request.players is None else request.players,
    )
    table = set_up(game, [specs["against"]], count, request.rules, request.seed)
    setup, taught = (
        replace(table, players=(player_from(game, spec), *table.players[1:]))
        for spec in (spec_text(game, specs["start"]), specs["teacher"])
    )
    refuse_unsearchable(setup)
    sparring = table.players[-1]
    if request.practice is not None or _usual_practice(game, sparring.spec) != sparring.spec:
        sparring = player_from(game, PRACTICE if request.practice is None else request.practice)
    trials = _among(setup, sparring)
    names = [
        usual["start"],
        *["expert"] * _has_players(game),
        usual["teacher"] if request.teacher is None else request.teacher,
    ]
    others = [player_from(game, name) for name in names] * (len(table.players) > 1)
    others = list({each.spec: each for each in others if each.spec != table.players[-1].spec}.values())
    games = read_games(request.games)
    budget = None if request.budget is None else read_games(request.budget, "budget")
    identity = {**setup.identity, "teacher": taught.players[0].plan.identity, "metric": measure.name}
    identity["practice"] = sparring.plan.identity
    return Question("guide", identity, _Guide(request, setup, taught, trials, others, measure, games, budget).answer)
