"""What each versioned thing does on a fixed seed. `python -m tests.transcripts` adds the lines that are missing.

A line's name holds every version that it depends on, so a stored line never has a reason to change.
"""

import functools
from pathlib import Path
from unittest import mock

import montecard
from montecard.analyses.experiment.question import digest
from montecard.analyses.experiment.setup import set_up
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.sim.parallel.build_fingerprint import VERSIONS
from montecard.sim.parallel.runner import Runner
from montecard.strategies.built_in import strategies_of
from montecard.strategies.crowd.person import VERSION as PERSON_VERSION
from montecard.strategies.crowd.person import spread_of
from montecard.strategies.learned.masters import masters_of
from montecard.strategies.search import SEARCH_VERSION

HOME, SEED = Path(__file__).parent / "versions", 2024
TWO = ["threshold(pile=3)", "threshold"]
RULES = "threshold but challenge when pile >= 3 and chance(0.5); never pass when hand > 2; play prefer -is_wild"
# Between them, these make every kind of task that is stored.
ASKED = {
    "run": {"strategies": TWO, "games": 40},
    "events": {"strategies": TWO, "event": "challenge", "by": "pile", "mean": "won", "games": 40},
    "claim": {"strategy": TWO[0], "beats": TWO[1], "against": TWO[1], "max_games": 200},
    "tournament": {"strategies": [*TWO, "honest"], "games": 40},
    "sweep": {"strategies": TWO, "vary": {"end_depth": [20, 30]}, "measures": "balance", "games": 40},
    "exploit": {"against": "honest", "games": 40, "budget": 2000},
}


def _games(name, spec, label, games):
    """Alone among random players and at a table of its own kind, for the fewest, the usual and the most players."""
    game = find_game(name)
    for players in sorted({game.players[0], game.usual_players, game.players[-1]}):
        for field, specs in (("random", [spec, "random"]), ("itself", [spec])):
            played = set_up(game, specs, players, {}, SEED).play(0, games)
            scores, decisions = played.scores.tolist(), played.metric("decisions").tolist()
            told = f"first scores {scores[0]}, {sum(decisions)} decisions, all {digest([scores, decisions])}"
            yield f"{name}-{game.version} {label}, {players} players against {field}", told


def _strategies(name):
    for each in strategies_of(find_game(name)).values():
        yield from _games(name, each.name, f"{each.name}-{each.version}", 60)


def _search(name):
    label = f"search-{SEARCH_VERSION} over casual-{strategies_of(find_game(name))['casual'].version}"
    return _games(name, "search(base=casual, rollouts=4)", label, 1)


def _crowd(name):
    spread = digest([each.identity for each in spread_of(find_game(name)).values()])[:8]
    label = f"person-{PERSON_VERSION} from {spread} over casual-{strategies_of(find_game(name))['casual'].version}"
    return _games(name, "crowd(base=casual)", label, 20)


def _master(name):
    """Only training anew changes its digest, so these lines also hold its inputs to their meanings."""
    return _games(name, "master", f"master-{masters_of(find_game(name))[0].digest[:8]}", 20)


def _seating():
    for players in range(2, 7):
        played = set_up("spicy", [*TWO, "honest"][:players], players, {}, SEED).play(0, 3 * players)
        yield f"{players} players", " ".join("".join(map(str, seats)) for seats in played.seating.tolist())


def _sums(name, asked):
    """The first task of each kind that a command plays. A task's key holds the versions of its game and strategies."""
    for command, options in asked.items():
        with mock.patch.object(Runner, "play", autospec=True, side_effect=Runner.play) as play:
            getattr(montecard, command)(name, **options, seed=SEED, jobs=1)
        tasks = [request.task for call in play.call_args_list for request in call.args[1]]
        for task in {type(task): task for task in reversed(tasks)}.values():
            sums = dict(task(0, 20))
            told = f"{len(sums)} rows, {sum(map(len, sums.values()))} numbers, all {digest(sums)}"
            yield f"sums-{VERSIONS['sums']} of {command} {name}, task {task.key}", told


SUBJECTS = {
    "seating": _seating,
    "text_rules": lambda: _games("spicy", RULES, f"text_rules-{VERSIONS['text_rules']}", 60),
    "sums": lambda: (line for name in BUILT_IN for line in _sums(name, {"run": {"strategies": "random", "games": 4}})),
    "sums-of-analyses": functools.partial(_sums, "spicy", ASKED),
    **{f"strategies-{name}": functools.partial(_strategies, name) for name in BUILT_IN},
    **{f"crowd-{name}": functools.partial(_crowd, name) for name in BUILT_IN},
    **{f"master-{name}": functools.partial(_master, name) for name in BUILT_IN},
    **{f"search-{name}": functools.partial(_search, name) for name in BUILT_IN},
}


def transcript(subject):
    return {f"seating-{VERSIONS['seating']} {name}": told for name, told in SUBJECTS[subject]()}


def stored(subject):
    path = HOME / f"{subject}.txt"
    return dict(line.split(": ", 1) for line in path.read_text("utf-8").splitlines()) if path.exists() else {}


if __name__ == "__main__":
    import sys

    for subject in sys.argv[1:] or SUBJECTS:
        lines = transcript(subject) | stored(subject)
        (HOME / f"{subject}.txt").write_text("".join(f"{name}: {lines[name]}\n" for name in sorted(lines)), "utf-8")
