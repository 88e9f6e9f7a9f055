"""The flags of `balance` in words: what looks wrong, by how much, and what might be changed."""

import statistics

from montecard.analyses.balance.flags import CARD_FLAGS, LAST_SEAT, fault_of
from montecard.analyses.results.balance import BalanceFlag, BalanceResult
from montecard.reports.numbers import RATE, briefly, known, number, percent, side_of, significant
from montecard.reports.page import NOTHING, Finding, TextGrid, paragraph, say
from montecard.reports.phrases import wording
from montecard.reports.phrases.lexicon import label_name, seat_name
from montecard.reports.phrases.names import added_rules, capital, display_name, parsed
from montecard.sim.language import msg, tr

_TAKEN = msg("Taking it changes the chance of winning by {worth}, against {other} for the middle card: a gap of {gap}.")
_DEALT = msg(
    "Being dealt it changes the chance of winning by {worth}, against {other} for the next card: a gap of {gap}."
)
# By code: the fault as a clause, its figure, and a remedy.
_WORDS = {
    "strong_card": (
        msg("{subject} is too strong"),
        _TAKEN,
        msg("Make it weaker."),
    ),
    "weak_card": (
        msg("{subject} is too weak"),
        _TAKEN,
        msg("Make it stronger, or leave it out."),
    ),
    "simple_plan": (
        msg("one simple plan is as good as thinking"),
        msg('The plan is: "{subject}". It gets {share} of the way from random play to that of a strong player.'),
        msg("Make that plan cost something, or give the others an answer to it."),
    ),
    "favoured_seat": (
        msg("{subject} is favoured"),
        msg("Its chance of winning is {gap} above that of the worst seat."),
        msg("Give the other seats something to make up for it, or let the seats take turns to start."),
    ),
    "too_hard": (msg("the game is too hard"), msg("A strong team wins {share} of its games."), msg("Make it easier.")),
    "too_easy": (
        msg("the game is too easy"),
        msg("An ordinary team wins {share} of its games."),
        msg("Make it harder."),
    ),
    "no_skill": (
        msg("skill hardly counts"),
        msg("Strong play adds {gap} to the chance of winning, compared with moving at random."),
        msg("Let the players' choices change more, or show them more before they choose."),
    ),
    "runaway_leader": (
        msg("the leader runs away"),
        msg("Whoever leads at half time wins {share} of the games."),
        msg("Put more at stake late in the game, or end it sooner."),
    ),
    "ties": (msg("ties are common"), msg("The win is shared in {share} of the games."), msg("Add a tie-breaker.")),
    "unused_move": (
        msg('strong players hardly ever choose "{subject}"'),
        msg("It is used in {share} of the games in which it is on offer."),
        msg("Make it pay, or leave it out."),
    ),
    "unused_ending": (
        msg("an ending hardly ever comes up ({subject})"),
        msg("It ends {share} of strong players' games."),
        msg("Bring it within reach, or leave it out."),
    ),
}
_LIMITS = {
    "strong_card": msg("A card's worth is above or below that of the middle card by {share} of the fair share"),
    "simple_plan": msg("A one-line plan gets {share} of the way from random play to that of a strong player"),
    "favoured_seat": msg("The best seat is ahead of the worst by {share} of the fair share"),
    "too_hard": msg("A strong team wins under {share} of its games"),
    "too_easy": msg("An ordinary team wins over {share} of its games"),
    "no_skill": msg("Strong play adds under {share} of the fair share to random play"),
    "runaway_leader": msg("The leader at half time wins over {share} of the games"),
    "ties": msg("Over {share} of the games are tied"),
    "unused_move": msg("Strong players use a move in under {share} of the games that offer it"),
    "unused_ending": msg("An ending comes in under {share} of strong players' games"),
}
_DEALT_LIMIT = msg(
    "The best or worst card is apart from the next by {share} of the fair share, and by twice the range of the others"
)
MOST_IN_ORDER = 12  # cards of a plan's order that are all listed
_GAPS = (*CARD_FLAGS, "favoured_seat", "no_skill")  # whose figures are differences of rates
_COMPETITIVE, _COOPERATIVE = ("favoured_seat", "runaway_leader", "ties"), ("too_hard", "too_easy")


