"""The report page of `replay`, which shows one game move by move."""

from montecard.analyses.results.play import ReplayResult
from montecard.reports.page import Page, TextGrid, non_empty, paragraph, say
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import player_name
from montecard.sim.language import msg, tr, tr_in


def page(data: ReplayResult) -> Page:
    """Builds the page of one game: who sat where, what happened, and how it ended."""
    seating, rows = [], []
    for row in data["seats"]:
        name, share = player_name(data, row["player"]), row["win_share"]
        won = tr_in("replay", "wins") if share == 1 else tr("shares the win") if share else ""
        seating.append(say("seated", "The {seat:nth} seat is {player}.", seat=row["seat"], player=name))
        rows.append([tr("{seat:Nth} seat", seat=row["seat"]), name, str(row["score"]), won])
    title = (
        msg("{game}, game {index}")
        if data["seat"] is None
        else msg("{game}, game {index}, as the {seat:nth} seat knew it")
    )
    stop = [tr("The game stops here. {error}", error=data["error"])] if data["error"] else []
    return Page(
        title=tr(title, game=tr(data["game_title"]), index=data["game_index"], seat=data["seat"]),
        finding=paragraph(*seating),
        notes=[
            say(
                "seats_counted",
                "Sentences count seats from the first. In --seat, in records and in files, that is seat 0.",
            )
        ],
        lines=list(map(tr, data["lines"])),
        grids=non_empty(TextGrid(tr("Result"), [tr("Seat"), tr("Player"), tr("Score"), ""], rows, 2)),
        tables={"seats": data["seats"]},
        conditions=[*stop, *wording.conditions(data)],
    )
