"""The layout's promises: imports run one way, and only a game's own files name it."""

import ast
import functools
import re
from pathlib import Path

import pytest

from montecard.sim.games import BUILT_IN

ROOT = Path(__file__).parents[1]
LAYERS = ["sim", "strategies", "analyses", "reports", "montecard"]
NAMES_END = 37  # the column of the map at which the descriptions begin


@functools.cache
def nodes(folder):
    return [(file, node) for file in (ROOT / folder).rglob("*.py") for node in ast.walk(ast.parse(file.read_bytes()))]


def imports(folder):
    for file, node in nodes(folder):
        if isinstance(node, ast.Import):
            yield from ((file, alias.name) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{file} has a relative import, which this test cannot follow"
            yield from ((file, f"{node.module}.{alias.name}") for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_imports_run_one_way(layer):
    allowed = tuple(f"montecard.{lower}" for lower in LAYERS[: LAYERS.index(layer) + 1])
    assert [
        (file, name) for file, name in imports(layer) if name.startswith("montecard") and not name.startswith(allowed)
    ] == []


def mapped(layer):
    """A package's folders and files, in the order of the manual's map."""
    text = (ROOT / "docs/architecture.md").read_text(encoding="utf-8")
    lines = re.search(rf"^{layer}/.*\n((?:  .*\n)+)", text, re.MULTILINE)[1].splitlines()
    return [name.rstrip("/") for line in lines for name in line[:NAMES_END].split()]


@pytest.mark.parametrize("layer", LAYERS[:-1])
def test_the_map_has_every_folder_and_imports_follow_its_order(layer):
    order, home = mapped(layer), ROOT / layer
    present = {Path(file.relative_to(home).parts[0]).stem for file in home.rglob("*.py")} - {"__init__"}
    assert present - set(order) == set(), "give each its place in docs/architecture.md"
    assert [
        (file, name)
        for file, name in imports(layer)
        if name.startswith(f"montecard.{layer}.")
        and order.index(name.split(".")[2]) > order.index(Path(file.relative_to(home).parts[0]).stem)
    ] == []


def test_one_module_reads_bytecode():
    assert {file.name for layer in LAYERS for file, name in imports(layer) if name.partition(".")[0] == "dis"} == {
        "reach.py"
    }


@pytest.mark.parametrize("layer", ["analyses", "reports"])
def test_analyses_and_reports_name_no_game(layer):
    named = re.compile(rf"\b({'|'.join(BUILT_IN)})\b")
    found = [(file, name) for file, name in imports(layer) if named.search(name)]
    found += [
        (file, node.value) for file, node in nodes(layer) if isinstance(node, ast.Constant) and node.value in BUILT_IN
    ]
    assert found == []


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_built_in_game_uses_the_public_kit_alone(name):
    allowed = ("montecard.sim.kit", "montecard.sim.notation", "montecard.sim.language", f"montecard.sim.games.{name}")
    assert [
        each
        for _, each in imports(f"sim/games/{name}")
        if each.startswith("montecard") and not each.startswith(allowed)
    ] == []


def test_one_package_touches_numba():
    users = {
        file.parent.name
        for layer in LAYERS
        for file, name in imports(layer)
        if name.startswith(("numba.core", "llvmlite"))
    }
    assert users == {"internals"}
