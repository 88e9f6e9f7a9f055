"""Runs the manual's examples, page by page, in an empty folder and with few games.

A block with `title="NAME"` is saved as that file. A `python` block is run, as is each `montecard` line of an `sh` one.
`tests/promised/` has, in the same form, the examples that released manuals showed and this one does not.
"""

import re
import shlex
import shutil
from pathlib import Path

import pytest

from montecard.cli import invoke
from montecard.reports.charts import drawing

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("README*.md")), *sorted((ROOT / "docs").rglob("*.md"))]
PROMISED = sorted((ROOT / "tests" / "promised").glob("*.md"))
BLOCK = re.compile(r'^```(\w*)(?: title="([^"]+)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
SOURCES = ("sim", "strategies", "analyses", "reports", "montecard", "tools", "benchmarks", "examples", "tests")
FEW_GAMES = {
    **{command: {"--games": "24"} for command in ("run", "events", "tournament", "balance", "sweep")},
    "fit": {"--games": "100"},
    "learn": {"--games": "100"},
    "advise": {"--games": "64"},
    "claim": {"--max-games": "200"},
    "tune": {"--games": "24", "--budget": "3000"},
    "exploit": {"--games": "100", "--budget": "10000"},
}


def page_name(page):
    return f"{page.parent.name}-{page.stem}" if page.parent.name in ("ja", "promised") else page.stem


def with_few_games(words):
    for flag, count in FEW_GAMES.get(words[0], {}).items():
        place = words.index(flag) if flag in words else len(words)
        words[place : place + 2] = [flag, count]
    return words


def examples(page):
    blocks = BLOCK.findall(page.read_text(encoding="utf-8"))
    return [
        block for block in blocks if block[1] or block[0] == "python" or (block[0] == "sh" and "montecard " in block[2])
    ]


@pytest.mark.parametrize("page", [page for page in PAGES + PROMISED if examples(page)], ids=page_name)
@pytest.mark.slow
def test_the_examples_run(page, tmp_path, monkeypatch, capsys):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    # Drawing has tests of its own, and would take most of the time.
    monkeypatch.setattr(drawing, "images", lambda chart, footnotes, formats, **_: dict.fromkeys(formats, b""))
    monkeypatch.setattr("montecard.reports.forms.exports.CHARTS_A_PROCESS", 10**6)
    scope = {"__name__": "__main__"}
    for language, title, text in examples(page):
        if title:
            Path(title).write_text(text, encoding="utf-8")
        elif language == "python":
            exec(compile(text, str(page), "exec"), scope)
        else:
            for program, *words in filter(
                None, (shlex.split(line, comments=True) for line in text.replace("\\\n", "").splitlines())
            ):
                if program == "montecard":
                    assert invoke(with_few_games(words)) == 0, (words, capsys.readouterr().err)


def leads_somewhere(target, anchor):
    if not (anchor and target.exists()):
        return target.exists()
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", target.read_text(encoding="utf-8")), re.MULTILINE)
    return anchor in [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=page_name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text(encoding="utf-8"))
    links = re.findall(r"(?<!\\)\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)
    assert [link for link in links if not leads_somewhere(page.parent / link[0] if link[0] else page, link[1])] == []


def test_the_source_files_that_the_manual_names_exist():
    text = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    named = re.findall(rf"`((?:{'|'.join(SOURCES)})/[a-z0-9_./]+)`", text)
    assert len(named) > 20 and [name for name in named if not (ROOT / name).exists()] == []


def test_the_pages_that_code_and_messages_name_exist():
    files = [file for folder in SOURCES if folder != "tests" for file in (ROOT / folder).rglob("*")]
    text = b"".join(
        file.read_bytes() for file in files if file.suffix in (".py", ".po", ".toml", ".template", ".jinja")
    )
    named = set(re.findall(r"\b(docs/[\w/-]+\.md)#?([\w-]*)", text.decode()))
    assert len(named) > 5 and [each for each in named if not leads_somewhere(ROOT / each[0], each[1])] == []
