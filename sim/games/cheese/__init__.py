"""Go da Cheese, by Hisashi Hayashi. `docs/games/cheese.md` lists the rule interpretations and guessed values."""

from pathlib import Path

from montecard.sim.games.cheese import cards, determinization, events, features, moves, options, rules, scoring, undo
from montecard.sim.games.cheese.state import SEATS, State
from montecard.sim.kit import Extras, Game

GAME = Game(
    name="cheese",
    title="Go da Cheese",
    doc="Placement and bluffing: mice queue for cheese, cats catch mice, and dogs catch cats.",
    version=1,
    players=range(3, SEATS + 1),
    usual_players=4,
    state=State,
    max_moves=moves.MAX_MOVES,
    length="turns",
    seconds={"draw": 6, "place": 4, "pick": 14, "lay": 7, "show": 3, "hide": 3},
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
    score=scoring.score,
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
        master="montecard.strategies.games.cheese:MASTER",
        strategies="montecard.strategies.games.cheese:STRATEGIES",
        person="montecard.strategies.games.cheese.person:PERSON",
        observation="montecard.strategies.games.cheese.observation:OBSERVATION",
        notation="montecard.sim.games.cheese.notation:NOTATION",
        steps="montecard.sim.games.cheese.steps",
        look="montecard.app.tables.cheese:LOOK",
    ),
)
