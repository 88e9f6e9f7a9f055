"""The type of each command's result: the JSON that `--json` prints, `--out` stores and a report words.

A key that an earlier version did not store may be None: see `upgrade`.
"""

from montecard.analyses.results.advice import AdviceResult
from montecard.analyses.results.inspection import CheckResult, GameDescription, GameList
from montecard.analyses.results.play import ReplayResult
from montecard.analyses.results.players import FitResult, GuideResult, LearnResult
from montecard.analyses.results.study import EntryResult, StudyResult

PlayedResult = EntryResult | AdviceResult | GuideResult | LearnResult | FitResult | ReplayResult  # all have conditions
AnyResult = PlayedResult | StudyResult | CheckResult | GameList | GameDescription
