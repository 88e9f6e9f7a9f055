"""The report page of `balance`: what looks wrong in a game, and then the figures behind that."""

from collections.abc import Mapping
from typing import cast

from montecard.analyses.results.balance import BalanceChange, BalanceResult, OtherVersion
from montecard.analyses.results.shared import Figure
from montecard.reports.charts import Axis, Forest
from montecard.reports.numbers import PercentOrNot, alone, flat_figure, is_clear, side_of, with_detail
from montecard.reports.page import Advised, Finding, Page, Rows, TextGrid, non_empty, paragraph, say, say_n
from montecard.reports.pages.balance import cards, flags, sections
from montecard.reports.pages.balance.flags import tables_of
from montecard.reports.pages.balance.sections import MEASURES
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import field_name, game_name, player_name
from montecard.sim.language import msg, tr
from montecard.sim.model.pace import MINUTES

OUTPLAYED = 1.1  # a plan that reaches further than this beats the strong player by more than the noise of training
MOST_FLAGS, MOST_NEAR = 7, 3  # in words; the table `flags` has all


def _headline(data: BalanceResult) -> Finding:
    if not data["flags"]:
        said = msg("Nothing is shown to be wrong, but some figures are near a flag.")
        return say("no_flags", said if data["near"] else msg("Nothing looks wrong."))
    return say_n(
        "flags",
        "One thing looks wrong: {fault}.",
        "{n} things look wrong. Above all, {fault}.",
        len(data["flags"]),
        fault=flags.clause(data, data["flags"][0]),
    )


def _near(data: BalanceResult) -> list[Finding]:
    found = [flags.near_finding(data, each) for each in data["near"][:MOST_NEAR]]
    for rest, said in (
        (data["flags"][MOST_FLAGS:], msg("Also flagged: {faults}.")),
        (data["near"][MOST_NEAR:], msg("Also near a flag: {faults}.")),
    ):
        found += [say("more", said, faults=wording.listed(flags.clause(data, each) for each in rest))] if rest else []
    return found


def _outplayed(data: BalanceResult) -> list[Finding]:
    """The warning that the strong player is not strong, since a one-line plan beats it."""
    counts = [
        each["players"] for each in tables_of(data) if each["plan"] and side_of(each["plan"]["reach"], OUTPLAYED) > 0
    ]
    said = msg(
        "With {players} players, a one-line plan beats the strong player, so that player is weak, and thinking may pay "
        "more than it seems to here. Train a better one with montecard learn, and name it with --stronger."
    )
    return [say("outplayed", said, players=wording.counts_listed(counts))] if counts else []


def _change_name(data: BalanceResult, change: BalanceChange) -> str:
    if change["kind"] == "card":
        return tr('Worth of "{card}"', card=flags.card_name(data, change["name"]))
    return tr(MEASURES[change["name"]][0])


def _changes(data: BalanceResult, other: OtherVersion) -> Page:
    """The section that compares two versions. It lists the changes that are clear."""
    shown = [each for each in other["changes"] if each["kind"] == "card" or each["name"] in MEASURES]
    rows = []
    for change in filter(is_clear, shown):
        is_card = change["kind"] == "card"
        unit: PercentOrNot = {"percent": is_card or MEASURES[change["name"]][1]}
        ends = [alone(unit, figure, is_card) for figure in (change["before"], change["after"])]
        rows.append([_change_name(data, change), str(change["players"]), *ends, alone(unit, change, is_change=True)])
    rules = {name: value for name, value in other["changed_rules"].items() if data["changed_rules"].get(name) != value}
    name = with_detail(game_name(other["spec"]), wording.rules_in_words(data, rules))
    found = say("no_change", "No figure is shown to differ from that of {other}.", other=name)
    if rows:
        found = say_n(
            "changed",
            "{n} figure differs clearly from that of {other}.",
            "{n} figures differ clearly from those of {other}.",
            len(rows),
            other=name,
        )
    moved = [each for each in shown if each["kind"] == "card" and each["players"] == data["players"]]
    dots = [wording.point_at(flags.card_name(data, each["name"]), each, is_clear(each)) for each in moved]
    axis, title = Axis(tr("Change in worth"), True, 0, change=True), tr("How the cards' worths changed")
    header = [tr("Figure"), tr("Players"), tr("Before"), tr("Now"), tr("Change")]
    return Page(
        tr("What changed"),
        paragraph(found, flags.flags_changed(data)),
        grids=non_empty(TextGrid(tr("Clear changes, allowing for all these comparisons"), header, rows)),
        charts=[Forest("changes", title, axis, dots, tr("clear"))] if 0 < len(dots) <= cards.MOST_SHOWN else [],
    )


def _method(data: BalanceResult) -> Page:
    said = msg(
        "These are simulated games, and people may play otherwise. The ordinary players are: {ordinary}. The strong "
        "player is: {strong}. The cards' worths are for the ordinary ones. A figure is flagged only if its whole 95% "
        "interval is past the threshold."
    )
    players = {"ordinary": field_name(data, data["strategy"]), "strong": player_name(data, data["stronger"])}
    share = msg("The fair share is what each would win if all were alike.")
    if not data["fair_share"]:
        share = msg("In a cooperative game, 50% stands in for the fair share.")
    found = paragraph(say("balance_method", said, **players), tr(share))
    return Page(tr("How this was measured"), found, grids=[flags.threshold_grid(data)])


def _conditions(data: BalanceResult) -> list[str]:
    """The conditions, with the pace behind the minutes. No chart shows minutes, so that is in no footnote."""
    plain = wording.conditions(cast(BalanceResult, {**data, "measures": []}))
    timed = wording.conditions(cast(BalanceResult, {**data, "measures": [{"name": MINUTES}]}))
    return [line if line in plain else Advised("", line) for line in timed]


def _tables(data: BalanceResult) -> dict[str, Rows]:
    tables = [({"players": each["players"]}, each) for each in tables_of(data)]

    def flat(row: Mapping[str, object], *figures: str) -> dict[str, object]:
        cells = {name: value for name, value in row.items() if name not in figures}
        return cells | {key: end for name in figures for key, end in flat_figure(name, cast(Figure, row[name])).items()}

    return {
        "flags": data["flags"],
        "near": data["near"],
        "cards": [at | flat(row, "score", "win_rate") for at, each in tables for row in each["cards"]],
        "card_groups": [at | flat(row, "score", "win_rate") for at, each in tables for row in each["card_groups"]],
        "seats": [{**at, **row} for at, each in tables for row in each["seats"]],
        "measures": [{**at, "measure": name, **row} for at, each in tables for name, row in each["measures"].items()],
        "usage": [{**at, **row} for at, each in tables for row in each["usage"]],
        "changes": [flat(row, "before", "after") for row in (data["versus"]["changes"] if data["versus"] else [])],
    }


def page(data: BalanceResult) -> Page:
    """Builds the page, for one player count or several."""
    return Page(
        title=tr("Is {game} balanced?", game=tr(data["game_title"])),
        finding=_headline(data),
        steps=[flags.flag_finding(data, each) for each in data["flags"][:MOST_FLAGS]],
        warnings=[*wording.warnings(data), *_outplayed(data)],
        notes=_near(data),
        sections=[
            *([_changes(data, data["versus"])] if data["versus"] else []),
            *cards.section(data),
            sections.seats_and_length(data),
            sections.skill_and_deal(data),
            sections.leaders_and_decisions(data),
            *sections.moves_and_endings(data),
            *sections.simple_plan(data),
            _method(data),
        ],
        tables=_tables(data),
        conditions=_conditions(data),
        is_whole=True,
    )


page_by_players = page
