"""The `guide` command: distils strong play into a few text rules, and measures each one's worth on fresh seeds."""

import math
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from montecard.analyses.best_reply import search as searching
from montecard.analyses.best_reply.coach import Coach
from montecard.analyses.best_reply.decision_log import DecisionLog, log_decisions
from montecard.analyses.best_reply.replies import Neighbourhood, Reply, RulesPolicy, SimpleRule, text_policy
from montecard.analyses.best_reply.search import METRICS, ReplySearch, gain_over
from montecard.analyses.commands import GuideRequest
from montecard.analyses.comparison.candidates import Candidate, has_rivals, play_up_to, spent_on
from montecard.analyses.comparison.measures import Measure
from montecard.analyses.comparison.space import spec_text
from montecard.analyses.experiment.question import derived_seed, read_games
from montecard.analyses.experiment.setup import Setup, player_from, set_up
from montecard.analyses.request import Question
from montecard.analyses.results.players import GuideGain, GuideResult, GuideRule, GuideTest
from montecard.analyses.results.shared import Figure, Values
from montecard.analyses.stats.intervals import ConfidenceInterval, Estimate
from montecard.sim.errors import refusal
from montecard.sim.language import tr, tr_n
from montecard.sim.loading.registry import find_game
from montecard.sim.model.game import Game
from montecard.sim.parallel.runner import Runner
from montecard.strategies.contract import Policy
from montecard.strategies.crowd.person import CROWD
from montecard.strategies.learned.policy import LEARNED, MASTER
from montecard.strategies.spec import Player
from montecard.strategies.text.vocabulary import actions_of, features_of

MOST_RULES = 7
ROUNDS, GROWTH = 16, 1.1  # later rounds look for smaller gains, and so get more games
OPENING, BLIND, TIDYING = 0.02, 0.2, 0.2  # shares of the budget; the coach's rounds have the rest
TIDYING_PASSES = 10
PRACTICE = "crowd(base=expert)"  # as varied as the crowd, whose networks take several times as long
USUAL_DECISIONS, LEAST_BUDGET, MOST_BUDGET = 200_000_000, 100_000, 2_000_000
VETTING, LEAST_VETTING = 1 / 2, 1 / 40  # a rule's games when it is vetted, as shares of the final ones and the budget
ELSEWHERE = 1 / 4  # the share of the final games for each other field


def share_of(part: Estimate, whole: Estimate) -> Figure | None:
    """One gain as a share of another, or None unless `whole` is clearly above 0."""
    return (part / whole).interval().figure() if whole.bounds()[0] > 0 else None


def _among(setup: Setup, opponent: Player) -> Setup:
    return replace(setup, players=(setup.players[0], *[opponent] * (len(setup.players) - 1)))


def _decisions(game: Game, rivals: Mapping[str, set[str]]) -> dict[str, int]:
    """A number for each action's kind of decision. Actions that are ever legal together get the same number."""
    kinds = dict(rivals)
    for action in rivals:
        joined = set[str]().union(*(kind for kind in kinds.values() if action in kind))
        kinds |= dict.fromkeys(joined, joined)
    return {action: min(map(list(actions_of(game)).index, kind)) for action, kind in kinds.items()}


def _described(
    game: Game, rule: SimpleRule, rivals: Mapping[str, set[str]], telling: set[tuple[str, str]]
) -> GuideRule:
    tests: list[GuideTest] = [
        {
            "feature": test.feature,
            "sign": test.sign,
            "value": test.value,
            "label": test.label(game),
            "narrows": (rule.action, test.feature) in telling,
        }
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
        "worth": None,
    }


def _meanings(game: Game, rules: Sequence[SimpleRule]) -> dict[str, str]:
    """The meaning of each of the game's words that the rules use."""
    words = [word for rule in rules for word in (*(test.feature for test in rule.tests), *dict(rule.weights))]
    actions = {rule.action: actions_of(game)[rule.action].doc for rule in rules}
    return actions | {word: features_of(game)[word].doc for word in words}


