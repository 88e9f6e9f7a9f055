"""A chart in the user's own words."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, is_dataclass, replace
from typing import Any

from montecard.reports.charts import Chart, Curves, Forest, HeatMap
from montecard.sim.errors import InputError, quoted, refusal, unknown
from montecard.sim.language import tr


@dataclass(frozen=True)
class Labels:
    """The texts that a user gives a chart. None leaves one as it is, and `names` replaces any other whole label."""

    title: str | None = None
    x_label: str | None = None
    y_label: str | None = None
    names: Mapping[str, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.names, Mapping):
            message = tr("labels must map each old text to its new one, and {given} does not", given=quoted(self.names))
            raise InputError(message, "labels", self.names, code="bad_label")


def _parts(part: Any) -> list[str]:
    """The fields that may hold text. A chart's name is that of its files."""
    return [each.name for each in fields(part) if each.name != "name" or not isinstance(part, Chart)]


def _texts(part: Any) -> Iterator[str]:
    if isinstance(part, str):
        yield from [part] * bool(part)
    elif is_dataclass(part) or isinstance(part, list | tuple):
        for each in [getattr(part, name) for name in _parts(part)] if is_dataclass(part) else part:
            yield from _texts(each)


def _renamed(part: Any, names: Mapping[str, str]) -> Any:
    if isinstance(part, str):
        return str(names.get(part, part))
    if is_dataclass(part) and not isinstance(part, type):
        return replace(part, **{name: _renamed(getattr(part, name), names) for name in _parts(part)})
    return [_renamed(each, names) for each in part] if isinstance(part, list | tuple) else part


def relabelled(chart: Chart, labels: Labels) -> Chart:
    """A chart with the user's own labels. One that it has no place for is refused."""
    known = list(dict.fromkeys(_texts(chart)))
    for name in labels.names.keys() - set(known):
        raise unknown("label", name, [text for text in known if text != chart.title], tr("in this chart"), "labels")
    chart, x, y = _renamed(chart, labels.names), labels.x_label, labels.y_label
    if labels.title is not None:
        chart = replace(chart, title=labels.title)
    if isinstance(chart, HeatMap):
        return replace(
            chart, column_label=chart.column_label if x is None else x, row_label=chart.row_label if y is None else y
        )
    if isinstance(chart, Forest):
        if y is not None:
            raise refusal(
                "bad_label", "this chart has names down its side, and no y-axis: change them with --label"
            ).blaming("y_label", y)
        return chart if x is None else replace(chart, axis=replace(chart.axis, label=x))
    assert isinstance(chart, Curves)
    if y is not None and len({panel.axis.label for panel in chart.panels}) > 1:
        raise refusal("bad_label", "this chart has several y-axes: change each one's text with --label").blaming(
            "y_label", y
        )
    panels = [panel if y is None else replace(panel, axis=replace(panel.axis, label=y)) for panel in chart.panels]
    return replace(chart, x_label=chart.x_label if x is None else x, panels=panels)
