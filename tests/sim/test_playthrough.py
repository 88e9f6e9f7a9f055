import dataclasses
import math
import random
from pathlib import Path

import pytest

from montecard.kit import Feature
from montecard.sim.conformance.playthrough import Fault, look_closely
from montecard.sim.loading.registry import find_game
from montecard.sim.model.position import Position


@pytest.mark.parametrize("seed", range(5))
def test_one_look_tries_all_of_a_designers_features(seed):
    game = find_game(Path(__file__).parents[2] / "examples" / "kuhn.py")
    sound = [Feature(f"sound_{number}", "", lambda view: 0) for number in range(40)]
    game = dataclasses.replace(game, features=[*sound, Feature("broken", "", lambda view: math.nan)])
    with pytest.raises(Fault, match="the feature broken is not a finite number"):
        look_closely(Position(game, 2, seed=1), random.Random(seed))
