"""Says where, in the user's own code, a Python strategy failed to compile or to play."""

import linecache
import numbers
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import FrameType, ModuleType
from typing import Any

from montecard.sim.compiler.reach import Reach, place_in, place_of
from montecard.sim.errors import quoted, suggestion
from montecard.sim.kernel.marks import kernel
from montecard.sim.kernel.records import Record, record_at
from montecard.sim.kernel.streams import Stream
from montecard.sim.loading.guards import cause_of, no_field
from montecard.sim.model.game import Game
from montecard.sim.model.programs import FAILED, callback

MOST_MOVES_NAMED = 4
PAST_ALL_MOVES = 2**53
_PLACES = re.compile(r'File "(.+?)", line (\d+)|(?: at|Raised from) (.+?) \((\d+)\)')
_GENERATOR_METHODS = ("below", "chance", "choice", "integers", "randint", "random", "shuffle", "uniform")
_NOISE = ("Failed in nopython", "During:", "<numba.", 'File "')


@kernel
def as_move(result: Any) -> int:
    """A whole number from 0 up, or else FAILED. Anything but a number or None does not compile."""
    if result is None:
        return FAILED
    if result is True or result is False:
        return FAILED
    return int(result) if 0 <= result < PAST_ALL_MOVES and result == int(result) else FAILED


def _with_code(path: str, line: int | None, cause: str) -> str:
    code = linecache.getline(path, line or 0).strip()
    return f"{place_in(path, line)}: {cause}" + (f"\n    {code[:200]}" if code else "")


def plain_program(
    game: Game, function: Any, layouts: Sequence[type[Record]], call: Callable[..., Any], found: list[str] | None
) -> tuple[int, Any]:
    """Makes a C callback that runs a user's function uncompiled, through `call(view, params, memory, rng)`.

    Returns its address, and an object that must be kept alive while it is used. Causes of failure are added to `found`.
    """

    def choose(*addresses: int) -> int:
        records: list[Any] = list(map(record_at, layouts, addresses))
        watch: Any = nullcontext() if found is None else _last_line_of(function)
        try:
            with watch as lines:
                result = call(*records)
            move = as_move(result) if _is_number(result) and abs(result) < sys.maxsize else FAILED
            if move != FAILED and game.allows(records[0], move):
                return move
            if found is not None:
                found.append(_bad_result(game, records[0], function, lines[-1], result))
        except BaseException as error:  # none may cross the compiled driver
            if found is not None:
                found.append(_raised(function, error))
        return FAILED

    return callback(choose)


def _raised(function: Callable[..., Any], error: BaseException) -> str:
    """The message for an exception, with the last line of the user's code that was running."""
    step = Reach(function).last_line(error)
    cause = cause_of(error)
    return _with_code(*step, cause) if step else f"{place_of(function)}: {cause}"


def _is_number(result: Any) -> bool:
    return isinstance(result, numbers.Real) and not isinstance(result, bool)


@contextmanager
def _last_line_of(function: Callable[..., Any]) -> Iterator[list[int]]:
    """Notes the line at which the function returns."""
    lines = [function.__code__.co_firstlineno]

    def note(frame: FrameType, event: str, _: Any) -> None:
        if event == "return" and frame.f_code is function.__code__:
            lines.append(frame.f_lineno)

    usual = sys.getprofile()
    sys.setprofile(note)
    try:
        yield lines
    finally:
        sys.setprofile(usual)


def _bad_result(game: Game, view: Any, function: Callable[..., Any], line: int, result: Any) -> str:
    moves = game.move_list().moves
    legal = list(moves[: game.legal_moves(view, moves)])
    named = ", ".join(f"{move} ({game.name_move(view, move)})" for move in legal[:MOST_MOVES_NAMED])
    is_whole = _is_number(result) and result % 1 == 0
    what = "no move" if result is None else quoted(result if is_whole else repr(result))[1:-1]
    fault = "" if result is None else ", which is not a legal move" if is_whole else ", which is not a whole number"
    cause = f"returned {what}{fault}. The legal moves were {named}{', ...' * (len(legal) > MOST_MOVES_NAMED)}"
    return _with_code(function.__code__.co_filename, line, cause)


