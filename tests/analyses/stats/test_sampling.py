from montecard.analyses.stats.sampling import BlockSample, Race, play_until_precise, run_races
from montecard.sim.parallel.runner import Played


class Counter:
    """In place of a runner: notes each call's ranges, and is interrupted after so many calls."""

    def __init__(self, calls=100):
        self.calls, self.most, self.interrupted = [], calls, False

    def play(self, requests):
        self.calls.append([(each.task, each.start, each.stop) for each in requests])
        self.interrupted = len(self.calls) >= self.most
        return [Played(each.stop - each.start) for each in requests]


def test_each_sample_grows_from_where_it_was_until_it_needs_no_more():
    runner, needs = Counter(), {"a": 4, "b": 16}
    goals = {BlockSample(task): 2 for task in needs}
    play_until_precise(runner, goals, lambda sample: min(4 * sample.blocks, needs[sample.task]))
    assert runner.calls == [[("a", 0, 2), ("b", 0, 2)], [("a", 2, 4), ("b", 2, 8)], [("b", 8, 16)]]


def test_an_interrupted_sample_gets_a_last_look_and_the_extensions_can_be_limited():
    looks = []
    play_until_precise(
        Counter(2), {BlockSample("a"): 1}, lambda sample: looks.append(sample.blocks) or 9 * sample.blocks
    )
    assert looks == [1, 9]
    play_until_precise(Counter(), {(sample := BlockSample("a")): 1}, lambda _: 2 * sample.blocks, most_extensions=3)
    assert sample.blocks == 8


class LastOut(Race):
    def goals(self, number):
        return dict.fromkeys(self.standing, number + 1)

    def survivors(self, number):
        return self.standing[:-1]


def test_races_share_each_round_and_losers_play_no_more():
    runner, races = Counter(), [LastOut(map(BlockSample, "abc"), 2), LastOut(map(BlockSample, "de"), 1)]
    run_races(runner, races)
    assert ["".join(task for task, _, _ in call) for call in runner.calls] == ["abcde", "ab"]
    assert [[each.task for each in race.standing] for race in races] == [["a"], ["d"]]
