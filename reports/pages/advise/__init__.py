"""The report pages of `advise`, which finds the best move: in a position, a recorded game or a kind of situation."""

from montecard.analyses.results.advice import AdviceResult
from montecard.reports.page import Page
from montecard.reports.pages.advise import position, review, situation
from montecard.reports.pages.advise.situation import page_by_players as page_by_players


def page(data: AdviceResult) -> Page:
    """Builds the page for advice on a position, a recorded game or a kind of situation."""
    if data["subject"] == "situation":
        return situation.page(data)
    return position.page(data) if data["subject"] == "position" else review.page(data)
