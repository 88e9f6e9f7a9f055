"""On a network with made-up inputs, and made-up decisions."""

import numpy as np
import pytest

from montecard.analyses.training.config import _inputs, widened
from montecard.analyses.training.learner import Learner
from montecard.analyses.training.loss import CLIP_COEF, MAGNET_EVERY, Forward, LossWeights, gradient
from montecard.analyses.training.trajectories import (
    ALL_ODDS,
    CHOSEN,
    COLUMNS,
    COUNT,
    ODDS,
    START,
    Sampling,
    Trajectories,
    _lambda_returns,
)
from montecard.strategies.learned.network import VALUES, VIEW, Input, Network, first_rows, shapes

INPUTS = {VIEW: (Input("a", 0, 1, 12, 2), Input("b", 0, 0, 5, -1)), "play": (Input("c", -2, 2, 4, 1),)}


def made_up(rng):
    weights = {name: rng.normal(0, 0.2, shape).astype(np.float32) for name, shape in shapes(INPUTS).items()}
    decisions, tokens = np.zeros((12, COLUMNS), np.int64), []
    for row in decisions:
        count = rng.integers(2, 6)
        row[[START, COUNT, CHOSEN, ODDS, ALL_ODDS]] = len(tokens), count, rng.integers(count), 1, count
        for name in ["view_rows", *["move_rows"] * count]:
            tokens += [3, *rng.integers(len(weights[name]), size=3)]
    figures = rng.normal(size=(12, 2)), rng.normal(size=12), rng.uniform(0.2, 3, 12)
    return weights, Trajectories(decisions, np.array(tokens, np.int32), *figures)


def loss(weights, magnet, sample, coefs):
    seen, pulled = (Forward(each, sample.decisions, sample.tokens) for each in (weights, magnet))
    chosen, logs, chances = seen.firsts + sample.decisions[:, CHOSEN], seen.log_probs.astype(float), seen.probs
    even, entropy, pull = (
        np.add.reduceat(each, seen.firsts) for each in (-logs, -chances * logs, chances * (logs - pulled.log_probs))
    )
    values = ((seen.outputs[:, VALUES : VALUES + 2] - sample.returns) ** 2 * coefs.vf_coefs).sum(axis=1) / 2
    if coefs.imitation:
        return sample.importance @ (
            values - coefs.imitation * logs[chosen] + (1 - coefs.imitation) * even / seen.counts
        )
    ratios = np.exp(logs[chosen]) * seen.counts
    gains = np.minimum(ratios * sample.advantages, ratios.clip(1 - CLIP_COEF, 1 + CLIP_COEF) * sample.advantages)
    pull *= MAGNET_EVERY * (np.arange(12) < 12 / MAGNET_EVERY)
    costs = coefs.kl_coef * pull + coefs.barrier_coef * even / seen.counts - coefs.ent_coef * entropy
    return sample.importance @ (values - gains + costs)


@pytest.mark.slow
@pytest.mark.parametrize("imitation", [0, 0.8])
def test_the_gradient_is_that_of_the_loss(imitation):
    rng = np.random.default_rng(2)
    (weights, sample), magnet, coefs = made_up(rng), made_up(rng)[0], LossWeights(0.3, 0.2, 0.4, imitation, (0.2, 0.1))
    for name, slopes in gradient(weights, magnet, sample, coefs).items():
        step = (1e-3 * slopes / np.linalg.norm(slopes)).astype(np.float32)
        up, down = (loss(weights | {name: weights[name] + sign * step}, magnet, sample, coefs) for sign in (1, -1))
        assert (up - down) / 2e-3 == pytest.approx(np.linalg.norm(slopes), rel=0.03), name


def test_a_return_leans_on_the_later_values_of_its_own_seat():
    values, outcomes = np.array([[0.1, 0], [0.9, 0], [0.5, 0]]), np.array([[1.0, 4.0], [0.0, -4.0]])
    _lambda_returns(np.array([0, 1, 0]), values, outcomes, 0.25)
    assert values.tolist() == [[0.875, 3.0], [0.0, -4.0], [1.0, 4.0]]


def test_the_decisions_that_are_kept_stand_for_all_with_little_added_noise():
    rng, decisions = np.random.default_rng(1), np.zeros((200_000, COLUMNS), np.int64)
    decisions[:, ODDS], decisions[:, ALL_ODDS] = rng.choice([99, 50], len(decisions), p=[0.8, 0.2]), 100
    advantages = rng.laplace(0.3, 1, len(decisions))
    chances = Sampling(None, None, 0, 0.25).chances(decisions, advantages)
    gradients, kept = advantages * (1 - decisions[:, ODDS] / 100), rng.random(len(chances)) < chances
    assert 0.2 < kept.mean() < 0.26
    assert (gradients / chances)[kept].sum() == pytest.approx(gradients.sum(), rel=0.03)
    assert (gradients**2 / chances).sum() < 1.3 * (
        gradients**2
    ).sum()  # an even quarter would have 4 times the variance


def test_inputs_fit_their_values():
    count = np.arange(1000)
    columns = [count % 5 * 256, count * 0 + 3, count % 5 * 256, 1 << count % 52, count]
    assert list(_inputs(["step", "fixed", "twin", "view.cards", "many"], np.transpose(columns))) == [
        Input("step", 0, 256, 6, 0),
        Input("view.cards", 0, 0, 52, -1),
        Input("many", 0, 16, 75, 0),
    ]


def row_for(network, action, name, value):
    place, each = next((place, each) for place, each in enumerate(network.inputs[action]) if each.name == name)
    level = value if each.is_set else np.clip((value - each.low) // each.step, 0, each.levels - 1)
    table = network.weights["view_rows" if action == VIEW else "move_rows"]
    return table[first_rows(network.inputs)[action][1 + place] + level].tolist()


def test_a_widened_network_plays_as_before_and_a_learner_starts_from_it():
    rng = np.random.default_rng(1)
    old = Learner(Network((), INPUTS, {}), rng).network()
    found = {VIEW: (Input("a", -3, 1, 30, 9), Input("new", 0, 1, 3, 1)), "pass": (), "play": (Input("c", -5, 1, 4, 0),)}
    new = Learner(widened(old, (), found), rng).network()
    assert new.inputs[VIEW][0] == Input("a", -3, 1, 30, 5)
    for action, name, values in [(VIEW, "a", range(-5, 30)), (VIEW, "b", range(5)), ("play", "c", range(-8, 9))]:
        assert [row_for(new, action, name, value) for value in values] == [
            row_for(old, action, name, value) for value in values
        ]
    assert not any(row_for(new, VIEW, "new", 2)) and any(row_for(old, VIEW, "a", 5))
