"""How much nearer to the truth worlds come when they are weighed by the play."""

import copy
import functools
import time
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from montecard.analyses.experiment.setup import Setup, set_up
from montecard.analyses.play.replay import moves_of
from montecard.sim.compiler.graph import compiled
from montecard.sim.engine.driver import Workplace
from montecard.sim.engine.match import seat_program
from montecard.sim.games.cheese.state import is_face_down, true_card
from montecard.sim.games.rummy111.hands import fewest_missing
from montecard.sim.games.spicy.moves import truth
from montecard.sim.kernel.records import address_of, blank, copy_record, record_at
from montecard.sim.kernel.streams import Stream, open_stream
from montecard.sim.model.game import Game
from montecard.sim.model.position import Position
from montecard.strategies.lookahead.chains import WINDOW, Chain
from montecard.strategies.lookahead.determinization import determinizer_of

CHAINS, WORLDS_A_CHAIN = 8, 4


def _top_card(state: Any, me: int) -> list[int]:
    view = state.view
    return [] if view.owner in (me, -1) else [int(truth(view, state.top_card, view.declaration) == 2)]


def _face_down(state: Any, me: int) -> list[int]:
    places = [(queue, place) for queue in state.view.queues for place in range(queue.length)]
    hidden = [(queue, place) for queue, place in places if queue.owners[place] != me and is_face_down(queue, place)]
    return [int(true_card(state, queue, place) >= 4) for queue, place in hidden]


# By game: facts that a seat cannot see, as numbers.
FACTS: dict[str, tuple[str, Callable[[Any, int], list[int]]]] = {
    "spicy": ("the top card is true", _top_card),
    "cheese": ("a face-down card is a cat or a dog", _face_down),
    "rummy111": ("cards that the other hand lacks", lambda state, me: [fewest_missing(state.hands[1 - me])]),
    "moustache": (
        "the next seat holds a card",
        lambda state, me: [state.secrets[(me + 1) % 4].hand >> card & 1 for card in range(44)],
    ),
}


@functools.cache
def _dealer(game: Game) -> Callable[..., None]:
    first, another, layout, view_layout = (
        determinizer_of(game).first,
        determinizer_of(game).another,
        game.state,
        game.view,
    )

    def deal(view: int, work_address: int, window: int, key: int, targets: np.ndarray) -> None:
        world, chain, rng, work = blank(layout), blank(Chain), blank(Stream), record_at(Workplace, work_address)
        open_stream(rng, key)
        for place in range(len(targets)):
            if place % WORLDS_A_CHAIN:
                another(world, chain, work, rng)
            else:
                chain.window = window
                first(world, record_at(view_layout, view), chain, work, rng)
            copy_record(record_at(layout, targets[place]), world)

    return compiled(deal, checked=not game.built_in)


def dealt_worlds(setup: Setup, view: Any, window: int, count: int, key: int = 0) -> list[Any]:
    """Worlds that fit a view, with the set-up's players, by seat, as the models."""
    work, worlds = Workplace(), [setup.game.state() for _ in range(count)]
    spaces = [seat_program(program, chair) for program, chair in zip(setup.match.programs, work.seats, strict=False)]
    _dealer(setup.game)(address_of(view), address_of(work), window, key, np.array([*map(address_of, worlds)]))
    del spaces
    return worlds


def _moments(setup: Setup, games: int, every: int) -> Iterator[Position]:
    for index in range(games):
        position = Position(setup.game, len(setup.players), seed=setup.seed, block=index)
        for step, move in enumerate(moves_of(setup, index)[0]):
            if (step + index) % every == every - 1:
                yield copy.copy(position)
            position.play(move)


def compare(name: str, field: str, games: int, every: int = 17) -> dict[str, float]:
    """The facts' true mean; and, for even and for weighed worlds, the mean guess and its root mean square error."""
    setup, facts = set_up(name, [field], None, {}, 1), FACTS[name][1]
    truths, guesses, seconds = list[int](), {0: list[float](), WINDOW: list[float]()}, 0.0
    dealt_worlds(setup, Position(setup.game, len(setup.players)).view(), 0, 1)
    for key, position in enumerate(_moments(setup, games, every)):
        truths += facts(position.state, position.mover)
        for window, found in guesses.items():
            began = time.process_time()
            worlds = dealt_worlds(setup, position.view(), window, CHAINS * WORLDS_A_CHAIN, key)
            seconds += time.process_time() - began
            found += np.mean([facts(world, position.mover) for world in worlds], axis=0).tolist()
    figures = {"facts": len(truths), "truth": np.mean(truths), "ms a chain": 1000 * seconds / (key + 1) / CHAINS}
    for label, found in zip(("even", "weighed"), guesses.values(), strict=True):
        figures |= {label: np.mean(found), f"{label} error": np.sqrt(np.mean(np.subtract(found, truths) ** 2))}
    return {label: round(float(value), 3) for label, value in figures.items()}


def main() -> None:
    for name, games, every in (("spicy", 25, 7), ("rummy111", 5, 17), ("cheese", 8, 17), ("moustache", 5, 13)):
        print(f"{name}, {FACTS[name][0]}: {compare(name, 'expert', games, every)}", flush=True)
