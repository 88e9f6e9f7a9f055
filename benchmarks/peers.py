"""Hearts with random players on one core, against OpenSpiel; and RLCard's games. Needs the extra `peers`.

Every figure is by the process's CPU time, and counts players' decisions only, not deals. montecard's is that of a whole
`montecard.run`, with loading the file and the statistics, once compiled. RLCard has no Hearts, so its figures are for
other games: bridge, its one game of tricks, and Leduc hold'em, its smallest.
"""

import functools
import importlib.util
import itertools
import random
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import montecard
from benchmarks.hearts_points import HEARTS, counts_of, open_spiel_scores, own_scores, p_values
from benchmarks.measure import report, side_by_side
from montecard.kit import Position
from montecard.sim.loading.registry import find_game

DECISIONS_A_DEAL = 52 + 12 * 3 / 4  # three deals in four have a pass
COMPARED_GAMES, FOLLOWED_GAMES = 200_000, 500
RISK = 0.01


def _a_second(play: Callable[..., float], *arguments: Any) -> float:
    began = time.process_time()
    return play(*arguments) / (time.process_time() - began)


def _own(games: int) -> float:
    return montecard.run(HEARTS, "random", games=games, seed=1, jobs=1).to_dict()["metrics"]["decisions"] * games


def _open_spiel_loop(games: int) -> float:
    return len(open_spiel_scores(games, seed=1)) * DECISIONS_A_DEAL


def _open_spiel_from_python(games: int) -> float:
    import pyspiel

    game, rng, decisions = pyspiel.load_game("hearts"), random.Random(1), 0
    for _ in range(games):
        state = game.new_initial_state()
        while not state.is_terminal():
            decisions += not state.is_chance_node()
            state.apply_action(rng.choice(state.legal_actions()))  # its chance nodes are all uniform
    return decisions


def _rlcard(name: str, games: int) -> float:
    import rlcard

    table, rng, decisions = rlcard.make(name, {"seed": 1}), random.Random(1), 0
    for _ in range(games):
        state, _ = table.reset()
        while not table.is_over():
            state, _ = table.step(rng.choice(list(state["legal_actions"])))
            decisions += 1
    return decisions


def _own_card(action: int) -> int:
    """OpenSpiel numbers a card 4 * rank + suit."""
    return action % 4 * 13 + action // 4


def _agrees(game: Any, rng: random.Random) -> bool:
    """Whether both give the same movers, legal moves and scores in one deal, played with the same moves."""
    import pyspiel

    ours, theirs = Position(game, 4, seed=rng.getrandbits(60)), pyspiel.load_game("hearts").new_initial_state()
    theirs.apply_action(ours.state.direction)
    for card in itertools.chain(*zip(*ours.state.hands, strict=True)):
        theirs.apply_action(card % 13 * 4 + card // 13)
    while not theirs.is_terminal():
        legal = theirs.legal_actions()
        own = {move % 52: move for move in ours.moves()}
        if ours.mover != theirs.current_player() or sorted(own) != sorted(map(_own_card, legal)):
            return False
        action = rng.choice(legal)
        theirs.apply_action(action)
        ours.play(own[_own_card(action)])
    return ours.over and ours.scores == theirs.returns()


def _goofspiel_agrees(game: Any, rng: random.Random) -> bool:
    """Whether both give the same legal bids and points in one game. OpenSpiel makes the last bids itself."""
    import pyspiel

    players, ranks = rng.choice(game.players), rng.randint(2, 13)
    ours = Position(game, players, {"ranks": ranks}, rng.getrandbits(60))
    options = {"players": players, "num_cards": ranks, "returns_type": "total_points"}
    theirs = pyspiel.load_game("goofspiel", options).new_initial_state()
    while not theirs.is_terminal():
        theirs.apply_action(game.cards.value[ours.state.prize[0]] - 1)
        bids = [rng.choice(theirs.legal_actions(seat)) for seat in range(players)]
        for seat, bid in enumerate(bids):
            if ours.mover != seat or sorted(ours.moves()) != theirs.legal_actions(seat):
                return False
            ours.play(bid)
        theirs.apply_actions(bids)
    for _ in range(players):
        ours.play(*ours.moves())
    return ours.over and ours.scores == theirs.returns()


def _same_game() -> None:
    game, rng = find_game(HEARTS.with_name("goofspiel.py")), random.Random(1)
    differing = sum(not _goofspiel_agrees(game, rng) for _ in range(FOLLOWED_GAMES))
    report(
        f"Of {FOLLOWED_GAMES} games of Goofspiel played move by move in both, those that differ", differing, "d", most=0
    )
    game = find_game(HEARTS)
    differing = sum(not _agrees(game, rng) for _ in range(FOLLOWED_GAMES))
    report(f"Of {FOLLOWED_GAMES} deals played move by move in both, those that differ", differing, "d", most=0)
    ours, theirs = counts_of(own_scores(10**6, seed=2)), counts_of(open_spiel_scores(COMPARED_GAMES, seed=2))
    for name, counts in (("montecard", ours), ("OpenSpiel", theirs)):
        report(f"{name}: deals in which the moon is shot", counts["moons"][1] / sum(counts["moons"]), ".3%")
    for name, p in p_values(ours, theirs).items():
        report(f"Chi-squared p for {name}", p, ".4f", least=RISK / len(ours))


def main() -> None:
    if not all(map(importlib.util.find_spec, ("pyspiel", "rlcard"))):
        print('Skipped: install the peers with pip install -e ".[peers]"')
        return
    print(f"OpenSpiel {version('open-spiel')}, RLCard {version('rlcard')}")
    _same_game()
    own, loop = "Hearts, montecard", "Hearts, OpenSpiel's C++ loop"
    trials: dict[str, tuple[Any, ...]] = {
        own: (_own, 1_000_000),
        loop: (_open_spiel_loop, 5000),
        "Hearts, OpenSpiel from Python": (_open_spiel_from_python, 1000),
        "Bridge, RLCard": (_rlcard, "bridge", 50),
        "Leduc hold'em, RLCard": (_rlcard, "leduc-holdem", 2000),
    }
    speeds = side_by_side({name: functools.partial(_a_second, *trial) for name, trial in trials.items()}, rounds=5)
    for name, speed in speeds.items():
        report(f"{name}: decisions a second", speed, ",.0f")
    for name in (own, loop):
        report(f"{name}: games a second", speeds[name] / DECISIONS_A_DEAL, ",.0f")
    report("Hearts: montecard over OpenSpiel's C++ loop", speeds[own] / speeds[loop], ".1f", least=10)
