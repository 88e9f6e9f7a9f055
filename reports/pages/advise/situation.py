"""The report page of `advise` on a kind of situation, at one player count or at several."""

from collections.abc import Iterator
from dataclasses import replace

from montecard.analyses.results import ByPlayers
from montecard.analyses.results.advice import SituationResult
from montecard.reports.numbers import (
    figure_cells,
    in_full,
    known,
    percent,
    significant,
)
from montecard.reports.page import Finding, Page, Rows, TextGrid, paragraph, say, say_n
from montecard.reports.pages import by_players
from montecard.reports.pages.advise import regions
from montecard.reports.pages.advise.charts import by_charts, options_chart
from montecard.reports.pages.advise.regions import axes_of, bin_names, feature_name
from montecard.reports.phrases import advice, condition_name, wording
from montecard.reports.phrases.names import display_name, the_player
from montecard.sim.language import msg, tr, tr_n

FEW_SITUATIONS = 200


def _all_possible(data: SituationResult) -> bool:
    return all(each["possible"] == 1 for each in data["options"])


def _grids(data: SituationResult) -> Iterator[TextGrid]:
    metric, options = data["metric"], data["options"]
    rows = [
        [*advice.option_cells(data, each), percent(each["possible"], 0), percent(each["chosen"], 0)] for each in options
    ]
    title = tr_n("In {n:,} situation", "In {n:,} situations", data["situations"])
    yield TextGrid(title, [*advice.option_header(metric), tr("Possible"), tr("Usual")], rows)
    if not _all_possible(data):
        rows = [[advice.named(data, each["name"]), *advice.change_cells(metric, each["gain"])] for each in options]
        header = [tr("Choice"), tr("Against the usual choice"), tr("95% interval")]
        yield TextGrid(tr("Each choice where it is possible"), header, rows)
    if axes_of(data):
        yield _cells_grid(data) if len(axes_of(data)) == 1 else _map_grid(data)


def _how_often(data: SituationResult) -> Finding:
    if (rate := known(known(data["per_game"])["value"])) >= 0.5:
        return say("how_often", "You meet this situation {rate} times a game.", rate=significant(rate, 2))
    return say("how_often", "You meet this situation once in {games} games.", games=significant(1 / rate, 2))


def _notes(data: SituationResult) -> Iterator[Finding]:
    you, figure = the_player(data, data["players"][0]), in_full(data["metric"], known(data["usual"]))
    usual = tr('"Usual" is how often {you} makes each choice, which gives {figure}.', you=you, figure=figure)
    compared = tr("Where a choice is not possible, its figure counts the usual one in its place.")
    if data.get("where_both_offered"):
        compared = tr(
            "Each choice is compared with the best one where both are on offer, and its figure follows from that."
        )
    yield paragraph(_how_often(data), usual, "" if _all_possible(data) else compared)
    for action in data.get("shortlisted", ()):
        said = msg('The moves of "{action}" were tried in a first round, and only the best are listed.')
        yield say("shortlisted", said, action=action)


def _cells_grid(data: SituationResult) -> TextGrid:
    ((place, axis),) = axes_of(data).items()
    metric, names, rows = data["metric"], bin_names(data, axis), []
    for cell in data["cells"]:
        best = cell["options"][0]
        name = advice.named(data, best["name"], cell["is_clear"])
        rows.append([names[cell["bins"][place]], name, *figure_cells(metric, best), f"{cell['situations']:,}"])
    header = [feature_name(data, axis), tr("Best choice"), tr(metric["label"]), tr("95% interval"), tr("Situations")]
    return TextGrid(tr("By {feature}", feature=header[0]), header, rows, 2)


