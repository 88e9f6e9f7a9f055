"""The settings of a training, and how a first look at the game chooses them: inputs, rewards, schedule and budget."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from montecard.analyses.training.league import LEARNER, League, LineUp
from montecard.analyses.training.loss import LossWeights
from montecard.analyses.training.recipe import Recipe
from montecard.analyses.training.rewards import Rewards
from montecard.analyses.training.trajectories import COUNT, START, TrajectoryRecorder, recorded
from montecard.sim.engine.match import Outcomes
from montecard.sim.errors import InputError
from montecard.sim.kernel.records import WORD
from montecard.sim.language import tr
from montecard.sim.model.rules import Rules
from montecard.strategies.built_in import scripted_policy, strategies_of
from montecard.strategies.contract import Policy
from montecard.strategies.learned.encoder import Encoder
from montecard.strategies.learned.network import MOST_INPUTS, MOST_STEP, VIEW, Input, Network, blank_network, first_rows
from montecard.strategies.learned.observation import actions_in, observation_of, rule_inputs, usual_sources
from montecard.strategies.learned.playing import NetworkBinding
from montecard.strategies.learned.policy import ToTrain, Trained, under_rules

SURVEY_TABLES, UNCOMPILED_TABLES, SURVEY_DECISIONS, MOST_TRIES = 160, 16, 125, 6
USUAL_DECISIONS = 40_000_000  # a minute or two on two cores
FEWEST_TO_WANDER = 10_000_000  # decisions. A shorter training needs its large steps, and its weights stay near
LINE_UP_DECISIONS, FEWEST_BATCHES = 4096, 32
MINIBATCHES, SMALLEST_MINIBATCH = 8, 256  # in a batch; and in decisions
IMITATED_DECISIONS, MOST_IMITATED = 1_000_000, 0.1  # the second is a share of the games
IMITATED_CHANCE = 0.85  # the rest is spread over all moves, so that there is something left to explore
# Points tell a near miss from a rout, and so speed the learning of how to win. But they also teach a player who is
# behind to lose by little, where it should take a risk. So their weight falls, to nothing at this share of a training.
POINTS_UNTIL = 0.6

LEVELS, MOVE_LEVELS = 64, 512  # at most: for a number, and for a move's own number, which is mostly a name
LEAST_SET = 2**7  # a field that gets so high may well be a set of bits; its player gets it both ways
OUTLIERS = 0.0002
MOST_RULE_INPUTS = 64


class Schedule(NamedTuple):
    """The hyperparameters. Each pair runs from the start to the end of a training."""

    line_ups: int  # in a batch
    kept: float  # the share of the decisions that are learned from
    learning_rate: tuple[float, float]
    ent_coef: tuple[float, float]  # the coefficients are in standard deviations of the advantage
    barrier_coef: tuple[float, float]
    kl_coef: float = 0.0
    ema_rate: float = 0.005  # the share of its way to the policy that the magnet goes in a step
    league_until: float | None = None  # the share of the training after which the learner plays only itself
    temperature: float = 1.0  # of the finished player
    averaged_from: float | None = None  # the share of the training from which the player is the mean of the magnets
    points: float = 0.5  # the weight of points beside wins, at the start
    gae_lambda: float = 0.8
    reply_share: float = 0.3  # of the tables, those at which the learner meets its reply
    decay: float = 1  # the power of the share of the training that is left, with which the learning rate falls

    def points_at(self, done: float) -> float:
        return self.points * max(1 - done / POINTS_UNTIL, 0)

    def learning_rate_at(self, done: float) -> float:
        first, last = self.learning_rate
        return float(last + (first - last) * max(1 - done, 0) ** self.decay)

    def loss_at(self, done: float, imitates: bool, vf_coefs: tuple[float, float]) -> LossWeights:
        entropy, barrier = (first * (last / first) ** done for first, last in (self.ent_coef, self.barrier_coef))
        return LossWeights(entropy, barrier, self.kl_coef, IMITATED_CHANCE * imitates, vf_coefs)

    def for_fine_tuning(self) -> "Schedule":
        """The schedule for a trained start, whose knowledge large steps and much exploring would undo."""
        middle = self.loss_at(0.6, False, (0, 0))
        return self._replace(
            learning_rate=(self.learning_rate_at(0.6), self.learning_rate[1]),
            ent_coef=(middle.ent_coef, self.ent_coef[1]),
            barrier_coef=(middle.barrier_coef, self.barrier_coef[1]),
            points=self.points_at(0.3),
        )


BEST_REPLY = Schedule(10, 0.4, (4e-3, 1e-4), (0.04, 0.003), (0.003, 0.0003), temperature=0.25)
LEAGUE = Schedule(8, 0.5, (4e-3, 5e-5), (0.05, 0.01), (0.01, 0.002), kl_coef=0.15, temperature=0.5)
# Self-play circles round an equilibrium unless the magnet damps it, and then loses the moves that it will need again
# unless the barrier keeps them. Small batches shorten the delay between playing and learning, which also feeds circles.
# Small circles remain, and the mean of many lies near their centre, if the steps are by then so small that the weights
# do not wander: the mean of two distant networks may play like neither.
EQUILIBRIUM = Schedule(
    2, 1.0, (1e-3, 1e-4), (0.04, 0.015), (0.025, 0.01), kl_coef=0.3, league_until=0.02, averaged_from=0.4, decay=3
)


@dataclass(frozen=True)
class TrainingConfig:
    """All that a training is given.

    It starts from `network`, at random if that has no weights, and first imitates any `teacher`. `decisions` is roughly
    how many one seat makes in a game, and `budget` is the most that the learner makes in all, unless a number of
    `games` takes its place. `temperature` is the finished player's: in training it plays at 1.
    """

    league: League
    network: Network
    teacher: Policy | None
    rewards: Rewards
    schedule: Schedule
    decisions: float
    budget: float
    games: int | None
    seed: tuple[int, int]
    temperature: float
    stops_early: bool  # when the player has stopped improving

    @property
    def batch_size(self) -> float:
        """The learner's decisions in a batch. A small budget has smaller ones, so that it has enough."""
        return min(self.schedule.line_ups * LINE_UP_DECISIONS, self.budget / FEWEST_BATCHES)

    @property
    def kept(self) -> float:
        """The share of the decisions that are learned from, which is larger where there are few."""
        return min(self.schedule.kept * self.schedule.line_ups * LINE_UP_DECISIONS / self.batch_size, 1)

    @property
    def minibatch_size(self) -> float:
        return max(self.kept * self.batch_size / MINIBATCHES, SMALLEST_MINIBATCH)

    @property
    def imitated(self) -> float:
        """The share of the training in which the teacher is imitated."""
        return min(IMITATED_DECISIONS / self.budget, MOST_IMITATED) if self.teacher else 0

    def games_at(self, line_up: LineUp, decisions: float) -> int:
        """The games for a line-up, so that all give about equal decisions, where a seat makes so many in a game."""
        return max(round(self.batch_size / self.schedule.line_ups / decisions / line_up.seats.count(LEARNER)), 1)


