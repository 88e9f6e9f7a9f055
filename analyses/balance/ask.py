"""The `balance` command: measures a game at each player count, flags what looks wrong, and compares two versions."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, cast

from montecard.analyses.balance.flags import CARD_FLAGS, THRESHOLDS, in_order
from montecard.analyses.balance.table import Table
from montecard.analyses.best_reply.one_line import OneLine, best_one_line
from montecard.analyses.best_reply.search import round_budget
from montecard.analyses.commands import BalanceRequest, TuneRequest
from montecard.analyses.comparison.measures import CARD_SPREAD
from montecard.analyses.experiment.question import digest, read_games
from montecard.analyses.experiment.setup import Setup, covering, player_from, set_up, shared_conditions
from montecard.analyses.experiment.varying import option_in, rules_for
from montecard.analyses.play.run import RunTask, run_figures
from montecard.analyses.request import Question, as_list
from montecard.analyses.results.balance import BalanceChange, BalanceFlag, BalanceResult, OtherVersion
from montecard.analyses.results.shared import GameConditions, Values
from montecard.analyses.stats.intervals import CONFIDENCE, shared_confidence
from montecard.analyses.stats.sampling import extend, sample_of
from montecard.analyses.worth.cards import basis_of
from montecard.sim.cards.options import EveryCell
from montecard.sim.cards.reading import COUNT
from montecard.sim.errors import InputError, given_for, quoted, refusal
from montecard.sim.language import msg, tr
from montecard.sim.loading.registry import find_game
from montecard.sim.model.game import Game
from montecard.sim.model.rules import read_player_counts, settle_rules
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import format_value
from montecard.strategies.learned.policy import strongest
from montecard.strategies.spec import Player

# The default games at a table come from the work that they take, and not from time, so that a seed fixes the result.
USUAL_DECISIONS, FEWEST_GAMES, MOST_GAMES, UNCOMPILED_GAMES = 2_000_000, 2000, 40_000, 300
PILOT_BLOCKS = 32


@dataclass(frozen=True)
class _Version:
    """One version of a game, with a set-up for each player count. The first is the main one."""

    setups: Sequence[Setup]
    strong: Player

    def games_for(self, runner: Runner, setup: Setup) -> int:
        if setup.game.uncompiled:
            return UNCOMPILED_GAMES
        decisions = run_figures(sample_of(runner, RunTask(setup), PILOT_BLOCKS))["metrics"]["decisions"]
        return round_budget(USUAL_DECISIONS / max(decisions, 1), FEWEST_GAMES, MOST_GAMES)

    def plan(self, runner: Runner, games: int | None) -> OneLine | None:
        runner.progress.describe(tr("Looking for a simple plan"))
        main = self.setups[0]
        games = games or (UNCOMPILED_GAMES if main.game.uncompiled else FEWEST_GAMES)
        among_strong = replace(main, players=(self.strong,) * len(main.players))
        return best_one_line(runner, among_strong, effort=min(games / FEWEST_GAMES, 1))

    @property
    def identity(self) -> Any:
        return [[setup.identity for setup in self.setups], self.strong.policy.identity]


def _play(runner: Runner, tables: Sequence[Table]) -> None:
    extend(runner, {sample: blocks for table in tables for sample, blocks in table.goals.items()})


def _changes(new: Table, old: Table) -> Iterator[BalanceChange]:
    pairs = [
        (kind, name, estimate, before[name])
        for kind, after, before in (
            ("measure", new.estimates, old.estimates),
            ("card", new.card_estimates, old.card_estimates),
        )
        for name, estimate in after.items()
        if name in before
    ]
    for kind, name, after, before in pairs:
        ends = [
            table.measures[name] if kind == "measure" else each.interval().figure()
            for table, each in ((old, before), (new, after))
        ]
        change = (after - before).interval(shared_confidence(len(pairs))).figure()
        yield {"players": new.players, "kind": kind, "name": name, "before": ends[0], "after": ends[1], **change}


def _compared(pairs: Sequence[Sequence[Table]]) -> OtherVersion:
    conditions = cast(GameConditions, shared_conditions([old.setup for _, old in pairs]))
    return {
        **conditions,
        "spec": pairs[0][1].game.spec,
        "flags": in_order(flag for _, old in pairs for flag in old.figures["flags"]),
        "changes": [change for new, old in pairs for change in _changes(new, old)],
    }


def _most_uneven(main: Table, tables: Sequence[Table], flags: Sequence[BalanceFlag]) -> Table:
    """The table at which to even out the cards: the main one, unless the first card flag is only for others."""
    flag = next((each for each in flags if each["code"] in CARD_FLAGS), None)
    if flag is None or main.players in flag["players"]:
        return main
    return next(each for each in tables if each.players == flag["at"])


def _tune_command(setup: Setup) -> str:
    every = [each for each in setup.game.options if isinstance(each, EveryCell) and each.column != COUNT]
    if len(every) != 1:
        return ""
    values = [setup.rules.values[cell] for cell in every[0].cells]
    vary = f"{every[0].name}={min(0, *values)}:{max(values) + max(max(values) // 2, 2)}"
    table: Values = setup.table | {"seed": None}
    return TuneRequest(**table, vary=vary, minimize=CARD_SPREAD, games=None).command


@dataclass(frozen=True)
class _Balancing:
    """A request for `balance` whose input has been checked. A second version is the one to compare with."""

    versions: Sequence[_Version]
    games: int | None
    request: BalanceRequest

    def answer(self, runner: Runner) -> BalanceResult:
        plans, played = [version.plan(runner, self.games) for version in self.versions], list[list[Table]]()
        with suppress(KeyboardInterrupt):
            for place, setup in enumerate(self.versions[0].setups):
                runner.progress.describe(tr("Playing with {players} players", players=len(setup.players)))
                games = self.games or self.versions[0].games_for(runner, setup)
                tables = [
                    Table(version.setups[place], version.strong, plan, games, is_main=not place)
                    for version, plan in zip(self.versions, plans, strict=True)
                ]
                _play(runner, tables)
                if not all(table.has_played for table in tables):
                    break
                played.append(tables)
                if not (self.games or runner.interrupted):
                    for table in tables:
                        table.ask_for_more()
                    _play(runner, tables)
        if not played:
            raise KeyboardInterrupt
        runner.interrupted |= len(played) < len(self.versions[0].setups)
        result = self._result(played, runner.interrupted)
        for plan in filter(None, plans):
            result["games"] += plan.spent["games"]
            result["seconds"] += plan.spent["seconds"]
        if self.versions[0].setups[1:]:
            by_count = sorted(played, key=lambda tables: tables[0].players)
            result["by_players"] = [self._result([tables], runner.interrupted) for tables in by_count]
            result["command"] = self.request.command
        return result

    def _result(self, played: Sequence[Sequence[Table]], partial: bool) -> BalanceResult:
        """The result for some player counts, with the figures of the first."""
        main, by_count = played[0][0], sorted(played, key=lambda tables: tables[0].players)
        tables, spent = [own[0] for own in by_count], [table.spent for own in played for table in own]
        flags = in_order(flag for table in tables for flag in table.figures["flags"])
        return {
            "kind": "balance",
            **shared_conditions([table.setup for table in tables]),
            **main.figures,
            "flags": flags,
            "near": in_order((flag for table in tables for flag in table.figures["near"]), besides=flags),
            "strategy": main.setup.players[0].spec,
            "stronger": self.versions[0].strong.spec,
            "card_basis": basis_of(main.game),
            "tune_command": _tune_command(_most_uneven(main, tables, flags).setup),
            "thresholds": dict(THRESHOLDS),
            "versus": _compared(by_count) if self.versions[1:] else None,
            "games": sum(each["games"] for each in spent),
            "seconds": sum(each["seconds"] for each in spent),
            "confidence": CONFIDENCE,
            "partial": partial,
            "command": replace(self.request, players=format_value([each.players for each in tables])).command,
        }


def _counts(request: BalanceRequest, versions: Sequence[tuple[Game, Values | None]]) -> list[int]:
    """The counts that were given, or else all that suit every version. That nearest to the usual one is first."""
    game = versions[0][0]

    def suits(count: int) -> bool:
        try:
            return all(count in own.players and settle_rules(own, count, rules) for own, rules in versions)
        except InputError:
            return False

    contested = [count for count in game.players if game.fair_share(count) != 1]
    counts = read_player_counts(game, request.players) or [*filter(suits, contested)] or [game.usual_players]
    if any(game.fair_share(count) == 1 for count in counts):
        message = msg("alone, a player always wins {game}. Give its Game won(state), which says when a game is won")
        raise refusal("game_lacks_part", message, game=game.name)
    return sorted(counts, key=lambda count: (abs(count - game.usual_players), count))


def _version(request: BalanceRequest, game: Game, rules: Values | None, counts: Sequence[int]) -> _Version:
    setups = [set_up(game, request.strategies, count, rules, request.seed, pace=request.pace) for count in counts]
    with given_for("stronger", request.stronger):
        strong = player_from(game, request.stronger or strongest(game))
    return _Version(covering(setups), strong)


def _other_version(request: BalanceRequest, game: Game) -> tuple[Game, Values]:
    """The game to compare with, and its rules: those after --rule that it has, and those after --versus-rule."""
    with given_for("versus_game", request.versus_game):
        other = game if request.versus_game is None else find_game(request.versus_game)
    for rules in (request.rules, request.versus_rules):
        if not isinstance(rules, Mapping | None):
            message = msg("rules must map each option's name to its value, and {rules} does not")
            raise refusal("wrong_type", message, rules=quoted(rules))
    given = [*rules_for(other, request.rules or {}).items(), *(request.versus_rules or {}).items()]
    return other, {option_in([other], name).name: value for name, value in given}


def ask_balance(request: BalanceRequest) -> Question:
    """Checks the game at each player count, and any version that it is compared with."""
    if as_list(request.strategies)[1:]:
        message = msg("balance seats players who are all alike: give one -p, or none. --stronger names the strong one")
        raise refusal("conflicting_options", message).blaming("strategies", request.strategies)
    game, games = find_game(request.game), None if request.games is None else read_games(request.games)
    compared = [(game, cast(Values | None, request.rules))]
    if request.versus_game is not None or request.versus_rules:
        compared.append(_other_version(request, game))
    counts = _counts(request, compared)
    own, *others = versions = [_version(request, *each, counts) for each in compared]
    table: Values = own.setups[0].table | {"players": request.players and format_value(sorted(counts))}
    table |= {"stronger": request.stronger and own.strong.spec, "games": games}
    if request.versus_game is not None:
        table["versus_game"] = others[0].setups[0].game.spec
    identity = own.setups[0].identity | {"tables": digest([version.identity for version in versions])}
    return Question("balance", identity, _Balancing(versions, games, replace(request, **table)).answer)
