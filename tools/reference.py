"""Writes docs/reference.md from the commands' declarations, the games' descriptions, the result types and error codes.

`make reference` runs it, and tests/test_reference.py fails when the page is stale.
"""

import ast
import inspect
import pkgutil
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from montecard.analyses import results
from montecard.analyses.inspection.describe import describe
from montecard.analyses.request import parameters_of
from montecard.analyses.results.inspection import GameDescription, WordInfo
from montecard.commands import ORDER, declaration
from montecard.parser import KINDS_OF_FILE, flags_for
from montecard.sim import errors
from montecard.sim.games import BUILT_IN
from montecard.sim.language import speaking
from montecard.sim.loading.registry import find_game
from montecard.sim.saving import write_file

PAGE = Path(__file__).parents[1] / "docs" / "reference.md"
SHARED_BY = 4  # an option that so many commands have alike is explained once
OPTION_HEADINGS = ("Option", "In Python", "Meaning")
Row = tuple[str, ...]

OPENING = """\
# Reference

This page lists the [commands](#commands), the words of the [games](#games), the [keys of results](#keys-of-results) and
the [error codes](#error-codes). `make reference` writes it from the code, so do not edit it."""
COMMANDS = """\
## Commands

Each command is also a function, such as `montecard.run`, and an option that may be repeated takes a list there.
`NAME=VALUE` pairs are a dict. [Results](results.md#python) shows how to use what the functions return."""
GAMES = """\
## Games

`montecard games GAME` prints these lists for any game, and also explains the fields of its events and its view.
An option follows `--rule`, and a strategy follows `-p`. Actions, features, seats and facts are the words of
[text rules](strategies.md#text-rules). A metric can be claimed, swept or tuned, as can the
[measures](tune.md#measures) that every game has."""
KEYS = """\
## Keys of results

These are the layouts of `--json` and `to_dict()`. A command's own is named after it, as `ClaimResult` is. A name in
italics is the layout of that key's value, or of its items. A key with a question mark may be absent."""
ERRORS = """\
## Error codes

An `InputError` has one of these as its `code`. The wording of a message may change, and its code does not."""


def _table(headings: Row, rows: Iterable[Row]) -> str:
    """A Markdown table, or nothing if it has no rows."""
    lines = ["| " + " | ".join(cell.replace("|", r"\|") for cell in row) + " |" for row in (headings, *rows)]
    return "\n".join([lines[0], "|" + "---|" * len(headings), *lines[1:]]) if lines[1:] else ""


def _codes(names: Iterable[str]) -> str:
    return ", ".join(f"`{name}`" for name in names)


def _options(command: str) -> list[Row]:
    defaults = {each.name: each.default for each in parameters_of(declaration(command))}
    rows: list[Row] = []
    for option, flag in flags_for(command).items():
        typed = flag.metavar if flag.takes.startswith("argument") else f"{flag.spelled(option)} {flag.metavar}".strip()
        default = defaults.get(option)
        about = flag.help + (f" By default `{default}`." if type(default) in (int, str) else "")
        rows.append((f"`{typed}`", "" if option in ("json", "help") else f"`{option}`", about))
    return rows


def _commands() -> Iterator[str]:
    names = [name for each in ORDER for name in ((each, *KINDS_OF_FILE) if each == "new" else (each,))]
    options = {name: _options(name) for name in names if name != "new"}
    uses = Counter(row for rows in options.values() for row in rows)
    yield COMMANDS
    yield "Many commands share these options. All take the first two."
    yield _table(OPTION_HEADINGS, (row for row, count in uses.items() if count >= SHARED_BY))
    for name in names:
        yield f"### {name}"
        for paragraph in (inspect.getdoc(declaration(name)) or "").split("\n\n"):
            yield re.sub(r"^Example: (.*)", r"Example: `\1`", " ".join(paragraph.split()))
        rows = [row for row in options.get(name, ()) if uses[row] < len(options)]
        yield _table(OPTION_HEADINGS, (row for row in rows if uses[row] < SHARED_BY))
        if shared := [row[0].strip("`").split()[0] for row in rows if uses[row] >= SHARED_BY]:
            yield f"Shared options: {_codes(shared)}."


def _word(word: WordInfo) -> Row:
    values = f" ({_codes(word['values'])})" if word.get("values") else ""
    return f"`{word['name']}`", ", ".join(word["actions"]) or "any", word["about"] + values


