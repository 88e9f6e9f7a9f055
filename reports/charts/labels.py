"""The texts of a chart, and their replacement by the user's own."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass, replace
from typing import Any

from montecard.reports.charts import Chart, Forest, HeatMap
from montecard.sim.errors import refusal, unknown
from montecard.sim.language import msg, tr

_OF_THE_LEGEND = ("marked_label", "idle_label", "reference_label", "band_label")


def _parts(part: Any) -> list[str]:
    """The names of the dataclass fields that may hold labels. A chart's `name` is left out, as it names files."""
    undrawn = ("name", "readings", "key_names") if isinstance(part, Chart) else ()
    return [each.name for each in fields(part) if each.name not in undrawn]


def _texts(part: Any) -> Iterator[str]:
    if isinstance(part, str):
        yield from [part] * bool(part)
    elif is_dataclass(part):
        yield from _texts([getattr(part, name) for name in _parts(part) if name not in _OF_THE_LEGEND])
    elif isinstance(part, list | tuple):
        for each in part:
            yield from _texts(each)


def _legend(chart: Chart) -> Iterable[str]:
    """The texts that explain a chart's marks and lines, which depend on the marks that it has."""
    from montecard.reports.charts import curves, forest

    if isinstance(chart, HeatMap):
        is_marked = any(cell.marked for sheet in chart.sheets for row in sheet.cells for cell in row)
        return chart.axis.reference_label, chart.marked_label * is_marked
    return forest.legend(chart) if isinstance(chart, Forest) else curves.legend(chart)


def labels_of(chart: Chart) -> list[str]:
    """Each text that a chart shows, once."""
    return list(dict.fromkeys(_texts([chart, *_legend(chart)])))


def _renamed(part: Any, names: Mapping[str, str]) -> Any:
    if isinstance(part, str):
        return str(names.get(part, part))
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{name: _renamed(getattr(part, name), names) for name in _parts(part)})
    return [_renamed(each, names) for each in part] if isinstance(part, list | tuple) else part


def relabelled(chart: Chart, title: str | None, x: str | None, y: str | None, names: Mapping[str, str]) -> Chart:
    """A chart in the user's own words. None leaves a label as it is, and `names` replaces any other whole label."""
    known = labels_of(chart)
    for name in names.keys() - set(known):
        raise unknown("label", name, [text for text in known if text != chart.title], tr("in this chart"), "labels")
    chart = replace(_renamed(chart, names), key_names={key: str(names[key]) for key in _legend(chart) if key in names})
    if title is not None:
        chart = replace(chart, title=title)
    if isinstance(chart, HeatMap):
        x, y = chart.column_label if x is None else x, chart.row_label if y is None else y
        return replace(chart, column_label=x, row_label=y)
    if isinstance(chart, Forest):
        if y is not None:
            message = msg("this chart has names down its side, and no y-axis: change them with --label")
            raise refusal("bad_label", message).blaming("y_label", y)
        return chart if x is None else replace(chart, axis=replace(chart.axis, label=x))
    if y is not None and len({panel.axis.label for panel in chart.panels}) > 1:
        message = msg("this chart has several y-axes: change each one's text with --label")
        raise refusal("bad_label", message).blaming("y_label", y)
    panels = [panel if y is None else replace(panel, axis=replace(panel.axis, label=y)) for panel in chart.panels]
    return replace(chart, x_label=chart.x_label if x is None else x, panels=panels)
