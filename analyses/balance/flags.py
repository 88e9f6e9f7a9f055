"""The thresholds past which a game's figures are flagged. docs/your-game.md lists them."""

import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from montecard.analyses.results.balance import BalanceFigures, BalanceFlag
from montecard.analyses.results.shared import Figure
from montecard.analyses.stats.intervals import Estimate, shared_confidence
from montecard.sim.model.parts import action_names

# In the order of a page, causes before what they cause: a card that is too strong may favour the seat that picks first.
THRESHOLDS = {
    "strong_card": 0.2,  # of the fair share
    "weak_card": 0.2,
    "simple_plan": 0.9,  # of the way from random play to the strong player's
    "favoured_seat": 0.2,  # of the fair share
    "too_hard": 0.05,
    "too_easy": 0.95,
    "no_skill": 0.1,  # of the fair share
    "runaway_leader": 0.9,
    "ties": 0.15,
    "unused_move": 0.05,
    "unused_ending": 0.01,
}
NEAR = 0.2  # a figure is near its threshold within this share of the way to it from the nearer of 0 and 1
COOPERATIVE_SHARE = 0.5  # stands in for the fair share in a cooperative game
OUTLIER = 2  # dealt cards are meant to differ, so one must be apart by so many times the range of all the others
LAST_SEAT = "last"
CARD_FLAGS = ("strong_card", "weak_card")
_BELOW = ("too_hard", "no_skill", "unused_move", "unused_ending")  # are flagged when they fall short


class Check(NamedTuple):
    """A figure beside its threshold."""

    code: str
    subject: str
    figure: Figure
    threshold: float

    def _past(self, value: float | None) -> float:
        return -1.0 if value is None else (value - self.threshold) * (-1 if self.code in _BELOW else 1)

    @property
    def is_over(self) -> bool:
        return min(self._past(self.figure["low"]), self._past(self.figure["high"])) > 0

    @property
    def is_open(self) -> bool:
        """Whether its interval holds the threshold, so that more games might settle it."""
        ends = self.figure["low"], self.figure["high"]
        may_be_over = None in ends or max(map(self._past, ends)) > 0
        return self.figure["value"] is not None and may_be_over and not self.is_over

    @property
    def is_close(self) -> bool:
        """Whether its estimate is past the threshold, or falls short of it by little."""
        return self._past(self.figure["value"]) >= -NEAR * min(self.threshold, abs(1 - self.threshold))

    @property
    def is_near(self) -> bool:
        return self.is_open or (self.is_close and not self.is_over)


def _taken_cards(worths: Mapping[str, Estimate], share: float) -> Iterator[Check]:
    """Each card's distance from the middle one, since one strong card makes all the others seem weak."""
    middle, confidence = statistics.median(each.value for each in worths.values()), shared_confidence(len(worths))
    for name, worth in worths.items():
        code, gap = ("strong_card", worth.less(middle)) if worth.value > middle else ("weak_card", -worth.less(middle))
        yield Check(code, name, gap.interval(confidence).figure(), THRESHOLDS[code] * share)


def _dealt_cards(worths: Mapping[str, Estimate], share: float) -> Iterator[Check]:
    """The best and the worst card's distance from the next. `worths` are in order."""
    for code, sign in (("strong_card", 1), ("weak_card", -1)) if len(worths) > 2 else ():
        (name, first), (_, second), *_, (_, last) = list(worths.items())[::sign]
        gap = first - second if sign > 0 else second - first
        threshold = max(THRESHOLDS[code] * share, OUTLIER * abs(second.value - last.value))
        yield Check(code, name, gap.interval().figure(), threshold)


def _skill(figures: BalanceFigures, edge: Figure, share: float) -> Iterator[Check]:
    """Skill cannot show in a game that is always won or lost, nor a plan in one that has no skill."""
    teams = figures["skill"]["teams"]
    ends = [("too_hard", "strong"), ("too_easy", "ordinary")] if teams else []
    yield from (checks := [Check(code, "", teams[team], THRESHOLDS[code]) for code, team in ends])
    if not any(each.is_over for each in checks):
        yield (skill := Check("no_skill", "", edge, THRESHOLDS["no_skill"] * share))
        if (plan := figures["plan"]) and not (skill.is_over or skill.is_near):
            yield Check("simple_plan", plan["strategy"], plan["reach"], THRESHOLDS["simple_plan"])


def _usage(figures: BalanceFigures) -> Iterator[Check]:
    unused = set[str]()
    for row in figures["usage"]:
        code = "unused_ending" if row["kind"] == "ending" else "unused_move"
        check = Check(
            code, row["name"], {"value": row["value"], "low": row["low"], "high": row["high"]}, THRESHOLDS[code]
        )
        if row["kind"] != "move" or action_names([row["name"]])[0] not in unused:
            yield check
        if row["kind"] == "action" and check.is_over:
            unused.add(row["name"])


def checks_of(figures: BalanceFigures, worths: Mapping[str, Estimate], are_taken: bool) -> Iterator[Check]:
    """Every figure of one player count that has a threshold."""
    measures, share = figures["measures"], figures["fair_share"] or COOPERATIVE_SHARE
    if worths:
        yield from (_taken_cards if are_taken else _dealt_cards)(worths, share)
    yield from _skill(figures, measures["skill_edge"], share)
    if figures["fair_share"]:
        tables = (
            (measures["seat_advantage"], figures["seats"]),
            (measures["strong_seat_advantage"], figures["strong_seats"]),
        )
        gap, seats = max(tables, key=lambda each: each[0]["low"] or 0)
        best = max(seats, key=lambda each: each["win_rate"])["seat"]
        yield Check("favoured_seat", str(best), gap, THRESHOLDS["favoured_seat"] * share)
        yield Check("runaway_leader", "", measures["leader_wins"], THRESHOLDS["runaway_leader"])
        yield Check("ties", "", measures["ties"], THRESHOLDS["ties"])
    yield from _usage(figures)


def flag_for(check: Check, players: int) -> BalanceFlag:
    """A check as JSON data."""
    return {
        "code": check.code,
        "subject": check.subject,
        **check.figure,
        "threshold": check.threshold,
        "is_close": check.is_close,
        "players": [players],
        "at": players,
    }


def fault_of(flag: BalanceFlag) -> tuple[str, str]:
    """What a flag is about, alike at all player counts: the last seat is one seat, whatever its number."""
    is_last = flag["code"] == "favoured_seat" and int(flag["subject"]) == flag["at"] - 1
    return flag["code"], LAST_SEAT if is_last else flag["subject"]


def _severity(flag: BalanceFlag) -> float:
    return (flag["value"] or 0) / flag["threshold"] * (-1 if flag["code"] in _BELOW else 1)


def in_order(flags: Iterable[BalanceFlag], besides: Sequence[BalanceFlag] = ()) -> list[BalanceFlag]:
    """The flags of one or more player counts, each once, the gravest first. It leaves out what is `besides` them."""
    codes, merged = list(THRESHOLDS), dict[tuple[str, str], BalanceFlag]()
    known = set(map(fault_of, besides))
    for flag in sorted(
        flags, key=lambda each: (not each["is_close"], max(codes.index(each["code"]), 1), -_severity(each))
    ):
        if (key := fault_of(flag)) not in known:
            worst = merged.setdefault(key, flag)
            merged[key] = worst | {"players": sorted({*worst["players"], *flag["players"]})}
    return list(merged.values())
