"""A tournament: each strategy alone against a field of each other one, and all of them at mixed tables."""

import itertools
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

from montecard.analyses.commands import TournamentRequest
from montecard.analyses.experiment.question import Data, read_games
from montecard.analyses.experiment.rule_usage import pooled_firings
from montecard.analyses.experiment.setup import Setup, player_from, set_up
from montecard.analyses.play.run import RunTask
from montecard.analyses.request import Question, as_list
from montecard.analyses.stats.blocks import WHOLE_WIN, columns_of
from montecard.analyses.stats.intervals import CONFIDENCE, ConfidenceInterval, rate_of, shared_confidence
from montecard.analyses.tournament.mixed_tables import MixedTask, line_ups, ranking
from montecard.sim.errors import quoted, refusal
from montecard.sim.language import tr
from montecard.sim.loading.registry import find_game
from montecard.sim.parallel.runner import BlockRange, Played, Runner
from montecard.strategies.spec import Player

MAX_ENTRANTS = 24
ABOVE, BELOW, EVEN, UNCLEAR = "above", "below", "even", "unclear"  # a newcomer's win rate, beside the fair share


@dataclass(frozen=True)
class Tournament:
    """`setup` gives the rules and the seed; `games` are for each pairing."""

    setup: Setup
    entrants: tuple[Player, ...]
    games: int
    command: str

    def seated(self, line_up: Sequence[int]) -> Setup:
        return Setup(self.setup.rules, tuple(self.entrants[entrant] for entrant in line_up), self.setup.seed)


def _pairing(task: RunTask, played: Played, confidence: float) -> Data:
    setup, fair = task.setup, 1 / len(task.setup.players)
    row = {"strategy": setup.players[0].name, "against": setup.players[1].name}
    if setup.games_per_block == 1:
        win, standing = ConfidenceInterval(fair, fair, fair), EVEN
    elif played.blocks:
        win = rate_of(task.moments(played), columns_of(setup).win(0), len(setup.players) * WHOLE_WIN, confidence)
        standing = ABOVE if (win.low or 0) > fair else BELOW if (win.high or 1) < fair else UNCLEAR
    else:
        return row | {"win_rate": None, "win_low": None, "win_high": None, "standing": UNCLEAR}
    return row | {"win_rate": win.value, "win_low": win.low, "win_high": win.high, "standing": standing}


def cycles(names: Sequence[str], pairings: Sequence[Data]) -> list[list[str]]:
    """For each strategy that is in one, a shortest circle in which each beats the next.

    A beats B if a lone A wins more than its share among Bs, and a lone B less than its share among As.
    """
    standing = {(row["strategy"], row["against"]): row["standing"] for row in pairings}
    beaten = {a: [b for b in names if (standing[a, b], standing[b, a]) == (ABOVE, BELOW)] for a in names}
    found: dict[frozenset[str], list[str]] = {}
    for start in names:
        paths, seen = deque([[start]]), {start}
        while paths and start not in beaten[paths[0][-1]]:
            path = paths.popleft()
            paths.extend([*path, name] for name in beaten[path[-1]] if name not in seen)
            seen.update(beaten[path[-1]])
        if paths:
            found.setdefault(frozenset(paths[0]), paths[0])
    return list(found.values())


def _field(name: str, pairings: Sequence[Data]) -> Data:
    """Whether any other entrant, alone at a table of this one, wins more than its share."""
    newcomers = [row for row in pairings if row["against"] == name and row["strategy"] != name]
    standings = {row["standing"] for row in newcomers}
    best = max(newcomers, key=lambda row: (row["standing"] == ABOVE, row["win_rate"] or 0))
    status = "beaten" if ABOVE in standings else "undecided" if UNCLEAR in standings else "unbeaten"
    return {"name": name, "status": status, "best_newcomer": best["strategy"], "win_rate": best["win_rate"]}


def play_tournament(runner: Runner, tournament: Tournament) -> Data:
    setup, names = tournament.setup, tuple(player.name for player in tournament.entrants)
    count, players = len(names), len(setup.players)
    mixed = MixedTask(tuple(map(tournament.seated, line_ups(count, players))), names)
    tasks = [
        RunTask(tournament.seated([lone, *[field] * (players - 1)]))
        for lone, field in itertools.product(range(count), repeat=2)
    ]
    requests = [BlockRange(mixed, 0, max(2, -(-count * tournament.games // mixed.games_per_block)))]
    # Players who are alike win equally often, which takes no games to find.
    requests += [
        BlockRange(task, 0, task.setup.blocks_for(tournament.games) * (task.games_per_block > 1)) for task in tasks
    ]
    together, *alone = played = runner.play(requests)
    if not together.blocks:
        raise KeyboardInterrupt
    confidence = shared_confidence(count * (count - 1))
    pairings = [_pairing(task, own, confidence) for task, own in zip(tasks, alone, strict=True)]
    fields, (ranks, differences) = [_field(name, pairings) for name in names], ranking(mixed, together.tally)
    tables = [(each, together, f"{place} ") for place, each in enumerate(mixed.setups)]
    tables += [(task.setup, own, "") for task, own in zip(tasks, alone, strict=True)]
    return {
        "kind": "tournament",
        **setup.conditions(),
        "games": sum(own.blocks * request.task.games_per_block for request, own in zip(requests, played, strict=True)),
        "seconds": sum(own.seconds for own in played),
        "confidence": CONFIDENCE,
        "strategies": list(names),
        "ranking": ranks,
        "differences": differences,
        "mixed_tables": [[player.name for player in each.players] for each in mixed.setups],
        "pairings": pairings,
        "fields": fields,
        "unbeaten": [row["name"] for row in fields if row["status"] == "unbeaten"],
        "cycles": cycles(names, pairings),
        "firings": pooled_firings(tables),
        "partial": runner.interrupted,
        "command": tournament.command,
    }


def ask_tournament(request: TournamentRequest) -> Question:
    """Checks the entrants and their table."""
    game, specs = find_game(request.game), as_list(request.strategies)
    if not 2 <= len(specs) <= MAX_ENTRANTS:
        raise refusal(
            "over_limit",
            "a tournament takes from 2 to {max_entrants} strategies, each after -p, not {count}",
            max_entrants=MAX_ENTRANTS,
            count=len(specs),
        )
    entrants = tuple(player_from(game, spec) for spec in specs)
    for name, count in Counter(player.name for player in entrants).items():
        if count > 1:
            advice = tr("enter it once, or give each a label, as in a=random")
            raise refusal("given_twice", "{name} is entered twice: {advice}", name=quoted(name), advice=advice).blaming(
                "strategies", name
            )
    setup = set_up(
        game,
        [entrants[0]],
        game.usual_players if request.players is None else request.players,
        request.rules,
        request.seed,
    )
    if len(setup.players) < 2:
        raise refusal("conflicting_options", "a tournament needs tables of at least 2 players")
    for name in setup.rules.handicaps(0):
        raise refusal(
            "conflicting_options",
            "{name} gives each listed player a handicap, but a tournament's players change places",
            name=name,
        )
    count = read_games(request.games)
    table: Data = setup.table | {"strategies": [each.spec for each in entrants]}
    tournament = Tournament(setup, entrants, count, replace(request, **table, games=count).command)
    identity = setup.identity | {"players": [{"name": each.name, "strategy": each.plan.identity} for each in entrants]}
    return Question(
        "tournament", identity | {"seats": len(setup.players)}, lambda run: play_tournament(run, tournament)
    )
