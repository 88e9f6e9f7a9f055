"""Spicy, a bluffing game by Zoltán Győri. `docs/games/spicy.md` lists rule interpretations and guessed values."""

from pathlib import Path

from montecard.sim.games.spicy import cards, determinization, events, features, moves, options, rules, undo
from montecard.sim.games.spicy.state import SEATS, State
from montecard.sim.kit import Extras, Game

GAME = Game(
    name="spicy",
    title="Spicy",
    doc="Bluffing: cards go face down with a claim, and a challenger must say which half of it is the lie.",
    version=1,
    players=range(2, SEATS + 1),
    usual_players=4,
    state=State,
    max_moves=moves.MAX_MOVES,
    length="plays",
    seconds={"play": 13, "pass": 7, "challenge": 18, "copy": 6, "tuck": 4, "decline": 0.5},
    options=options.OPTIONS,
    events=events.EVENTS,
    actions=features.ACTIONS,
    features=features.FEATURES,
    facts=features.FACTS,
    seats=features.SEAT_WORDS,
    prepare=options.prepare,
    start=rules.start,
    observe=moves.observe,
    legal_moves=moves.legal_moves,
    is_legal=moves.is_legal,
    random_move=moves.random_move,
    apply=rules.apply,
    score=rules.score,
    winners=rules.winners,
    name_move=cards.name_move,
    sample=determinization.sample,
    take_back=undo.take_back,
    vary=undo.vary,
    cards=cards.PACK,
    count_held=determinization.count_held,
    all_cards=determinization.all_cards,
    scramble=determinization.scramble,
    extras=Extras(
        names=Path(__file__).with_name("names.toml"),
        master="montecard.strategies.games.spicy:MASTER",
        strategies="montecard.strategies.games.spicy:STRATEGIES",
        person="montecard.strategies.games.spicy.person:PERSON",
        observation="montecard.strategies.games.spicy.observation:OBSERVATION",
        notation="montecard.sim.games.spicy.notation:NOTATION",
        steps="montecard.sim.games.spicy.steps",
        look="montecard.app.tables.spicy:LOOK",
    ),
)
