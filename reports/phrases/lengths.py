"""Words for the length of a game, in whatever unit it is measured: plays, rounds or minutes."""

from montecard.analyses.results.shared import GameNaming, MeasureInfo
from montecard.reports.phrases.grammar import agreeing, spelled
from montecard.reports.phrases.lexicon import entries, entry, filled_in


def _unit_key(measure: MeasureInfo) -> str:
    return measure.get("metric", "") if measure["name"] == "length" else measure["name"]


def is_length(data: GameNaming, measure: MeasureInfo) -> bool:
    """Whether a measure says how long the game is."""
    return measure["name"] == "length" or measure["name"] in entries(data, "length")


def in_units(data: GameNaming, measure: MeasureInfo, amount: float) -> str:
    """An amount of a length with its unit, such as "one play" or "20 minutes". Empty for any other measure."""
    words = entry(data, "length", _unit_key(measure))
    return agreeing(filled_in(words, amount=spelled(amount)), amount == 1)
