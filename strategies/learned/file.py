"""The `.player` file: a ZIP archive of `player.json` and plain arrays, so that it cannot run code.

docs/learning.md gives the format.
"""

import functools
import hashlib
import io
import json
import math
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from montecard.sim.errors import InputError, refusal
from montecard.sim.language import tr
from montecard.sim.model.options import Names
from montecard.sim.model.rules import Rules, find_option
from montecard.strategies.learned.network import (
    MOST_INPUTS,
    MOST_LEVELS,
    MOST_MEMBERS,
    MOST_STEP,
    VIEW,
    Input,
    Network,
    shapes,
)

FORMAT, SUFFIX, HEADER, CHECKPOINT = 1, ".player", "player.json", "unfinished/"
UNFINISHED, UNLEARNED = "unfinished", "unlearned"
MOST_WEIGHTS, MOST_HEADER = 64_000_000, 4_000_000  # bytes, unpacked. A master's weights take under 1 MB
_TRAINING = {"rules": dict, "varied": dict, "against": list, "metric": str, "games": int, "seed": int, "finished": bool}


@dataclass(frozen=True, eq=False)
class PlayerFile:
    """A learned player as it is stored. `game` is the game's identity. `training` has at least the keys of _TRAINING,
    with `rules` by player count.

    `checkpoint` holds what an interrupted training needs to go on. It is written, but read only to resume. A `twin` has
    the same sources and was trained independently. It is stored in a file of its own, and plays every other deal.
    """

    network: Network
    game: Mapping[str, Any]
    training: Mapping[str, Any]
    checkpoint: Mapping[str, bytes] = field(default_factory=dict)
    twin: "PlayerFile | None" = None

    @functools.cached_property
    def twins(self) -> tuple["PlayerFile", ...]:
        """The player and any twin, each alone."""
        return (replace(self, twin=None), self.twin) if self.twin else (self,)

    def serves(self, players: int) -> bool:
        """Whether it was trained at a player count."""
        return str(players) in self.training["rules"]

    @functools.cached_property
    def digest(self) -> str:
        """A hash of all that decides how the player plays."""
        network = self.network
        weights = b"".join(network.weights[name].astype("<i2").tobytes() for name in shapes(network.inputs))
        about = [network.sources, network.inputs, network.temperature, *(each.digest for each in self.twins[1:])]
        return hashlib.sha256(json.dumps(about).encode() + weights).hexdigest()[:32]

    @property
    def flaw(self) -> str | None:
        """UNFINISHED or UNLEARNED if the training was too flawed for a verdict to rest on it, and otherwise None."""
        if not self.training["finished"]:
            return UNFINISHED
        if not self.training.get("learned", True):
            return UNLEARNED
        return self.twin.flaw if self.twin else None

    def outside(self, rules: Rules) -> dict[str, Any]:
        """The parts of `rules` that the player was not trained for: `game`, `players`, or options, with values."""
        trained, varied = self.training["rules"], self.training["varied"]
        found: dict[str, Any] = {} if rules.game.identity == self.game else {"game": rules.game.name}
        if not self.serves(rules.players):
            found["players"] = rules.players
        for name, value in json.loads(json.dumps(rules.values)).items():
            tables = [trained[str(rules.players)]] if self.serves(rules.players) else trained.values()
            met = [*(table[name] for table in tables if name in table), *varied.get(name, ())]
            between = (
                name in varied and all(type(each) is int for each in (value, *met)) and min(met) < value < max(met)
            )
            is_a_draw = None in met and isinstance(find_option(rules.game, name), Names)  # it met them at random
            if (
                met
                and value not in met
                and not (between or is_a_draw)
                and (name in rules.given or "players" not in found)
            ):
                found[name] = value
        if found and (briefer := rules.briefer()):
            return min(found, self.outside(briefer), key=len)
        return found

    def __bytes__(self) -> bytes:
        network, archive = self.network, io.BytesIO()
        header = {"format": FORMAT, "game": self.game, "training": self.training, "temperature": network.temperature}
        members = {HEADER: json.dumps(header | {"sources": network.sources, "inputs": network.inputs}).encode()}
        members |= {name: weights.astype("<i2").tobytes() for name, weights in network.weights.items()}
        members |= {CHECKPOINT + name: content for name, content in self.checkpoint.items()}
        with zipfile.ZipFile(archive, "w") as packed:
            for name, content in members.items():
                packed.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED, 1 if self.checkpoint else 9)
        return archive.getvalue()


