"""Opens a stored result: `montecard.load`, and the command `report`, which draws it again."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from montecard.analyses.request import Flag
from montecard.result import Result, with_rows
from montecard.sim.errors import InputError, refusal
from montecard.sim.language import msg


@contextmanager
def _refusing_misshapen(folder: object) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError, RecursionError) as error:
        message = msg("the result in {folder} is not one that montecard wrote ({name}: {error})")
        raise refusal("damaged", message, folder=folder, name=type(error).__name__, error=error) from None


def load(folder: str | os.PathLike[str]) -> Result:
    """The result that `out=folder` stored. It plays nothing, runs no code from the folder, and changes nothing."""
    from montecard.analyses.store.disk import kept_tables
    from montecard.analyses.store.folder import read_folder_name, read_result

    result = Result(read_result(read_folder_name(folder)))
    with _refusing_misshapen(folder):
        Result._page.__get__(result)  # directly, since a result answers an AttributeError with one of its own
    return with_rows(result, kept_tables(read_folder_name(folder).absolute()))


def report(folder: Annotated[str | os.PathLike[str], Flag("DIR", "A folder that --out made.", "argument")]) -> Result:
    """Show a stored result and draw its report again, without playing.

    Example: montecard report out/first
    """
    from montecard.analyses.store.folder import read_folder_name, reopened
    from montecard.reports.forms.folder import report_files

    with reopened(read_folder_name(folder)) as store:
        result = load(folder)
        with _refusing_misshapen(folder):
            files = report_files(result._page)
        store.put_report(files)
    return result
