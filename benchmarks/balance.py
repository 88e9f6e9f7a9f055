"""How often `balance` flags a planted fault first, how long its page takes, and how far `tune` evens out a draft."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import montecard
from benchmarks.measure import MONTECARD, report

BAZAAR, DRAFT = Path(__file__).with_name("bazaar.py"), Path(__file__).parents[1] / "examples" / "draft.py"
SEEDS = 10
FAULTS = {
    "strong_card": {"coral.points": 8},
    "weak_card": {"amber.points": 0},
    "favoured_seat": {"head_start": 3},
    "simple_plan": {"wage": 9},
    "no_skill": {"die": 10_000},
}


def planted(**options: Any) -> None:
    """Each version has one trained player, which all its seeds share, as they do for a user."""
    for fault, rules in {"": None, **FAULTS}.items():
        results = [montecard.balance(BAZAAR, rules=rules, seed=seed, **options).to_dict() for seed in range(SEEDS)]
        right = sum((each["flags"][0]["code"] if each["flags"] else "") == fault for each in results)
        what = f"{fault} is flagged first" if fault else "the sound game has no flag"
        report(f"seeds of {SEEDS} in which {what}", right, "d", least=SEEDS - 1)


def _timed(folder: str, *words: str) -> tuple[dict[str, Any], float]:
    """A command's result and its processor seconds, with its cache in a folder."""
    before, cold = sum(os.times()[2:4]), os.environ | {"NUMBA_CACHE_DIR": folder}
    done = subprocess.run([*MONTECARD, *words, "--json"], check=True, capture_output=True, cwd=folder, env=cold)
    return json.loads(done.stdout), sum(os.times()[2:4]) - before


def page(game: str, most: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        seconds = _timed(folder, "balance", game, "--seed", "1", "--out", "page")[1]
    report(f"{Path(game).stem}: processor seconds for the page, from a cold cache", seconds, ".0f", most=most)


def evening_out() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for path in (DRAFT, DRAFT.with_suffix(".csv")):
            shutil.copy(path, folder)
        aim = ("--vary", "*.points=0:12", "--minimize", "card_spread", "--seed", "1")
        result, seconds = _timed(folder, "tune", DRAFT.name, *aim)
    (answer,) = result["answers"]
    report("draft: processor seconds to even out its cards, from a cold cache", seconds, ".0f", most=600)
    left = answer["measures"]["card_spread"]["value"] / answer["cards"]["spread_before"]["value"]
    report("draft: the share of the spread that is left", left, most=0.5)


def main() -> None:
    planted()
    for game in ("spicy", "cheese", "moustache", "rummy111"):
        page(game, 60)
    page(str(DRAFT), 300)
    evening_out()
