"""The errors that users meet, and the wording that they share."""

import difflib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, Literal, Self

from montecard.sim.language import LANGUAGES, joined, msg, named_language, tr, tr_in

MOST_CHOICES_LISTED = 30

# Programs match these, so none is ever renamed. `make reference` copies the comments to docs/reference.md.
Code = Literal[
    "bad_usage",  # the command line cannot be read
    "unknown_name",  # no game, option, strategy, feature or other thing has that name
    "missing_option",  # something that is needed was not given
    "conflicting_options",  # two options cannot go together
    "given_twice",  # something is repeated
    "wrong_type",  # a value is of the wrong kind
    "bad_value",  # a value is out of range
    "ambiguous_number",  # a number can be read in two ways
    "bad_range",  # a range is wrong
    "bad_pair",  # a NAME=VALUE is wrong
    "bad_players",  # a player count is wrong
    "over_limit",  # something is past a stated limit
    "bad_placeholder",  # a {placeholder} is wrong
    "bad_bounds",  # a claim's bounds or margin are wrong
    "bad_metric",  # a metric cannot be read or used
    "no_value",  # the metric divides by something that never happens
    "bad_aim",  # a tuning's aim is wrong
    "bad_situation",  # the situation for advise is wrong
    "nothing_to_judge",  # a record has no choice that can be judged
    "bad_label",  # plot cannot use that label
    "no_chart",  # the result has no such chart
    "bad_strategy",  # a strategy's name or function cannot be read
    "bad_text_rule",  # a text rule cannot be read
    "never_applies",  # a rule's condition can never hold
    "unseeded_luck",  # a function draws random numbers of its own
    "not_compiled",  # code that must compile does not
    "flawed_player",  # a player's training is unfinished or has failed
    "bad_crowd",  # a .crowd file cannot be read
    "failed_fit",  # a crowd's fit failed
    "bad_game",  # a game of yours cannot be loaded
    "faulty_game",  # a game of yours fails a check
    "game_lacks_part",  # the command needs a part, such as events or a sampler, that the game lacks
    "rules_do_not_fit",  # the rule options cannot be played together, or by so many players
    "wrong_game",  # a file belongs to another game
    "game_over",  # a position has no move left
    "no_such_file",  # a file is missing
    "bad_file_name",  # a file is wrongly named
    "cannot_read",  # a file cannot be read
    "cannot_write",  # a file cannot be written
    "in_the_way",  # something else has that name
    "busy",  # another program is using the folder, file or port
    "wrong_format",  # a file is not text or a workbook
    "untrusted",  # a study names code that you have not allowed to run
    "bad_table",  # a table cannot be used
    "bad_heading",  # a table's heading cannot be used
    "bad_cell",  # a table's cell cannot be used
    "too_few_games",  # a club's notes have too few games
    "bad_line",  # a line of a position or a record cannot be read
    "impossible_position",  # a position breaks the rules
    "impossible_record",  # a record breaks the rules
    "bad_toml",  # a study is not TOML
    "bad_study",  # a file is not laid out as a study
    "no_result",  # the folder holds no result
    "damaged",  # a stored file is damaged
    "newer_format",  # a stored file needs a newer montecard
    "other_version",  # the stored games were played by another version, and cannot be added to
    "other_experiment",  # the folder holds another experiment
    "other_columns",  # the kept rows have other columns
    "cluster_failed",  # the cluster cannot be reached or used
    "bad_input",  # any other, such as one that your own game raises
]


class MontecardError(Exception):
    """A failure that is explained in its message, and needs no traceback."""


