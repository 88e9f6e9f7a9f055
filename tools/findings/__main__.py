"""Writes the findings from the stored results in a folder: GAME for a study, and GAME-cards for its `balance`."""

import argparse
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, cast

from PIL import Image

from montecard.analyses.store.folder import read_result
from montecard.app.published import shipped_guide
from montecard.reports.charts import Chart
from montecard.reports.charts.drawing import images
from montecard.reports.forms.markdown import escaped
from montecard.reports.numbers import known
from montecard.reports.phrases.wording import translation_note
from montecard.sim.errors import InputError, MontecardError
from montecard.sim.language import joined, msg, speaking, tr
from montecard.sim.saving import write_file
from tools.findings.advice import BAD, GOOD
from tools.findings.article import Article
from tools.findings.texts import GAMES, HOW_TO_READ

HOMES = {"en": ("README.md", "docs"), "ja": ("README.ja.md", "docs/ja")}  # by language, the README and the manual
EXAMPLE = ("spicy", "S1 (a)")  # the advice that the READMEs answer
_README_PART = re.compile(r"(<!-- findings -->\n).*?(<!-- /findings -->)", re.DOTALL)
_CHART_DPI, _CHART_COLOURS = 110, 32
_LEADS = {GOOD: msg("Best advice: “{advice}” ({worth})."), BAD: msg("Worst advice: “{advice}” ({worth}).")}


def _small_png(chart: Chart, footnotes: Sequence[str]) -> bytes:
    drawn, small = Image.open(io.BytesIO(images(chart, footnotes, ["png"], _CHART_DPI)["png"])), io.BytesIO()
    drawn.convert("RGB").quantize(_CHART_COLOURS, Image.Quantize.FASTOCTREE).save(small, "png", optimize=True)
    return small.getvalue()


def _markdown(blocks: Iterable[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"


def _entry_page(articles: Sequence[Article]) -> Iterator[str]:
    yield f"# {tr('Findings')}"
    yield tr(
        "Which advice wins games, and which loses them? We had programs try it, and wrote an article for each game."
    )
    for article in articles:
        leads = [(said, each) for kind, said in _LEADS.items() for each in article.of_kind(kind)[:1]]
        yield f"**[{escaped(article.title)}](findings/{article.game}.md)**"
        yield "\n".join(f"- {escaped(tr(said, advice=each.title, worth=each.summary))}" for said, each in leads)
    yield f"## {tr('How to read them')}"
    yield from map(tr, HOW_TO_READ)
    yield joined(tr("`make findings` writes these pages from the built-in studies."), translation_note())


def _write_example(article: Article, readme: Path, manual: str) -> None:
    (advice,) = (each for each in article.advice if each.label == EXAMPLE[1])
    first, *others = map(escaped, advice.in_brief())
    picture = f"![{escaped(advice.chart().title)}]({manual}/findings/{article.image_of(advice.label)})"
    shown = article.image_of(advice.label) in article.charts
    part = _markdown(
        [f"> {escaped(tr(advice.question['title']))}", f"**{first}** {joined(*others)}".strip(), picture * shown]
    )
    if not _README_PART.search(text := readme.read_text("utf-8")):
        raise InputError(f"{readme.name} needs the lines <!-- findings --> and <!-- /findings -->")
    write_file(readme, _README_PART.sub(lambda marks: f"{marks[1]}\n{part}\n{marks[2]}", text))


def _write_article(article: Article, folder: Path) -> None:
    text = _markdown(article.blocks())
    (folder / "images").mkdir(parents=True, exist_ok=True)
    for stale in folder.glob(article.image_of("x").replace("-x.", "-*.")):
        stale.unlink()
    for name, (chart, footnotes) in article.charts.items():
        write_file(folder / name, _small_png(chart, footnotes))
    write_file(folder / f"{article.game}.md", text)


def write_findings(results: dict[str, Sequence[Any]], root: Path) -> None:
    """Writes the findings in every language. `results` has each game's study, balance and guide."""
    if any(each["partial"] or each.get("quick") for own in results.values() for each in own):
        raise InputError("findings come from whole results: not from a quick look, nor from an interrupted one")
    for code, (readme, manual) in HOMES.items():
        with speaking(code):
            articles = [Article(GAMES[game], *own) for game, own in results.items()]
            for article in articles:
                _write_article(article, root / manual / "findings")
                if article.game == EXAMPLE[0]:
                    _write_example(article, root / readme, manual)
            write_file(root / manual / "findings.md", _markdown(_entry_page(articles)))


def main() -> None:
    """Writes the findings of the games that the command line names."""
    parser = argparse.ArgumentParser("python -m tools.findings", description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("games", nargs="*", default=list(GAMES), metavar="GAME")
    given = parser.parse_args()
    try:
        stored = {game: [given.folder / game, given.folder / f"{game}-cards"] for game in given.games}
        guides = {game: known(shipped_guide(game)).to_dict() for game in stored}
        results = {game: [*map(read_result, folders), guides[game]] for game, folders in stored.items()}
        write_findings(cast(dict[str, Sequence[Any]], results), Path())
    except MontecardError as error:
        parser.exit(2, f"error: {error}\n")


if __name__ == "__main__":
    main()
