"""Matches what a result says by the codes of its findings, and not by their wording."""

from montecard import Result
from montecard.reports.pages import page_of


def findings(result):
    """By code, the values in each sentence of a result's finding, warnings and notes. It takes the JSON data too."""
    return page_of(result.to_dict() if isinstance(result, Result) else result).codes


def codes(findings):
    """The code of each of a page's warnings or notes."""
    return [each.code for each in findings]
