"""The page of a replay."""

from montecard.reports.page import Grid, Page
from montecard.reports.phrases import wording
from montecard.reports.phrases.wording import Data


def page(data: Data) -> Page:
    seats = data["seats"]
    result = [[f"Seat {row['seat']}", row["player"], str(row["score"]), _share(row["win_share"])] for row in seats]
    known = "" if data["seat"] is None else f", as seat {data['seat']} knew it"
    return Page(
        title=f"{data['game_title']}, game {data['game_index']}{known}",
        finding=" ".join(f"Seat {row['seat']} is {row['player']}." for row in seats),
        lines=data["lines"],
        grids=[Grid("Result", ["Seat", "Player", "Score", ""], result, 2)] if seats else [],
        tables={"seats": seats},
        conditions=[*([f"The game stops here. {data['error']}"] if data["error"] else []), *wording.conditions(data)],
        command=data["command"],
    )


def _share(share: float) -> str:
    return "wins" if share == 1 else "shares the win" if share else ""
