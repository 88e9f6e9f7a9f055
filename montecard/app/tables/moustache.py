"""How the app displays a game of Moustache: its cards, its table, its scores and the lines of a position."""

from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any, cast

from montecard.app.tables.look import Look, from_left, label_in
from montecard.app.tables.moments import Moment
from montecard.app.tables.pieces import CardsLine, Face, Line, NumbersLine, Score, Tally, WordsLine, seat_choices
from montecard.reports.phrases.names import capital
from montecard.sim.games.moustache import GAME, cards, objectives, state
from montecard.sim.games.moustache.rounds import star_count
from montecard.sim.language import msg, tr, tr_n
from montecard.sim.model.rules import Rules

_PROMPTS = (
    msg("Play a card to the trick."),
    msg("Pick a card to pass to your left."),
    msg("Pick a card to lay aside for the last trick."),
    msg("Your Monkey snatches a card from the trick. Pick it."),
)
_REASONS = (
    msg("The team with more stars won."),
    msg("The stars were equal, so the team with the crown won."),
    msg("The team with exactly 3 tricks won, by an objective."),
)


def face(card: int, stars: int = 0) -> Face:
    """A card's appearance on screen."""
    name = tr(cards.CARD_NAMES[card])
    if card >= cards.PIGEON:
        return Face(name, "wild", "", "joker", name)
    kind, number = cards.COLOURS[cards.colour_of(card)], cards.number_of(card)
    return Face(name, kind, str(number), kind, f"{stars}★".replace("-", "−") * bool(stars))


def _laid(plays: Sequence[SimpleNamespace]) -> list[tuple[Face, int, int]]:
    return [(face(each.card, each.stars), each.card, each.seat) for each in plays]


def last_round(moment: Moment) -> Tally | None:
    """Both teams' stars in the last finished round, and what decided it."""
    if not (counts := moment.events("count")):
        return None
    count, rows = counts[-1], []
    tricks = [each for each in moment.events("trick") if each.round == count.round]
    snatches, number = [], 0
    for event, fields in moment.log:
        number = fields.round if event.name == "round" else number
        snatches += [fields] * (event.name == "snatch" and number == count.round)
    for has_won, total in ((True, count.winner_stars), (False, count.loser_stars)):
        seats = [seat for seat in range(moment.view.players) if count.winners >> seat & 1 == has_won]
        won = [each.stars for each in tricks if each.winner in seats]
        parts = [(tr_n("Stars in {n} trick", "Stars in {n} tricks", len(won)), sum(won))]
        snatched = [each.stars for each in snatches if each.seat in seats]
        parts += [(tr("Snatched by the Monkey"), sum(snatched))] * bool(snatched)
        if penalty := total - sum(won) - sum(snatched):
            parts.append((tr("For taking more blue cards"), penalty))
        rows.append(Score(seats, total, parts, has_won=has_won))
    wants_fewest = objectives.FEWEST_STARS in moment.view.objectives[: count.round]
    usual = msg("The team with fewer stars won, by an objective.") if wants_fewest else _REASONS[0]
    played = [each for each in moment.events("play") if each.round == count.round][-moment.view.players :]
    note = tr(_REASONS[count.reason] if count.reason else usual)
    return Tally(tr("Round {round}", round=count.round), rows, note, _laid(played), tricks[-1].winner)


def scores(moment: Moment) -> Tally:
    """Each seat's tokens. The others' are secret until the end."""
    rows, outcomes = [], [each for each in moment.events("outcome") if each.won]
    for seat in range(moment.view.players):
        is_known, won = moment.over or seat == moment.seat, [each for each in outcomes if each.seat == seat]
        parts = [(tr("Round {round}", round=each.round), each.token if is_known else None) for each in won]
        rows.append(Score([seat], sum(each.token for each in won) if is_known or not won else None, parts))
    note = tr(
        "Stars only decide who wins a round. Each of its winners draws a secret token, and later rounds have larger "
        "ones. Your score is the sum of your tokens."
    )
    return Tally(tr("Scores"), rows, note)


