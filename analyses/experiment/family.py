"""A family: set-ups that differ only in their first player, and so share the play that their games have in common."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from montecard.analyses.experiment.paired_luck import PairedLuck
from montecard.analyses.experiment.setup import BATCH_GAMES, Setup, reads_seating
from montecard.sim.engine.forks import Forked, Forks, shared
from montecard.sim.engine.match import FIRST_REPLAYED, ONE_REPLAYED_IN
from montecard.sim.errors import refusal
from montecard.sim.language import msg
from montecard.sim.model.events import Event
from montecard.sim.model.game import Game
from montecard.sim.model.programs import CompiledPolicy
from montecard.strategies.contract import Policy, PolicyWrapper
from montecard.strategies.text.policy import TextPolicy


def _has_alike_seats(setup: Setup) -> bool:
    """Whether the field is all one strategy, and the rules treat all players the same."""
    handicaps = [setup.rules.handicaps(player) for player in range(len(setup.players))]
    field = [player.policy.identity for player in setup.players[1:]]
    is_even = handicaps.count(handicaps[0]) == len(handicaps) and not reads_seating(setup.game)
    return bool(field) and field.count(field[0]) == len(field) and is_even


def family_of(setup: Setup) -> Hashable | None:
    """A key that set-ups share only if they can be played as one `Family`; None for one that must be played alone."""
    if setup.games_per_block < len(setup.players) and reads_seating(setup.game):
        return None
    field = [player["strategy"] for player in setup.identity["players"][1:]]
    return setup.game, repr({**setup.identity, "players": field}), setup.coverage if setup.adapts else None


@dataclass(frozen=True)
class _Shared(PolicyWrapper):
    """A base that is asked once at each decision, however many strategies of a family are laid over it."""

    base: Policy

    @property
    def identity(self) -> object:
        return self.base.identity

    def over(self, game: Game, base: CompiledPolicy) -> CompiledPolicy:
        return shared(base)


def _beneath_rules(policy: Policy) -> Policy:
    return _beneath_rules(policy.base) if isinstance(policy, TextPolicy | PairedLuck) else policy


def _sharing(policy: Policy, base: Policy) -> Policy:
    if isinstance(policy, TextPolicy | PairedLuck):
        return replace(policy, base=_sharing(policy.base, base))
    return _Shared(policy) if policy.identity == base.identity else policy


@dataclass(frozen=True)
class Family:
    """Set-ups with the same `family_of`. They get the very games that each would play alone."""

    setups: tuple[Setup, ...]

    def _common_base(self) -> Policy | None:
        """The strategy beneath the text rules of the first two entrants, if it is the same, and can be shared.

        Rules ask a base that is `asked_always` before they do anything else, so it plays the same for them all.
        """
        first, *others = (_beneath_rules(setup.policies[0]) for setup in self.setups[:2])
        is_common = any(first.identity == each.identity for each in others) and first.asked_always
        return first if is_common and not first.program(self.setups[0].game).counters else None

    @cached_property
    def _forks(self) -> Forks:
        first, base = self.setups[0], self._common_base()

        def program(setup: Setup, player: int) -> CompiledPolicy:
            return _sharing(setup.policies[player], base).program(setup.game) if base else setup.match.programs[player]

        seats = len(first.players)
        entrants = [program(setup, 0) if setup.games_per_block == seats else None for setup in self.setups]
        field = [program(first, player) for player in range(1, seats)]
        size = base.program(first.game).memory_size if base else None
        return Forks(first.rules, entrants, field, first.seed, _has_alike_seats(first), size)

    def batches(
        self, first_block: int, blocks: int, events: Sequence[Event] = (), leads: bool = False
    ) -> Iterator[list[Forked]]:
        """Each set-up's games of some blocks, in batches of whole blocks. No blocks give one empty batch."""
        games = sum(setup.games_per_block for setup in self.setups)
        step = max(BATCH_GAMES // games // (64 if events else 1), 1)
        for first in range(first_block, first_block + max(blocks, 1), step):
            yield self._play(first, min(step, first_block + blocks - first), events, leads)

    def _play(self, first_block: int, blocks: int, events: Sequence[Event], leads: bool) -> list[Forked]:
        found = self._forks.play(first_block, blocks, events, leads)
        if found is None or not self._can_be_repeated(first_block, found, events, leads):
            for setup in self.setups:  # alone, the one that fails says why
                setup.play(first_block * setup.games_per_block, blocks * setup.games_per_block, events, leads)
            message = msg(
                "a game went otherwise when it was copied, so no figure could be repeated. Look in your own code for "
                "luck that is not from rng or the state's streams, and for anything that is remembered outside memory "
                "or the state"
            )
            raise refusal("faulty_game", message)
        for setup, (outcomes, _) in zip(self.setups, found, strict=True):
            setup.show_watcher(first_block * setup.games_per_block, outcomes)
        return found

    def _can_be_repeated(self, first_block: int, found: list[Forked], events: Sequence[Event], leads: bool) -> bool:
        """Whether some of the games go the same way when played alone, if a user's function takes part."""
        for setup, (outcomes, _) in zip(self.setups, found, strict=True):
            if setup.match.users:
                first = first_block * setup.games_per_block
                count = max(FIRST_REPLAYED - first, len(outcomes.rows) // ONE_REPLAYED_IN)
                rows = outcomes.rows[:count]
                if len(rows) and (setup.play(first, len(rows), events, leads).rows != rows).any():
                    return False
        return True
