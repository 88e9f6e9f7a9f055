"""Moustache, by Alexandre Aguilar and Jules Messaud. `docs/games/moustache.md` lists the rule interpretations."""

from pathlib import Path

from montecard.sim.games.moustache import cards, determinization, events, features, moves, options, rounds, rules, undo
from montecard.sim.games.moustache.state import SEATS, State
from montecard.sim.kit import Extras, Game

GAME = Game(
    name="moustache",
    title="Moustache",
    doc="Team trick-taking: each round brings new teams and one more rule, and one player wins.",
    version=1,
    players=range(3, SEATS + 1),
    usual_players=4,
    state=State,
    max_moves=moves.MAX_MOVES,
    length="tricks",
    seconds={"play": 7, "pass": 5, "reserve": 8, "snatch": 8},
    step_limit=1000,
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
    score=rounds.score,
    sample=determinization.sample,
    take_back=undo.take_back,
    vary=undo.vary,
    cards=cards.PACK,
    count_held=determinization.count_held,
    all_cards=determinization.all_cards,
    scramble=determinization.scramble,
    name_move=moves.name_move,
    extras=Extras(
        names=Path(__file__).with_name("names.toml"),
        master="montecard.strategies.games.moustache:MASTER",
        strategies="montecard.strategies.games.moustache:STRATEGIES",
        person="montecard.strategies.games.moustache.person:PERSON",
        observation="montecard.strategies.games.moustache.observation:OBSERVATION",
        notation="montecard.sim.games.moustache.notation:NOTATION",
        steps="montecard.sim.games.moustache.steps",
        look="montecard.app.tables.moustache:LOOK",
    ),
)
