"""The command `new`, which writes a strategy, a study or a game to start from."""

import keyword
import os
import re
import string
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

from montecard.analyses.commands import GameName
from montecard.analyses.request import File, Flag
from montecard.sim.errors import quoted, refusal, unknown
from montecard.sim.games import BUILT_IN
from montecard.sim.language import msg
from montecard.sim.parsing.values import command_text, normalize
from montecard.sim.saving import write_file

FIRST_SHEET = """\
name,count,strength,gold,notes
thief,6,1,0,draws a card when played
scout,8,2,1,
soldier,8,3,1,
knight,5,5,2,
dragon,3,8,4,
"""


def new(kind: str, name: Any, file: str | os.PathLike[str] | None = None, **options: Any) -> Path:
    """Write a working file to start from.

    In Python, `new("strategy", "spicy", python=True)` returns the file's path.
    """
    writers: dict[str, Callable[..., Path]] = {"game": new_game, "strategy": new_strategy, "study": new_study}
    if kind not in writers:
        raise unknown("kind of file", kind, writers)
    return writers[kind](name, file, **options)


def _create(path: Path, text: str) -> Path:
    try:
        write_file(path.expanduser(), text, replace=False)
    except FileExistsError:
        message = msg("{path} already exists, and was left as it is: name another file")
        raise refusal("in_the_way", message, path=quoted(path)) from None
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise refusal("cannot_write", "cannot write {path}: {error}", path=quoted(path), error=cause) from None
    return path


def _refuse_a_folder(path: str, example: str) -> None:
    if path.endswith(("/", os.sep)) or not Path(path).name.strip("."):
        message = msg("{path} is a folder: name a file, such as {path2}")
        raise refusal("bad_file_name", message, path=quoted(path), path2=quoted(Path(path, example)))


def new_strategy(
    game: GameName,
    file: Annotated[File, Flag("FILE", "By default mine.strategy, or mine.py.", "argument")] = None,
    python: Annotated[bool, Flag("", "A Python function rather than text rules.")] = False,
) -> Path:
    """Write a commented strategy that lists the game's actions and features. No file is overwritten.

    Example: montecard new strategy spicy
    """
    from montecard.sim.loading.registry import find_game
    from montecard.strategies.templates import strategy_template

    found, path = find_game(game), os.fspath(file or "mine")
    suffix = Path(path).suffix.casefold()
    if python and suffix in (".strategy", ".txt"):
        raise refusal("bad_file_name", "a Python strategy's file ends in .py, and {path} does not", path=quoted(path))
    _refuse_a_folder(path, "mine.strategy")
    if suffix not in (".strategy", ".txt", ".py"):
        path += ".py" if python else ".strategy"
    name = game if isinstance(game, str) and not found.built_in else found.name
    return _create(Path(path), strategy_template(found, path, python=python or suffix == ".py", game_name=name))


def new_study(
    game: Annotated[Any, Flag("GAME", "By default the first built-in one.", "argument")] = None,
    file: Annotated[File, Flag("FILE", "By default study.toml.", "argument")] = None,
) -> Path:
    """Write a commented study to start from. No file is overwritten.

    Example: montecard new study spicy
    """
    from montecard.analyses.study.template import study_template
    from montecard.sim.loading.registry import find_game, game_names

    if file is None and str(game).casefold().endswith(".toml"):
        game, file = None, game
    found, name = find_game(game or game_names()[0]), os.fspath(file or "study")
    _refuse_a_folder(name, "study.toml")
    path = Path(name if name.casefold().endswith(".toml") else f"{name}.toml")
    beside = os.path.relpath(found.spec, path.expanduser().parent) if found.spec.endswith(".py") else found.spec
    return _create(path, study_template(found, beside, str(path)))


def _house_rules(game: Any, path: Path) -> tuple[str, dict[str, str]]:
    """The template for a change to this game, and what to fill it with."""
    from montecard.sim.loading.registry import find_game

    base = find_game(game)
    if base.built_in:
        return f"house_rules/{base.name}.py.template", {}
    words = {"imports": "", "base": f'"{base.name}"', "sign": "-" if base.lowest_wins else "+"}
    if not base.origin.installed:
        home = Path(base.spec)
        is_beside = base.origin.sources and home.parent.resolve() == path.expanduser().parent.resolve()
        if not (is_beside and home.stem == base.origin.sources.main and not keyword.iskeyword(home.stem)):
            raise refusal(
                "bad_game",
                "house rules import the game that they change, so {spec} must be a file in the folder of "
                "{path}, with a name that Python can import, such as my_game.py",
                spec=quoted(base.spec),
                path=quoted(path),
            )
        strategies = ", STRATEGIES" * hasattr(base.origin.sources.load(), "STRATEGIES")
        words |= {"imports": f"from {home.stem} import GAME as BASE{strategies}\n", "base": "BASE"}
    return "house_rules/any.py.template", words


def new_game(
    name: Annotated[Any, Flag("NAME", "One word, such as mygame.", "argument")],
    file: Annotated[File, Flag("FILE", "By default NAME.py.", "argument")] = None,
    from_: Annotated[Any, Flag("GAME", "Write a house rule for this game.", name="--from")] = None,
) -> Path:
    """Write a small game and its card sheet, to turn into your own, or a house rule. No file is overwritten.

    Example: montecard new game hot --from spicy
    """
    # `name` may itself be a path, such as games/duel.py.
    path, word = os.fspath(file or name), normalize(Path(name).name).removesuffix(".py")
    if not re.fullmatch(r"\w[\w-]*", word):
        message = msg("a game's name is one word of letters, digits, _ and -, and {name} is not")
        raise refusal("bad_file_name", message, name=quoted(name))
    if word in BUILT_IN:
        raise refusal("bad_file_name", "{word} is a built-in game: choose another name, such as my_{word}", word=word)
    path += "" if normalize(path).endswith(".py") else ".py"
    source, words = ("game.py.template", {}) if from_ is None else _house_rules(from_, Path(path))
    template = string.Template((Path(__file__).parents[1] / source).read_text(encoding="utf-8"))
    shown = command_text(re.sub(r'[\\"\x00-\x1f]', "/", path))
    sheet = Path(path).with_name(f"{word}.csv")
    text = template.substitute(
        words, name=word, title=word.replace("_", " ").capitalize(), file=shown, sheet=sheet.name
    )
    if from_ is None and not os.path.lexists(Path(path).expanduser()):
        _create(sheet, FIRST_SHEET)
    return _create(Path(path), text)
