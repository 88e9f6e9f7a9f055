"""Parameters that are drawn from ranges, and files of clubs."""

import pickle

import numpy as np
import pytest

from montecard.sim.engine.match import Match
from montecard.sim.model.rules import settle_rules
from montecard.strategies.crowd import draws
from tests.refusals import refused
from tests.strategies.seating import SPICY, policy_of, refusal, rows

CLUBS = """\
# Two clubs
game spicy
person(bluff=0, challenge=0.1:0.2, base=honest)

PERSON（bluff＝1, skill=0, base=honest） # liars
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "club.crowd").write_text(CLUBS, "utf-8-sig")
    (tmp_path / "mine.py").write_text(
        "def f(moves, last=1, nerve=0.5):\n    return moves[int(nerve * last * len(moves))]"
    )
    (tmp_path / "mine.strategy").write_text("param most = 5\nextends threshold(pile=most)\npass when hand > most")


def drawn_values(policy, seed, first_block, blocks, seats):
    """What a strategy draws wherever it sits, by block, seat and trait."""
    sources = draws._sources(policy).values()
    tables = [
        (layer.tabulated(seed, first_block, blocks, seats)[1], [*layer.clubs[0]].index(name)) for layer, name in sources
    ]
    return np.stack([values[..., column] for values, column in tables], axis=-1)


def played(policies, first, games, rotations=1):
    programs = [policy.program(SPICY) for policy in policies]
    return Match(settle_rules(SPICY, len(policies)), programs, 1, rotations).play(first, games)


@pytest.mark.parametrize(
    ("form", "ends"),
    [
        ("threshold(pile={})", "2:6"),
        ("person(base=honest, challenge={})", "0.1:0.9"),
        ("mine.strategy(most={})", "3:7"),
        ("mine.py(nerve={})", "0.1:0.9"),
    ],
)
def test_each_game_is_the_one_that_its_drawn_values_would_play(form, ends):
    policy = policy_of(form.format(ends))
    values = drawn_values(policy, 1, 0, 12, 3)[..., 0]
    fixed = [played([policy_of(form.format(value)) for value in seats], game, 1) for game, seats in enumerate(values)]
    assert played([policy] * 3, 0, 12).rows.tolist() == [each.rows[0].tolist() for each in fixed]
    assert len(np.unique(values)) > 3


def test_draws_are_even_and_independent_between_seats_and_parameters():
    values = drawn_values(policy_of("casual(suspicion=0:1, shyness=0.2:0.4)"), 5, 0, 20_000, 2).reshape(-1, 4)
    assert np.quantile(values[:, 1], [0, 0.25, 0.5, 1]) == pytest.approx([0.2, 0.25, 0.3, 0.4], abs=0.004)
    assert np.corrcoef(values.T) == pytest.approx(np.eye(4), abs=0.03)
    wholes = drawn_values(policy_of("threshold(pile=2:4)"), 5, 0, 20_000, 1).astype(int).ravel()
    assert np.bincount(wholes) / 20_000 == pytest.approx([0, 0, 1 / 3, 1 / 3, 1 / 3], abs=0.015)


def test_a_rule_that_draws_luck_does_not_shift_the_draws():
    assert rows("threshold(pile=2:6) but pass when chance(0)") != rows("threshold(pile=2:6)")  # its coin does move
    assert rows("mine.strategy(most=3:7) but pass when hand > 99") == rows("mine.strategy(most=3:7)")
    plain, laid_over = policy_of("crowd"), policy_of("crowd but pass when chance(0.5)")
    assert (drawn_values(plain, 1, 0, 9, 4) == drawn_values(laid_over, 1, 0, 9, 4)).all()


def test_a_pinned_trait_plays_as_that_value_and_leaves_the_others():
    policy = draws.pinned(policy_of("crowd(base=honest) but pass when hand > 7"), "bluff", 0.3)
    assert rows(policy) == rows("crowd(bluff=0.3, base=honest) but pass when hand > 7")
    assert [each.name for each in draws.traits_of(policy)] == ["skill", "brazen", "challenge", "memory"]


@pytest.mark.parametrize("rotations", [1, 3])
def test_one_club_holds_for_every_seat_of_a_game(rotations):
    policy = policy_of("club.crowd")
    outcomes = played([policy] * 3, 0, 60, rotations)
    clubs = np.repeat(draws.club_numbers(policy, 1, 0, 60 // rotations), rotations)
    assert draws.club_count(policy) == 2 and set(clubs) == {0, 1}
    assert (outcomes.metric("lies") == clubs * outcomes.metric("plays")).all()
    assert played([policy_of("club.crowd(bluff=0)")] * 3, 0, 20).metric("lies").sum() == 0


@pytest.mark.parametrize(
    ("typed", "spec"),
    [
        ("casual(shyness = 0 ： .50, suspicion=0.1)", "casual(suspicion=0.1, shyness=0:0.5)"),
        ("CROWD", "crowd"),
        ("crowd(base=casual(shyness=0:1), skill=0.5:1)", "crowd(skill=0.5:1, base=casual(shyness=0:1))"),
        ("club.crowd(memory=1) but pass when hand > 7", "club.crowd(memory=1) but pass when hand > 7"),
        ("mine.strategy(most=3:7)", "mine.strategy(most=3:7)"),
    ],
)
def test_its_spec_names_it_again(typed, spec):
    policy = pickle.loads(pickle.dumps(policy_of(typed)))
    assert (policy.spec, policy.identity) == (spec, policy_of(spec).identity)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("casual(shyness=0.5:0.1)", "runs backwards: write 0.1:0.5"),
        ("casual(shyness=0:2)", "shyness=2 is out of range"),
        ("casual(shyness=0:1:0.1)", "a range is LOW:HIGH"),
        ("casual(shyness=0.1:)", "shyness must be a number"),
        ("threshold(pile=2:4.5)", "pile must be a whole number"),
        ("mine.strategy(most=0:1)", "pile takes whole numbers"),
        ("crowd(blufff=0:1)", 'Did you mean "bluff"'),
        ("club", 'Did you mean the file "club.crowd"'),
    ],
)
def test_a_bad_range_is_refused(spec, message):
    assert message in refusal(spec)


@pytest.mark.slow
def test_a_parameter_that_is_built_into_a_program_cannot_be_drawn():
    with refused("bad_strategy", "range"):
        rows("master(temperature=0:1)")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("game cheese\nperson", "line 1: these clubs play cheese, not spicy"),
        ("person\ncasual", "line 2: a club is a line such as"),
        ("person\nperson(base=casual)", "line 2: all clubs must have the same base"),
        ("person(skill=2)", "line 1: skill=2 is out of range"),
        ("# nothing", "has no clubs"),
        ("person\n" * 2001, "more than 2,000 clubs"),
    ],
    ids=range(6),
)
def test_a_bad_file_of_clubs_is_refused(tmp_path, text, message):
    (tmp_path / "bad.crowd").write_text(text)
    assert message in refusal("bad.crowd")
