"""The pages of `advise`: one for each subject that it can be asked about."""

from montecard.reports.page import Page
from montecard.reports.pages.advise import position, record, situation
from montecard.reports.phrases.wording import Data


def page(data: Data) -> Page:
    return {"situation": situation, "position": position, "record": record}[data["subject"]].page(data)
