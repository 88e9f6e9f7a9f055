"""One game's article, as blocks of Markdown and the charts that they show."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from montecard.analyses.results import StudyResult
from montecard.analyses.results.balance import BalanceResult, CardRow
from montecard.analyses.results.players import GuideResult
from montecard.reports.charts import Chart
from montecard.reports.forms.exports import slug
from montecard.reports.forms.markdown import escaped, fenced
from montecard.reports.numbers import is_above, percent, points, widened, with_detail
from montecard.reports.pages import page_of
from montecard.reports.pages.balance import cards
from montecard.reports.pages.study import entry_pages
from montecard.reports.phrases.names import capital
from montecard.reports.phrases.wording import labelled, listed, translation_note
from montecard.reports.sentences import unstopped
from montecard.sim.language import joined, language, msg, tr
from tools.findings.advice import BAD, GOOD, MIXED, SLIGHT, Advice, advice_in, company
from tools.findings.figures import Figures, blanks
from tools.findings.texts import FOOTNOTES, GameText

_HEADINGS = {  # of a kind's part, and of each point in it
    GOOD: (msg("What to do, in order of worth"), msg("{number}. {advice}")),
    BAD: (msg("What not to do"), msg("Bad advice: “{advice}”")),
    MIXED: (msg("What depends on the number of players"), msg("“{advice}”")),
}

_BY_CHART = msg("{best} is worth the most, and {worst} the least.")
_OTHERWISE = msg("Grouped another way, the cards run from {best} to {worst}.")


@dataclass
class Article:
    """A game's findings in the present language. Reading `blocks` fills `charts`, by the names of their files."""

    text: GameText
    study: StudyResult
    balance: BalanceResult
    guide: GuideResult
    charts: dict[str, tuple[Chart, list[str]]] = field(default_factory=dict)

    @property
    def game(self) -> str:
        return self.balance["game"]

    @property
    def title(self) -> str:
        return tr("How to win at {game}", game=tr(self.balance["game_title"]))

    @cached_property
    def advice(self) -> Sequence[Advice]:
        return advice_in(self.study)

    @cached_property
    def _blanks(self) -> dict[str, Figures]:
        return blanks(self.study)

    def of_kind(self, kind: str) -> list[Advice]:
        """The advice of one kind, with what matters most first."""
        return sorted((each for each in self.advice if each.kind == kind), key=lambda each: -abs(each.worth))

    def image_of(self, name: str) -> str:
        return f"images/{self.game}-{slug(name)}.png"

    def _picture(self, name: str, chart: Chart, played: str) -> str:
        """A chart's Markdown. `played` has its commands or strategies, whose terms its footnote explains."""
        terms = [tr(said) for strategy, said in FOOTNOTES.items() if strategy in played]
        game, stand_in = tr(self.balance["game_title"]) + tr("."), tr(self.text.stand_in)
        if len(set(re.findall(r"^montecard \w+ (\w+)", played, re.MULTILINE))) > 1:
            game, stand_in = "", tr("Each game rests on a guess at an unpublished figure.")
        self.charts[self.image_of(name)] = chart, [joined(game, *terms, stand_in)]
        return f"![{escaped(chart.title)}]({self.image_of(name)})"

    def _answers(self, advice: Advice) -> str:
        """A line for each field, or one for all that have the same answer."""
        companies: dict[str, list[str]] = {}
        for own in advice.by_field:
            companies.setdefault(advice.answer(own), []).append(company(own[0]))
        return "\n".join(
            "- " + labelled(f"**{escaped(capital(listed(own)))}**", escaped(answer))
            for answer, own in companies.items()
        )

    def _remarks(self, advice: Advice) -> str:
        source = advice.question["source"]
        return escaped(joined(*advice.remarks(), tr("Source: {source}.", source=unstopped(tr(source))) * bool(source)))

    def _in_short(self) -> Iterator[str]:
        for kind, lead in (
            (GOOD, msg("**If you are an ordinary player, do this**, best first:")),
            (BAD, msg("**Do not follow this advice**, worst first:")),
        ):
            lines = [
                tr(
                    "{name} ({detail})",
                    name=each.title if kind == GOOD else tr("“{advice}”", advice=each.title),
                    detail=each.summary,
                )
                for each in self.of_kind(kind)
            ]
            if lines:
                yield tr(lead)
                yield "\n".join(
                    f"{f'{at}.' if kind == GOOD else '-'} {escaped(line)}" for at, line in enumerate(lines, 1)
                )
        said = msg(
            "A point is one more win in 100 games. These figures are among ordinary players, at the number of players "
            "where each matters most. Those among masters are below. "
            "[How to read the findings](../findings.md#{anchor}) says who played."
        )
        anchor = re.sub(r"[^\w -]", "", tr("How to read them").lower()).replace(" ", "-")
        yield joined(tr(said, anchor=anchor), escaped(tr(self.text.about)))

    def _points(self, kind: str) -> Iterator[str]:
        part, point = _HEADINGS[kind]
        for number, advice in enumerate(self.of_kind(kind), 1):
            yield f"## {tr(part)}" * (number == 1)
            yield "### " + tr(point, number=number, advice=escaped(advice.title))
            yield self._answers(advice)
            yield self._remarks(advice)
            yield self._picture(advice.label, advice.chart(), " ".join(case.claim["command"] for case in advice.cases))

    def _guide(self) -> Iterator[str]:
        said = msg(
            "For more, see [the guide]({link}), which a search found. Its rules have finer conditions, and so may help "
            "where a plain one does not. With {players} players: {gain}"
        )
        link = "../" * (1 + (language() != "en")) + f"games/{self.game}.md#guide"
        yield tr(said, link=link, players=self.guide["player_count"], gain=escaped(page_of(self.guide).opening[0]))

    def _slight(self) -> Iterator[str]:
        for number, advice in enumerate(self.of_kind(SLIGHT)):
            yield f"## {tr('What makes little difference to an ordinary player')}" * (not number)
            yield joined(f"**{escaped(tr('“{advice}”', advice=advice.title))}**", self._remarks(advice))
            yield self._answers(advice)

    def _cards(self) -> Iterator[str]:
        balance, groups = self.balance, dict[str, list[CardRow]]()
        for row in balance["card_groups"] or balance["cards"]:
            groups.setdefault(row["column"], []).append(row)
        main, *others = sorted(groups.values(), key=len, reverse=True)
        # A group whose best is in the chart already, as a wild is among numbers and among spices, adds nothing.
        shown = [main, *(rows for rows in others if rows[0]["name"] not in {row["name"] for row in main})]
        alike = tr("No card is clearly worth more than another: of so many bars, two may lie apart by chance.")
        meaning = msg(
            "A card's worth is what it adds to your chance of winning, in place of another card in your first hand, "
            "in a mixed crowd of {players}."
        )
        ends = joined(self._ends(main, _BY_CHART), *(self._ends(rows, _OTHERWISE) for rows in shown[1:]))
        said = ends or alike, tr(meaning, players=balance["players"]), tr(self.text.cards)
        (page,) = cards.section(balance)
        yield from (f"## {escaped(page.title)}", escaped(joined(*said)))
        yield self._picture("cards", replace(page.charts[0], title=page.title), balance["strategy"])

    def _ends(self, rows: Sequence[CardRow], said: str) -> str:
        """The best and the worst of some cards, if they differ when their number is allowed for."""
        if not is_above(*(widened(cards.worth(rows[at]), len(rows)) for at in (0, -1))):
            return ""
        best, worst = (
            with_detail(cards.row_name(self.balance, rows[at]), points(percent(rows[at]["worth"], signed=True)))
            for at in (0, -1)
        )
        return capital(tr(said, best=best, worst=worst))

    def _topics(self) -> Iterator[str]:
        for topic in self.text.topics:
            yield from (f"## {tr(topic.heading)}", escaped(tr(topic.text, **self._blanks)))
            if topic.chart:
                page = entry_pages(entry := self._blanks[topic.chart].entry)[0]
                chart = replace(page.charts[0], title=tr(entry["title"]), subtitle="")
                yield self._picture(topic.chart, chart, page.command)

    def _sayings(self) -> Iterator[str]:
        lines = []
        for saying in self.text.sayings:
            entry = self._blanks[re.findall(r"{(\w+)", saying)[0]].entry
            (question,) = (each for each in self.study["questions"] if any(own is entry for own in each["entries"]))
            title = (
                tr("“{advice}”", advice=unstopped(tr(question["title"])))
                if question["source"]
                else tr(question["title"])
            )
            lines.append(f"- **{escaped(title)}** {escaped(tr(saying, **self._blanks))}")
        if lines:
            yield f"## {tr('Sayings and questions, in figures')}"
            yield tr(
                "A saying in quotation marks need not be true: the figures after it are what we measured. A range runs "
                "over the tables tried, among a mixed crowd and among masters."
            )
            yield "\n".join(lines)

    def _method(self) -> Iterator[str]:
        yield f"## {tr('How this was measured')}"
        changes = tr("Where that clearly changed the answer, its point says so.")
        games = self.study["games"] + self.balance["games"]
        played = tr("It took {games:,} games. These commands write the reports, with every table:", games=games)
        yield joined(escaped(tr(self.text.retrials)), changes, played)
        yield fenced([f"{self.study['command']} --out study", f"{self.balance['command']} --out cards"])
        yield joined(tr("`make findings` writes this page from those results."), translation_note())

    def blocks(self) -> Iterator[str]:
        yield from (f"# {escaped(self.title)}", *self._in_short(), *self._points(GOOD), *self._guide())
        yield from (*self._points(BAD), *self._points(MIXED), *self._slight())
        yield from (*self._cards(), *self._topics(), *self._sayings(), *self._method())
