"""The command line, which prints "now" once it is `compiling`, `playing` or has `played`: MOMENT ARGUMENT..."""

import signal
import sys
import threading

from montecard import cli
from montecard.sim.compiler.notices import on_compile
from montecard.sim.parallel import runner

if __name__ == "__main__":
    moment, once, play_chunk = sys.argv.pop(1), threading.Lock(), runner.play_chunk

    def reach(reached):
        if reached == moment and once.acquire(blocking=False):
            threading.Timer(0.1, print, ["now"], {"file": sys.stderr, "flush": True}).start()

    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background jobs start out deaf to it
    runner.play_chunk = lambda calls: reach("playing") or play_chunk(calls)
    runner.Progress.advance = lambda _, games: games and reach("played")
    with on_compile(lambda: reach("compiling")):
        cli.main()
