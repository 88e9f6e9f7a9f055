import itertools
from base64 import b64decode
from re import findall

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import montecard
from montecard.cli import invoke
from montecard.reports.charts import Axis, Curves, Forest, HeatMap, HeatSheet, Level, Point, Reading, Readings, Titled
from montecard.reports.charts.drawing import draw
from montecard.reports.charts.grammar import Roles, arranged, level, rearranged
from montecard.reports.numbers import side_by_side, with_interval
from tests.refusals import refused
from tests.reports.test_charts import text_boxes, texts

RATE = Axis("Win rate", percent=True)
LONG = "山札が五枚以上なら必ずチャレンジする、とても慎重なプレイヤー"


def chart_of(strategies, counts=(2, 3, 4, 5, 6), title="Title", step=0.002):
    items = []
    for count, (place, name) in itertools.product(counts, enumerate(strategies)):
        rate = 1 / count + step * place
        point = Point(None, rate, rate - 0.01, rate + 0.01, share=1 / count)
        items.append(Reading({"players": Level(count, f"{count} players"), "strategy": level(name)}, RATE, point))
    return arranged(Titled("chart", title), Readings({"players": "Players", "strategy": "Strategy"}, items))


def lines(chart):
    return {
        (panel.title, series.name): [point.at for point in series.points]
        for panel in chart.panels
        for series in panel.series
    }


def test_the_user_chooses_the_bottom_the_lines_and_the_panels():
    chart = chart_of("ab", (2, 3))
    assert lines(chart) == {("", "a"): [2, 3], ("", "b"): [2, 3]}
    turned = {("", "2 players"): ["a", "b"], ("", "3 players"): ["a", "b"]}
    assert lines(rearranged(chart, Roles(x="Strategy"))) == lines(rearranged(chart, Roles(lines="players"))) == turned
    assert lines(rearranged(chart, Roles(panels=["strategy"]))) == {("a", ""): [2, 3], ("b", ""): [2, 3]}


@pytest.mark.parametrize(
    ("roles", "code"),
    [
        (Roles(x="pile"), "unknown_name"),
        (Roles(x="players", lines="players"), "conflicting_options"),
        (Roles(lines="players", panels=["strategy"]), "conflicting_options"),
    ],
)
def test_an_arrangement_that_cannot_be_drawn_is_refused(roles, code):
    with refused(code):
        rearranged(chart_of("ab"), roles)


def test_win_rates_can_be_multiples_of_the_fair_share():
    (panel,) = rearranged(chart_of("ab", (2, 5), step=0.1), Roles(), relative=True).panels
    assert [point.value for point in panel.series[1].points] == pytest.approx([1.2, 1.5])
    assert (panel.series[0].points[1].low, panel.axis.reference) == pytest.approx((0.95, 1))


def test_rows_are_sorted_and_too_many_lines_become_a_heat_map():
    forest = chart_of("abc", [4])
    assert isinstance(forest, Forest) and [point.at for point in forest.points] == ["c", "b", "a"]
    many = chart_of([f"s{number}" for number in range(24)])
    assert isinstance(many, HeatMap) and many.axis.times and many.row_names[::23] == ["s23", "s0"]
    assert isinstance(rearranged(many, Roles(lines="strategy")), Curves)


@pytest.mark.parametrize("roles", [Roles(), Roles(x="strategy"), Roles(panels=["players"])], ids=str)
def test_every_win_rate_has_its_fair_share(roles):
    chart = rearranged(chart_of("ab", (2, 4)), roles)
    figure, heights = draw(chart), set()
    for axes in figure.axes:
        heights |= {y for line in axes.lines if line.get_linestyle() == "--" for y in line.get_ydata()}
        dashed = [each for each in axes.collections if each.get_linestyle()[0][1]]
        heights |= {ends[0][1] for each in dashed for ends in each.get_segments()}
    assert heights == {0.5, 0.25} and "fair share" in texts(chart)


@pytest.mark.parametrize("count", [2, 5])
def test_marks_that_would_overlap_stand_side_by_side(count):
    figure = draw(chart_of("abcde"[:count]))
    text_boxes(figure)  # which lays it out
    (axes,) = figure.axes
    marks = [
        axes.transData.transform(at) for line in axes.lines if line.get_marker() != "None" for at in line.get_xydata()
    ]
    assert len(marks) == 5 * count
    assert min(np.hypot(*(one - other)) for one, other in itertools.combinations(marks, 2)) > 4.5 / 72 * figure.dpi


