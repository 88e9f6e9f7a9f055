"""Writes and replays game records of Moustache. In a replay, other hands hold only the pink cards they show."""

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations

from montecard.sim.games.moustache.cards import CARD_NAMES, FIRST_CHAMELEON, JOKERS, NUMBERS, PINKS, listed
from montecard.sim.games.moustache.events import HALF
from montecard.sim.games.moustache.objectives import ABOUT_CHAMELEONS, NAMES, NO_OBJECTIVE, PINK_OPEN
from montecard.sim.games.moustache.rounds import form_teams, reveal, token_worth
from montecard.sim.games.moustache.rules import carry_on, picks_each, show_pinks, start_round
from montecard.sim.games.moustache.state import (
    PASSING,
    PLAYING,
    SNATCHING,
    TOKENS,
    View,
    applies,
    hand_size,
    in_small_team,
)
from montecard.sim.games.moustache.tricks import animals_left
from montecard.sim.kit import clear, count_bits, has_bit, left_of
from montecard.sim.language import msg
from montecard.sim.notation import (
    BREAK,
    Happening,
    RecordReader,
    check_count,
    impossible,
    read_card,
    read_cards,
    read_items,
    read_whole,
)

VERBS = ("objective", "crown", "team", "dealt", "show", "pass", "receive", "reserve", "play", "snatch", "token")
SECRET_VERBS = ("dealt", "pass", "receive", "reserve", "token")


def names_of(cards: int) -> str:
    """A set of cards, as a record writes it."""
    return ", ".join(CARD_NAMES[card] for card in listed(cards)) or "none"


def write(happenings: Sequence[Happening], knows: Callable[[int], bool]) -> Iterator[str]:
    """The lines of a game's record."""
    picks: dict[int, list[str]] = {}
    gifts: list[str] = []
    for name, event in happenings:
        if name != "pass":
            yield from gifts
            gifts = []
        if name == "round":
            yield from (f"round {event.round}", f"objective: {(*NAMES, 'none')[event.objective]}")
            yield from (f"crown: {event.crown}", f"team: {', '.join(map(str, listed(event.crown_team)))}")
        elif name == "deal" and knows(event.seat):
            yield f"{event.seat}: dealt {names_of(event.high_cards << HALF | event.low_cards)}"
        elif name == "show":
            yield f"{event.seat}: show {names_of(event.numbers << NUMBERS)}"
        elif name == "pick" and event.reserved:
            yield from [f"{event.seat}: reserve {CARD_NAMES[event.card]}"] * knows(event.seat)
        elif name == "pick":
            picks.setdefault(event.seat, []).append(CARD_NAMES[event.card])
        elif name == "pass":
            cards = ", ".join(picks.pop(event.seat))
            yield from [f"{event.seat}: pass {cards}"] * knows(event.seat)
            gifts += [f"{event.to}: receive {cards}"] * knows(event.to)
        elif name in ("play", "snatch"):
            yield f"{event.seat}: {name} {CARD_NAMES[event.card]}"
        elif name == "outcome" and event.won and knows(event.seat):
            yield f"{event.seat}: token {event.token}"


def reword(verb: str, words: Sequence[str]) -> str:
    """The English line that the words of a Japanese one stand for."""
    return f"{verb} {', '.join(word for word in words if word not in (verb, BREAK))}"


def card_set(view: View, cards: Sequence[int], taken: int = 0) -> int:
    """The set of some cards, which must be in the game, different, and none of those `taken`."""
    found = 0
    for card in cards:
        if not has_bit(view.rules.deck, card):
            raise impossible("{card} is not in the game with these players and rules", card=CARD_NAMES[card])
        if has_bit(found | taken, card):
            raise impossible("{card} is already somewhere else", card=CARD_NAMES[card])
        found |= 1 << card
    return found


def reveal_objective(view: View, objective: int) -> None:
    """Puts an objective in force, if the rules allow it in this round."""
    if applies(view, objective):
        raise impossible("{card} is already in force", card=NAMES[objective])
    if has_bit(ABOUT_CHAMELEONS, objective) and not has_bit(view.rules.deck, FIRST_CHAMELEON):
        raise impossible('{card} needs "rule: chameleons=true"', card=NAMES[objective])
    if (fixed := view.rules.fixed_objectives[view.round]) not in (NO_OBJECTIVE, objective):
        raise impossible("by the rule objectives, round {n} adds {card}", n=view.round + 1, card=NAMES[fixed])
    reveal(view, objective)


