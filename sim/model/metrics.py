"""The metrics that every game has, and how a description such as "1 if ..." marks a yes-or-no value."""

import re
from collections.abc import Mapping

COMMON_METRICS = {
    "decisions": "decisions that the players made",
    "ties": "1 if the win was shared",
    "margin": "how far the winner's score is ahead of the best of the others'",
}
LEAD_METRICS = {
    "lead_changes": "times that the sole lead passed from one seat to another",
    "half_time_leads": "1 if one seat led alone at half the game's length",
    "comebacks": "1 if that seat then had no share of the win",
}

# "1 in the first round" begins a count, and "1 while ..., -1 ..." is a sign.
_YES_OR_NO = re.compile(r"1 ((if|unless|when|once)\b|(for|in|while)\b(?!.*(\bfirst\b|-1)))")


def rates_among(descriptions: Mapping[str, str]) -> frozenset[str]:
    """The names of the yes-or-no values: those described as "1 if ..." or the like. Callers keep the answer."""
    return frozenset(name for name, doc in descriptions.items() if _YES_OR_NO.match(str(doc)))
