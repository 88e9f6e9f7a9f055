"""Replays a written game record through the game's rules, with only what one seat knew.

The state's hidden cards are only placeholders, which the notation's `follow` replaces as the record reveals them.
"""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from montecard.sim.errors import quoted, refusal, unknown, within
from montecard.sim.kernel.records import copy_record
from montecard.sim.language import msg
from montecard.sim.model.parts import OVER
from montecard.sim.notation.documents import Document, DocumentLine, impossible

END = "end"
HEADINGS = ("round", "trick", "turn")  # lines that only help a reader


class RecordEntry(NamedTuple):
    """A line of a record: `SEAT: VERB TEXT`, or `VERB: TEXT` for what no seat does."""

    seat: int | None
    verb: str
    text: str
    line: DocumentLine


@dataclass(frozen=True)
class RecordedChoice:
    """A decision of the seat's own: all that it knew then, and what it did."""

    view: Any
    move: int
    line: DocumentLine


class RecordEnds(Exception):
    """Raised when a record has no more lines. It need not reach the end of its game."""


def verb_of(word: str, verbs: Sequence[str]) -> str | None:
    """The verb of which a word is a form."""
    return next(
        (verb for verb in verbs if word.rstrip(",:") in (verb, f"{verb}s", f"{verb}es", f"{verb[:-1]}ies")), None
    )


def _entry(document: Document, line: DocumentLine, verbs: Sequence[str]) -> RecordEntry:
    if line.head in (*verbs, END):
        return RecordEntry(None, line.head, line.text, line)
    if not line.text:
        raise refusal("bad_line", 'a line of a record reads "SEAT: what it did". Put # in front of a title or a note')
    seat, (word, _, text) = document.read_seat(line.head), line.text.removeprefix("is ").partition(" ")
    if verb := verb_of(word, verbs):
        return RecordEntry(seat, verb, text, line)
    if verbs:
        raise unknown("word", word, verbs, within(document.rules.game.name))
    return RecordEntry(seat, "", line.text, line)


class RecordReader:
    """Hands a record's entries to a game's `follow`, plays their moves, and keeps one seat's choices.

    With no `verbs`, each entry's verb is empty. Other seats' lines with a secret verb are passed over.
    """

    def __init__(self, document: Document, seat: int, verbs: Sequence[str], secret_verbs: Sequence[str]) -> None:
        self.document, self.seat, self.game = document, seat, document.rules.game
        self.choices: list[RecordedChoice] = []
        self.state: Any = self.game.state()
        copy_record(self.state, document.rules.prepared)
        self.state.seating[: document.rules.players] = range(document.rules.players)
        self._lines = [line for line in reversed(document.lines) if line.head.partition(" ")[0] not in HEADINGS]
        self._verbs, self._secret_verbs = verbs, secret_verbs
        self._ahead: list[RecordEntry] = []

    def peek(self, ahead: int = 0) -> RecordEntry | None:
        """An entry that is still to come, or None past the last."""
        while len(self._ahead) <= ahead and self._lines:
            blamed, self.document.line = self.document.line, self._lines.pop()
            entry = _entry(self.document, self.document.line, self._verbs)
            self.document.line = blamed
            if entry.seat in (None, self.seat) or entry.verb not in self._secret_verbs:
                self._ahead.append(entry)
        return self._ahead[ahead] if ahead < len(self._ahead) else None

    def comes(self, seat: int | None, *verbs: str) -> bool:
        """Whether the next entry has one of these verbs, and this seat unless that is None."""
        entry = self.peek()
        return entry is not None and entry.verb in verbs and seat in (None, entry.seat)

    def take(self, seat: int | None, *verbs: str) -> RecordEntry:
        """Consumes the next entry, which must satisfy `comes`. Later errors are reported at its line."""
        if (entry := self.peek()) is None or entry.verb == END:
            raise RecordEnds
        self.document.line = entry.line
        if not self.comes(seat, *verbs):
            words = " / ".join(f'"{verb}"' for verb in verbs)
            if seat is None:
                raise impossible("that cannot happen now. The record needs a line with {words} here", words=words)
            if not any(verbs):
                raise impossible("that cannot happen now. It is seat {seat} that moves", seat=seat)
            message = msg("that cannot happen now. The record needs a line of seat {seat} with {words} here")
            raise impossible(message, seat=seat, words=words)
        return self._ahead.pop(0)

    def actor(self, entry: RecordEntry) -> int:
        if entry.seat is None:
            raise refusal("bad_line", 'say who does it, as in "1: {verb} ..."', verb=entry.verb)
        return entry.seat

    def view(self) -> Any:
        """The reviewed seat's view. It is the state's own view record, and not a copy."""
        self.state.view.seat = self.seat
        self.game.observe(self.state, self.seat)
        return self.state.view

    def note(self, move: int) -> None:
        """Adds a move of the reviewed seat to `choices`, or raises an InputError if the move is illegal."""
        view = self.view()
        if not self.game.allows(view, move):
            raise impossible("the rules do not allow {move} here", move=quoted(self.game.name_move(view, move)))
        assert self.document.line
        self.choices.append(RecordedChoice(copy.copy(view), move, self.document.line))

    def play(self, move: int) -> None:
        """Makes the mover's move. Other seats' moves are not checked, since their cards are placeholders."""
        if self.state.mover == self.seat:
            self.note(move)
        self.game.apply(self.state, move)

    @property
    def over(self) -> bool:
        return self.state.mover == OVER

    def finish(self) -> None:
        """Refuses any line that follows the end of the game."""
        if (entry := self.peek(int(self.comes(None, END)))) is not None:
            self.document.line = entry.line
            raise impossible("the game is over before this line")