def _lists(game: GameDescription) -> dict[Row, list[Row]]:
    """The rows of a game's tables, by their headings."""
    return {
        ("Option", "Default", "Meaning"): [
            (f"`{each['name']}`", each["default"], f"{each['about']} ({each['allowed']})") for each in game["options"]
        ],
        ("Strategy", "Meaning", "Parameters"): [
            (
                f"`{each['name']}`",
                each["about"],
                "<br>".join(
                    f"`{one['name']}={one['default']:g}`: {one['about']} ({one['low']:,} to {one['high']:,})"
                    for one in each["parameters"]
                ),
            )
            for each in game["strategies"]
        ],
        ("Action", "Meaning"): [(f"`{each['name']}`", each["about"]) for each in game["actions"]],
        ("Feature", "With", "Meaning"): [*map(_word, game["features"])],
        ("Seat", "With", "Meaning"): [*map(_word, game["seats"])],
        ("Fact", "With", "Meaning"): [*map(_word, game["facts"])],
        ("Metric", "Meaning"): [(f"`{each['name']}`", each["about"]) for each in game["metrics"]],
        ("Event", "When", "Fields"): [
            (f"`{each['name']}`", each["about"], _codes(each["fields"])) for each in game["events"]
        ],
    }


def _games() -> Iterator[str]:
    games = [describe(name) for name in BUILT_IN]
    lists = [_lists(game) for game in games]
    common = {key: [row for row in rows if all(row in each[key] for each in lists)] for key, rows in lists[0].items()}
    yield from (GAMES, "### Every built-in game", *(_table(*each) for each in common.items()))
    for game, own in zip(games, lists, strict=True):
        pace = ", ".join(f"`{action}` {seconds:g}" for action, seconds in find_game(game["name"]).seconds.items())
        yield f"### {game['title']}"
        yield (
            f"[`{game['name']}`](games/{game['name']}.md) is for {game['least_players']} to {game['most_players']}"
            f" players, usually {game['usual_players']}. Its pace, in seconds, is {pace}."
        )
        yield from (_table(key, (row for row in rows if row not in common[key])) for key, rows in own.items())


def _key(field: ast.AnnAssign, lines: Sequence[str], layouts: Iterable[str]) -> str:
    """A key of a result, with its layout and the comment on its line."""
    words = re.findall(r"\w+", ast.unparse(field.annotation))
    comment = lines[(field.end_lineno or field.lineno) - 1].partition("  # ")[2]
    notes = [*(f"*{name}*" for name in layouts if name in words), *filter(None, [comment])]
    name = f"`{ast.unparse(field.target)}`" + "?" * ("NotRequired" in words)
    return f"{name} ({': '.join(notes)})" if notes else name


def _result_keys() -> Iterator[str]:
    modules = [f"{results.__name__}.{each.name}" for each in pkgutil.iter_modules(results.__path__)]
    found: dict[str, tuple[ast.ClassDef, list[str]]] = {}
    for module in (*modules, results.__name__):
        source = inspect.getsource(pkgutil.resolve_name(module))
        classes = [node for node in ast.parse(source).body if isinstance(node, ast.ClassDef)]
        found |= {node.name: (node, source.splitlines()) for node in classes}
    rows: list[Row] = []
    for name, (node, lines) in sorted(found.items()):
        bases = [ast.unparse(base).rpartition(".")[2] for base in node.bases]
        keys = [f"those of *{base}*" for base in bases if base in found]
        keys += [_key(field, lines, found) for field in node.body if isinstance(field, ast.AnnAssign)]
        about = re.sub(r" docs/\S+ [^.]*\.", "", " ".join((ast.get_docstring(node) or "").split()))
        rows.append((name, about, ", ".join(keys)))
    yield from (KEYS, _table(("Layout", "Is", "Keys"), rows))


def _error_codes() -> Iterator[str]:
    listed = re.findall(r'^    "(\w+)",  # (.*)$', inspect.getsource(errors), re.MULTILINE)
    yield from (ERRORS, _table(("Code", "Meaning"), ((f"`{code}`", meaning) for code, meaning in listed)))


@speaking("en")
def page() -> str:
    """The whole page, as Markdown."""
    return "\n\n".join(filter(None, [OPENING, *_commands(), *_games(), *_result_keys(), *_error_codes()])) + "\n"


if __name__ == "__main__":
    write_file(PAGE, page())
