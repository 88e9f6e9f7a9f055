"""Opens stored results: `load` returns one, `report` redraws its report, and `plot` draws one of its charts."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from montecard.analyses.request import File, Flag
from montecard.reports.charts import Chart
from montecard.reports.charts.labels import relabelled
from montecard.reports.page import Page
from montecard.result import Result, with_rows
from montecard.sim.errors import InputError, quoted, read_language, refusal, unknown
from montecard.sim.language import msg, speaking, tr
from montecard.sim.saving import write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure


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


def _chosen(result: Result, name: str | None) -> tuple[Chart, Page]:
    """The chart of that name, and its page. In a study, whose charts share names, its file's name will do too."""
    from montecard.reports.forms.exports import named_charts

    charts = named_charts(result._page)
    for stem, chart, page in charts:
        if name is None or name == chart.name or stem in (name, Path(str(name)).stem):
            return chart, page
    if not charts:
        raise refusal("no_chart", "a result of {kind} has no chart", kind=result.kind)
    names = [stem if result._page.sections else chart.name for stem, chart, _ in charts]
    raise unknown("chart", name, names, tr("in this result"))


def _renamed(labels: Mapping[str, str] | Sequence[str]) -> Mapping[str, str]:
    if isinstance(labels, Mapping):
        return labels
    parts = {text: text.replace("＝", "=").rpartition("=") for text in labels}  # the old text may hold the sign too
    for text in (text for text, (_, sign, _) in parts.items() if not sign):
        error = refusal("bad_pair", "--label takes OLD=NEW, and {text} is not of that form", text=quoted(text))
        raise error.blaming("labels", text)
    return {old.strip(): new.strip() for old, _, new in parts.values()}


def plot(
    result: Annotated[Result | File, Flag("DIR", "A folder that --out made.", "argument")],
    chart: Annotated[str | None, Flag("NAME", "Which chart. By default, the first.")] = None,
    *,
    save: Annotated[File, Flag("FILE", "The image to write: .png, .svg or .pdf.", is_required=True)] = None,
    title: Annotated[str | None, Flag("TEXT", "Your own title.")] = None,
    x_label: Annotated[str | None, Flag("TEXT", "Your own label for the x-axis.")] = None,
    y_label: Annotated[str | None, Flag("TEXT", "Your own label for the y-axis.")] = None,
    caption: Annotated[str | None, Flag("TEXT", "In place of the conditions.")] = None,
    labels: Annotated[
        Mapping[str, str] | Sequence[str] | None,
        Flag("OLD=NEW", "Replaces any other text. May be repeated.", "many", "--label"),
    ] = None,
    lang: str | None = None,
) -> "Figure":
    """Draw one chart of a stored result in your own words, to publish.

    In Python, it also takes a result, and returns a matplotlib figure.

    Example: montecard plot out/first --save chart.png --title "Challenge early" --label "fair share=even odds"
    """
    from montecard.reports.charts.drawing import draw, images
    from montecard.reports.forms.exports import FORMATS, footnotes

    result = load(result) if isinstance(result, str | os.PathLike) else result
    if not isinstance(result, Result):
        message = tr("plot takes a result, such as montecard.run returns, not {kind}", kind=type(result).__name__)
        raise InputError(message, code="wrong_type")
    if save is not None and (form := Path(save).suffix.casefold()[1:]) not in FORMATS:
        message = msg("a chart's file ends in .png, .svg or .pdf, and {file} does not")
        raise refusal("bad_file_name", message, file=quoted(save)).blaming("save", save)
    with speaking(read_language(lang) or result._language):
        found, page = _chosen(Result(result._data), chart)
        found = relabelled(found, title, x_label, y_label, _renamed(labels or {}))
        foot = footnotes(page) if caption is None else str(caption).splitlines()
        if save is not None:
            _write(Path(save), images(found, foot, [form])[form])
        return draw(found, foot)


def _write(file: Path, content: bytes) -> None:
    try:
        write_file(file.expanduser().resolve(), content)
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        refused = refusal("cannot_write", "cannot write {path}: {error}", path=quoted(file), error=cause)
        raise refused.blaming("save", file) from None
