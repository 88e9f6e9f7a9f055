"""Opens stored results: `load` returns one, `report` redraws its report, and `plot` draws one of its charts."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from montecard.analyses.commands import Texts
from montecard.analyses.request import File, Flag, as_list
from montecard.reports.charts import Chart
from montecard.reports.charts.grammar import Roles, rearranged, varying
from montecard.reports.charts.labels import labels_of, relabelled
from montecard.reports.page import Page
from montecard.result import Result, with_rows
from montecard.sim.errors import InputError, quoted, read_language, refusal, unknown
from montecard.sim.language import msg, speaking, tr
from montecard.sim.parsing.values import read_list, read_switch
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
    import joblib

    from montecard.analyses.store.folder import read_folder_name, reopened
    from montecard.reports.forms.folder import report_files

    with reopened(read_folder_name(folder)) as store:
        result = load(folder)
        with _refusing_misshapen(folder):
            files = report_files(result._page, joblib.cpu_count())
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


def _described(stem: str, chart: Chart, is_in_study: bool) -> Iterator[str]:
    yield tr("{name}: {text}", name=stem if is_in_study else chart.name, text=chart.title)
    if (dimensions := varying(chart.readings))[1:]:
        yield "  " + tr("--x, --lines and --panels take: {names}", names=", ".join(dimensions))
    yield "  " + tr("--label can replace:")
    yield from (f"    {text}" for text in labels_of(chart) if text != chart.title)


def _listing(result: Result, name: str | None) -> str:
    """The charts of a result, or the one of that name, each with its dimensions and its labels."""
    from montecard.reports.forms.exports import named_charts
    from montecard.reports.forms.terminal import printable

    chosen, page = _chosen(result, name)[0], result._page
    charts = [(stem, chart) for stem, chart, _ in named_charts(page) if name is None or chart is chosen]
    return "\n\n".join("\n".join(map(printable, _described(*each, bool(page.sections)))) for each in charts)


def plot(
    result: Annotated[Result | File, Flag("DIR", "A folder that --out made.", "argument")],
    chart: Annotated[str | None, Flag("NAME", "Which chart. By default, the first.")] = None,
    *,
    save: Annotated[
        File, Flag("FILE", "The image to write: .png, .svg or .pdf. Without it, charts are listed.")
    ] = None,
    listing: Annotated[bool, Flag("", "List the charts, with their dimensions and labels.", name="--list")] = False,
    x: Annotated[str | None, Flag("DIMENSION", "What runs along the bottom, such as players.")] = None,
    lines: Annotated[str | None, Flag("DIMENSION", "What makes the lines.")] = None,
    panels: Annotated[Texts, Flag("DIMENSION", "What makes the panels. May be repeated.", "many")] = None,
    relative: Annotated[bool, Flag("", "Show win rates as multiples of the fair share.")] = False,
    wide: Annotated[bool, Flag("", "Draw it wide, for a blog or a slide.")] = False,
    title: Annotated[str | None, Flag("TEXT", "Your own title.")] = None,
    subtitle: Annotated[str | None, Flag("TEXT", "Your own line beneath the title.")] = None,
    x_label: Annotated[str | None, Flag("TEXT", "Your own label for the x-axis.")] = None,
    y_label: Annotated[str | None, Flag("TEXT", "Your own label for the y-axis.")] = None,
    caption: Annotated[str | None, Flag("TEXT", "In place of the conditions.")] = None,
    labels: Annotated[
        Mapping[str, str] | Sequence[str] | None,
        Flag("OLD=NEW", "Replaces any other text. May be repeated.", "many", "--label"),
    ] = None,
    lang: str | None = None,
) -> "Figure | str":
    """Draw one chart of a stored result in your own arrangement and words, to publish.

    In Python, it also takes a result, and returns a matplotlib figure; with `listing`, it returns the list as text.

    Example: montecard plot out/first

    Example: montecard plot out/first --save chart.png --wide --title "Challenge early"
    """
    from montecard.reports.forms.exports import FORMATS, footnotes

    result = load(result) if isinstance(result, str | os.PathLike) else result
    if not isinstance(result, Result):
        message = tr("plot takes a result, such as montecard.run returns, not {kind}", kind=type(result).__name__)
        raise InputError(message, code="wrong_type")
    if save is not None and (form := Path(save).suffix.casefold()[1:]) not in FORMATS:
        message = msg("a chart's file ends in .png, .svg or .pdf, and {file} does not")
        raise refusal("bad_file_name", message, file=quoted(save)).blaming("save", save)
    if read_switch("listing", listing) and save is not None:
        raise refusal("conflicting_options", "--list draws nothing, so it does not go with --save")
    with speaking(read_language(lang) or result._language):
        if read_switch("listing", listing):
            return _listing(Result(result._data), chart)
        from montecard.reports.charts.drawing import draw, images

        found, page = _chosen(Result(result._data), chart)
        roles = Roles(x, lines, [name for each in as_list(panels) for name in read_list(each)])
        found = rearranged(found, roles, read_switch("relative", relative))
        found = relabelled(found, title, x_label, y_label, _renamed(labels or {}))
        found = found if subtitle is None else replace(found, subtitle=str(subtitle))
        foot, wide = footnotes(page) if caption is None else str(caption).splitlines(), read_switch("wide", wide)
        if save is not None:
            _write(Path(save), images(found, foot, [form], wide=wide)[form])
        return draw(found, foot, wide)


def _write(file: Path, content: bytes) -> None:
    try:
        write_file(file.expanduser().resolve(), content)
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        refused = refusal("cannot_write", "cannot write {path}: {error}", path=quoted(file), error=cause)
        raise refused.blaming("save", file) from None
