import dataclasses
import pickle
import subprocess
import sys

import pytest

import montecard
from montecard.analyses.experiment.setup import set_up
from montecard.kit import Position
from montecard.sim.loading.registry import files_from, find_game, game_names
from montecard.sim.loading.sources import load_file
from montecard.strategies.built_in import strategies_of
from tests.planted import planted
from tests.refusals import refused

FROM_HELPER = {"import *": "import *\nimport helper", "card + 2": "card + helper.LOWEST"}
FROM_DATA = {
    "import *": "import *\nimport pathlib\nDATA = pathlib.Path(__file__).with_name('data.txt').read_text().split()",
    "fault = FAULT": "extra = int(DATA[0])",
}
STRATEGY = """
from montecard.kit import words
game = words("planted.py")
def mine(view): return game.high(view) // 13
"""


def test_a_file_is_a_game_that_commands_name_by_its_path(tmp_path):
    path = planted(tmp_path)
    game = find_game(str(path))
    assert (game.spec, game.built_in, list(strategies_of(game))) == (str(path), False, ["random", "bold"])


def test_an_edit_to_a_helper_takes_effect_at_once_and_changes_the_identity(tmp_path):
    path, games = planted(tmp_path, edits=FROM_HELPER), []
    for lowest in (20, 40):
        (tmp_path / "helper.py").write_text(f"LOWEST = {lowest}")
        games.append(find_game(path))
        assert min(Position(games[-1], 2).state.deck) == lowest
    assert games[0].identity != games[1].identity


def test_the_identity_covers_data_that_the_file_reads_and_not_its_folder(tmp_path):
    identities = []
    for folder, data in (("a", "1"), ("b", "1"), ("c", "2")):
        (tmp_path / folder).mkdir()
        (tmp_path / folder / "data.txt").write_text(data)
        identities.append(find_game(planted(tmp_path / folder, edits=FROM_DATA)).identity)
    assert identities[0] == identities[1] != identities[2]


def test_a_worker_refuses_a_game_whose_data_differs_there(tmp_path):
    (tmp_path / "data.txt").write_text("1")
    sent = pickle.dumps(find_game(planted(tmp_path, edits=FROM_DATA)))
    (tmp_path / "data.txt").write_text("2")
    with refused("cluster_failed"):
        pickle.loads(sent)


