"""How soon the app answers a move, and a page while a run is going."""

import html
import random
import re
import signal
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from benchmarks.measure import MONTECARD, report
from montecard.sim.games import BUILT_IN

MOVES, PAGES = 100, 25  # for each game and opponent; for each page
HTMX = {"HX-Request": "true"}
ENDLESS = {"rule": "challenge when pile >= 5", "base": "crowd", "table": "crowd", "players": "4", "margin": "0.01%"}


@contextmanager
def served(folder: Path, *arguments: str) -> Iterator[tuple[str, subprocess.Popen[str]]]:
    """The address that the app prints, and its process."""
    command = [*MONTECARD, "app", "--no-browser", "--folder", str(folder), "--port", "0", *arguments]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert process.stdout
            yield re.findall(r"http://[!-~]+", process.stdout.readline())[0], process
        finally:
            process.send_signal(signal.SIGINT)


def any_move(board: str, rng: random.Random) -> dict[str, object] | None:
    """What a click on one of the board's buttons would send, or None once the game is over."""
    turn = re.findall(r'name="turn" value="(\d+)"', board)[0]
    if declarations := re.findall(r'<button [^>]*name="part" value="(\d+)"', board):
        cards = re.findall(r'<input [^>]*name="part" value="(\d+)"', board)
        return {"turn": turn, "part": [rng.choice(cards), rng.choice(declarations)]}
    moves = re.findall(r'name="move" value="(\d+)"', board)
    return {"turn": turn, "move": rng.choice(moves)} if moves else None


def next_step(board: str) -> str | None:
    """The address that a board goes on to while it shows the others' moves."""
    found = re.search(r'hx-get="([^"]*step=\d+)"', board)
    return html.unescape(found[1]) if found else None


def _timed(waits: list[float], ask: Callable[..., httpx.Response], *arguments: object, **options: object) -> str:
    began = time.perf_counter()
    text = ask(*arguments, **options).raise_for_status().text
    waits.append(1000 * (time.perf_counter() - began))
    return text


def _moves(client: httpx.Client, game: str, table: str, steps: list[float]) -> list[float]:
    waits: list[float] = []
    rng = random.Random(1)
    while len(waits) < MOVES:
        address = client.post(f"/play?game={game}", data={"table": table, "seed": len(waits)}).url
        while 'name="turn"' not in (board := client.get(address).text):
            time.sleep(0.2)
        while len(waits) < MOVES and (move := any_move(board, rng)):
            board = _timed(waits, client.post, address, data=move, headers=HTMX)
            while later := next_step(board):
                board = _timed(steps, client.get, address.join(later), headers=HTMX)
    return waits


def _report(what: str, waits: list[float], most: float) -> None:
    report(f"{what}, median ms", statistics.median(waits), ",.0f")
    report(f"{what}, slowest of {len(waits)}", max(waits), ",.0f", most=most)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, served(Path(folder)) as (address, _):
        origin = address.partition("/?")[0]
        client = httpx.Client(base_url=origin, headers={"Origin": origin}, follow_redirects=True, timeout=60)
        client.base_url = client.get(address).url.join(".")
        steps: list[float] = []
        for game in BUILT_IN:
            waits = _moves(client, game, "crowd", steps) + _moves(client, game, "strong", steps)
            _report(f"a move of {game}", waits, 200)
        _report("a step of the others' moves", steps, 200)
        run, waits = str(client.post("/advice?game=spicy", data=ENDLESS).url), list[float]()
        for path in ("/advice", "/tune", "/choose", "/play", "/results", run) * PAGES:
            _timed(waits, client.get, path)
            time.sleep(0.1)
        assert 'id="cancel"' in client.get(run).text, "the run must last as long as the measuring"
        _report("a page during a run on all cores", waits, 300)
