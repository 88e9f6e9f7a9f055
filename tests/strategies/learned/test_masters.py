import pytest

import montecard
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.sim.model.rules import settle_rules
from montecard.strategies.learned.encoder import encoder_of
from montecard.strategies.learned.masters import masters_of
from montecard.strategies.learned.network import RULE, VIEW


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_master_finds_all_its_inputs(name):
    for master in masters_of(find_game(name)):
        assert len({(each.network.sources, each.network.temperature) for each in master.twins}) == 1
        assert not master.flaw and len({each.digest for each in master.twins}) == 2
        encoder = encoder_of(find_game(name), master.network.sources)
        for action, inputs in (item for each in master.twins for item in each.network.inputs.items()):
            assert action in (VIEW, *encoder.actions)
            named = {each.name for each in inputs if not each.name.startswith(RULE)}
            assert named <= set(encoder.names if action == VIEW else encoder.move_names)


@pytest.mark.slow
@pytest.mark.parametrize("name", BUILT_IN)
def test_master_beats_expert_at_every_count(name):
    claim = montecard.claim(
        name,
        strategy="master",
        beats="expert",
        against="expert",
        players=find_game(name).players,
        margin=0.005 if name == "moustache" else 0.015,
        seed=1,
    )
    assert (claim.verdict, "untrained" in claim.to_dict()) == ("supported", False)


def test_a_result_says_when_master_is_outside_its_training():
    result = montecard.run(
        "spicy", ["master(adapt=false) but never pass", "random"], rules={"penalty_draw": 3}, games=8, seed=1
    )
    assert "not trained for these rules (cards drawn for a lost challenge: 3)" in repr(result)


@pytest.mark.parametrize(
    ("given", "new"),
    [
        ({"hand_sizes": "12,12"}, []),
        ({"hand_sizes": "20,20"}, ["hand_sizes"]),
        ({"hand_size": 20, "hand_sizes": "20,20"}, ["hand_sizes"]),
        ({"hand_size": 20, "hand_sizes": "12,14"}, []),
    ],
)
def test_an_option_that_changes_nothing_is_not_new_to_a_master(given, new):
    game = find_game("rummy111")
    assert list(masters_of(game)[0].outside(settle_rules(game, 2, given))) == new
