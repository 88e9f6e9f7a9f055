"""`montecard plot`."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from montecard import flags
from montecard.commands.report import load
from montecard.result import Result
from montecard.sim.errors import InputError, quoted, read_language, refusal, unknown
from montecard.sim.language import speaking, tr
from montecard.sim.saving import write_file

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from montecard.reports.charts import Chart
    from montecard.reports.page import Page


def _chosen(result: Result, name: str | None) -> "tuple[Chart, Page]":
    """In a study, whose charts share names, a chart also goes by that of its files."""
    from montecard.reports.forms.exports import named_charts

    charts = named_charts(result._page)
    for stem, chart, page in charts:
        if name is None or name == chart.name or stem in (name, Path(str(name)).stem):
            return chart, page
    if not charts:
        raise refusal("no_chart", "a result of {kind} has no chart", kind=result.kind)
    names = [stem if result._page.sections else chart.name for stem, chart, _ in charts]
    raise unknown("chart", name, names, tr("in this result"))


def plot(
    result: Result | str | os.PathLike[str],
    chart: str | None = None,
    *,
    save: str | os.PathLike[str] | None = None,
    title: str | None = None,
    x_label: str | None = None,
    y_label: str | None = None,
    caption: str | None = None,
    labels: Mapping[str, str] | None = None,
    lang: str | None = None,
) -> "Figure":
    """The main chart of a result or its folder, or the one of that name, as a matplotlib figure in your own words."""
    from montecard.reports.charts.drawing import draw, images
    from montecard.reports.charts.labels import Labels, relabelled
    from montecard.reports.forms.exports import FORMATS, footnotes

    result = load(result) if isinstance(result, str | os.PathLike) else result
    if not isinstance(result, Result):
        message = tr("plot takes a result, such as montecard.run returns, not {kind}", kind=type(result).__name__)
        raise InputError(message, code="wrong_type")
    if save is not None and (form := Path(save).suffix.casefold()[1:]) not in FORMATS:
        raise refusal(
            "bad_file_name", "a chart's file ends in .png, .svg or .pdf, and {file} does not", file=quoted(save)
        ).blaming("save", save)
    with speaking(read_language(lang) or result._language):
        found, page = _chosen(Result(result._data), chart)
        found = relabelled(found, Labels(title, x_label, y_label, labels or {}))
        foot = footnotes(page) if caption is None else str(caption).splitlines()
        if save is not None:
            _write(Path(save), images(found, foot, [form])[form])
        return draw(found, foot)


def _write(file: Path, content: bytes) -> None:
    try:
        write_file(file.expanduser().resolve(), content)
    except (OSError, ValueError, RuntimeError) as error:
        cause = getattr(error, "strerror", error)
        raise refusal("cannot_write", "cannot write {path}: {error}", path=quoted(file), error=cause).blaming(
            "save", file
        ) from None


def command(
    folder: Annotated[str, typer.Argument(metavar="DIR", help="A folder that --out made.")],
    save: Annotated[str, flags.text_option("--save", "FILE", "The image to write: .png, .svg or .pdf.")],
    chart: Annotated[str | None, flags.text_option("--chart", "NAME", "Which chart. By default, the first.")] = None,
    title: Annotated[str | None, flags.text_option("--title", "TEXT", "Your own title.")] = None,
    x_label: Annotated[str | None, flags.text_option("--x-label", "TEXT", "Your own label for the x-axis.")] = None,
    y_label: Annotated[str | None, flags.text_option("--y-label", "TEXT", "Your own label for the y-axis.")] = None,
    caption: Annotated[str | None, flags.text_option("--caption", "TEXT", "In place of the conditions.")] = None,
    labels: Annotated[
        list[str] | None, flags.text_option("--label", "OLD=NEW", "Replaces any other text. May be repeated.")
    ] = None,
) -> None:
    """Draw one chart of a stored result in your own words, to publish.

    Example: montecard plot out/first --save chart.png --title "Challenge early" --label "fair share=even odds"
    """
    names = {}
    for text in labels or ():
        old, sign, new = text.replace("＝", "=").rpartition("=")  # the old text may hold the sign too
        if not sign:
            raise refusal(
                "bad_pair", "--label takes OLD=NEW, and {text} is not of that form", text=quoted(text)
            ).blaming("labels", text)
        names[old.strip()] = new.strip()
    plot(folder, chart, save=save, title=title, x_label=x_label, y_label=y_label, caption=caption, labels=names)
    print(tr("Wrote {file}.", file=save))