def _survey(binding: NetworkBinding, league: League, recipe: Recipe) -> Iterator[tuple[TrajectoryRecorder, Outcomes]]:
    """The scripted strategies, the fields and the start play each other, and one seat of each table is watched."""
    game, rng = league.game, np.random.default_rng(recipe.seed)
    scripted = [scripted_policy(strategy, {}) for strategy in league.scripted]
    policies = [*scripted, *league.fields, *filter(None, [recipe.start])]
    blank = binding.program(blank_network(()))
    order = np.resize(rng.permutation(len(league.rules)), UNCOMPILED_TABLES if game.uncompiled else SURVEY_TABLES)
    by_count = {rules.players: rules for rules in league.rules}  # no player count may be missed
    for rules in [*by_count.values(), *(league.rules[place] for place in order.tolist())]:
        picks = rng.integers(len(policies), size=1 if rng.random() < 0.5 else rules.players)
        seats = [policies[pick] for pick in np.resize(picks, rules.players)]
        watched = int(rng.integers(rules.players))
        programs = [under_rules(seat, rules).program(game) for seat in seats]
        recording, seed = TrajectoryRecorder(binding, blank, programs[watched], raw=True), int(rng.integers(2**62))
        programs[watched] = recording.program
        for tries in range(MOST_TRIES):
            recording.rewind()
            outcomes = recorded(LineUp(rules, list(seats)), programs, [recording], seed, 2 * 3**tries)
            if len(recording.decisions) >= SURVEY_DECISIONS:
                break
        yield recording, outcomes


