import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from montecard.sim.games.cheese.cards import CARDS
from tests.sim.games.cheese.positions import finished, table

PLACES = {"cat_reach": "places"}

# The queue, its cheese, the options, and each seat's score.
RULES = {
    "the first mice eat": ("0 mouse, 1 marked_mouse, 2 mouse", 2, {}, [1, 1, 0]),
    "a fat mouse scores two and takes one place": ("0 fat_mouse, 1 mouse, 2 mouse", 2, {}, [2, 1, 0]),
    "a dog takes no place and blocks nothing": ("0 dog, 1 mouse, 0 dog, 2 mouse", 2, {}, [0, 1, 1]),
    "a cat leaves without eating": ("0 cat, 1 mouse", 1, {}, [0, 1, 0]),
    "a dog takes the cats on both sides": ("1 cat, 0 dog, 2 marked_cat", 2, {}, [6, 0, 0]),
    "a dog spares its owner's cat": ("1 mouse, 0 cat, 0 dog", 2, {}, [1, 0, 0]),
    "a dog reaches only its neighbours": ("1 cat, 1 cat, 0 dog, 0 mouse, 2 cat", 1, {}, [3, 0, 1]),
    "the rear dog takes a cat between two": ("0 dog, 1 cat, 2 dog", 2, {}, [0, 0, 3]),
    "the front dog takes the rear dog's cat": ("0 dog, 2 cat, 2 dog", 2, {}, [3, 0, 0]),
    "a caught cat catches nothing": ("2 mouse, 1 cat, 0 dog", 2, {}, [3, 0, 1]),
    "a cat takes the nearest three mice": ("2 mouse, 1 fat_mouse, 1 king_mouse, 1 mouse, 0 cat", 2, {}, [4, 0, 1]),
    "a cat passes over its owner's mice": ("1 mouse, 1 mouse, 0 mouse, 1 mouse, 0 cat", 2, {}, [4, 0, 0]),
    "a cat stops at a dog": ("1 mouse, 0 dog, 1 mouse, 0 cat", 2, {}, [1, 1, 0]),
    "a cat stops at a cat": ("2 mouse, 2 cat, 1 mouse, 0 cat", 2, {}, [1, 0, 1]),
    "a cat passes a gap and stops at the dog": ("1 mouse, 1 dog, 2 cat, 2 mouse, 0 cat", 2, {}, [1, 4, 0]),
    "mice behind a cat move up": ("1 mouse, 0 cat, 2 mouse", 1, {}, [1, 0, 1]),
    "a king jumps the queue": ("0 mouse, 1 mouse, 2 king_mouse", 2, {}, [1, 0, 1]),
    "the king nearest the cheese ends up first": ("0 mouse, 1 king_mouse, 2 king_mouse", 1, {}, [0, 1, 0]),
    "a king is caught before it jumps": ("0 mouse, 1 king_mouse, 0 cat", 1, {}, [2, 0, 0]),
    "places count the owner's mice": ("1 mouse, 1 mouse, 0 mouse, 1 mouse, 0 cat", 2, PLACES, [3, 1, 0]),
    "places end at a dog": ("1 mouse, 2 dog, 1 mouse, 0 cat", 2, PLACES, [1, 1, 0]),
    "places end at a cat": ("1 mouse, 1 cat, 1 mouse, 0 cat", 2, PLACES, [1, 1, 0]),
    "cat_catch limits the catch": ("1 mouse, 1 mouse, 0 cat", 2, {"cat_catch": 1}, [1, 1, 0]),
    "a marked cat scores as a cat": ("1 marked_cat, 0 dog", 2, {"points.cat": 4}, [4, 0, 0]),
    "each mouse has its points": (
        "0 marked_mouse, 1 fat_mouse, 2 king_mouse",
        3,
        {"points.mouse": 5, "points.fat_mouse": 7, "points.king_mouse": 9},
        [5, 7, 9],
    ),
}


@pytest.mark.parametrize("rule", RULES)
def test_a_queue_is_resolved_by_the_rule(rule):
    queue, cheese, rules, scores = RULES[rule]
    assert finished(queue, cheese=cheese, rules=rules).scores == scores