@dataclass
class _Guide:
    """A guide whose input has been checked. `answer` finds its rules and measures them."""

    request: GuideRequest
    setup: Setup  # the start, among the field
    taught: Setup  # the teacher, among the field
    practice: Setup  # the start, among its opponents during the search
    others: list[Player]  # further fields, among which the guide is also measured
    measure: Measure
    games: int
    budget: int | None
    rivals: dict[str, set[str]] = field(default_factory=dict)  # as `DecisionLog.rivals`, over all logs
    telling: set[tuple[str, str]] = field(default_factory=set)

    def _log(self, search: ReplySearch, player: Policy | None = None) -> DecisionLog:
        """Logs the decisions of a player; by default, of the guide so far."""
        search.runner.progress.check()
        began, start = time.perf_counter(), self.setup.players[0].policy
        setup = replace(self.practice, seed=derived_seed(self.setup.seed, f"lesson {search.deals}"))
        log = log_decisions(setup, player or RulesPolicy(search.reply.rules, start), self.taught.players[0].policy)
        search.count({"games": log.games, "seconds": time.perf_counter() - began})
        self.rivals = {action: met | self.rivals.get(action, met) for action, met in log.rivals.items()}
        self.telling |= log.telling()
        return log

    def _coached(self, search: ReplySearch, log: DecisionLog, budget: float) -> tuple[Coach, DecisionLog]:
        """Tries a coach's proposals. Takes the starting strategy's `log`, and returns the coach and latest log."""
        coach, taught = Coach(), search.reply
        openings = coach.openings(self._log(search, self.taught.players[0].policy))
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
        """Searches with a coach, then blindly, and then cuts what earns too little. Returns the budget."""
        game, log = self.setup.game, self._log(search)
        budget = self.budget or searching.round_budget(
            USUAL_DECISIONS / max(log.decisions, 1), LEAST_BUDGET, MOST_BUDGET
        )
        coach, log = self._coached(search, log, budget)
        search.climb(Neighbourhood(game, log.survey(), {}, MOST_RULES), budget * (1 - TIDYING))
        whole_rules = True  # these go first
        for _ in range(TIDYING_PASSES):
            cuts, count = coach.cuts(search.reply, log), len(search.reply.rules)
            cuts = {cut: gain for cut, gain in cuts.items() if len(cut.rules) < count or not whole_rules}
            whole_rules &= search.drop_trifle(cuts, budget * TIDYING / TIDYING_PASSES)
        search.drop_unproven(self.setup, max(self.games * VETTING, budget * LEAST_VETTING))
        decisions = _decisions(game, self.rivals)
        search.reply = Reply(rules=tuple(sorted(search.reply.rules, key=lambda rule: decisions[rule.action])))
        return budget

    def answer(self, runner: Runner) -> GuideResult:
        game, start = self.setup.game, self.setup.players[0]
        search, budget = ReplySearch(runner, self.practice, self.measure), self.budget
        try:
            budget = self._find(search)
        except KeyboardInterrupt:
            runner.interrupted = True
        if runner.interrupted and not search.path:
            raise KeyboardInterrupt
        rules = search.reply.rules[:MOST_RULES]  # Ctrl-C may have left one more
        runner.progress.describe(tr("Measuring the guide on fresh seeds"))
        checks, elsewhere = self._play_checks(search, rules)
        result: GuideResult = {
            "kind": "guide",
            **self.taught.conditions(),
            "against": self.setup.players[-1].name,
            "practice": self.practice.players[-1].spec,
            "start": start.policy.spec,
            "teacher": self.taught.players[0].name,
            "strategy": text_policy(game, rules, start.policy).spec,
            "meanings": _meanings(game, rules),
            "advice": [_described(game, rule, self.rivals, self.telling) for rule in rules],
            "check": None,
            "guide_figure": None,
            "start_figure": None,
            "teacher_figure": None,
            "gain": None,
            "gap_closed": None,
            "elsewhere": [],
            "budget": budget,
            **search.account(),
            "command": self._command(),
        }
        if not runner.interrupted:
            result["elsewhere"] = [self._gain(*pair) for pair in elsewhere]
            self._add_figures(result, *checks)
        return result

    def _play_checks(
        self, search: ReplySearch, rules: tuple[SimpleRule, ...]
    ) -> tuple[list[Candidate[str]], list[list[Candidate[str]]]]:
        """Plays the guide, start, teacher and guide less each rule; and the first two against other fields."""
        game, base = self.setup.game, self.setup.players[0].policy
        shorter = [RulesPolicy(Reply(rules=rules).with_rule(place).rules, base) for place in range(len(rules))]
        # Under a layer, even a player like the others goes round the table, and so gets the same deals as the guide.
        plain = [RulesPolicy((), policy) for policy in (base, self.taught.players[0].policy)]
        policies = [text_policy(game, rules, base), *plain, *shorter]
        checks = [search.checker(self.setup, policy) for policy in policies]
        tables = [_among(self.setup, other) for other in self.others if rules]
        pairs = [[search.checker(table, policy) for policy in policies[:2]] for table in tables]
        visitors = [each for pair in pairs for each in pair]
        play_up_to(search.runner, checks, self.games)
        play_up_to(search.runner, visitors, math.ceil(self.games * ELSEWHERE))
        search.count(spent_on(checks + visitors))
        return checks, pairs

    def _add_figures(self, result: GuideResult, *checks: Candidate[str]) -> None:
        guide, start, teacher, *without = checks
        result["check"] = guide.runs(self.games)[0]
        result["guide_figure"], result["start_figure"], result["teacher_figure"] = (
            each.interval(self.measure).figure() for each in (guide, start, teacher)
        )
        gain, gap = (gain_over(each, start, self.measure) for each in (guide, teacher))
        result["gain"] = (gain.interval() if without else ConfidenceInterval.exact(0.0)).figure()
        result["gap_closed"] = share_of(gain, gap) if without else None
        for rule, other in zip(result["advice"], without, strict=True):
            rule["worth"] = gain_over(guide, other, self.measure).interval().figure()

    def _gain(self, guide: Candidate[str], start: Candidate[str]) -> GuideGain:
        return {
            "field": guide.label,
            "guide_figure": guide.interval(self.measure).figure(),
            "start_figure": start.interval(self.measure).figure(),
            "gain": gain_over(guide, start, self.measure).interval().figure(),
        }

    def _command(self) -> str:
        """The command that asks the same, without the options that have their usual values."""
        setup, against = self.setup, self.setup.players[-1].spec
        usual: Values = {**_usual_specs(setup.game, against), "practice": _usual_practice(setup.game, against)}
        usual |= {"metric": METRICS[0], "games": GuideRequest.games}
        given: Values = {"against": against, "start": setup.players[0].spec, "teacher": self.taught.players[0].spec}
        given |= {"practice": self.practice.players[-1].spec, "metric": self.measure.name, "games": self.games}
        options: Values = {name: None if value == usual[name] else value for name, value in given.items()}
        table: Values = {"game": setup.game.spec, "players": len(setup.players), "rules": setup.rules.given}
        return replace(self.request, **table, **options, budget=self.budget, seed=setup.seed).command