class InputError(MontecardError, ValueError):
    """What the user asked for cannot be done. The message names the cause and what would be valid.

    `code` names the kind of fault, in any language. Where one value is to blame, `option` is what it was given for,
    `value` the value itself, and `nearest` the valid ones that come closest, best first.
    An error that is raised `from None` to reword another, as to add a file and a line, takes these from that one.
    """

    usual_code: Code = "bad_input"

    def __init__(
        self,
        message: str = "",
        option: str | None = None,
        value: Any = None,
        nearest: Iterable[Any] = (),
        *,
        code: Code | None = None,
    ) -> None:
        super().__init__(message)
        self._code, self._cause = code, None if option is None else (option, value, list(nearest))

    def blaming(self, option: str, value: Any = None, nearest: Iterable[Any] = ()) -> Self:
        """Records the option and the value that are at fault, and the nearest valid values. Returns the error."""
        self._cause = option, value, list(nearest)
        return self

    @property
    def _reworded(self) -> "InputError | None":
        return self.__context__ if self.__suppress_context__ and isinstance(self.__context__, InputError) else None

    @property
    def _blamed(self) -> tuple[str | None, Any, list[Any]]:
        return self._cause or (self._reworded._blamed if self._reworded else (None, None, []))

    @property
    def code(self) -> Code:
        """The kind of fault."""
        inner = self._reworded.code if self._reworded else "bad_input"
        return self._code or (self.usual_code if inner == "bad_input" else inner)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self.args, {**vars(self), "_cause": self._blamed, "_code": self.code}

    option = property(lambda self: self._blamed[0])
    value = property(lambda self: self._blamed[1])
    nearest = property(lambda self: self._blamed[2])


def refusal(code: Code, message: str, /, **values: Any) -> InputError:
    """An InputError whose message is translated, as by `tr`."""
    return InputError(tr(message, **values), code=code)


@contextmanager
def given_for(option: str, value: Any) -> Iterator[None]:
    """Attributes an InputError raised in the `with` block to this option and value, unless it already names one."""
    try:
        yield
    except InputError as error:
        if error.option is None:
            error.blaming(option, value)
        raise


class PlayError(MontecardError):
    """A game could not be played to its end. `seat` is None where the game, not a strategy, failed."""

    def __init__(self, message: str, game_index: int, seat: int | None = None, player: int | None = None) -> None:
        super().__init__(message)
        self.game_index, self.seat, self.player = game_index, seat, player
        self.trace: Any = None  # the events up to the failure, if they were being recorded

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        return type(self), (str(self), self.game_index, self.seat, self.player)


def quoted(value: object, most: int = 80) -> str:
    """A user's value as it stands in a message: short, and with no control characters."""
    text = "".join(letter if letter.isprintable() else " " for letter in str(value)[: most + 1])
    return tr('"{text}"', text=text if len(text) <= most else f"{text[: most - 3]}...")


def near(word: str, choices: Iterable[str]) -> list[str]:
    """The choices of which the word may be a misspelling, likeliest first."""
    known = {choice.casefold(): choice for choice in choices}
    return [known[match] for match in difflib.get_close_matches(word[:100].casefold(), known)]


def suggestion(word: str, choices: Iterable[str]) -> str:
    """A sentence that names the nearest valid choice or, if none is near, all of them."""
    listed = list(dict.fromkeys(choices))
    if close := near(word, listed):
        return tr('Did you mean "{choice}"?', choice=close[0])
    if not listed:
        return tr("There are none.")
    shown = listed[:MOST_CHOICES_LISTED] + ["..."] * (len(listed) > MOST_CHOICES_LISTED)
    return tr("Choose from: {choices}.", choices=", ".join(shown))


def unknown(kind: str, word: object, choices: Iterable[str], where: str = "", option: str = "") -> InputError:
    """The error for a name that does not exist, such as `no option "depth" in spicy. Did you mean ...`.

    `kind` is translated here, and `where` by the caller.
    """
    choices, told = list(choices), {"kind": tr_in("kind", kind), "word": quoted(word)}
    fault = tr("no {kind} {word} {where}.", where=where, **told) if where else tr("no {kind} {word}.", **told)
    message = joined(fault, suggestion(str(word), choices))
    return InputError(message, option or kind, word, near(str(word), choices) or choices, code="unknown_name")


def within(name: object) -> str:
    """The translated phrase "in NAME", for the `where` argument of `unknown`."""
    return tr("in {name}", name=name)


def read_language(name: object) -> str | None:
    """The code of the language that `--lang` names, if it was given."""
    if name is None or (code := named_language(name)):
        return None if name is None else code
    message = msg("montecard does not speak {name}. Choose from: {codes}.")
    raise refusal("unknown_name", message, name=quoted(name), codes=", ".join(LANGUAGES)).blaming(
        "lang", name, LANGUAGES
    )
