"""The `tournament` command: ranks strategies at mixed tables, and plays each alone against copies of each other."""

import itertools
import math
import random
from collections import Counter, deque
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from montecard.analyses.commands import TournamentRequest
from montecard.analyses.experiment.by_players import by_players, setups_for
from montecard.analyses.experiment.question import digest, read_games
from montecard.analyses.experiment.setup import BATCH_GAMES, Setup, player_from, pooled_firings
from montecard.analyses.play.run import RunTask, win_figures
from montecard.analyses.request import Question, as_list
from montecard.analyses.results.play import FieldStatus, PairingRow, RankGap, RankRow, TournamentResult
from montecard.analyses.results.shared import Values
from montecard.analyses.stats.blocks import WHOLE_WIN, block_rows, columns_of
from montecard.analyses.stats.intervals import CONFIDENCE, LEAST_SEEN, ConfidenceInterval, shared_confidence
from montecard.analyses.stats.means import gap_of, mean_of, rate_of
from montecard.analyses.stats.sampling import BlockSample, Goals, extend
from montecard.sim.engine.moments import ODD, Moments, Tally, add_odd_blocks, add_to, moments_of
from montecard.sim.errors import quoted, refusal
from montecard.sim.language import msg, tr
from montecard.sim.loading.registry import find_game
from montecard.sim.parallel.runner import Runner
from montecard.strategies.spec import Player

MOST_TABLES = 126
_CANDIDATES = 500

LineUp = tuple[int, ...]

MAX_ENTRANTS = 24
ABOVE, BELOW, EVEN, UNCLEAR = "above", "below", "even", "unclear"  # a newcomer's win rate, beside the fair share


def line_ups(entrants: int, players: int) -> list[LineUp]:
    """The most mixed tables possible, which give all entrants equally many seats; a selection if there are too many."""
    rounds, extra = divmod(players, entrants)
    if players > 2 and math.comb(entrants, extra) > MOST_TABLES:
        tables = _balanced_selection(entrants, players)
    else:
        tables = [tuple(range(entrants)) * rounds + others for others in itertools.combinations(range(entrants), extra)]
    # A block seats every list in the same random way, so lists in one order would all share its luck in neighbours.
    rng = random.Random(0)
    return [tuple(sorted(table, key=lambda _: rng.random())) for table in tables]


