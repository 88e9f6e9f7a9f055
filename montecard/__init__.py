"""Monte Carlo strategy analysis for card games.

Each command is a function here, with the same option names. Those, `start`, `load`, `Result`, the errors,
`montecard.strategy` and `montecard.kit` are the public interface; all else may change.
"""

import importlib
from typing import TYPE_CHECKING, Any

from montecard.sim.errors import InputError, MontecardError, PlayError
from montecard.sim.version import VERSION as __version__

if TYPE_CHECKING:
    from montecard.commands.report import plot
    from montecard.result import Result

# Imported on first use, so that `montecard --help` and `import montecard` are quick.
_HOMES = {"start": "montecard.jobs", "Result": "montecard.result"}

__all__ = [
    "InputError", "MontecardError", "PlayError", "Result", "__version__", "advise", "app", "balance", "check", "claim",
    "events", "exploit", "fit", "games", "guide", "learn", "load", "new", "plot", "replay", "report", "run", "start",
    "study", "sweep", "tournament", "tune",
]  # fmt: skip


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"module 'montecard' has no attribute {name!r}")
    if name in _HOMES:
        return getattr(importlib.import_module(_HOMES[name]), name)
    return importlib.import_module("montecard.commands").public_function(name)


def __dir__() -> list[str]:
    return list(__all__)
