"""The command line. It imports next to nothing before `main` is ready for Ctrl-C."""

import _thread
import gc
import itertools
import json
import os
import signal
import sys
import threading
import warnings
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout, suppress
from pathlib import Path
from typing import Any

import montecard
from montecard.sim.errors import MontecardError, PlayError, read_language, refusal
from montecard.sim.language import msg, speaking, tr

FAULTY, BAD_INPUT, INTERRUPTED = 1, 2, 130  # the exit statuses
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
    from montecard.commands import declaration, public_function
    from montecard.parser import KINDS_OF_FILE, help_text, parse

    try:
        name, options = parse(arguments)
        options.pop("lang", None)  # it has been read already, since help and errors need it before any parsing
        if "version" in options:
            print(f"montecard {montecard.__version__}")
        elif "help" in options:
            print(help_text(name))
        elif name in ("", "new"):
            print(help_text(name), file=sys.stderr)
            return BAD_INPUT
        elif name in KINDS_OF_FILE:
            print(tr("Wrote {file}. Its first lines say how to run it.", file=declaration(name)(**options)))
        elif name == "plot":
            print(_plot(options))
        elif name == "app":
            with suppress(KeyboardInterrupt):
                public_function(name)(**options)
                return 0
            return INTERRUPTED
        else:
            return _answer(name, options.pop("json", False), options)
    except KeyboardInterrupt:
        print(tr(NO_RESULT), file=sys.stderr)
        return INTERRUPTED
    except MontecardError as error:
        return _failed(error)
    return 0


def _plot(options: dict[str, Any]) -> str:
    """Draws a chart or, if it is only told which result, lists them."""
    if "save" in options:
        montecard.plot(**options)
        return tr("Wrote {file}.", file=options["save"])
    if options.keys() - {"result", "chart", "listing"}:
        raise refusal("bad_usage", "{name} is missing.", name="--save")
    return str(montecard.plot(options["result"], options.get("chart"), listing=True))


def _answer(name: str, as_json: bool, options: dict[str, Any]) -> int:
    """Runs a command, prints its result, and returns the exit status. With JSON, users' prints go to stderr."""
    from montecard.analyses.commands import REQUESTS
    from montecard.commands import public_function
    from montecard.pipeline import needs_a_folder
    from montecard.reports.forms import terminal
    from montecard.result import PartialResultWarning

    kept = [option.removeprefix("keep_") for option in options if option.startswith("keep_")]
    if kept and "out" not in options and not getattr(REQUESTS[name], "why_no_rows", ""):
        raise needs_a_folder(kept[0])
    with warnings.catch_warnings(), redirect_stdout(sys.stderr) if as_json else nullcontext():
        warnings.simplefilter("ignore", PartialResultWarning)
        result = public_function(name)(**options)
    is_partial, folder = getattr(result, "partial", False), options.get("out", options.get("folder"))
    if as_json:
        print(json.dumps(result._data, indent=2, allow_nan=False))
    else:
        if hasattr(sys.stdout, "reconfigure"):
            sys.stdout.reconfigure(errors="replace")
        terminal.show(result._page, sys.stdout)
        if folder is not None and not is_partial:
            print("\n" + tr("Report: {file}", file=Path(folder).expanduser() / "index.html"))
    if name == "replay" and result.error:
        raise PlayError(result.error, result.game_index)
    return FAULTY if name == "check" and not result.passed else INTERRUPTED if is_partial and name != "report" else 0


def _hear_ctrl_c() -> list[bool]:
    """Returns a list that fills on Ctrl-C, since an import may swallow KeyboardInterrupt or raise another error."""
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
    """The entry point of the `montecard` program."""
    heard = _hear_ctrl_c()
    gc.set_threshold(100_000)  # importing and compiling make millions of objects, and hardly any garbage
    try:
        for stream in (sys.stdout, sys.stderr):
            if hasattr(stream, "reconfigure"):
                stream.reconfigure(errors="replace")
        status = invoke(sys.argv[1:])
        sys.stdout.flush()
    except BrokenPipeError:  # as with `montecard games | head -1`
        os._exit(FAULTY)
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
    gc.freeze()  # or the exit would search all of Numba for garbage
    sys.exit(status)
