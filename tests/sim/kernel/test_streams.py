import itertools
from collections import Counter

import numpy as np
from scipy import stats

from montecard.sim.compiler.graph import compiled
from montecard.sim.engine.driver import block_key
from montecard.sim.kernel.decks import shuffle
from montecard.sim.kernel.records import blank
from montecard.sim.kernel.streams import Stream, below, branch, open_stream, subkey, uniform


def first_draws(seed, out):
    stream = blank(Stream)
    for block in range(len(out)):
        for label in range(2):
            open_stream(stream, subkey(block_key(seed, block), label))
            out[block, label] = below(stream, 10)
            out[block, label + 2] = below(stream, 10)


def test_streams_are_even_and_independent_across_draws_uses_blocks_and_seeds():
    one, two = np.zeros((2, 100_000, 4), np.int64)
    compiled(first_draws)(1, one)
    compiled(first_draws)(2, two)
    pairs = [one[:, :2], one[:, ::2], one[:, 0].reshape(-1, 2), np.column_stack([one[:, 0], two[:, 0]])]
    for pair in pairs:
        assert stats.chisquare(np.bincount(pair @ [10, 1], minlength=100)).pvalue > 0.001


def test_a_branch_does_not_depend_on_earlier_draws():
    draws = []
    for earlier, label in ((0, 1), (5, 1), (0, 2)):
        stream = Stream()
        open_stream(stream, 7)
        for _ in range(earlier):
            uniform(stream)
        branch(stream, label)
        draws.append(uniform(stream))
    assert draws[0] == draws[1] != draws[2]


def test_a_shuffle_gives_every_order_equally_often():
    stream, seen = Stream(), Counter()
    for _ in range(6000):
        deck = [0, 1, 2, 3]
        shuffle(deck, 4, stream)
        seen[tuple(deck)] += 1
    assert stats.chisquare([seen[order] for order in itertools.permutations(range(4))]).pvalue > 0.001
