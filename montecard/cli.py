"""The command line. It imports next to nothing before `main` is ready for Ctrl-C."""

import _thread
import itertools
import os
import signal
import sys
import threading
import warnings
from collections.abc import Sequence
from typing import Any

from montecard.sim.errors import MontecardError, read_language
from montecard.sim.language import msg, speaking, tr

BAD_INPUT, INTERRUPTED = 2, 130
NO_RESULT = msg("Interrupted, with no result to show.")


def invoke(arguments: Sequence[str]) -> int:
    """Runs a command and returns its exit status."""
    try:
        code = read_language(_given_language(arguments))
    except MontecardError as error:
        return _failed(error)
    with speaking(code):
        return _run(arguments)


def _given_language(arguments: Sequence[str]) -> str | None:
    words = [word for each in arguments for word in (each.split("=", 1) if each.startswith("--lang=") else [each])]
    return next((value for flag, value in reversed(list(itertools.pairwise(words))) if flag == "--lang"), None)


def _failed(error: MontecardError) -> int:
    from montecard.reports.forms.terminal import printable

    print(tr("error: {cause}", cause="\n".join(map(printable, str(error).split("\n")))), file=sys.stderr)
    return BAD_INPUT


def _run(arguments: Sequence[str]) -> int:
    from montecard.answering import PartialResultWarning
    from montecard.commands.parser import program
    from montecard.flags import Interrupted

    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", PartialResultWarning)
            program(arguments)(list(arguments), prog_name="montecard")
    except SystemExit as end:
        if end.code == INTERRUPTED:  # typer's answer to a KeyboardInterrupt
            print(tr(NO_RESULT), file=sys.stderr)
        return end.code if isinstance(end.code, int) else int(end.code is not None)
    except MontecardError as error:
        return _failed(error)
    except Interrupted:
        return INTERRUPTED
    return 0


def _hear_ctrl_c() -> list[bool]:
    """Gives a list that fills on Ctrl-C. An import may turn that into another error, or swallow it in a clean-up."""
    heard = []

    def interrupt(*_: Any) -> None:
        heard.append(True)
        raise KeyboardInterrupt

    def swallowed(lost: Any) -> None:
        if lost.exc_type is KeyboardInterrupt:
            threading.Timer(0.01, _thread.interrupt_main).start()
        else:
            sys.__unraisablehook__(lost)

    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, interrupt)
        sys.unraisablehook = swallowed
    return heard


def main() -> None:
    heard = _hear_ctrl_c()
    try:
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(errors="replace")
        status = invoke(sys.argv[1:])
    except BaseException as error:
        if not (heard or isinstance(error, KeyboardInterrupt)):
            raise
        print(tr(NO_RESULT), file=sys.stderr)
        status = INTERRUPTED
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # from here on, it ends the process without a traceback
    if status == INTERRUPTED:
        # A worker may still be in compiled code, which an orderly exit would wait for, or unload beneath it.
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)
    sys.exit(status)
