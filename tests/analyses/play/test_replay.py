from pathlib import Path

import pytest

import montecard
from montecard.analyses.experiment.setup import set_up
from montecard.sim.games import BUILT_IN
from montecard.sim.loading.registry import find_game
from montecard.sim.model.options import Switch

TRANSCRIPTS = Path(__file__).parents[2] / "transcripts"
# Options that bring many rules into one short game.
VARIED = {
    "spicy": {option.name: True for option in find_game("spicy").options if isinstance(option, Switch)},
    "rummy111": {"hand_size": 5, "max_turns": 12, "target": 25},
    "moustache": {"chameleons": True},
}


def transcript(name):
    replay = montecard.replay(name, "random", players=3, seed=2024, rules=VARIED.get(name))
    return "\n".join([*replay.lines, f"Scores: {replay.seats['score'].tolist()}", ""])


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_transcript_changes_only_with_the_rules_version(name):
    """If a seed now gives another game, raise the game's version and store `transcript(name)` under the new one."""
    assert transcript(name) == (TRANSCRIPTS / f"{name}-{find_game(name).version}.txt").read_text(encoding="utf-8")


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_replay_is_the_very_game_that_the_batch_counted(name):
    table = {"players": 3, "seed": 8}
    batch = set_up(name, ["casual", "random"], rules={}, **table).play(0, 9)
    for index in (0, 4, 8):
        replay = montecard.replay(name, ["casual", "random"], game_index=index, **table)
        assert replay.seats["score"].tolist() == batch.scores[index].tolist()
        assert (replay.seats["player"] == "casual").tolist() == (batch.seating[index] == 0).tolist()


def test_a_seat_is_told_only_its_own_cards():
    everything, own = (montecard.replay("spicy", ["threshold"], seed=1, seat=seat).lines for seat in (None, 2))
    assert any(line.startswith("The first seat declares") and " with " in line for line in everything)
    assert {line[:14] for line in own if " with " in line or " dealt " in line} == {"The third seat"}