def table(moment: Moment) -> dict[str, object]:
    """What the template draws: the seats, the tricks and the objectives."""
    view, played, tricks = moment.view, moment.events("play"), moment.events("trick")

    def faces(members: int) -> list[Face]:
        return [face(card, view.stars[card]) for card in cards.listed(members)]

    ours, begun = view.team[view.seat], len(played) - view.trick.size
    last_trick = _laid(played[begun - view.players : begun]) if view.played != view.trick.cards else []
    is_resting = bool(last_trick) and not view.trick.size and not moment.moves
    penalties = [star_count(view, team) - view.team_stars[team] for team in (ours, 1 - ours)]
    goals = [objectives.NAMES[each] for each in view.objectives[: view.round + 1] if each != objectives.NO_OBJECTIVE]
    colours = [cards.COLOURS[each] for each in range(cards.CHAMELEON)]
    return {
        "seats": [
            {"seat": seat, "is_ally": view.team[seat] == ours, "crown": seat == view.crown}
            | {"open": faces(view.open_cards[seat])}
            for seat in from_left(view)
        ],
        "round": min(view.round + 1, state.ROUNDS),
        "objectives": [tr(objectives.EFFECTS[name]) for name in goals],
        "colours": colours if state.applies(view, objectives.REVERSE_COLOURS) else colours[::-1],
        "stars": (star_count(view, ours), star_count(view, 1 - ours)),
        "penalties": penalties,
        "tricks": (view.tricks_won[ours], view.tricks_won[1 - ours]),
        "tokens": state.token_total(view.own),
        "trick": last_trick if is_resting else _laid(played[begun:]),
        "is_resting": is_resting,
        "last_trick": [] if is_resting else last_trick,
        "winner": tricks[-1].winner if tricks else None,
        "prompt": tr(_PROMPTS[view.phase]),
        "hand": [(face(card, view.stars[card]), card) for card in cards.listed(view.own.hand & ~view.own.picked)],
        "aside": faces(view.own.picked | view.own.reserve),
        "buttons": [],
    }


def lines(rules: Rules) -> list[Line]:
    """The lines of a position."""
    view, seats, teams = (
        cast(Any, rules.prepared).view,
        seat_choices(rules.players),
        [tr("Your team"), tr("The other team")],
    )
    deck = {cards.CARD_NAMES[card]: face(card) for card in cards.listed(view.rules.deck)}
    pinks = {name: each for name, each in deck.items() if each.colour == "pink"}
    goals = {name: capital(tr(effect)) for name, effect in objectives.EFFECTS.items()}
    colours = {name: tr(name) for name in cards.COLOURS[: cards.CHAMELEON]}
    decisions = {"play": tr("what to play"), "pass": tr("what to pass"), "reserve": tr("what to lay aside")}
    return [
        CardsLine("hand", tr("Your hand"), deck),
        CardsLine("trick", tr("The cards before yours in this trick"), deck, rules.players - 1),
        WordsLine("objectives", tr("The objectives, in order"), goals, state.ROUNDS),
        WordsLine("team", tr("Your partners"), seats, rules.players // 2),
        WordsLine("decide", tr("You must decide"), decisions),
        NumbersLine("round", tr("This round"), is_main=False),
        WordsLine("crown", tr("Who has the crown"), seats, is_main=False),
        NumbersLine("stars", tr("Stars in this round"), teams, is_signed=True, is_main=False),
        NumbersLine("tricks", tr("Tricks in this round"), teams, is_main=False),
        CardsLine("played", tr("Cards of this round's finished tricks"), deck, is_main=False),
        CardsLine("picked", tr("Cards that you have already picked to pass"), deck, 2, is_main=False),
        CardsLine("reserve", tr("The card that you laid aside"), deck, 1, is_main=False),
        *(
            WordsLine(
                f"void {seat}", tr("Colours that the {seat:nth} seat lacks", seat=seat), colours, 3, is_main=False
            )
            for seat in range(rules.players)
        ),
        *(
            CardsLine(f"shows {seat}", tr("Pink cards that the {seat:nth} seat shows", seat=seat), pinks, is_main=False)
            for seat in range(rules.players)
        ),
        *(
            WordsLine(f"winners {number}", tr("Who won round {round}", round=number), seats, 3, is_main=False)
            for number in range(1, state.ROUNDS)
        ),
    ]


_HOW_TO_PLAY = (
    msg("Each of four rounds has new teams, and one more objective that changes the rules."),
    msg(
        "Everyone plays a card to the trick, in the colour that was led if they can. The highest card of the "
        "strongest colour in the trick wins it, and that player's team takes the stars on its cards."
    ),
    msg("The team with more stars wins the round. If the stars are equal, the team with the crown wins."),
    msg(
        "With three or five players the smaller team has jokers. The Unicorn wins a trick, the Pigeon discards it, "
        "and the Monkey snatches a card from it."
    ),
)

LOOK = Look(
    template="moustache",
    table=table,
    label=label_in(GAME),
    scores=scores,
    last_round=last_round,
    trick_end="trick",
    round_start="round",
    how_to_play=_HOW_TO_PLAY,
    lines=lines,
    rule="play when stars >= 2",
    position="hand: blue 3, blue 9, green 5, pink 4\ntrick: blue 7, orange 5\nobjectives: pink_plus, twos_win",
    decisions=170,
)
