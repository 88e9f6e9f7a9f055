"""How the app displays a game of Moustache: card faces, tricks, objectives, hand and prompt."""

from collections.abc import Sequence
from typing import Any

from montecard.app.tables import Face, Look, from_left, label_in
from montecard.sim.games.moustache import GAME, cards, objectives, state
from montecard.sim.language import msg, tr

_PROMPTS = (
    msg("Play a card to the trick."),
    msg("Pick a card to pass to your left."),
    msg("Pick a card to lay aside for the last trick."),
    msg("Your Monkey snatches a card from the trick. Pick it."),
)


def face(view: Any, card: int) -> Face:
    """A card's appearance on screen, with its stars."""
    name = tr(cards.CARD_NAMES[card])
    if card >= cards.PIGEON:
        return Face(name, "wild", "", "joker", name)
    colour, number, stars = cards.colour_of(card), cards.number_of(card), view.stars[card]
    kind = cards.COLOURS[colour]
    return Face(name, kind, str(number), kind, f"{stars}★".replace("-", "−") * bool(stars))


def table(view: Any, moves: Sequence[int]) -> dict[str, object]:
    """What the template draws: the seats, the tricks and the objectives."""

    def faces(members: int) -> list[Face]:
        return [face(view, card) for card in cards.listed(members)]

    def plays(start: int, stop: int) -> list[tuple[Face, int, int]]:
        places = range(max(start, 0), stop)
        return [(face(view, view.history_cards[at]), view.history_cards[at], view.history_seats[at]) for at in places]

    ours, begun = view.team[view.seat], view.history_length - view.trick.size
    goals = [objectives.NAMES[each] for each in view.objectives[: view.round + 1] if each != objectives.NO_OBJECTIVE]
    colours = [cards.COLOURS[each] for each in range(cards.CHAMELEON)]
    return {
        "seats": [
            {"seat": seat, "is_ally": view.team[seat] == ours, "crown": seat == view.crown}
            | {"rounds": int(view.rounds_won[seat]).bit_count(), "open": faces(view.open_cards[seat])}
            for seat in from_left(view)
        ],
        "round": min(view.round + 1, state.ROUNDS),
        "objectives": [tr(objectives.EFFECTS[name]) for name in goals],
        "colours": colours if state.applies(view, objectives.REVERSE_COLOURS) else colours[::-1],
        "stars": (view.team_stars[ours], view.team_stars[1 - ours]),
        "tricks": (view.tricks_won[ours], view.tricks_won[1 - ours]),
        "tokens": state.token_total(view.own),
        "trick": plays(begun, view.history_length),
        "last_trick": plays(begun - view.players, begun) if view.played != view.trick.cards else [],
        "prompt": tr(_PROMPTS[view.phase]),
        "hand": [(face(view, card), card) for card in cards.listed(view.own.hand & ~view.own.picked)],
        "aside": faces(view.own.picked | view.own.reserve),
        "buttons": [],
    }


LOOK = Look(
    template="moustache",
    table=table,
    label=label_in(GAME),
    rule="play when stars >= 2",
    position="hand: blue 3, blue 9, green 5, pink 4\ntrick: blue 7, orange 5\nobjectives: pink_plus, twos_win",
)
