"""Chooses a new player's inputs from a sample of the values that come up in play."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np

from montecard.analyses.training.trajectories import COUNT, START, TrajectoryRecorder
from montecard.sim.kernel.records import WORD
from montecard.sim.model.rules import Rules
from montecard.strategies.learned.encoder import Encoder
from montecard.strategies.learned.network import MOST_INPUTS, MOST_STEP, VIEW, Input, Network, first_rows
from montecard.strategies.learned.observation import rule_inputs

LEVELS, MOVE_LEVELS = 64, 512  # at most: for a number, and for a move's own number, which is mostly a name
LEAST_SET = 2**7  # a field that gets so high may well be a set of bits; its player gets it both ways
OUTLIERS = 0.0002
MOST_RULE_INPUTS = 64


def _number(name: str, sample: np.ndarray) -> Iterator[Input]:
    least, most = int(sample.min()), LEVELS if name != "move" else MOVE_LEVELS
    low, high, grain = least, int(sample.max()), int(np.gcd.reduce(sample - least))
    if (high - low) // grain >= most:
        low, high = (int(end) for end in np.quantile(sample, [OUTLIERS, 1 - OUTLIERS], method="nearest"))
    step = grain * -(-((high - low) // grain + 1) // most)
    if low < high and step <= MOST_STEP:
        levels = (high - low) // step + 1
        counts = np.bincount(np.clip((sample - low) // step, 0, levels - 1))
        # Better play goes further than the sample did, so a quantity gets room to grow.
        yield Input(name, low, step, levels + levels // 5, int(counts.argmax()))


def _inputs(names: Sequence[str], samples: np.ndarray) -> Iterator[Input]:
    seen = set()
    for name, sample in zip(names, np.ascontiguousarray(samples.T), strict=False):
        if sample.min() == sample.max() or sample.tobytes() in seen:
            continue
        seen.add(sample.tobytes())
        size = max(int(sample.max()), -int(sample.min()))
        if name.startswith("view.") and size >= LEAST_SET:
            yield Input(name, 0, 0, (int(np.bitwise_or.reduce(sample)) % 2**64).bit_length(), -1)
        if size < 2**40:
            yield from _number(name, sample)


def _most(action: str, actions: int) -> int:
    return MOST_INPUTS // 2 // (1 if action == VIEW else actions)


def _of_rules(rule_sets: Sequence[Rules]) -> list[Input]:
    """An input for each option that differs between the rule sets."""
    values = list(map(rule_inputs, rule_sets))
    names = list(dict.fromkeys(name for each in values for name in each))
    samples = np.array([[each.get(name, 0) for name in names] for each in values], np.int64)
    return list(_inputs(names, samples))[:MOST_RULE_INPUTS]


def choose_inputs(
    encoder: Encoder, recordings: Iterable[TrajectoryRecorder], rule_sets: Sequence[Rules]
) -> dict[str, tuple[Input, ...]]:
    """A network's inputs, from raw recordings and the rules.

    A value that is constant, or equals another, is left out.
    """
    width, move_width = encoder.values.nbytes // WORD, encoder.move_values.nbytes // WORD
    views, actions, moves = [], [], []
    for recording in recordings:
        words = recording.tokens.view(np.int64)
        for start, count in (recording.decisions[:, [START, COUNT]] // [2, 1]).tolist():
            views.append(words[start : start + width])
            actions.append(words[start + width :][:count])
            moves.append(words[start + width + count :][: count * move_width])
    inputs: dict[str, tuple[Input, ...]] = {VIEW: ()}
    if views:
        inputs[VIEW] = (*_of_rules(rule_sets), *_inputs(encoder.names, np.stack(views)))[: _most(VIEW, 1)]
        action_of, values = np.concatenate(actions), np.concatenate(moves).reshape(-1, move_width)
        for place in np.unique(action_of).tolist():
            own = _inputs(encoder.move_names, values[action_of == place])
            inputs[encoder.actions[place]] = tuple(own)[: _most(encoder.actions[place], len(encoder.actions))]
    return inputs


def _covering(old: Input, new: Input) -> Input:
    """The old input, or where the new one goes further, one that spans both."""
    if old.is_set:
        return old._replace(levels=max(old.levels, new.levels))
    low, high = min(old.low, new.low), max(each.low + (each.levels - 1) * each.step for each in (old, new))
    low = old.low - -((low - old.low) // old.step) * old.step
    step = old.step * -(-((high - low) // old.step + 1) // max(2 * LEVELS, old.levels))
    if step > MOST_STEP:
        return old
    return Input(old.name, low, step, (high - low) // step + 1, (old.low + old.usual * old.step - low) // step)


def widened(network: Network, sources: tuple[str, ...], found: Mapping[str, tuple[Input, ...]]) -> Network:
    """A network that plays as this one does, but can also learn from what a new survey has found."""
    inputs, rows = {}, first_rows(network.inputs)
    picks: dict[str, list[int]] = {"view_rows": [], "move_rows": [0]}  # each new row's old one; -1 for zeros
    for action in {**network.inputs, **found}:
        always, *starts = rows.get(action, [-1])
        old = {
            (each.name, each.is_set): (each, start)
            for each, start in zip(network.inputs.get(action, ()), starts, strict=False)
        }
        own = {key: each for key, (each, _) in old.items()}
        for each in found.get(action, ()):
            key = each.name, each.is_set
            own[key] = _covering(own[key], each) if key in own else each
        inputs[action] = tuple(own.values())[: max(len(old), _most(action, len({**network.inputs, **found})))]
        picked = picks["view_rows" if action == VIEW else "move_rows"]
        picked.append(always)
        for each in inputs[action]:
            levels, (before, start) = np.arange(each.levels), old.get((each.name, each.is_set), (None, 0))
            if before is None or before.is_set:
                picked += np.where(levels < (before.levels if before else 0), start + levels, -1).tolist()
            else:
                values = np.where(
                    levels == each.usual, before.low + before.usual * before.step, each.low + levels * each.step
                )
                picked += (start + np.clip((values - before.low) // before.step, 0, before.levels - 1)).tolist()
    tables = {name: np.pad(network.weights[name], ((0, 1), (0, 0)))[picked] for name, picked in picks.items()}
    return Network(sources, inputs, {**network.weights, **tables})
