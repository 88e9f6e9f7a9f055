"""The win rate of one person at each level of skill among a crowd, beside those of `master` and `casual`"""

import sys

import montecard
from benchmarks.measure import report
from montecard.sim.games import BUILT_IN

PLAYERS = ("casual", "person(skill=0)", "person(skill=0.5)", "person(skill=1)", "master")
GAMES = 4000


def main(games: tuple[str, ...] = tuple(BUILT_IN)) -> None:
    for game in games:
        for spec in PLAYERS:
            result = montecard.run(game, [spec, "crowd"], players=4, games=GAMES, seed=1, jobs=1)
            report(f"{game}: {spec} among three of crowd", result.players.win_rate[0], ".1%")


if __name__ == "__main__":
    main(tuple(sys.argv[1:] or BUILT_IN))
