"""The page of a replay."""

from montecard.reports.page import Grid, Page
from montecard.reports.phrases import wording
from montecard.reports.phrases.names import display_name
from montecard.reports.phrases.wording import Data
from montecard.sim.language import joined, msg, tr, tr_in


def page(data: Data) -> Page:
    seats = data["seats"]
    names = [display_name(data, "strategy", row["player"]) for row in seats]
    rows = [
        [tr("Seat {seat}", seat=row["seat"]), name, str(row["score"]), _share(row["win_share"])]
        for row, name in zip(seats, names, strict=True)
    ]
    title = msg("{game}, game {index}") if data["seat"] is None else msg("{game}, game {index}, as seat {seat} knew it")
    stop = [tr("The game stops here. {error}", error=data["error"])] if data["error"] else []
    return Page(
        title=tr(title, game=tr(data["game_title"]), index=data["game_index"], seat=data["seat"]),
        finding=joined(*(tr("Seat {seat} is {player}.", seat=seat, player=name) for seat, name in enumerate(names))),
        lines=list(map(tr, data["lines"])),
        grids=[Grid(tr("Result"), [tr("Seat"), tr("Player"), tr("Score"), ""], rows, 2)] if seats else [],
        tables={"seats": seats},
        conditions=[*stop, *wording.conditions(data)],
        command=data["command"],
    )


def _share(share: float) -> str:
    return tr_in("replay", "wins") if share == 1 else tr("shares the win") if share else ""
