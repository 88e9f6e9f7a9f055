"""A tournament: each strategy alone against a field of each other one, and all of them at mixed tables."""

import itertools
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace

from montecard.analyses.commands import TournamentRequest
from montecard.analyses.experiment.question import read_games
from montecard.analyses.experiment.rule_usage import pooled_firings
from montecard.analyses.experiment.setup import Setup, player_from, set_up
from montecard.analyses.play.run import RunTask
from montecard.analyses.request import Question, as_list
from montecard.analyses.results.play import FieldStatus, PairingRow, TournamentResult
from montecard.analyses.results.shared import Values
from montecard.analyses.stats.blocks import WHOLE_WIN, columns_of
from montecard.analyses.stats.intervals import CONFIDENCE, ConfidenceInterval, shared_confidence
from montecard.analyses.stats.means import rate_of
from montecard.analyses.stats.sampling import BlockSample, Goals, extend
from montecard.analyses.tournament.mixed_tables import MixedTask, line_ups, ranking
from montecard.sim.errors import quoted, refusal
from montecard.sim.language import tr
from montecard.sim.loading.registry import find_game
from montecard.sim.parallel.runner import Runner
from montecard.strategies.spec import Player

MAX_ENTRANTS = 24
ABOVE, BELOW, EVEN, UNCLEAR = "above", "below", "even", "unclear"  # a newcomer's win rate, beside the fair share


@dataclass(frozen=True)
class Tournament:
    """A tournament whose input has been checked. `setup` gives the rules and seed; `games` are for each pairing."""

    setup: Setup
    entrants: tuple[Player, ...]
    games: int
    command: str

    def seated(self, line_up: Sequence[int]) -> Setup:
        return Setup(self.setup.rules, tuple(self.entrants[entrant] for entrant in line_up), self.setup.seed)


def _pairing(sample: BlockSample[RunTask], confidence: float) -> PairingRow:
    setup, seats = sample.task.setup, len(sample.task.setup.players)
    win, standing = ConfidenceInterval(), UNCLEAR
    if setup.games_per_block == 1:
        win, standing = ConfidenceInterval.exact(1 / seats), EVEN
    elif sample.blocks:
        moments = sample.task.moments(sample.played)
        win = rate_of(moments, columns_of(setup).win(0), seats * WHOLE_WIN).interval(confidence)
        standing = ABOVE if win.low > 1 / seats else BELOW if win.high < 1 / seats else UNCLEAR
    figure = win.figure()
    return {
        "strategy": setup.players[0].name,
        "against": setup.players[1].name,
        "win_rate": figure["value"],
        "win_low": figure["low"],
        "win_high": figure["high"],
        "standing": standing,
    }


def cycles(names: Sequence[str], pairings: Sequence[PairingRow]) -> list[list[str]]:
    """The circles of strategies in which each beats the next: a shortest one through each that is in any.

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


def _field(name: str, pairings: Sequence[PairingRow]) -> FieldStatus:
    """Whether any other entrant, alone at a table of this one, wins more than its share."""
    newcomers = [row for row in pairings if row["against"] == name and row["strategy"] != name]
    standings = {row["standing"] for row in newcomers}
    best = max(newcomers, key=lambda row: (row["standing"] == ABOVE, row["win_rate"] or 0))
    status = "beaten" if ABOVE in standings else "undecided" if UNCLEAR in standings else "unbeaten"
    return {"name": name, "status": status, "best_newcomer": best["strategy"], "win_rate": best["win_rate"]}


def play_tournament(runner: Runner, tournament: Tournament) -> TournamentResult:
    """Plays the mixed tables, and every entrant alone against a field of each other one."""
    setup, names = tournament.setup, tuple(player.name for player in tournament.entrants)
    count, players = len(names), len(setup.players)
    mixed = BlockSample(MixedTask(tuple(map(tournament.seated, line_ups(count, players))), names))
    alone = [
        BlockSample(RunTask(tournament.seated([lone, *[field] * (players - 1)])))
        for lone, field in itertools.product(range(count), repeat=2)
    ]
    goals: Goals = {mixed: max(2, -(-count * tournament.games // mixed.task.games_per_block))}
    # Players who are alike win equally often, which takes no games to find.
    goals |= {each: each.task.setup.blocks_for(tournament.games) for each in alone if each.task.games_per_block > 1}
    extend(runner, goals)
    if not mixed.blocks:
        raise KeyboardInterrupt
    pairings = [_pairing(each, shared_confidence(count * (count - 1))) for each in alone]
    fields, (ranks, differences) = [_field(name, pairings) for name in names], ranking(mixed.task, mixed.tally)
    tables = [(each, mixed.played, f"{place} ") for place, each in enumerate(mixed.task.setups)]
    tables += [(each.task.setup, each.played, "") for each in alone]
    return {
        "kind": "tournament",
        **setup.conditions(),
        "games": sum(each.games for each in goals),
        "seconds": sum(each.played.seconds for each in goals),
        "confidence": CONFIDENCE,
        "strategies": list(names),
        "ranking": ranks,
        "differences": differences,
        "mixed_tables": [[player.name for player in each.players] for each in mixed.task.setups],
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
    players = game.usual_players if request.players is None else request.players
    setup = set_up(game, [entrants[0]], players, request.rules, request.seed)
    if len(setup.players) < 2:
        raise refusal("conflicting_options", "a tournament needs tables of at least 2 players")
    for name in setup.rules.handicaps(0):
        raise refusal(
            "conflicting_options",
            "{name} gives each listed player a handicap, but a tournament's players change places",
            name=name,
        )
    count = read_games(request.games)
    table: Values = setup.table | {"strategies": [each.spec for each in entrants]}
    tournament = Tournament(setup, entrants, count, replace(request, **table, games=count).command)
    identity = setup.identity | {
        "players": [{"name": each.name, "strategy": each.policy.identity} for each in entrants]
    }
    return Question(
        "tournament", identity | {"seats": len(setup.players)}, lambda run: play_tournament(run, tournament)
    )