def _balanced_selection(entrants: int, players: int) -> list[LineUp]:
    """A few tables, each shifted through all the entrants, picked so that any two meet about equally often."""
    rng, gaps, tables = random.Random(0), Counter[int](), list[LineUp]()

    def gaps_with(base: Sequence[int]) -> Counter[int]:
        return gaps + Counter((first - second) % entrants for first, second in itertools.permutations(base, 2))

    for _ in range(MOST_TABLES // entrants):
        candidates = [sorted(range(entrants), key=lambda _: rng.random())[:players] for _ in range(_CANDIDATES)]
        base = min(candidates, key=lambda each: sum(count**2 for count in gaps_with(each).values()))
        gaps = gaps_with(base)
        tables += [tuple((entrant + shift) % entrants for entrant in base) for shift in range(entrants)]
    return tables


@dataclass(frozen=True)
class MixedTask:
    """Plays all the tables on the same deals. A block's row has each entrant's wins, then each one's scores."""

    setups: tuple[Setup, ...]
    names: tuple[str, ...]

    @cached_property
    def key(self) -> str:
        return digest(["mixed", [setup.key for setup in self.setups], self.names])

    @cached_property
    def games_per_block(self) -> int:
        return sum(setup.games_per_block for setup in self.setups)

    @cached_property
    def pace(self) -> Hashable:
        return "mixed", tuple(setup.pace for setup in self.setups)

    def __call__(self, first_block: int, blocks: int) -> Tally:
        tally: Tally = {}
        for first in range(first_block, first_block + max(blocks, 1), BATCH_GAMES):
            rows = np.zeros((min(BATCH_GAMES, first_block + blocks - first), 2 * len(self.names)), np.int64)
            for table, setup in enumerate(self.setups):
                own, columns = [], columns_of(setup)
                for outcomes in setup.batches(first, len(rows)):
                    own.append(block_rows(setup, outcomes))
                    setup.count_firings(tally, outcomes, f"{table} ")
                sums = np.vstack(own)
                for place, group in enumerate(setup.groups):
                    entrant = self.names.index(group.player.name)
                    rows[:, entrant] += sums[:, columns.win(place)]
                    rows[:, len(self.names) + entrant] += sums[:, columns.score(place)]
            add_to(tally, {"blocks": moments_of(rows, len(self.names))})
            if any(setup.has_twins for setup in self.setups):
                add_odd_blocks(tally, rows, first)
        return tally


def ranking(task: MixedTask, tally: Tally) -> tuple[list[RankRow], list[RankGap]]:
    """The entrants from the best, each with the ranks that it may hold; and the difference between every two."""
    count, players = len(task.names), len(task.setups[0].players)
    moments = Moments(tally["blocks"], 2 * count, tally.get(ODD, ()))
    held = players * players * len(task.setups) // count
    order = sorted(range(count), key=lambda entrant: -moments.total(entrant))
    # Where an entrant holds several seats at a table, only one of them can win.
    most = sum(task.names[0] in (each.name for each in setup.players) for setup in task.setups) * players / held
    most = 1.0 if task.setups[0].game.has_teams else most
    pairs, confidence = list[RankGap](), shared_confidence(math.comb(count, 2))
    for first, second in itertools.combinations(order, 2):
        gap = gap_of(moments, first, second, held * WHOLE_WIN, confidence).interval(confidence).within(-most, most)
        ahead, behind, low, high = task.names[first], task.names[second], gap.figure()["low"], gap.figure()["high"]
        pairs.append(
            {"first": ahead, "second": behind, "difference": gap.value, "low": low, "high": high, "tie": gap.low <= 0}
        )
    # One who has never won says nothing of the effective sample size, but the others do.
    sizes = [rate_of(moments, entrant, held * WHOLE_WIN).trials for entrant in order if moments.total(entrant)]
    rows, trials = list[RankRow](), min(sizes, default=0) if moments.blocks >= LEAST_SEEN else 0
    for entrant in order:
        name, win = task.names[entrant], rate_of(moments, entrant, held * WHOLE_WIN, trials)
        rows.append(
            {
                "name": name,
                "rank": 1 + sum(pair["second"] == name and not pair["tie"] for pair in pairs),
                "worst_rank": count - sum(pair["first"] == name and not pair["tie"] for pair in pairs),
                **win_figures(win.interval(shared_confidence(count)).within(0.0, most)),
                "score": mean_of(moments, count + entrant, held).value,
            }
        )
    return rows, pairs


def _pairing(sample: BlockSample[RunTask], confidence: float) -> PairingRow:
    setup, seats = sample.task.setup, len(sample.task.setup.players)
    win, standing, share = ConfidenceInterval(), UNCLEAR, 1 / setup.game.sides.count(seats)
    if setup.games_per_block == 1:
        win, standing = ConfidenceInterval.exact(share), EVEN
    elif sample.blocks:
        moments = sample.task.moments(sample.played)
        win = rate_of(moments, columns_of(setup).win(0), seats * WHOLE_WIN).interval(confidence)
        standing = ABOVE if win.low > share else BELOW if win.high < share else UNCLEAR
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
    """The cycles of strategies in which each beats the next: a shortest one through each strategy that is in any.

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


def _answer(runner: Runner, setup: Setup, entrants: Sequence[Player], games: int, command: str) -> TournamentResult:
    """Plays the mixed tables, and `games` for each pairing, with the rules and the seed of `setup`."""

    def seated(line_up: Sequence[int]) -> Setup:
        return replace(setup, players=tuple(entrants[entrant] for entrant in line_up))

    names, count, players = tuple(player.name for player in entrants), len(entrants), len(setup.players)
    mixed = BlockSample(MixedTask(tuple(map(seated, line_ups(count, players))), names))
    pairs = itertools.product(range(count), repeat=2)
    alone = [BlockSample(RunTask(seated([lone, *[field] * (players - 1)]))) for lone, field in pairs]
    goals: Goals = {mixed: max(2, -(-count * games // mixed.task.games_per_block))}
    # Players who are alike win equally often, which takes no games to find.
    goals |= {each: each.task.setup.blocks_for(games) for each in alone if each.task.games_per_block > 1}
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
        "command": command,
    }


def ask_tournament(request: TournamentRequest) -> Question:
    """Checks the entrants and their table."""
    game, specs = find_game(request.game), as_list(request.strategies)
    if not 2 <= len(specs) <= MAX_ENTRANTS:
        message = msg("a tournament takes from 2 to {max_entrants} strategies, each after -p, not {count}")
        raise refusal("over_limit", message, max_entrants=MAX_ENTRANTS, count=len(specs))
    if game.is_cooperative:
        message = msg("{game} is cooperative, so nobody plays against another. Give each team to run, with -p")
        raise refusal("conflicting_options", message, game=game.name)
    entrants = tuple(player_from(game, spec) for spec in specs)
    for name, count in Counter(player.name for player in entrants).items():
        if count > 1:
            advice = tr("enter it once, or give each a label, as in a=random")
            error = refusal("given_twice", "{name} is entered twice: {advice}", name=quoted(name), advice=advice)
            raise error.blaming("strategies", name)
    players = game.usual_players if request.players is None else request.players
    setups = setups_for(replace(request, players=players), entrants[:1])
    if len(setups[0].players) < 2:
        raise refusal("conflicting_options", "a tournament needs tables of at least 2 players")
    for name in (name for setup in setups for name in setup.rules.handicaps(0)):
        message = msg("{name} gives each listed player a handicap, but a tournament's players change places")
        raise refusal("conflicting_options", message, name=name)
    asked: Values = {"strategies": [each.spec for each in entrants], "games": read_games(request.games)}
    listed = [{"name": each.name, "strategy": each.policy.identity} for each in entrants]

    def ask(setup: Setup) -> Question:
        command = replace(request, **setup.table | asked).command
        identity = setup.identity | {"players": listed, "seats": len(setup.players)}
        return Question(
            "tournament", identity, lambda runner: _answer(runner, setup, entrants, asked["games"], command)
        )

    return by_players(request, setups, ask, **asked)
