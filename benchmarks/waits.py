"""The seconds that users wait for each command: on the command line, in Python and in the app.

WAITS=claim,run in the environment times only those.
"""

import os
import re
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from starlette.testclient import TestClient

import montecard
from benchmarks.measure import MONTECARD
from montecard.analyses.commands import REQUESTS
from montecard.app.questions import COMMANDS, Asked
from montecard.app.requests import opened
from montecard.app.server import application

EXAMPLES = Path(__file__).parents[1] / "examples"
ORIGIN = "http://127.0.0.1:8642"  # of an app within this process, which opens no socket
Options = dict[str, Any]


class Wait(NamedTuple):
    """A command on a small input, and the options that make it a large one."""

    command: str
    game: str
    small: Options
    large: Options


def _waits(folder: Path) -> dict[str, Wait]:
    record, study = str(folder / "record.txt"), folder / "study.toml"
    montecard.replay("spicy", "casual", seed=5, seat=1, record=record)
    study.write_text(
        'game = "cheese"\n[[run]]\nstrategies = ["expert", "casual"]\n[[sweep]]\nplayers = "3:5"\ngames = 5000\n'
    )
    advice = {"strategy": "crowd but never draw when mice_held > 2", "beats": "crowd"}
    piles = {"strategies": ["crowd but challenge when owner_hand <= {k}", "crowd"], "vary": "k=0:2", "games": 10_000}
    minutes = {"vary": "end_depth=10:60", "target": "plays=35"}
    entrants, lies = {"strategies": ["crowd", "expert", "casual"]}, {"event": "play", "by": "pile", "mean": "lie"}
    return {
        "run": Wait("run", "moustache", {"games": 1000}, {"games": 100_000}),
        "claim": Wait("claim", "cheese", advice, {"players": "3:5"}),
        "tournament": Wait("tournament", "spicy", entrants | {"games": 1000}, {"games": 4000, "players": "2:6"}),
        "events": Wait("events", "spicy", lies | {"games": 1000}, {"games": 100_000}),
        "sweep": Wait("sweep", "spicy", piles, {"vary": "k=0:5", "games": 50_000}),
        "tune": Wait("tune", "spicy", minutes | {"games": 5000}, {"players": "3:5", "games": 10_000}),
        "advise --action": Wait("advise", "cheese", {"action": "lay", "games": 200}, {"games": 4000}),
        "advise --record": Wait("advise", "spicy", {"record": record, "games": 16}, {"games": 128}),
        "exploit": Wait("exploit", "spicy", {"against": "casual", "games": 5000, "budget": 50_000}, {"budget": 10**6}),
        "guide": Wait("guide", "cheese", {"games": 1000, "budget": 20_000}, {"games": 5000, "budget": 150_000}),
        "learn": Wait("learn", str(EXAMPLES / "leduc.py"), {"games": 20_000}, {"games": 200_000}),
        "fit": Wait("fit", "spicy", {"results": EXAMPLES / "spicy_club.csv", "games": 10_000}, {"games": 100_000}),
        "study": Wait("study", str(study), {"quick": True}, {"quick": False}),
        "check": Wait("check", "rummy111", {"games": 50}, {"games": 1000}),
        "replay": Wait("replay", "rummy111", {}, {"strategies": "search"}),
    }


def _seconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def _options(wait: Wait, is_large: bool, folder: Path) -> Options:
    """A wait's options. What it saves goes to a new file each time, so that nothing is resumed."""
    endings = {"learn": ".player", "fit": ".crowd"}
    saved = {"save": str(folder / f"{time.time_ns()}{endings[wait.command]}")} if wait.command in endings else {}
    return wait.small | (wait.large if is_large else {}) | saved | {"seed": 11}


def _on_command_line(words: list[str], is_cold: bool = False) -> float:
    with (
        tempfile.TemporaryDirectory() as cache,
        mock.patch.dict(os.environ, {"NUMBA_CACHE_DIR": cache} if is_cold else {}),
    ):
        return _seconds(lambda: subprocess.run([*MONTECARD, *words], capture_output=True, check=True))


@contextmanager
def _app(folder: Path) -> Iterator[Callable[[Wait, Options], None]]:
    """A function that asks the app a question, and waits until its page and its first chart have come."""
    with opened(folder, ()) as app:
        client = TestClient(application(app, 8642, "token"), ORIGIN, headers={"Origin": ORIGIN})
        client.base_url = client.base_url.join(client.get("/?token=token", follow_redirects=False).headers["location"])

        def ask(wait: Wait, options: Options) -> None:
            own = {name: str(value) if isinstance(value, Path) else value for name, value in options.items()}
            own |= {"save": f"files/{Path(own['save']).name}"} if "save" in own else {}
            address = f"/results/{app.questions.ask(Asked(wait.command, wait.game, own))}"
            while not (charts := re.findall(r"/charts/[^\"]*", client.get(address).text)):
                assert app.questions.running or "/charts/" in client.get(address).text, "the question failed"
                time.sleep(0.1)
            client.get(address + charts[0].replace("&amp;", "&")).raise_for_status()
            _settle(lambda: bool(app.questions.running))

        yield ask


def _settle(is_busy: Callable[[], bool]) -> None:
    while is_busy():
        time.sleep(0.05)


def _row(name: str, *seconds: float | None) -> None:
    print(f"{name:<16}" + "".join(f"{'' if each is None else f'{each:.1f}':>14}" for each in seconds), flush=True)


def _time_command(name: str, wait: Wait, folder: Path) -> None:
    def words(is_large: bool) -> list[str]:
        return shlex.split(REQUESTS[wait.command](wait.game, **_options(wait, is_large, folder)).command)[1:]

    def in_python(is_large: bool) -> float:
        return _seconds(lambda: getattr(montecard, wait.command)(wait.game, **_options(wait, is_large, folder)))

    cold = _on_command_line(words(False), is_cold=True)
    in_python(False)  # which fills the cache, and loads what is in it
    python, line = (
        [in_python(size) for size in (False, True)],
        [_on_command_line(words(size)) for size in (False, True)],
    )
    app: list[float | None] = [None, None]
    if wait.command in COMMANDS:
        with _app(folder / "app") as ask:
            app = [_seconds(partial(ask, wait, _options(wait, size, folder))) for size in (False, True)]
    _row(name, cold, *line, *python, *app)


def _time_drawing(folder: Path) -> None:
    small, large = str(folder / "small"), str(folder / "large")
    montecard.run("spicy", "casual", games=1000, seed=1, out=small)
    montecard.sweep("spicy", "casual", vary="copy_cat,turn_it_up,start_it_up", games=1000, seed=1, out=large)
    for name, options in (("report", {}), ("plot", {"save": str(folder / "chart.png")})):
        flags = [word for flag, value in options.items() for word in (f"--{flag}", value)]
        line = [_on_command_line([name, each, *flags]) for each in (small, large)]
        python = [_seconds(partial(getattr(montecard, name), each, **options)) for each in (small, large)]
        _row(name, None, *line, *python)


def main() -> None:
    chosen = os.environ.get("WAITS", "").split(",")
    headings = ["first ever", *(f"{way}, {size}" for way in ("line", "Python", "app") for size in ("small", "large"))]
    print(" " * 16 + "".join(f"{heading:>14}" for heading in headings))
    with tempfile.TemporaryDirectory() as folder:
        for name, wait in _waits(Path(folder)).items():
            if chosen == [""] or wait.command in chosen:
                _time_command(name, wait, Path(folder))
        if chosen == [""] or {"report", "plot"} & {*chosen}:
            _time_drawing(Path(folder))
