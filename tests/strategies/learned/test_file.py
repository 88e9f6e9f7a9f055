import contextlib
import io
import json
import tracemalloc
import zipfile
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from montecard import InputError
from montecard.sim.loading.registry import find_game
from montecard.sim.model.rules import settle_rules
from montecard.strategies.learned.file import PlayerFile, read_player_file
from montecard.strategies.learned.network import VIEW, Input, Network, shapes
from montecard.strategies.spec import read_player

SPICY = find_game("spicy")
INPUTS = {VIEW: (Input("pile", 0, 1, 3, 0),), "challenge": ()}
WEIGHTS = {name: np.random.default_rng(1).integers(-2, 2, shape, np.int16) for name, shape in shapes(INPUTS).items()}
TRAINING = {
    "rules": {str(count): settle_rules(SPICY, count).values for count in (3, 4)},
    "varied": {"end_depth": [20, 40], "copy_cat": [False, True]},
    **{"against": [], "metric": "win_rate", "games": 1, "seed": 1, "finished": True},
}
FILE = PlayerFile(Network((), INPUTS, WEIGHTS), SPICY.identity, TRAINING)
CONTENT = bytes(FILE)


@pytest.fixture(scope="module")
def path(tmp_path_factory):
    return tmp_path_factory.mktemp("players") / "mine.player"


def with_header(**changes):
    archive = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(CONTENT)) as old, zipfile.ZipFile(archive, "w") as new:
        for name in old.namelist():
            content = old.read(name)
            new.writestr(name, json.dumps(json.loads(content) | changes) if name == "player.json" else content)
    return archive.getvalue()


def test_a_file_reads_back_as_it_was_written(path):
    path.write_bytes(CONTENT)
    read = read_player_file(path)
    assert (read.digest, read.training, bytes(read)) == (FILE.digest, TRAINING, CONTENT)


@given(st.integers(0, len(CONTENT) - 1), st.integers(1, 255), st.booleans())
def test_damage_is_refused_by_name_or_changes_nothing(path, place, bits, is_cut):
    path.write_bytes(CONTENT[:place] + (b"" if is_cut else bytes([CONTENT[place] ^ bits]) + CONTENT[place + 1 :]))
    try:
        read = read_player_file(path)
    except InputError as error:
        assert "mine.player is damaged" in str(error)
    else:
        assert (read.digest, read.training) == (FILE.digest, TRAINING)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format": 2}, "format 2, which is newer"),
        ({"format": "one"}, "is damaged"),
        ({"training": {}}, "is damaged"),
        ({"inputs": {VIEW: [["pile", 0, 1, 4, 0]]}}, "view_rows has the wrong size"),
        ({"inputs": {VIEW: [["pile", 0, -1, 3, 0]], "challenge": []}}, "out of range"),
        ({"inputs": {VIEW: [["pile", 0, 0, 65, 0]], "challenge": []}}, "out of range"),
        ({"game": {"name": "cheese"}}, 'learned the game "cheese", and cannot play spicy'),
    ],
)
def test_a_file_that_cannot_be_played_is_refused_by_name(path, changes, message):
    path.write_bytes(with_header(**changes))
    with pytest.raises(InputError, match=rf"mine\.player.*{message}"):
        read_player(SPICY, path)


@pytest.mark.parametrize(
    ("players", "rules", "new"),
    [
        (4, {}, {}),
        (3, {"end_depth": 30, "copy_cat": True}, {}),
        (4, {"end_depth": 41}, {"end_depth": 41}),
        (4, {"hand_size": 5, "turn_it_up": True}, {"hand_size": 5, "turn_it_up": True}),
        (5, {}, {"players": 5}),
    ],
)
def test_it_knows_what_it_was_not_trained_for(players, rules, new):
    assert FILE.outside(settle_rules(SPICY, players, rules)) == new


@pytest.mark.parametrize("member", ["player.json", "view_rows", "unfinished/learner", "other"])
@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_a_file_that_inflates_takes_no_memory(path, member, method):
    with zipfile.ZipFile(io.BytesIO(CONTENT)) as old, zipfile.ZipFile(path, "w") as new:
        for name in {*old.namelist()} - {member}:
            new.writestr(name, old.read(name))
        new.writestr(member, b" " * 20_000_000, method, 1)
    tracemalloc.start()
    with contextlib.suppress(InputError):
        read_player_file(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1_000_000


def test_it_knows_another_version_of_its_game():
    older = replace(FILE, game={**SPICY.identity, "rules_version": 0})
    assert older.outside(settle_rules(SPICY, 4)) == {"game": "spicy"}
