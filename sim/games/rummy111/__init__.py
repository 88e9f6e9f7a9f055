"""MyRummy 111, by Steffen Benndorf. `docs/games/rummy111.md` lists the rule interpretations and guessed values."""

from pathlib import Path

from montecard.sim.games.rummy111 import determinization, events, features, moves, options, rules, undo
from montecard.sim.games.rummy111.state import HIGHEST, LOWEST, SEATS, State
from montecard.sim.kit import Cards, Extras, Game

GAME = Game(
    name="rummy111",
    title="MyRummy 111",
    doc="A race to sort: swap one card a turn until your hand is in ascending or descending order.",
    version=1,
    players=range(2, SEATS + 1),
    usual_players=2,
    state=State,
    max_moves=moves.MAX_MOVES,
    length="turns",
    seconds={
        "take": 8,
        "refresh": 6,
        "place": 10,
        "call": 60,
        "play_on": 5,
    },  # a call includes scoring and the next deal
    step_limit=options.STEP_LIMIT,
    horizon=12,  # a few turns: random play soon undoes any hand
    options=options.OPTIONS,
    events=events.EVENTS,
    actions=features.ACTIONS,
    features=features.FEATURES,
    facts=features.FACTS,
    prepare=options.prepare,
    start=rules.start,
    observe=moves.observe,
    legal_moves=moves.legal_moves,
    is_legal=moves.is_legal,
    random_move=moves.random_move,
    apply=rules.apply,
    score=rules.score,
    winners=rules.winners,
    name_move=moves.name_move,
    tell_move=moves.tell_move,
    sample=determinization.sample,
    take_back=undo.take_back,
    vary=undo.vary,
    cards=Cards(range(LOWEST, HIGHEST + 1), number=range(LOWEST, HIGHEST + 1)),
    count_held=determinization.count_held,
    all_cards=determinization.all_cards,
    scramble=determinization.scramble,
    extras=Extras(
        names=Path(__file__).with_name("names.toml"),
        master="montecard.strategies.games.rummy111:MASTER",
        strategies="montecard.strategies.games.rummy111:STRATEGIES",
        person="montecard.strategies.games.rummy111.person:PERSON",
        observation="montecard.strategies.games.rummy111.observation:OBSERVATION",
        notation="montecard.sim.games.rummy111.notation:NOTATION",
        steps="montecard.sim.games.rummy111.steps",
        look="montecard.app.tables.rummy111:LOOK",
    ),
)
