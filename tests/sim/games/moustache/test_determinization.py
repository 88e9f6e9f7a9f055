import copy
import random
from collections import Counter

import pytest

from montecard.sim.games.moustache import GAME, rules
from montecard.sim.games.moustache.cards import listed
from montecard.sim.games.moustache.objectives import NO_OBJECTIVE
from montecard.sim.games.moustache.state import PASSING, PLAYING, RESERVING
from montecard.sim.kernel.records import copy_record
from montecard.sim.kernel.streams import Stream, open_stream
from montecard.sim.model.position import Position
from tests.sim.games.moustache.building import card, cards, play, position, rewind


def sampled(table, key):
    world, rng = GAME.state(), Stream()
    copy_record(world.view, table.view())
    world.mover = table.mover
    open_stream(rng, key * 7919)
    GAME.sample(world, rng)
    return world


def worlds(table, count=60):
    return [sampled(table, key) for key in range(count)]


def dealt_hand(world, seat, last_card):
    view, secrets = world.view, world.secrets[seat]
    in_last_trick = view.reserved_in >= 0 and not view.reserved
    reserve = (secrets.hand or 1 << last_card[seat]) if in_last_trick else secrets.reserve
    hand = secrets.hand & ~reserve
    for stretch in range(view.passes, -1, -1):
        hand |= view.stretches[stretch].played[seat] & ~reserve | (reserve if stretch == view.reserved_in else 0)
        if stretch:
            hand = hand & ~secrets.received[stretch - 1] | secrets.passed[stretch - 1]
    return hand, reserve


def replay(opening, decisions, world):
    """Plays the round again from the world's deal, with its hidden picks and the same cards played."""
    last_card = {seat: move for phase, seat, move in decisions if phase == PLAYING}
    hands, reserves = zip(*(dealt_hand(world, seat, last_card) for seat in range(world.view.players)), strict=True)
    again = copy.copy(opening)
    assert [(hand >> 55).bit_count() for hand in hands] == [
        (secrets.hand >> 55).bit_count() for secrets in opening.state.secrets[: len(hands)]
    ]
    rewind(again, hands)
    for phase, seat, move in decisions:
        if phase in (PASSING, RESERVING) and seat != world.view.seat:
            made = world.secrets[seat].passed[again.state.view.passes] if phase == PASSING else reserves[seat]
            move = listed((made or world.secrets[seat].picked) & ~again.state.secrets[seat].picked)[0]
        again.play(move)
    return again


def round_in_play(players, objectives, seed):
    """The last round's opening, and each position of it with the decisions that led there."""
    rng = random.Random(seed)
    table = Position(GAME, players, {"objectives": objectives, "chameleons": seed % 2}, seed)
    for table.state.view.round in range(1, len(objectives.split(","))):
        rules.start_round(table.state)
    opening, decisions = copy.copy(table), []
    while not table.over and table.state.view.round == opening.state.view.round:
        yield opening, decisions, table
        decisions.append((table.state.view.phase, table.mover, rng.choice(table.moves())))
        table.play(decisions[-1][2])


@pytest.mark.parametrize(
    ("players", "objectives", "seed"),
    [
        (3, "pass_three,zero_passes,pink_open,reserve_last", 1),
        (4, "reserve_last,zero_passes,pass_three,shifting_lead", 2),
        (5, "zero_passes,pass_three,same_numbers", 3),
        (6, "reserve_last,pink_open,zero_passes,pass_three", 4),
        (5, "twos_win", 5),
    ],
)
def test_a_sampled_world_has_a_legal_history_that_gives_the_same_view(players, objectives, seed):
    for opening, decisions, table in round_in_play(players, objectives, seed):
        if len(decisions) % 2:
            world = sampled(table, len(decisions))
            assert sorted(GAME.all_cards(world)) == sorted(GAME.all_cards(table.state))
            assert bytes(replay(opening, decisions, world).view()) == bytes(table.view())


def test_a_colour_that_was_not_followed_is_absent_and_the_other_cards_are_equally_likely():
    table = play(position("g1 g2 g3 g4", "p1 p2 p3 p4", "g5 o2 o3 o4", "g6 b2 b3 b4", chameleons=False), "g1 p1 g5")
    held = Counter(card for world in worlds(table, 300) for card in listed(world.secrets[1].hand))
    assert min(held) >= card("p0")
    assert len(held) == 29
    assert sum((count - 900 / 29) ** 2 for count in held.values()) / (900 / 29) < 57  # chi-squared, 0.1%


def test_a_reserve_may_be_of_a_colour_that_was_not_followed():
    table = position("g1 g2 g3", "g9 p2 p3", "g5 o2 o3", "g6 b2 b3", objectives="reserve_last")
    play(table, "g3 g9 o3 b3 g1 p2")
    assert any(world.secrets[1].reserve < 1 << card("p0") for world in worlds(table))


def test_cards_passed_are_with_the_left_neighbour():
    table = position("g1 g2 g3 g4", "p1 p2 p3 p4", "o1 o2 o3 o4", "b1 b2 b3 b4", objectives="pass_three")
    play(table, "g1 g2 g3 p1 p2 p3 o1 o2 o3 b1 b2 b3")
    assert all(world.secrets[1].hand & cards("g1 g2 g3") == cards("g1 g2 g3") for world in worlds(table, 10))


def test_a_team_mates_token_is_one_of_the_other_two():
    table = play(position("b5", "g1", "g2", "g3"), "b5 g1 g2 g3")
    table.state.mover = 0
    own = table.state.secrets[0].tokens[0]
    assert {tuple(s.tokens[0] for s in world.secrets[:4]) for world in worlds(table, 20)} == {
        (own, 0, token, 0) for token in {1, 2, 3} - {own}
    }


def test_objectives_to_come_are_drawn_afresh():
    table = Position(GAME, 4, {"pool": "beginner"})
    drawn = {tuple(world.objectives) for world in worlds(table, 20)}
    assert len(drawn) > 5
    assert all(each[0] == table.state.objectives[0] and len(set(each)) == 4 for each in drawn)


def test_objectives_that_the_rules_fix_are_those_of_every_world():
    table = Position(GAME, 4, {"objectives": "twos_win,pass_three,pink_open"})
    assert {tuple(world.objectives) for world in worlds(table, 5)} == {tuple(table.state.objectives)}


def test_scrambling_changes_hands_picks_tokens_and_objectives_but_not_the_view():
    table, rng, changed = Position(GAME, 6, {"objectives": "twos_win,pass_three,pink_open"}), random.Random(1), set()
    table.state.view.rules.fixed_objectives[:] = NO_OBJECTIVE  # as if those had been drawn
    while table.state.view.round == 0 or table.state.view.picks_left != 1 or table.mover == table.state.view.leader:
        table.play(rng.choice(table.moves()))
    for _ in range(8):
        other = copy.copy(table)
        GAME.scramble(other.state, table.mover, rng)
        assert bytes(other.view()) == bytes(table.view())
        for before, after in zip(table.state.secrets, other.state.secrets, strict=True):
            changed |= {name for name in before.layout if str(getattr(before, name)) != str(getattr(after, name))}
        changed |= {"objectives"} if list(other.state.objectives) != list(table.state.objectives) else set()
    assert changed == {"hand", "picked", "tokens", "objectives"}
