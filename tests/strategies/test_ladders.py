"""Each game's opponents stand in order."""

import pytest

import montecard
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game


@pytest.mark.parametrize("name", BUILT_IN)
@pytest.mark.parametrize(("better", "worse"), [("expert", "casual"), ("casual", "random")])
def test_each_step_of_the_ladder_is_a_supported_claim_at_every_player_count(name, better, worse):
    counts = list(find_game(name).players)
    result = montecard.claim(name, strategy=better, beats=worse, players=counts, margin=0.03, seed=1)
    assert result.fields["verdict"].tolist() == ["supported"] * len(counts)
