"""A study's figures by the ids of its entries, for the blanks in an article's sentences."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from montecard.analyses.results import AnsweredEntry, PlayedVersion, StudyResult
from montecard.reports.numbers import known, number, percent, points, span
from montecard.reports.phrases import claim_parts
from montecard.sim.errors import InputError

WHOLE_FROM = 20  # a number of this size needs no decimal


class Tagged(NamedTuple):
    """A figure as a number and as text, with the words that pick it out: its field, player count and version."""

    tags: set[str]
    value: float
    text: str


def _tagged(version: PlayedVersion) -> Iterator[Tagged]:
    result, tags = version["result"], set(map(str, version["values"].values()))
    if result["kind"] == "claim":
        for row in result["fields"]:
            value = known(row["estimate"])
            text = percent(value, 0) if result["is_rate"] else number(value, int(abs(value) < WHOLE_FROM))
            if claim_parts.is_paired(result) and result["is_rate"]:
                text = points(percent(value, 0, signed=True))
            yield Tagged({*tags, row["against"], str(row["players"])}, value, text)
    elif result["kind"] == "tune":
        for answer in result["answers"]:
            if answer["at_edge"] or answer["outcome"] == "out of reach":
                raise InputError(f"{result['command']} did not reach its target with {answer['players']} players")
            (value,) = (each for name, each in answer["best"].items() if name != "players")
            yield Tagged({*tags, str(answer["players"])}, value, str(value))
    elif result["kind"] == "sweep":
        (measure,) = result["measures"]
        for point in result["rows"]:
            value = known(point["measures"][measure["name"]]["value"])
            own = {str(point["player_count"]), *(f"{name}={each}" for name, each in point["values"].items())}
            yield Tagged(tags | own, value, percent(value, 0) if measure["percent"] else number(value, 0))


@dataclass(frozen=True)
class Figures:
    """An entry's figures. `{id}` gives their range, and `{id:crowd 4}` that of those with all these tags."""

    entry: AnsweredEntry

    def __format__(self, wanted: str) -> str:
        every = (each for version in self.entry["versions"] for each in _tagged(version))
        if not (
            found := sorted((each for each in every if set(wanted.split()) <= each.tags), key=lambda each: each.value)
        ):
            raise InputError(f'the entry "{self.entry["id"]}" has no figure for "{wanted}"')
        return found[0].text if found[0].text == found[-1].text else span(found[0].text, found[-1].text)


def blanks(study: StudyResult) -> dict[str, Figures]:
    """What fills each blank, by its name."""
    return {each["id"]: Figures(each) for question in study["questions"] for each in question["entries"] if each["id"]}
