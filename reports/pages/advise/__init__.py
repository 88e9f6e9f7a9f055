"""The pages of `advise`: one for each subject that it can be asked about."""

from montecard.analyses.results.advice import AdviceResult
from montecard.reports.page import Page
from montecard.reports.pages.advise import position, record, situation


def page(data: AdviceResult) -> Page:
    """Words advice on any subject."""
    if data["subject"] == "situation":
        return situation.page(data)
    return position.page(data) if data["subject"] == "position" else record.page(data)
