"""Users' text in every form of a report."""

import csv
import html.parser
import io

import pytest
from markdown_it import MarkdownIt

from montecard.reports.charts import Axis, Forest, Point
from montecard.reports.charts.drawing import draw
from montecard.reports.forms.folder import report_files
from montecard.reports.forms.markdown import escaped
from montecard.reports.forms.terminal import as_text
from montecard.reports.page import Page, TextGrid

LABELS = [
    "<script>alert(1)</script>",
    "$x^$",
    "[bold]b[/bold]",
    "=1+1",
    "../x",
    "*a* _b_ `c` | [d](e) &amp;",
    "# 1. ![f](g)",
]
CHART = Forest("../chart", LABELS[1], Axis(LABELS[1]), [Point(label, 1, 0, 2) for label in LABELS])
PAGE = Page(
    LABELS[0],
    grids=[TextGrid("Names", ["Name"], [[label] for label in LABELS])],
    charts=[CHART],
    tables={"../names": [{"name": label, "value": -1.5} for label in LABELS]},
    command="``` <b>",
    sections=[Page(label, label, notes=[label], tables={label: [{"n": 1}]}) for label in LABELS],
)


@pytest.fixture(scope="module")
def files():
    return report_files(PAGE)


class Reader(html.parser.HTMLParser):
    def __init__(self, source):
        super().__init__()
        self.tags, self.texts = set(), []
        self.feed(source)

    def handle_starttag(self, tag, attributes):
        self.tags.add(tag)

    def handle_data(self, data):
        self.texts.append(data.strip())


def test_in_html_and_markdown(files):
    markdown = MarkdownIt("commonmark").enable("table").render(files["report.md"].decode())
    for page in (Reader(files["index.html"].decode()), Reader(markdown)):
        assert not page.tags & {"script", "em", "b", "ol"}
        assert all(page.texts.count(label) >= 4 for label in LABELS)
    assert "\\$x^\\$" in files["report.md"].decode()


def test_a_negative_figure_needs_no_backslash_in_markdown():
    assert [escaped(text) for text in ("-12.043", "+.5", "- a", "---")] == ["-12.043", "+.5", "\\- a", "\\---"]


def test_in_file_names(files):
    assert all(name.replace("-", "").replace(".", "", 1).isalnum() for name in files)
    assert len([name for name in files if name.endswith(".csv")]) == len(LABELS) + 2


def test_in_csv_where_numbers_stay_numbers(files):
    rows = list(csv.DictReader(io.StringIO(files["names.csv"].decode("utf-8-sig"))))
    assert [row["name"] for row in rows] == [label.replace("=1+1", "'=1+1") for label in LABELS]
    assert {row["value"] for row in rows} == {"-1.5"}


def test_in_the_terminal():
    assert all(as_text(PAGE).count(label) >= 3 for label in LABELS)
    assert "\x1b" not in as_text(Page("\x1b[31mred"))


def test_in_charts():
    labels = list(draw(CHART).axes[0].texts)[::2]  # each is followed by its figure
    assert [label.get_text() for label in labels] == LABELS
    assert not any(label.get_parse_math() for label in labels)