def misspelt(reach: Reach, layouts: Sequence[type[Record] | None], error: Exception) -> str | None:
    """The message for a name that does not exist, with its place, if that is what stopped the compiler."""
    for use in reach.uses:
        if use.is_undefined:
            return f"{use.place}: {quoted(use.name)} is not defined"
        if isinstance(error, KeyError) and error.args == (use.name,) and use.value is None:
            return (
                f"{use.place}: {no_field(use.name, [Stream] if use.name in _GENERATOR_METHODS else _within(*layouts))}"
            )
        if isinstance(use.owner, ModuleType) and f"'{use.name}'" in str(error) and not hasattr(use.owner, use.name):
            known = [name for name in vars(use.owner) if name[0] != "_"]
            return f"{use.place}: there is no {quoted(use.name)} here. {suggestion(use.name, known)}"
    return None


def _within(*layouts: type[Record] | None) -> list[type[Record]]:
    inner = [field.item for layout in layouts if layout for field in layout.layout.values() if field.holds_records]
    return [*filter(None, layouts), *(_within(*inner) if inner else [])]


def shared_state(reach: Reach, error: Exception) -> str | None:
    """The message for a function that writes to a global, if that stopped the compiler. Its games would not repeat."""
    why = 'all seats and games would share what is written outside the function: keep it in an argument "memory"'
    return (
        not_compiled(reach, error, place_of(reach.functions[0]), why)
        if re.search(r"STORE_GLOBAL|>>> setitem\(readonly", str(error))
        else None
    )


def _walrus(reach: Reach, error: Exception) -> str | None:
    """The message for a `:=`, with its place, if that stopped the compiler. Numba itself names no line for it."""
    if re.search(r"Type of variable '\$\S+' cannot be determined", str(error)):
        codes = [each.__code__ for each in reach.functions]
        for place in ((code.co_filename, line) for code in codes for _, _, line in code.co_lines() if line):
            if ":=" in linecache.getline(*place).partition("#")[0]:
                return _with_code(*place, "compiled code cannot use := here: assign on a line of its own")
    return None


def not_compiled(reach: Reach, error: Exception, whole: str, cause: str = "") -> str:
    """The message for a compiler error: the first line of the user's code that it names, and `cause` or a summary.

    If the error names no such line, `whole` is given as the place.
    """
    text = re.sub(r"\x1b\[[\d;]*m", "", str(error))
    if mistake := _walrus(reach, error):
        return mistake
    # Numba may give a path relative to the working folder.
    known = {Path(each.__code__.co_filename).resolve(): each.__code__.co_filename for each in reach.functions}
    places = [(Path(match[1] or match[3]).resolve(), int(match[2] or match[4])) for match in _PLACES.finditer(text)]
    own = [(known[path], line) for path, line in places if path in known]
    cause = cause or _gist(text)
    return _with_code(*own[0], cause) if own else f"{whole}: {cause}"


def _gist(text: str) -> str:
    if constant := re.search(r'lowering "\S+ = (?:global|freevar)\((\w+):', text):
        return f"{constant[1]} is a list, dict or other object from outside the function: make it a tuple or an array"
    if "yield in a closure" in text:
        return "compiled code cannot use a generator here: put square brackets round it, as in sum([x for x in row])"
    if "imprecise type" in text or "Cannot infer the type of variable" in text:
        return "compiled code cannot tell what an empty list or dict is to hold. To empty a pile, use hand.clear()"
    if "(Pile#" in text.partition("There are")[0] and (call := re.search(r">>> (\w+)\(", text)):
        return f"compiled code cannot use {call[1]} on a pile: try it on list(the pile)"
    if name := re.search(r"Untyped global name '(\w+)'", text):
        return f"compiled code cannot use {name[1]} here"
    if call := re.search(r"No implementation of function .*?>>> (\w+)\(", text, re.DOTALL):
        return f"compiled code cannot use {call[1]} with these arguments"
    if "unify" in text:
        return "a variable or the result is of different kinds on different paths, such as a number and text"
    lines = [line.strip() for line in text.splitlines() if line.strip() and not line.strip().startswith(_NOISE)]
    return lines[0].partition(". Raised from")[0][:200] if lines else "the compiler does not know this kind of code"