def percentage_points(gap: float | None, signed: bool = False) -> str:
    """A difference in the chance of winning, in full, since beside cards "points" would be read as their score."""
    return tr("{figure} percentage points", figure=number(gap and 100 * gap, 1, signed))


def card_name(data: BalanceResult, name: str) -> str:
    """A card or a column as players call it. A user's own names stay as they are."""
    if "descriptions" in data and "house_rules_of" not in data:
        return name
    kind, _, last = name.rpartition(" ")
    return f"{label_name(data, kind)} {last}" if kind and last.isdigit() else label_name(data, name)


def tables_of(data: BalanceResult) -> list[BalanceResult]:
    """The result for each player count."""
    return data.get("by_players") or [data]


def plan_in_words(data: BalanceResult, spec: str) -> str:
    """A one-line strategy's rule as an instruction. An order of cards is spelled out, since no card is "highest"."""
    plans = (each["plan"] for each in tables_of(data) if each["plan"] and each["plan"]["strategy"] == spec)
    order = [card_name(data, name) for name in next((plan.get("order", []) for plan in plans), [])]
    rule = wording.listed(added_rules(data, parsed(spec.partition(" prefer ")[0] if order else spec).layers))
    if not (rule and order):
        return rule or spec
    shown = order if len(order) <= MOST_IN_ORDER else [*order[:4], "…", order[-1]]
    return tr("{rule}, going for the first on offer of {names}", rule=rule, names=tr(", ").join(shown))


def usage_name(data: BalanceResult, name: str, is_ending: bool) -> str:
    """The name of an action, a move or an ending."""
    return display_name(data, "metric" if is_ending else "move" if " " in name else "action", name)


def _subject(data: BalanceResult, flag: BalanceFlag) -> str:
    code, subject = flag["code"], flag["subject"]
    if code == "favoured_seat":
        return tr("the last seat") if fault_of(flag)[1] == LAST_SEAT else seat_name(int(subject))
    if code == "simple_plan":
        return plan_in_words(data, subject)
    if code in CARD_FLAGS:
        return tr('the card "{name}"', name=card_name(data, subject))
    return subject and usage_name(data, subject, code == "unused_ending")


def clause(data: BalanceResult, flag: BalanceFlag) -> str:
    """What a flag says is wrong, such as "the first seat is favoured"."""
    return tr(_WORDS[flag["code"]][0], subject=_subject(data, flag))


def _amount(flag: BalanceFlag, value: float) -> str:
    return percentage_points(value) if flag["code"] in _GAPS else percent(value, 0 if value >= 0.1 else 1)


def _table_of(data: BalanceResult, flag: BalanceFlag) -> BalanceResult:
    return next(each for each in tables_of(data) if each["players"] == flag["at"])


def _in_score(data: BalanceResult, flag: BalanceFlag) -> str:
    """How far a flagged card lies from the middle one in the final score, if it is taken and that is clear."""
    cards = _table_of(data, flag)["cards"]
    middle = statistics.median(known(row["score"]["value"]) for row in cards)
    score = next(row["score"] for row in cards if row["name"] == flag["subject"])
    is_shown = data["card_basis"] == "taken" and side_of(score, middle)
    return significant(abs(known(score["value"]) - middle), 2) if is_shown else ""


