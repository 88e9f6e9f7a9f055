"""The worlds that are found for a view, and the advice that rests on them."""

import pytest

import montecard
from montecard.sim.conformance.zoned import world_for
from tests.sim.zones.tables import after, path_of

pytestmark = pytest.mark.slow

RAISES_KINGS = "random but raise when card == king"
SURE, AT_RANDOM = 0.95 + 0.05 / 2, 0.5  # the chances of a raise with a king, allowing for mistakes, and with another


def worlds_of(position, count):
    worlds = [world_for(position.game, position.view(), key) for key in range(count)]
    assert all(bytes(world.view) == bytes(position.view()) for world in worlds)
    return worlds


def test_worlds_of_hearts_respect_voids_and_passed_cards():
    voids_met = passed_met = 0
    for seed in range(12):
        table, _ = after("hearts", 40, seed)
        plays = [each for each in table.events("move") if each.move >= 52]
        voids = {
            (each.seat, plays[at - at % 4].card // 13)
            for at, each in enumerate(plays)
            if each.card // 13 != plays[at - at % 4].card // 13
        }
        passed = {each.card for each in table.events("move") if each.move < 52 and each.seat == table.mover}
        holders = {card: seat for seat in range(4) for card in table.state.hands[seat] if card in passed}
        worlds = worlds_of(table, 20)
        for world in worlds:
            assert not voids & {(seat, card // 13) for seat in range(4) for card in world.hands[seat]}
            assert all(card in world.hands[seat] for card, seat in holders.items())
        assert len({tuple(sorted(world.hands[(table.mover + 1) % 4])) for world in worlds}) > 1
        voids_met, passed_met = voids_met + len(voids), passed_met + len(holders)
    assert voids_met > 20 and passed_met > 5


def test_worlds_of_a_draft_keep_the_hands_that_were_seen_and_deal_the_others_fairly():
    table, _ = after("draft", 8)
    worlds = worlds_of(table, 300)
    assert all(sorted(world.hands[seat]) == sorted(table.state.hands[seat]) for world in worlds for seat in (1, 2))
    assert len({tuple(sorted(world.hands[3])) for world in worlds}) > 100
    table, _ = after("draft", 0)
    maki = [world.hands[1].count(3) for world in worlds_of(table, 600)]
    assert sum(maki) / 600 == pytest.approx(8 * (24 - table.state.hands[0].count(3)) / 100, abs=0.15)


def values_in(folder, kind, text, **options):
    (folder / "asked.txt").write_text(text)
    asked = {kind: folder / "asked.txt", "metric": "score", "games": 30_000, "seed": 1, "jobs": 1} | options
    return montecard.advise(path_of("poker"), RAISES_KINGS, **asked).to_dict()


def assert_is_near(figure, exact):
    assert abs(figure["value"] - exact) < 1.5 * (figure["high"] - figure["value"]) < 0.3


KUHN = "rule: kuhn=true\nseat: 1\nhand: queen\n"
KUHN_CALL = 2 * (AT_RANDOM - SURE) / (AT_RANDOM + SURE)
LEDUC = "hand: king\nme: call\n1: raise\nme: call\nboard: queen\nme: call\n1: raise\n"
LEDUC_CALL = 7 * (2 - 1) * AT_RANDOM**2 / (3 * AT_RANDOM**2 + SURE**2)  # two jacks lose, a queen wins, a king ties


@pytest.mark.parametrize(
    ("text", "exact"),
    [
        (KUHN + "staked: 2, 1\n", 0),
        (KUHN + "0: raise\n", KUHN_CALL),
        ("hand: king\nboard: queen\nstaked: 3, 7\n", 7 * (2 - 1) / 4),
        (LEDUC, LEDUC_CALL),
    ],
    ids=["kuhn", "kuhn with its moves", "leduc", "leduc with its moves"],
)
def test_a_position_of_poker_has_its_exact_value(tmp_path, text, exact):
    options = {each["name"]: each for each in values_in(tmp_path, "position", text)["options"]}
    assert_is_near(options["call"], exact)


@pytest.mark.parametrize(("text", "exact"), [(KUHN + "0: raise\n", KUHN_CALL), (LEDUC, LEDUC_CALL)])
def test_a_review_of_poker_has_its_exact_value_whatever_the_other_card_was(tmp_path, text, exact):
    other = "hand 0" if "kuhn" in text else "hand 1"
    found = [
        values_in(tmp_path, "record", f"{text}me: call\n{other}: {card}\n")["choices"] for card in ("jack", "king")
    ]
    assert found[0] == found[1]
    assert_is_near(max(found[0], key=lambda each: each["number"]), exact)


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("me: call\n", 'line 1.*must say what you saw of "hand"'),
        ("hand: king\nme: call\n1: call\nme: call\n", 'line 4.*must say what you saw of "board"'),
        ("hand: king\nme: fold\n", "line 2.*do not allow that move"),
        ("hand: king\n1: call\nme: call\n", "line 2.*not the turn of that seat"),
        ("hand: king\nme: call\n1: ?\nme: call\n", "line 4.*given as [?] that all could see"),
        ("hand: king\nme: call\nboard: king\n", "line 2.*cannot have seen"),
        ("hand: king\nme: bet\n", 'no move "bet"'),
    ],
)
def test_a_record_that_cannot_be_followed_says_where(tmp_path, text, said):
    with pytest.raises(montecard.InputError, match=said):
        values_in(tmp_path, "record", text)


def test_search_beats_its_base():
    result = montecard.run(path_of("poker"), ["search", "random"], games=2000, seed=1, jobs=1).to_dict()
    assert result["players"][0]["score_low"] > 0.4


def test_a_view_that_has_outrun_its_history_has_no_world():
    table, _ = after("hearts", 40)
    view = table.view()
    view._past.count = view._past.room + 1
    assert world_for(table.game, view, 0).mover == -1
