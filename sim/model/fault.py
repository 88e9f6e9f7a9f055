"""The error for a game that breaks the game contract, and a comparison of records for its messages."""

from montecard.sim.errors import MontecardError
from montecard.sim.kernel.records import Record


class Fault(MontecardError):
    """A breach of the game contract. `check` names the broken promise, and `hook` the function, if that is known."""

    def __init__(self, check: str, message: str, hook: str = "") -> None:
        super().__init__(message)
        self.check, self.hook = check, hook

    def __reduce__(self) -> tuple[type, tuple[str, ...]]:
        return type(self), (self.check, str(self), self.hook)


def differing_fields(first: Record, second: Record) -> str:
    """The names of the fields in which two records of one layout differ."""
    spans = {name: slice(field.offset, field.offset + field.nbytes) for name, field in first.layout.items()}
    return ", ".join(name for name, span in spans.items() if (first.raw[span] != second.raw[span]).any())
