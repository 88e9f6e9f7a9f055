"""The names, sentences and charts that several pages share. Those listed here turn what users type into words."""

from montecard.reports.phrases.conditions import condition_name
from montecard.reports.phrases.lexicon import seat_name
from montecard.reports.phrases.metrics import metric_name
from montecard.reports.phrases.rules import rule_name

__all__ = ["condition_name", "metric_name", "rule_name", "seat_name"]