def test_the_worked_example_scores_seventeen():
    position = finished(
        "1 cat, 0 dog, 2 cat",
        "1 fat_mouse, 2 mouse, 2 mouse, 0 cat",
        "1 mouse, 1 mouse, 0 marked_cat",
        "0 fat_mouse, 0 fat_mouse, 0 mouse",
    )
    metrics = position.state.metrics
    assert position.scores == [17, 0, 0]
    assert (metrics.cat_points, metrics.catch_points, metrics.cheese_points) == (6, 6, 5)
    assert (metrics.cats_caught, metrics.mice_caught, metrics.mice_fed, metrics.cheese_left) == (2, 5, 3, 15)
    assert position.story()[-3] == "The first seat scores 17: 6 for cats, 6 for caught mice and 5 for fed mice."
    assert [(event.idle_cats, event.rank, event.won_alone) for event in position.events("result")] == [
        (0, 1, 1),
        (1, 2, 0),
        (1, 2, 0),
    ]


def test_a_tie_is_shared():
    assert finished("0 mouse, 2 mouse").winners == [0, 2]


def test_the_replay_tells_each_card_s_fate():
    position = finished("1 fat_mouse, 0 cat, 2 mouse, 1 mouse, 2 dog", cheese=1)
    assert [line.strip() for line in position.story() if line.startswith(" ")] == [
        "1. The second seat's fat mouse is caught by the first seat's cat.",
        "2. The first seat's cat catches 1 mouse, for 2 points.",
        "3. The third seat's mouse eats, for 1 point.",
        "4. The second seat's mouse goes hungry.",
        "5. The third seat's dog catches nothing.",
    ]
    assert [event.behind_cat for event in position.events("fate")] == [0, 0, 1, 0, 0]
    assert [event.cats_ahead for event in position.events("fate")] == [0, 0, 1, 1, 1]


def scores_card_by_card(entries, cheese, catch, by_places):
    points = {"mouse": 1, "fat_mouse": 2, "king_mouse": 1, "cat": 3}
    line = {place: (seat, card.removeprefix("marked_")) for place, (seat, card) in enumerate(entries)}
    scores = [0, 0, 0]

    def rearmost_first(kind):
        return [(place, seat) for place, (seat, card) in reversed(line.items()) if card == kind]

    for dog, owner in rearmost_first("dog"):
        for cat, seat in rearmost_first("cat"):
            if abs(cat - dog) == 1 and seat != owner:
                scores[owner] += points[line.pop(cat)[1]]
    for cat, owner in rearmost_first("cat"):
        taken = 0
        for place in [place for place in reversed(line) if place < cat]:
            if line[place][1] in ("cat", "dog") or taken == catch or (by_places and cat - place > catch):
                break
            if line[place][0] != owner:
                scores[owner] += points[line.pop(place)[1]]
                taken += 1
        del line[cat]
    order = list(line)
    for king, _ in rearmost_first("king_mouse"):
        order.insert(0, order.pop(order.index(king)))
    for seat, card in [line[place] for place in order if line[place][1] != "dog"][:cheese]:
        scores[seat] += points[card]
    return scores


@settings(max_examples=200)
@given(
    st.lists(st.tuples(st.integers(0, 2), st.sampled_from(CARDS)), min_size=4, max_size=14),
    st.integers(1, 6),
    st.integers(0, 4),
    st.sampled_from(["mice", "places"]),
)
def test_bit_masks_score_as_the_rules_do_card_by_card(entries, cheese, catch, reach):
    text = ", ".join(f"{seat} {card}" for seat, card in entries)
    table_settings = {"cheese": cheese, "rules": {"cat_catch": catch, "cat_reach": reach}}
    expected, ended = scores_card_by_card(entries, cheese, catch, reach == "places"), finished(text, **table_settings)
    assert ended.scores == expected
    assert table(text, **table_settings).scores == expected
    fates = ended.events("fate")
    assert [sum(event.earned for event in fates if event.seat == seat) for seat in range(3)] == expected
