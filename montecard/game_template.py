"""The file that `montecard new game` writes."""

import keyword
import os
import re
import string
from pathlib import Path
from typing import Any

from montecard.sim.errors import quoted, refusal
from montecard.sim.games import BUILT_IN
from montecard.sim.parsing.values import command_text, normalize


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


def game_template(name: Any, file: str | os.PathLike[str] | None, base: Any = None) -> tuple[Path, str]:
    """The file's path and its text. `name` may itself be a path, such as games/duel.py."""
    path, word = os.fspath(file or name), normalize(Path(name).name).removesuffix(".py")
    if not re.fullmatch(r"\w[\w-]*", word):
        raise refusal(
            "bad_file_name",
            "a game's name is one word of letters, digits, _ and -, and {name} is not",
            name=quoted(name),
        )
    if word in BUILT_IN:
        raise refusal("bad_file_name", "{word} is a built-in game: choose another name, such as my_{word}", word=word)
    path += "" if normalize(path).endswith(".py") else ".py"
    source, words = ("game.py.template", {}) if base is None else _house_rules(base, Path(path))
    template = string.Template((Path(__file__).parent / source).read_text(encoding="utf-8"))
    shown = command_text(re.sub(r'[\\"\x00-\x1f]', "/", path))
    return Path(path), template.substitute(words, name=word, title=word.replace("_", " ").capitalize(), file=shown)