@pytest.mark.parametrize("wide", [False, True])
@pytest.mark.parametrize("count", [1, 5, 24])
def test_no_text_overlaps_and_each_axis_has_ticks_with_few_series_or_many(count, wide):
    figure = draw(chart_of([f"{LONG}{number}" for number in range(count)], title=LONG * 3), ["A footnote."], wide)
    boxes = text_boxes(figure)
    assert not [(a, b) for (a, one), (b, two) in itertools.combinations(boxes, 2) if one.padded(-0.5).overlaps(two)]
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for _, box in boxes)
    for axis in (figure.axes[0].xaxis, figure.axes[0].yaxis):
        low, high = sorted(axis.get_view_interval())
        assert sum(low <= tick <= high for tick in axis.get_ticklocs()) > 1
    assert not wide or count > 1 or tuple(figure.get_size_inches()) == (8, 4.5)


def test_columns_with_long_names_can_be_told_apart():
    names = [f"{LONG}{number}" for number in range(5)]
    cells = [HeatSheet([[Point(None, 0.5)] * 5] * 5)]
    for rows in (names, "abcde"):
        found = "".join(texts(HeatMap("map", "Title", RATE, "", rows, "", names, cells))).replace("\n", "")
        assert "…" not in found and all(f"{number}." in found for number in range(1, 6))


@pytest.mark.parametrize("words", [3, 18, 60])
def test_a_title_has_two_lines_at_most_and_loses_no_word(words):
    title, subtitle = draw(chart_of("a", title="word " * words + "end. Then more.")).texts[:2]
    assert title.get_text().count("\n") < 2
    assert (title.get_text() + subtitle.get_text()).count("word") == words and "more." in subtitle.get_text()


def test_the_page_does_not_repeat_a_charts_title(tmp_path):
    result = montecard.run("spicy", ["threshold", "random"], players="2:3", games=600, seed=1, out=tmp_path / "out")
    assert b"wins most" in (tmp_path / "out" / "players-chart.svg").read_bytes()
    page = (tmp_path / "out" / "index.html").read_text("utf-8")
    assert result._page.opening[0] in page
    assert b"wins most" not in b64decode(findall('svg.xml;base64,([^"]*)', page)[0])
    assert (tmp_path / "out" / "report.md").read_text("utf-8").count("challenger wins most") == 1


def test_plot_lists_the_charts_and_draws_any_arrangement(tmp_path, capsys):
    folder, image = str(tmp_path / "out"), tmp_path / "chart.svg"
    montecard.tournament("spicy", ["A=threshold", "B=random"], players="2:3", games=60, seed=1, out=folder)
    assert invoke(["plot", folder]) == 0
    listing = capsys.readouterr().out
    assert all(text in listing for text in ("ranking: ", "pairings: ", "take: players, strategy\n", "\n    A\n"))
    assert invoke(["plot", folder, "--save", str(image), "--x", "strategy", "--relative", "--wide"]) == 0
    assert all(text in image.read_text("utf-8") for text in ("3 players", "1×", 'width="576pt"'))
    assert invoke(["plot", folder, "--wide"]) == 2


def exact(*values):
    return [{"value": value, "low": value, "high": value} for value in values]


@pytest.mark.parametrize(
    ("figures", "as_percent", "written"),
    [
        (exact(19.04, 68.15), False, ["19", "68"]),
        (exact(2.173), False, ["2.2"]),
        (exact(0.317), True, ["32%"]),
        (exact(0.254, 0.246), True, ["25.4%", "24.6%"]),
        (exact(0.998), True, ["99.8%"]),
        (exact(0.5, 0.001), True, ["50.0%", "0.1%"]),
    ],
)
def test_figures_have_as_many_digits_as_matter(figures, as_percent, written):
    assert side_by_side(figures, as_percent) == written


@given(st.floats(0, 1), st.floats(0.001, 1))
def test_no_interval_of_a_rate_runs_past_all_or_none(rate, half_width):
    low, high = with_interval(rate, rate - half_width, rate + half_width, as_percent=True)[1].split(" to ")
    assert 0 <= float(low[:-1]) <= float(high[:-1]) <= 100