def test_a_file_and_an_object_play_the_same_in_a_process_that_has_neither(tmp_path, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.chdir(home)
    (home / "mine.py").write_text(STRATEGY)
    as_object = load_file(planted(home))[0].GAME
    setups = [set_up("planted.py", ["uncompiled mine.py", "bold"], 2, {}, 1), set_up(as_object, "random", 2, {}, 1)]
    expected = [(setup.game.identity, setup.play(0, 20).scores.tolist()) for setup in setups]
    script = (
        "import pickle, sys; "
        "print([(s.game.identity, s.play(0, 20).scores.tolist()) for s in pickle.load(sys.stdin.buffer)])"
    )
    sent = pickle.dumps(setups)
    for file in home.glob("*.py"):
        file.unlink()
    done = subprocess.run([sys.executable, "-c", script], input=sent, cwd=tmp_path, capture_output=True)
    assert done.stdout.decode().strip() == str(expected), done.stderr.decode()


def test_an_objects_identity_follows_what_its_functions_reach(tmp_path):
    module = load_file(planted(tmp_path))[0]
    before = find_game(module.GAME).identity
    assert find_game(module.GAME).identity == before
    module.FAULT = module.PEEK
    assert find_game(module.GAME).identity != before


def test_a_sweep_loads_its_game_once(tmp_path, capsys):
    path = planted(tmp_path, edits={"import *": "import *\nprint('loaded')"})
    montecard.sweep(path, ["bold"], vary={"players": "2:4"}, games=100, seed=1, jobs=1)
    assert capsys.readouterr().out == "loaded\n"


def test_a_users_game_cannot_pass_for_a_built_in_one(tmp_path):
    copy = dataclasses.replace(find_game("spicy"), step_limit=50)
    assert find_game("spicy").built_in and not copy.built_in
    for game in (copy, dataclasses.replace(copy, name="hot"), planted(tmp_path, edits={'"planted"': '"Spicy"'})):
        with refused("bad_game", "spicy"):
            find_game(game)
    variant = find_game(dataclasses.replace(copy, name="hot", title="Hot"))
    assert not variant.built_in and variant.is_checked


@pytest.mark.parametrize(
    "ask",
    [
        lambda game: montecard.run(game),
        lambda game: montecard.replay(game, seed=1),
        lambda game: montecard.events(game, event="deal"),
        lambda game: montecard.claim(game, strategy="bold", beats="random"),
        lambda game: montecard.tournament(game, ["bold", "random"]),
        lambda game: montecard.sweep(game, vary={"players": "2:4"}),
        lambda game: montecard.tune(game, vary={"players": "2:4"}, target={"turns": 3}),
        lambda game: montecard.exploit(game, against="random"),
    ],
)
def test_without_trust_no_analysis_runs_a_games_file(tmp_path, ask):
    (tmp_path / "game.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    with files_from(tmp_path, trust=False), refused("untrusted", "--trust"):
        ask("game.py")
    assert not (tmp_path / "ran").exists()
    with files_from(tmp_path, trust=True), refused("bad_game", "GAME = Game("):
        ask("game.py")


def test_a_strategys_words_are_those_of_the_game_as_it_is_now(tmp_path):
    from montecard.kit import words

    find_game("planted.py", folder=planted(tmp_path).parent)
    assert hasattr(words("planted.py"), "high")
    planted(tmp_path, edits={'Feature("high"': 'Feature("tall"'})
    assert hasattr(words(str(tmp_path / "planted.py")), "tall")


def test_a_package_offers_a_game_by_an_entry_point(tmp_path, monkeypatch):
    planted(tmp_path, name="planted_package.py")
    (about := tmp_path / "planted-1.dist-info").mkdir()
    (about / "METADATA").write_text("Name: planted\nVersion: 1\n")
    (about / "entry_points.txt").write_text(
        "[montecard.games]\nplanted = planted_package\nspicy = planted_package:GAME\nbroken = no_such_module\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    game = pickle.loads(pickle.dumps(find_game("Planted", trust=False)))
    assert (game.spec, game.built_in, list(strategies_of(game))) == ("planted", False, ["random", "bold"])
    assert "planted" in game_names() and find_game("spicy").built_in
    with refused("bad_game", "broken"):
        find_game("broken")


@pytest.mark.parametrize(
    ("title", "name"),
    [
        ("Go da Cheese", "cheese"),
        ("go-da-cheese", "cheese"),
        ("ＭｙＲｕｍｍｙ　１１１", "rummy111"),
        ("Rummy 111", "rummy111"),
    ],
)
def test_a_title_names_its_game(title, name):
    assert find_game(title) is find_game(name) is Position(title).game


def test_loading_a_game_leaves_its_authors_functions_as_they_were(tmp_path):
    count = "def count(to):\n    at = 0\n    while at < to:\n        at += 1\n    return at\n\n\ndef start("
    module = load_file(planted(tmp_path, edits={"def start(": count, "card + 2": "count(view.fault) + card"}))[0]
    module.FAULT = 1_000_001
    with pytest.raises(RuntimeError, match="while loop had not ended"):
        Position(find_game(module.GAME), 2)
    assert module.count(1_000_001) == 1_000_001


def test_a_file_that_prepare_reads_is_part_of_a_set_ups_identity(tmp_path):
    path, keys = planted(tmp_path, edits={"fault = FAULT": f"extra = int(open({str(tmp_path / 'n')!r}).read())"}), []
    for text in "112":
        (tmp_path / "n").write_text(text)
        keys.append(set_up(path, "random", 2, None, 1).key)
    assert keys[0] == keys[1] != keys[2]


def test_a_name_without_its_ending_points_to_the_file(tmp_path):
    with refused("no_such_file", '"planted.py"'):
        find_game("planted", folder=planted(tmp_path).parent)


@pytest.mark.parametrize(("name", "is_hinted"), [("zone", True), ("zoen", False)])
def test_a_name_of_the_kit_that_was_not_imported_says_where_it_is(tmp_path, name, is_hinted):
    (path := tmp_path / "bare.py").write_text(f"{name}()")
    with refused("bad_game") as caught:
        find_game(path)
    assert str(caught.value).endswith("is not defined. Import it from montecard.kit") == is_hinted