def _has_players(game: Game) -> bool:
    """Whether the game comes with a beginner, an expert and a master, and is not a house-rules variant."""
    return bool(game.extras.master) and has_rivals(game) and not game.base


def _usual_specs(game: Game, against: object) -> dict[str, str]:
    """The follower is an ordinary player, unless one would have to be trained for that alone."""
    start = CROWD if _has_players(game) or against in (None, CROWD) else "random"
    return {"against": CROWD, "start": start, "teacher": MASTER if _has_players(game) else LEARNED}


def _usual_practice(game: Game, against: str) -> str:
    return PRACTICE if _has_players(game) and against == CROWD else against


def ask_guide(request: GuideRequest) -> Question:
    """Checks the guide's players: who follows it, who teaches it, and whom it is for."""
    game = find_game(request.game)
    against, *more = (request.against if isinstance(request.against, list) else [request.against]) or [None]
    if more:
        error = refusal("conflicting_options", "guide takes one field of opponents: give --against only once")
        raise error.blaming("against", request.against)
    measure = searching.read_search_metric(game, request.metric)
    usual = _usual_specs(game, against)
    given = {"against": against, "start": request.start, "teacher": request.teacher}
    specs = {name: usual[name] if spec is None else spec for name, spec in given.items()}

    players = game.usual_players if request.players is None else request.players
    table = set_up(game, [specs["against"]], players, request.rules, request.seed)
    start, teacher = player_from(game, spec_text(game, specs["start"])), player_from(game, specs["teacher"])
    setup, taught = (replace(table, players=(first, *table.players[1:])) for first in (start, teacher))
    searching.refuse_unsearchable(setup)

    sparring = opponent = table.players[-1]
    if request.practice is not None or _usual_practice(game, opponent.spec) != opponent.spec:
        sparring = player_from(game, PRACTICE if request.practice is None else request.practice)
    known = [player_from(game, spec) for spec in (("casual", "expert") if _has_players(game) else ("random",))]
    known.append(teacher)
    others = {each.spec: each for each in known if each.spec != opponent.spec and len(table.players) > 1}

    games = read_games(request.games)
    budget = None if request.budget is None else read_games(request.budget, "budget")
    guide = _Guide(request, setup, taught, _among(setup, sparring), list(others.values()), measure, games, budget)
    asked = {"teacher": taught.players[0].policy.identity, "practice": sparring.policy.identity, "metric": measure.name}
    return Question("guide", setup.identity | asked, guide.answer)