def set_teams(view: View, crown: int, team: set[int]) -> None:
    """Forms the teams from the crown and either one of them."""
    if len(team) not in (view.players // 2, (view.players + 1) // 2):
        sizes = " / ".join(map(str, sorted({view.players // 2, (view.players + 1) // 2})))
        raise impossible("a team has {sizes} of the {players} players", sizes=sizes, players=view.players)
    members = sum(1 << seat for seat in team)
    form_teams(view, crown, members if crown in team else members ^ (1 << view.players) - 1)


def hands_can_be_dealt(view: View) -> bool:
    """Whether the unseen cards can fill the others' hands, with none that a hand has shown it lacks (Hall's test)."""
    unseen = view.rules.deck & ~(view.played | view.own.hand | view.own.reserve | PINKS * applies(view, PINK_OPEN))
    others, lacks = [seat for seat in range(view.players) if seat != view.seat], view.stretches[view.passes].lacks
    if view.reserved_in >= 0 and not view.reserved:
        return True
    needs = {seat: hand_size(view, seat) - count_bits(view.open_cards[seat]) for seat in others}
    for seats in (each for count in range(1, view.players) for each in combinations(others, count)):
        possible = 0
        for seat in seats:
            possible |= unseen & ~lacks[seat]
        if sum(needs[seat] for seat in seats) > count_bits(possible):
            return False
    reserves = sum(not view.open_reserves[seat] for seat in others) * view.reserved
    return min(needs.values()) >= 0 and sum(needs.values()) + reserves <= count_bits(unseen)


def _read_shown(reader: RecordReader, own: int) -> dict[int, int]:
    """Under pink_open, the pink cards of each other hand. `own` has the seat's cards."""
    view, shown = reader.state.view, dict[int, int]()
    while applies(view, PINK_OPEN) and (len(shown) < view.players - 1 or reader.comes(reader.seat, "show")):
        entry = reader.take(None, "show")
        if (seat := reader.actor(entry)) != reader.seat:
            cards = card_set(view, read_cards(entry.text, CARD_NAMES), view.played | own | sum(shown.values()))
            if cards & ~PINKS or seat in shown:
                raise impossible('each other seat shows its pink cards once, or "none"')
            shown[seat] = cards
    return shown


def _show(reader: RecordReader, shown: dict[int, int], lacks: list[int]) -> None:
    """Replaces what the other seats' placeholder cards revealed by the pink cards that the record shows."""
    view = reader.state.view
    view.stretches[view.passes].lacks[:] = lacks
    for seat in set(range(view.players)) - {reader.seat}:
        reader.state.secrets[seat].hand = shown.get(seat, 0)
    show_pinks(reader.state)


def _begin_round(reader: RecordReader) -> None:
    state, view, document = reader.state, reader.state.view, reader.document
    if view.round < view.rules.objective_count or reader.comes(None, "objective"):
        reveal_objective(view, read_card(reader.take(None, "objective").text, (*NAMES, "none"), "objective"))
    crown = document.read_seat(reader.take(None, "crown").text)
    set_teams(view, crown, {document.read_seat(item) for item in read_items(reader.take(None, "team").text)})
    hand = card_set(view, read_cards(reader.take(reader.seat, "dealt").text, CARD_NAMES))
    jokers = view.rules.jokers_each * in_small_team(view, reader.seat)
    if count_bits(hand) != view.rules.hand_size or count_bits(hand & JOKERS) != jokers:
        message = msg("seat {seat} is dealt {hand_size} cards, of which {jokers} are jokers")
        raise impossible(message, seat=reader.seat, hand_size=view.rules.hand_size, jokers=jokers)
    state.secrets[reader.seat].hand, view.carried_out = hand, 0
    clear(view.stretches[0])
    _show(reader, _read_shown(reader, hand), list(view.stretches[0].lacks))
    carry_on(state)


def _own_cards(reader: RecordReader, verb: str, count: int) -> list[int]:
    cards, hand = read_cards(reader.take(reader.seat, verb).text, CARD_NAMES), reader.state.secrets[reader.seat].hand
    check_count(cards, count)
    if missing := card_set(reader.state.view, cards) & ~hand:
        message = msg("seat {seat} has no {cards}. It holds: {held}")
        raise impossible(message, seat=reader.seat, cards=names_of(missing), held=names_of(hand))
    return cards


def _pick(reader: RecordReader) -> None:
    state, view, me = reader.state, reader.state.view, reader.seat
    secrets, is_pass, count = state.secrets[me], view.phase == PASSING, picks_each(view)
    picks = {me: _own_cards(reader, "pass" if is_pass else "reserve", count)}
    blamed, hand = reader.document.line, secrets.hand ^ card_set(view, picks[me])
    if is_pass:
        gift = picks[(me - 1) % view.players] = read_cards(reader.take(me, "receive").text, CARD_NAMES)
        check_count(gift, count)
        hand |= card_set(view, gift, view.played | secrets.hand | secrets.reserve)
    shown = _read_shown(reader, hand | secrets.reserve | (0 if is_pass else secrets.hand))
    for seat, cards in shown.items() if not is_pass else ():
        if cards & ~view.open_cards[seat] or count_bits(view.open_cards[seat] ^ cards) > 1:
            message = msg("seat {seat} had shown {cards}, and lays aside only one card")
            raise impossible(message, seat=seat, cards=names_of(view.open_cards[seat]))
        picks[seat] = listed(view.open_cards[seat] ^ cards)
    lacks = [0] * len(view.stretches[0].lacks) if is_pass else list(view.stretches[view.passes].lacks)
    reader.document.line = blamed
    for _ in range(count * view.players):
        left = picks.get(state.mover)
        reader.play(left.pop(0) if left else 0)
    _show(reader, shown, lacks)


def _check_play(view: View, seat: int, card: int) -> None:
    """Raises an InputError if another seat cannot have played a card, given all that the view's seat knows."""
    card_set(view, [card], view.played | view.own.hand | view.own.reserve)
    is_last_trick = view.reserved_in >= 0 and not view.reserved
    if has_bit(view.stretches[view.passes].lacks[seat], card) and not is_last_trick:
        raise impossible("seat {seat} has shown that it holds no {card}", seat=seat, card=CARD_NAMES[card])
    known = view.open_cards[seat]
    if view.passes and not is_last_trick and (view.reserved_in < view.passes):
        gift = view.own.passed[view.passes - 1] & ~view.played
        if has_bit(gift, card) and seat != left_of(view, view.seat):
            raise impossible("{card} was passed to seat {seat}", card=CARD_NAMES[card], seat=left_of(view, view.seat))
        known |= gift * (seat == left_of(view, view.seat))
    if card < FIRST_CHAMELEON and known & view.trick.lead and not has_bit(view.trick.lead, card):
        raise impossible(
            "seat {seat} must follow, since it holds {cards}", seat=seat, cards=names_of(known & view.trick.lead)
        )
    if has_bit(JOKERS, card) and not view.passes and not in_small_team(view, seat):
        raise impossible("only the smaller team is dealt jokers")


def _play(reader: RecordReader) -> None:
    view, seat = reader.state.view, reader.state.mover
    if view.phase == SNATCHING:
        card = read_card(reader.take(seat, "snatch").text, CARD_NAMES)
        if not has_bit(animals_left(view, view.trick), card):
            raise impossible("the Monkey can snatch one of: {cards}", cards=names_of(animals_left(view, view.trick)))
    elif seat == reader.seat:
        (card,) = _own_cards(reader, "play", 1)
        if not has_bit(reader.view().legal, card):
            raise impossible("seat {seat} must follow, with one of: {cards}", seat=seat, cards=names_of(view.legal))
    else:
        card = read_card(reader.take(seat, "play").text, CARD_NAMES)
        _check_play(reader.view(), seat, card)
        reader.state.secrets[seat].hand |= 1 << card
    number = view.round
    reader.play(card)
    if view.round == number and view.phase == PLAYING and not reader.over and not hands_can_be_dealt(reader.view()):
        raise impossible("the unseen cards can no longer fill the hands, given the colours that those hands lack")


def _draw_token(reader: RecordReader, number: int) -> None:
    """Reads the seat's token for a round. One that is left out is taken to be the middle one."""
    view, tokens = reader.state.view, reader.state.secrets[reader.seat].tokens
    if has_bit(view.rounds_won[reader.seat], number):
        tokens[number] = token_worth(view, number, 1)
    if reader.comes(reader.seat, "token"):
        text = reader.take(reader.seat, "token").text
        if not tokens[number]:
            raise impossible("by the stars in the rules, the team of seat {seat} lost this round", seat=reader.seat)
        tokens[number] = read_whole("token", text, token_worth(view, number, 0), token_worth(view, number, TOKENS - 1))


def follow(reader: RecordReader) -> None:
    """Plays a record through the rules."""
    state, view = reader.state, reader.state.view
    state.objectives[:] = NO_OBJECTIVE
    start_round(state)
    while not reader.over:
        _begin_round(reader)
        number = view.round
        while view.round == number and not reader.over:
            (_play if view.phase in (PLAYING, SNATCHING) else _pick)(reader)
        _draw_token(reader, number)
