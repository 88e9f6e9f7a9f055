"""A hint in play: `advise` on the very view that the player has."""

from typing import Any

from montecard.analyses.advice.aims import read_aim
from montecard.analyses.advice.ask import USUAL_TABLE
from montecard.analyses.advice.positions import advise_on_position
from montecard.analyses.experiment.question import Data
from montecard.analyses.experiment.setup import set_up
from montecard.app.sittings import Seated, Sitting, in_background
from montecard.app.waiting import Watch
from montecard.sim.notation.files import Told
from montecard.sim.parallel.runner import Runner
from montecard.strategies.lookahead.worlds import WINDOW


def adviser(sitting: Sitting) -> str:
    """How the player is taken to play on."""
    return USUAL_TABLE[0] if sitting.setup.game.home.built_in else sitting.saved.opponents


def start_hint(sitting: Sitting, view: Any) -> Watch:
    """Its result has `options`. A game with no sampler gives one with no figures: an opponent's move in your place."""
    game, saved = sitting.setup.game, sitting.saved
    setup = set_up(game, [adviser(sitting), saved.opponents], saved.players, saved.rules, sitting.advice_seed)

    def hint(runner: Runner) -> Data:
        if game.sample is None:
            move = Seated(sitting.setup.match.programs[0], setup.seed, sitting.seat).choose(view)
            return {"options": [{"name": game.name_move(view, move), "value": None}]}
        return advise_on_position(runner, setup, Told([view], WINDOW, {}), read_aim(game, None), None)

    return in_background(hint)
