"""`montecard study`."""

import os
from pathlib import Path
from typing import Annotated, Unpack

import typer

from montecard import flags
from montecard.answering import How, answer
from montecard.result import Result
from montecard.sim.errors import quoted, refusal, unknown

BUILT_IN = Path(__file__).parents[1] / "studies"


def _study_file(given: str) -> Path:
    """A bare word is a built-in study's name, unless a file has it."""
    from montecard.sim.loading.registry import find_game
    from montecard.sim.parsing.values import plain

    path, built_in = Path(os.path.expanduser(given)), sorted(BUILT_IN.glob("*.toml"))  # noqa: PTH111
    if os.path.isfile(path) or path.suffix or len(path.parts) > 1:  # noqa: PTH113, as Path's raise for odd names
        return path
    for file in built_in:  # the titles come last, since they need the games
        if file.stem == plain(given):
            return file
    for file in built_in:
        if plain(find_game(file.stem).title).replace(" ", "") == plain(given).replace(" ", ""):
            return file
    choices = [*(file.stem for file in built_in), *(file.name for file in Path().glob("*.toml"))]
    raise unknown("study file or built-in study", given, choices, option="file")


def study(
    file: str | os.PathLike[str],
    *,
    quick: bool = False,
    featured: bool = False,
    trust: bool = False,
    seed: int | str | None = None,
    **how: Unpack[How],
) -> Result:
    """Answers all the questions of a study file, or of a built-in study. The tables are `verdicts` and `effects`."""
    from montecard.analyses.study.answers import ask_study
    from montecard.analyses.study.outline import read_outline
    from montecard.sim.parsing.values import read_switch

    if not isinstance(file, str | os.PathLike):
        raise refusal("wrong_type", "a study is a file's name or a built-in study's, not {file}", file=quoted(file))
    given = {"quick": quick, "featured": featured, "trust": trust}
    name, switches = os.fsdecode(file), {key: read_switch(key, value) for key, value in given.items()}
    outline = read_outline(_study_file(name))
    seed = outline.seed if seed is None else seed
    return answer(lambda seed: ask_study(outline, name, **switches, seed=seed), seed, how)


@flags.analysis(study)
def command(
    file: Annotated[
        str, typer.Argument(metavar="FILE-OR-NAME", help="A study file, or a built-in game's name for its study.")
    ],
    quick: Annotated[bool, typer.Option("--quick", help="Play few games, for a first look.")] = False,
    featured: Annotated[bool, typer.Option("--featured", help="Answer only the featured questions.")] = False,
    trust: Annotated[bool, typer.Option("--trust", help="Run the Python files that the study names.")] = False,
    seed: Annotated[
        str | None, flags.text_option("--seed", "S", "Fixes the luck, in place of the file's seed.")
    ] = None,
) -> None:
    """Answer many questions from one file, in one report.

    Example: montecard study spicy --quick --out out/first-look
    """
