"""Asks one question at each of several player counts, for the commands whose result is about one table."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any, cast

from montecard.analyses.commands import AdviseRequest, EventsRequest, RunRequest, Specs, TournamentRequest
from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import Setup, covering, set_up, shared_conditions
from montecard.analyses.request import Question, as_list
from montecard.analyses.results import ByPlayers
from montecard.analyses.results.shared import Values
from montecard.sim.errors import refusal
from montecard.sim.language import msg, tr
from montecard.sim.loading.registry import find_game
from montecard.sim.model.rules import read_player_counts
from montecard.sim.parallel.runner import Runner
from montecard.sim.parsing.values import format_value

PLAYERS = "players"  # after --by
TableRequest = RunRequest | EventsRequest | TournamentRequest | AdviseRequest


def setups_for(request: TableRequest, strategies: Specs, every: bool = False, describes: bool = False) -> list[Setup]:
    """A set-up for each of the request's player counts. If it gives none, there is the usual one, or `every` one."""
    game, seated = find_game(request.game), len(as_list(strategies))
    counts = sorted(read_player_counts(game, request.players))
    if every and not counts:
        counts = [count for count in game.players if count >= seated]
    if counts[1:] and counts[0] < seated <= counts[-1]:
        message = msg(
            "{count} strategies are too many for {fewest} players. Give --players {count}:{most}, or use tournament, "
            "which mixes any number of strategies at tables of any size"
        )
        error = refusal("conflicting_options", message, count=seated, fewest=counts[0], most=counts[-1])
        raise error.blaming("players", request.players)
    tables: Sequence[int | None] = counts or [None]
    setups = [set_up(game, strategies, each, request.rules, request.seed, only_describes=describes) for each in tables]
    return covering(setups) if setups[1:] else setups


def by_players(
    request: TableRequest, setups: Sequence[Setup], ask: Callable[[Setup], Question], **asked: Any
) -> Question:
    """The question that `ask` makes of a lone set-up, or one that has a result for each of several.

    `asked` are the request's options as they were understood, for the command that repeats it.
    """
    first, *others = questions = [ask(setup) for setup in setups]
    if not others:
        return first
    counts = [len(setup.players) for setup in setups]
    table: Values = setups[-1].table | {"players": format_value(counts)}
    command = replace(request, **table | asked).command

    def answer(runner: Runner) -> ByPlayers[Any]:
        results: list[Any] = []
        with suppress(KeyboardInterrupt):
            for count, question in zip(counts, questions, strict=True):
                if not runner.interrupted:
                    runner.progress.describe(tr("Playing with {players} players", players=count))
                    results.append(question.answer(runner))
        if not results:
            raise KeyboardInterrupt
        runner.interrupted |= len(results) < len(counts)
        return {
            "kind": cast(Any, first.kind),
            **shared_conditions(setups[: len(results)]),
            "games": sum(each["games"] for each in results),
            "seconds": sum(each["seconds"] for each in results),
            "confidence": results[0]["confidence"],
            "by_players": results,
            "partial": runner.interrupted,
            "command": command,
        }

    identity = first.identity | {"player_counts": counts, "tables": digest([each.identity for each in others])}
    return Question(first.kind, identity, answer)