class _MalformedError(Exception):
    """A part of a player's file is not as it should be. The text is the cause, in the reader's language."""


def _require(condition: object, problem: str) -> None:
    if not condition:
        raise _MalformedError(problem)


def _input(listed: list[Any]) -> Input:
    each = Input(*listed)
    _require(
        isinstance(each.name, str) and all(type(number) is int for number in each[1:]), tr("an input is malformed")
    )
    fits = 0 < each.levels <= (MOST_MEMBERS if each.is_set else MOST_LEVELS) and 0 <= each.step <= MOST_STEP
    _require(
        fits and abs(each.low) < 2**60 and -each.is_set <= each.usual < each.levels, tr("an input is out of range")
    )
    return each


def _unpacked(packed: zipfile.ZipFile, header: Mapping[str, Any]) -> PlayerFile:
    game, training, sources = header["game"], header["training"], tuple(header["sources"])
    _require(
        isinstance(game["name"], str) and all(isinstance(name, str) for name in sources), tr("a name is malformed")
    )
    _require(all(type(training[key]) is kind for key, kind in _TRAINING.items()), tr("its training is malformed"))
    _require(all(isinstance(each, dict) for each in training["rules"].values()), tr("its rules are malformed"))
    _require(all(isinstance(each, list) for each in training["varied"].values()), tr("its rules are malformed"))
    inputs = {action: tuple(map(_input, own)) for action, own in header["inputs"].items()}
    _require(VIEW in inputs and sum(map(len, inputs.values())) <= MOST_INPUTS, tr("its inputs are malformed"))
    temperature, weights = float(header.get("temperature", 1)), {}
    _require(0 <= temperature <= 1, tr("its temperature is out of range"))
    sizes = {name: 2 * math.prod(shape) for name, shape in shapes(inputs).items()}
    _require(sum(sizes.values()) <= MOST_WEIGHTS, tr("its weights are over 64 MB, the limit"))
    for name, shape in shapes(inputs).items():
        _require(packed.getinfo(name).file_size == sizes[name], tr("{name} has the wrong size", name=name))
        weights[name] = np.frombuffer(read_member(packed, name, sizes[name]), "<i2").reshape(shape)
    return PlayerFile(Network(sources, inputs, weights, temperature), game, training)


def read_member(packed: zipfile.ZipFile, name: str, most_bytes: int) -> bytes:
    """One file of the archive. No more than `most_bytes` are ever unpacked, whatever the archive says of its size."""
    if packed.getinfo(name).compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise zipfile.BadZipFile(name)  # the other methods cannot be stopped midway
    with packed.open(name) as member:
        return member.read(most_bytes)


def read_player_file(path: Path) -> PlayerFile:
    """The player, without the checkpoint that an unfinished one has."""
    try:
        with zipfile.ZipFile(path) as packed:
            _require(packed.getinfo(HEADER).file_size <= MOST_HEADER, tr("its header is over 4 MB, the limit"))
            header = json.loads(read_member(packed, HEADER, MOST_HEADER))
            if header["format"] <= FORMAT:
                return _unpacked(packed, header)
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise refusal(
            "cannot_read", "cannot read the learned player {path} ({cause})", path=path, cause=error.strerror
        ).blaming("strategy", str(path)) from None
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError):
        raise _damaged(path, tr("it cannot be unpacked")) from None
    except _MalformedError as error:
        raise _damaged(path, str(error)) from None
    except (LookupError, TypeError, AttributeError, ValueError):
        raise _damaged(path, tr("a part of it is missing or malformed")) from None
    raise refusal(
        "newer_format",
        "{path} is a player of format {format}, which is newer than this montecard can read. Upgrade to use it",
        path=path,
        format=header["format"],
    )


def _damaged(path: Path, cause: str) -> InputError:
    return refusal(
        "damaged",
        "{path} is damaged, or is not a learned player ({cause}). Copy it again, or learn a new one",
        path=path,
        cause=cause,
    ).blaming("strategy", str(path))
