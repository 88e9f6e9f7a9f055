import itertools
import warnings
from xml.etree import ElementTree

import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

from montecard import InputError
from montecard.reports.charts import Axis, Curves, Forest, HeatMap, HeatSheet, Panel, Point, Series
from montecard.reports.charts.drawing import draw, images
from montecard.reports.charts.labels import relabelled
from montecard.reports.charts.style import wrapped

NAMES = [f"{n}: expert but challenge only when pile >= {n}; never pass when hand < 3" for n in range(10)]
NAMES += ["_$x^$ <script> [bold] =1+1 ../x", "山札が五枚以上なら必ずチャレンジする、とても慎重なプレイヤー"]
RATE = Axis("Win rate", percent=True, reference=0.25, reference_label="fair share")
TITLE = f"{NAMES[0]} wins most often against {NAMES[-1]} and {NAMES[-2]}"


def points(ats, shift=0):
    return [Point(at, value := 0.02 * ((n + shift) % 12) + 0.1, value - 0.01, value + 0.01) for n, at in enumerate(ats)]


CHARTS = [
    Forest("forest", TITLE, RATE, [*points(NAMES), Point("unknown", None, note="no practical difference")]),
    Curves("lines", TITLE, "k", [Panel(RATE, [Series(name, points(range(9), n)) for n, name in enumerate(NAMES)])]),
    Curves("names", TITLE, "strategy", [Panel(RATE, [Series("", points(NAMES))])]),
    Curves("multiples", TITLE, "k", [Panel(RATE, [Series("", points(range(10, 71)))], name) for name in NAMES[-5:]]),
    HeatMap("heat", TITLE, RATE, "Player", NAMES, "Field", NAMES, [HeatSheet([points(NAMES, n) for n in range(12)])]),
    HeatMap(
        "sheets",
        TITLE,
        Axis("Plays"),
        "a",
        "123",
        "b",
        "1234",
        [HeatSheet([points("1234")] * 3, name) for name in NAMES[:3]],
    ),
]


def text_boxes(figure):
    """Of the text that is really drawn: matplotlib also keeps ticks beyond the axes."""
    drawn, original = [], Text.draw
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(Text, "draw", lambda text, renderer: (drawn.append(text), original(text, renderer)))
        FigureCanvasAgg(figure).draw()
    return [
        (text.get_text(), text.get_window_extent()) for text in set(drawn) if text.get_visible() and text.get_text()
    ]


@pytest.mark.parametrize("chart", CHARTS, ids=lambda chart: chart.name)
def test_no_label_is_clipped_overlaps_another_or_lacks_a_letter(chart):
    figure = draw(chart, ["A footnote that runs on. " * 8])
    with warnings.catch_warnings(action="error"):
        boxes = text_boxes(figure)
    assert len(boxes) > 12
    page = figure.bbox
    assert [text for text, box in boxes if not (page.contains(*box.min) and page.contains(*box.max))] == []
    pairs = itertools.combinations(boxes, 2)
    assert [(one, two) for (one, box), (two, other) in pairs if box.padded(-0.5).overlaps(other)] == []


def test_a_chart_comes_in_three_formats():
    files = images(Forest("forest", "Title", RATE, points("ab")), [], ["png", "svg", "pdf"])
    assert [content[:4] for content in files.values()] == [b"\x89PNG", b"<?xm", b"%PDF"]


def texts(chart):
    return {text for text, _ in text_boxes(draw(chart))}


@pytest.mark.parametrize(
    ("reach", "keys"), [(0.01, {"95% interval"}), (0.0001, {"95% interval, too narrow to see"}), (0, set())]
)
def test_a_curve_names_its_intervals_and_says_when_they_cannot_be_seen(reach, keys):
    line = Series("", [Point(k, k / 20, k / 20 - reach, k / 20 + reach) for k in range(1, 6)])
    assert {text for text in texts(Curves("curve", "Title", "k", [Panel(RATE, [line])])) if "95%" in text} == keys


def one_row(axis, *values):
    return HeatMap("map", "Title", axis, "", ["row"], "", list("abc"), [HeatSheet([[Point(None, v) for v in values]])])