def _map_grid(data: SituationResult) -> TextGrid:
    """The best option in each cell, by its number in the grid of options."""
    down, across = (bin_names(data, axis) for axis in data["by"])
    places = {each["name"]: place for place, each in enumerate(data["options"], 1)}
    marks = {
        tuple(cell["bins"]): f"{places[cell['options'][0]['name']]}{'?' * (not cell['is_clear'])}"
        for cell in data["cells"]
    }
    rows = [[name, *(marks.get((row, column), "") for column in range(len(across)))] for row, name in enumerate(down)]
    corner = " \\ ".join(feature_name(data, axis) for axis in data["by"])
    key = "; ".join(f"{place} {advice.named(data, name)}" for name, place in places.items())
    return TextGrid(tr("The best choice ({key}; ? not clear)", key=key), [corner, *across], rows)


def _tables(data: SituationResult) -> dict[str, Rows]:
    options, cells = [advice.flat(each) for each in data["options"]], []
    for cell in data["cells"]:
        places = zip(data["by"], cell["bins"], strict=True)
        bins = {f"by_{axis['name']}": axis["bins"][at]["name"] for axis, at in places}
        cells += [{**bins, "situations": cell["situations"], **advice.flat(each)} for each in cell["options"]]
    return {"options": options, "cells": cells} if data["by"] else {"options": options}


def _title(data: SituationResult) -> str:
    game, action = tr(data["game_title"]), display_name(data, "action", data["action"])
    if not data["when"]:
        return wording.labelled(game, action)
    return tr(
        "{game}: {action} when {condition}", game=game, action=action, condition=condition_name(data, data["when"])
    )


def _never_arose(games: int) -> tuple[Finding, Finding]:
    """The finding for a situation that was never met, and a note on what to do."""
    finding = say_n(
        "never_arose", "This situation never arose in {n:,} game.", "This situation never arose in {n:,} games.", games
    )
    said = msg("It may be impossible, or these players may avoid it. A larger --games looks for longer.")
    return finding, say("look_longer", said)


def _warnings(data: SituationResult) -> Iterator[Finding]:
    yield from wording.warnings(data)
    if 0 < data["situations"] < FEW_SITUATIONS:
        yield say(
            "seldom_met", "The situation was seldom met, so these figures are rough. A larger --games finds more."
        )


def _finding(data: SituationResult) -> Finding:
    if not (data["by"] and (where := regions.finding(data)).code in ("pays", "does_not_pay", "depends")):
        return advice.finding(data)
    return paragraph(where, tr("What follows is for all cases together."), advice.finding(data))


def page(data: SituationResult) -> Page:
    """Builds the page on the best choice in a kind of situation, and how it varies with the --by features."""
    bare = Page(_title(data), warnings=list(_warnings(data)), tables=_tables(data), conditions=advice.conditions(data))
    if not data["options"]:
        finding, note = _never_arose(data["games"])
        return replace(bare, finding=finding, notes=[note])
    charts = by_charts([data], regions.finding(data)) if data["by"] else []
    return replace(
        bare,
        finding=_finding(data),
        notes=list(_notes(data)),
        grids=list(_grids(data)),
        charts=[*charts, options_chart([data], advice.headline(data))],
        method=[tr("Each choice is played out from the same moment of the same game, on the same luck.")],
    )


def page_by_players(data: ByPlayers[SituationResult]) -> Page:
    """Builds the page on the best choice in a kind of situation at each of several player counts."""
    every, parts = data["by_players"], [part for part in data["by_players"] if part["options"]]
    bare = replace(by_players.joined_pages(data, page, advice.company(every[0])), title=_title(every[0]))
    if not parts:
        finding, note = _never_arose(data["games"])
        return replace(bare, finding=finding, notes=[note])
    finding = regions.finding_by_players(parts)
    overall = regions.best_by_players(parts)
    unmet = [by_players.at_count(part, _never_arose(part["games"])[0]) for part in every if not part["options"]]
    return replace(
        bare,
        finding=paragraph(finding, *unmet),
        notes=[by_players.at_count(part, paragraph(advice.finding(part), _how_often(part))) for part in parts],
        grids=[
            replace(grid, title=by_players.at_count(part, Finding(grid.title)))
            for part in parts
            for grid in _grids(part)
        ],
        charts=[*by_charts(parts, finding), options_chart(parts, overall)],
    )
