"""`montecard new`."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from montecard import flags
from montecard.sim.errors import quoted, refusal, unknown
from montecard.sim.language import tr
from montecard.sim.saving import write_file

app = typer.Typer(no_args_is_help=True, rich_markup_mode=None, help="Write a working file to start from.")


def new(kind: str, name: Any, file: str | os.PathLike[str] | None = None, **options: Any) -> Path:
    """Writes a working file of a kind, such as `new("strategy", "spicy", python=True)`, and returns its path."""
    if kind not in _WRITERS:
        raise unknown("kind of file", kind, _WRITERS)
    return _WRITERS[kind](name, file, **options)


def _create(path: Path, text: str) -> Path:
    try:
        write_file(path.expanduser(), text, replace=False)
    except FileExistsError:
        raise refusal(
            "in_the_way", "{path} already exists, and was left as it is: name another file", path=quoted(path)
        ) from None
    except (OSError, ValueError, RuntimeError) as error:
        raise refusal(
            "cannot_write", "cannot write {path}: {error}", path=quoted(path), error=getattr(error, "strerror", error)
        ) from None
    return path


def _new_strategy(game: Any, file: str | os.PathLike[str] | None, python: bool = False) -> Path:
    from montecard.sim.loading.registry import find_game
    from montecard.strategies.templates import strategy_template

    found, path = find_game(game), os.fspath(file or "mine")
    suffix = Path(path).suffix.casefold()
    if python and suffix in (".strategy", ".txt"):
        raise refusal("bad_file_name", "a Python strategy's file ends in .py, and {path} does not", path=quoted(path))
    if path.endswith(("/", os.sep)) or not Path(path).name.strip("."):
        raise refusal(
            "bad_file_name",
            "{path} is a folder: name a file, such as {path2}",
            path=quoted(path),
            path2=quoted(Path(path, "mine.strategy")),
        )
    if suffix not in (".strategy", ".txt", ".py"):
        path += ".py" if python else ".strategy"
    name = game if isinstance(game, str) and not found.built_in else found.name
    return _create(Path(path), strategy_template(found, path, python=python or suffix == ".py", game_name=name))


def _new_study(game: Any, file: str | os.PathLike[str] | None) -> Path:
    from montecard.analyses.study.template import study_template
    from montecard.sim.loading.registry import find_game, game_names

    if file is None and str(game).casefold().endswith(".toml"):
        game, file = None, game
    found, name = find_game(game or game_names()[0]), os.fspath(file or "study")
    if name.endswith(("/", os.sep)) or not Path(name).name.strip("."):
        raise refusal(
            "bad_file_name",
            "{name} is a folder: name a file, such as {name2}",
            name=quoted(name),
            name2=quoted(Path(name, "study.toml")),
        )
    path = Path(name if name.casefold().endswith(".toml") else f"{name}.toml")
    beside = os.path.relpath(found.spec, path.expanduser().parent) if found.spec.endswith(".py") else found.spec
    return _create(path, study_template(found, beside, str(path)))


def _new_game(name: Any, file: str | os.PathLike[str] | None, from_: Any = None) -> Path:
    from montecard.game_template import game_template

    return _create(*game_template(name, file, from_))


_WRITERS: dict[str, Callable[..., Path]] = {"game": _new_game, "strategy": _new_strategy, "study": _new_study}


@app.command("strategy")
def strategy_command(
    game: flags.GameName,
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="By default mine.strategy, or mine.py.")] = None,
    python: Annotated[bool, typer.Option("--python", help="A Python function rather than text rules.")] = False,
) -> None:
    """Write a commented strategy that lists the game's actions and features. No file is overwritten.

    Example: montecard new strategy spicy
    """
    print(tr("Wrote {file}. Its first lines say how to run it.", file=new("strategy", game, file, python=python)))


@app.command("study")
def study_command(
    game: Annotated[str | None, typer.Argument(metavar="[GAME]", help="By default the first built-in one.")] = None,
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="By default study.toml.")] = None,
) -> None:
    """Write a commented study to start from. No file is overwritten.

    Example: montecard new study spicy
    """
    print(tr("Wrote {file}. Its first lines say how to run it.", file=new("study", game, file)))


@app.command("game")
def game_command(
    name: Annotated[str, typer.Argument(metavar="NAME", help="One word, such as mygame.")],
    file: Annotated[str | None, typer.Argument(metavar="[FILE]", help="By default NAME.py.")] = None,
    from_: Annotated[str | None, flags.text_option("--from", "GAME", "Write a house rule for this game.")] = None,
) -> None:
    """Write a small game that runs, to turn into your own, or a house rule for another. No file is overwritten.

    Example: montecard new game hot --from spicy
    """
    print(tr("Wrote {file}. Its first lines say how to run it.", file=new("game", name, file, from_=from_)))