def configure(recipe: Recipe) -> TrainingConfig:
    """The settings for a recipe. A start that is a learned player is fine-tuned, and any other is first imitated."""
    game, start = recipe.game, recipe.start
    if game.uncompiled and not recipe.games:
        message = tr(
            "{game} runs uncompiled, so the usual training would take days. Make it compile (montecard check says what "
            "stops that), seat players that need no training with -p random, or give a small budget: "
            "learn --games 2000, or learned(games=300)",
            game=game.name,
        )
        raise InputError(message, "games", code="not_compiled")
    league = League(game, recipe.rule_sets, recipe.fields, len(actions_in(game)))
    known = None
    if isinstance(start, Trained | ToTrain):
        known = start.file.twins[recipe.twin if start.file.twin else 0].network
    sources = tuple(dict.fromkeys([*(known.sources if known else ()), *usual_sources(game)]))
    binding = NetworkBinding(game, blank_network(sources))
    recordings, outcomes = zip(*_survey(binding, league, recipe), strict=True)
    inputs = choose_inputs(binding.encoder, recordings, recipe.rule_sets)
    observation = observation_of(game)
    if observation and not recipe.fields:
        inputs[VIEW] = tuple(each for each in inputs[VIEW] if each.name not in observation.cheap_talk)
    if start is None and observation and observation.teacher:
        start = scripted_policy(strategies_of(game)[observation.teacher], {})
    rewards = Rewards.fitted(recipe.metric, outcomes)
    rates = [len(recording.decisions) / len(each.rows) for recording, each in zip(recordings, outcomes, strict=True)]
    decisions = max(float(np.median(rates)), 1.0)
    totals = {total for each in outcomes for total in each.scores.sum(axis=1)}
    is_zero_sum = league.has_reply and (rewards.metric == "win_rate" or len(totals) == 1)
    is_duel = is_zero_sum and all(rules.players == 2 for rules in league.rules)
    schedule = BEST_REPLY if recipe.fields else EQUILIBRIUM if is_duel else LEAGUE
    games = recipe.games or (None if any(rates) else 1)  # one will do where nobody ever has a choice
    usual = recipe.effort * USUAL_DECISIONS * decisions / (decisions + 2) / (1 if recipe.fields else 1.3)
    budget = games * decisions if games else usual
    if known or budget < FEWEST_TO_WANDER:  # fine-tuning takes small steps anyway
        schedule = schedule._replace(decay=1)
    return TrainingConfig(
        league,
        widened(known, sources, inputs) if known else Network(sources, inputs, {}),
        None if known else start,
        rewards,
        schedule.for_fine_tuning() if known else schedule,
        decisions,
        budget,
        games,
        (recipe.seed, recipe.twin),
        observation.temperature if observation and not recipe.fields else schedule.temperature,
        not (games or schedule.averaged_from),  # nearness to an equilibrium shows in no match
    )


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
    """A network's inputs, from raw recordings and the rules. A value that is constant or repeats another has none."""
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
                usual = before.low + before.usual * before.step
                values = np.where(levels == each.usual, usual, each.low + levels * each.step)
                picked += (start + np.clip((values - before.low) // before.step, 0, before.levels - 1)).tolist()
    tables = {name: np.pad(network.weights[name], ((0, 1), (0, 0)))[picked] for name, picked in picks.items()}
    return Network(sources, inputs, {**network.weights, **tables})