def test_the_colour_bar_of_a_rate_stays_between_none_and_all():
    assert draw(one_row(RATE, 0.0, 0.25, 0.96)).axes[-1].get_xlim() == pytest.approx((0, 0.96))


def test_cells_share_their_decimal_places():
    assert {"0.0150", "0.0000", "−0.0028"} <= texts(one_row(Axis("Lies"), 0.015, 2.4e-5, -0.0028))


def test_a_change_in_a_rate_is_in_points_and_one_that_rounds_to_nothing_has_no_sign():
    changes = [Point("a", -0.126, -0.146, -0.106), Point("b", -0.0001, -0.02, 0.02)]
    found = texts(Forest("forest", "Title", Axis("Gain", True, 0.0, change=True), changes))
    assert {"Gain (percentage points)", "−13", "0"} <= {text.strip() for text in found}
    assert not any("%" in text for text in found if "95%" not in text)


def test_a_label_that_names_its_unit_does_not_get_it_twice():
    assert Axis("Gain, in percentage points", True, change=True).caption == "Gain, in percentage points"


def test_text_stays_text_in_svg():
    svg = images(Forest("forest", "五枚でチャレンジ。", RATE, points(["<b>"])), ["Caption"], ["svg"])["svg"]
    found = {"".join(each.itertext()) for each in ElementTree.fromstring(svg).findall(".//{*}text")}
    assert {"五枚でチャレンジ", "<b>", "fair share", "Caption"} <= found


@pytest.mark.parametrize("chart", CHARTS[:2] + CHARTS[3:4], ids=lambda chart: chart.name)
def test_a_chart_can_be_read_on_a_phone(chart):
    figure = draw(chart, ["A footnote."])
    smallest = min(text.get_fontsize() for text in figure.findobj(Text) if text.get_text())
    assert smallest / 72 * 343 / figure.get_figwidth() >= 7.5  # pixels, on a screen of 375 with margins


def test_every_mark_is_in_the_legend():
    marked = [Point(1, 0.2, 0.1, 0.3, marked=True), Point(2, 0.3, 0.2, 0.4)]
    assert {"best", "fair share", "estimate and 95% interval"} <= texts(Forest("f", "T", RATE, marked, "best"))
    assert {"best", "fair share"} <= texts(Curves("c", "T", "k", [Panel(RATE, [Series("", marked)])], "best"))


def test_japanese_lines_break_neither_before_punctuation_nor_within_a_figure():
    text = "場が5枚なら、チャレンジで勝率が25.3%（10,000ゲーム）になります。"
    for tenths in range(14, 30):
        lines = wrapped(text, tenths / 10).split("\n")
        assert "".join(lines) == text and len(lines) > 1
        assert not any(line.startswith(tuple("、。）")) or line.endswith("（") for line in lines)
        assert all(any(word in line for line in lines) for word in ("25.3%", "10,000", "チャレンジ"))


def test_the_user_sets_any_label():
    chart = Curves("k", "Title", "k", [Panel(RATE, [Series("a", points([1, 2])), Series("b", points([1, 2]))])])
    own = relabelled(chart, "題", "横", "縦", {"a": "私", "fair share": "互角"})
    assert {"題", "横", "縦", "私", "b", "互角"} <= texts(own)
    assert own.name == "k" and [row["value"] for row in own.rows()] == [row["value"] for row in chart.rows()]
    with pytest.raises(InputError, match='Did you mean "fair share"'):
        relabelled(chart, None, None, None, {"fair shares": "x"})


def test_the_strongest_colour_of_a_heat_map_marks_a_clear_difference():
    cells = [Point(None, 0.3, -0.1, 0.7), Point(None, 0.05, 0.04, 0.06), Point(None, -0.02, -0.03, -0.01)]
    chart = HeatMap("map", "Title", Axis("Gain", True, 0.0), "", ["row"], "", list("abc"), [HeatSheet([cells])])
    (image,) = draw(chart).axes[0].images
    assert image.get_array().tolist() == [[None, 0.05, -0.02]]
    assert image.norm.vmax == pytest.approx(0.05)
