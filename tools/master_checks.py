"""Checks the shipped masters, and prints the figures for docs/opponents.md: `python -m tools.master_checks [GAME ...]`.

It fails unless no learned reply wins over MOST_SHARES times its fair share, the masters do well enough among the first
release's, and no field finds them clearly weaker than `expert` or than that release's master.
"""

import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import montecard
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.strategies.crowd.person import dials_of
from tools.masters import SPICE_IT_UP

RELEASE, GAMES = "577457b", 24_000
MOST_SHARES, MOST_BEHIND = 1.35, 0.02
LEAST_AMONG_RELEASED = {"cheese": 0.29, "moustache": 0.26, "rummy111": 0.51}
OTHER_RULES: dict[str, list[dict[str, Any]]] = {
    "spicy": [{"end_depth": 20}, {"end_depth": 65}, *({card: True} for card in SPICE_IT_UP)]
}
Check = tuple[str, bool]  # a line of figures, and whether they pass


def _wins(name: str, players: int, strategy: str, field: str) -> float:
    return float(montecard.run(name, [strategy, field], players=players, games=GAMES, seed=1).players.win_rate[0])


def _replies(name: str, folder: Path) -> Iterator[Check]:
    game = find_game(name)
    tables = [(players, dict[str, Any]()) for players in game.players]
    for players, rules in [*tables, *((game.usual_players, each) for each in OTHER_RULES.get(name, ()))]:
        for start in (None, "master"):
            how = {"players": players, "rules": rules, "start": start, "seed": 1}
            reply = montecard.learn(name, against="master", save=folder / "reply.player", **how)
            rate = reply.to_dict()["check"]["players"][0]["win_rate"]
            told = f"{players} players {rules or ''}: a reply from {start or 'nothing'} wins {rate:.1%}"
            yield told, rate * players <= MOST_SHARES


def _fields(name: str, folder: Path) -> Iterator[Check]:
    game, released = find_game(name), folder / "released.player"
    stored = f"{RELEASE}:strategies/games/{name}/master.player"
    released.write_bytes(subprocess.run(["git", "show", stored], capture_output=True, check=True).stdout)
    if least := LEAST_AMONG_RELEASED.get(name):
        rate = _wins(name, game.usual_players, "master", str(released))
        yield f"among the released masters it wins {rate:.1%}", rate >= least
    extremes = [f"person(skill=0, {dial}={end})" for dial in dials_of(game) if dial != "skill" for end in (0, 1)]
    for players in game.players:
        for field in ("crowd", "expert", *extremes):
            own, *others = (_wins(name, players, each, field) for each in ("master", "expert", str(released)))
            told = f"{players} players among {field}: {own:.1%}, expert {others[0]:.1%}, released {others[1]:.1%}"
            yield told, own >= max(others) - MOST_BEHIND


def main(*names: str) -> int:
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for name in names or BUILT_IN:
            for checks in (_fields, _replies):
                for told, passes in checks(name, Path(folder)):
                    print(f"{name}, {told}{'' if passes else '  FAILS'}", flush=True)
                    failures += not passes
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