def _card_figures(data: BalanceResult, flag: BalanceFlag) -> str:
    """The sentence on a flagged card. It gives the card's worth as its chart does, and then the gap that is judged."""
    worth = next(row["worth"] for row in _table_of(data, flag)["cards"] if row["name"] == flag["subject"])
    other = worth - known(flag["value"]) * (1 if flag["code"] == "strong_card" else -1)
    gap = abs(round(100 * worth, 1) - round(100 * other, 1))  # so that the figures add up as they are written
    told = {"worth": percentage_points(worth, True), "other": number(100 * other, 1, True), "gap": number(gap, 1)}
    return tr(_DEALT if data["card_basis"] == "dealt" else _TAKEN, **told)


def _figure(data: BalanceResult, flag: BalanceFlag) -> str:
    """The sentences with a flag's figure and its threshold."""
    code, value = flag["code"], known(flag["value"])
    said = _WORDS[code][1]
    if code == "favoured_seat" and value != _table_of(data, flag)["measures"]["seat_advantage"]["value"]:
        said = msg("Among strong players, its chance of winning is {gap} above that of the worst seat.")
    if code in CARD_FLAGS:
        told, size = _card_figures(data, flag), _in_score(data, flag)
    else:
        told, size = tr(said, subject=_subject(data, flag), gap=_amount(flag, value), share=briefly(RATE, flag)), ""
    limit = msg("That is with {players} players, where the threshold is {threshold}.")
    if not flag["players"][1:]:
        limit = msg("The threshold is {threshold}.")
    scored = tr("In the game's own score, the gap is about {size}.", size=size) if size else NOTHING
    return paragraph(told, tr(limit, players=flag["at"], threshold=_amount(flag, flag["threshold"])), scored)


def _with_counts(data: BalanceResult, flag: BalanceFlag) -> str:
    if flag["players"] == data["player_count"] or isinstance(data["player_count"], int):
        return clause(data, flag)
    counts = wording.counts_listed(flag["players"])
    return tr("with {players} players, {fault}", players=counts, fault=clause(data, flag))


def flag_finding(data: BalanceResult, flag: BalanceFlag) -> Finding:
    """A flag in full, with its remedy."""
    head = Finding(wording.sentence(capital(_with_counts(data, flag))), {flag["code"]: flag})
    return paragraph(head, _figure(data, flag), tr(_WORDS[flag["code"]][2]))


def near_finding(data: BalanceResult, flag: BalanceFlag) -> Finding:
    """A figure that is near its threshold, or too rough to tell."""
    if not flag["is_close"]:
        said = msg("There were too few games to rule this out: {fault}. More --games would tell.")
        return say("not_ruled_out", said, fault=_with_counts(data, flag))
    said = msg("This is not flagged, but its figure is near the threshold: perhaps {fault}.")
    return paragraph(say("near", said, fault=_with_counts(data, flag)), _figure(data, flag))


def flags_changed(data: BalanceResult) -> Finding:
    """The sentences on the flags that one version has and the other has not."""
    if not (other := data["versus"]):
        return NOTHING

    def only_in(flags: list[BalanceFlag], others: list[BalanceFlag]) -> str:
        return wording.listed(clause(data, each) for each in flags if fault_of(each) not in map(fault_of, others))

    gone, new = only_in(other["flags"], data["flags"]), only_in(data["flags"], other["flags"])
    return paragraph(
        say("flags_gone", "No longer flagged: {faults}.", faults=gone) if gone else NOTHING,
        say("flags_new", "Newly flagged: {faults}.", faults=new) if new else NOTHING,
    )


def threshold_grid(data: BalanceResult) -> TextGrid:
    """What is flagged, for this kind of game."""
    idle = {*(_COOPERATIVE if data["fair_share"] else _COMPETITIVE), *["strong_card"] * (not data["cards"])}
    limits = _LIMITS | ({"strong_card": _DEALT_LIMIT} if data["card_basis"] == "dealt" else {})
    rows = [[tr(said, share=percent(data["thresholds"][code], 0))] for code, said in limits.items() if code not in idle]
    return TextGrid(tr("Thresholds"), [tr("A flag is raised where")], rows)
