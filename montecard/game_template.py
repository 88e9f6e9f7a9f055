"""The file that `montecard new game` writes."""

import os
import re
import string
from pathlib import Path
from typing import Any

from montecard.sim.errors import InputError, quoted
from montecard.sim.games import BUILT_IN
from montecard.sim.parsing.values import command_text, plain


def game_template(name: Any, file: str | os.PathLike[str] | None) -> tuple[Path, str]:
    """The file's path and its text. `name` may itself be a path, such as games/duel.py."""
    path, word = os.fspath(file or name), plain(Path(name).name).removesuffix(".py")
    if not re.fullmatch(r"\w[\w-]*", word):
        raise InputError(f"a game's name is one word of letters, digits, _ and -, and {quoted(name)} is not")
    if word in BUILT_IN:
        raise InputError(f"{word} is a built-in game: choose another name, such as my_{word}")
    path += "" if plain(path).endswith(".py") else ".py"
    template = string.Template(Path(__file__).with_name("game.py.template").read_text(encoding="utf-8"))
    shown = command_text(re.sub(r'[\\"\x00-\x1f]', "/", path))
    return Path(path), template.substitute(name=word, title=word.replace("_", " ").capitalize(), file=shown)
