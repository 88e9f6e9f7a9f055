"""A game's actions and features, by the words that rules use for them."""

import functools

from montecard.sim.model.game import Game
from montecard.sim.model.parts import Action, Feature
from montecard.strategies.text.seats import seat_feature, seat_words
from montecard.strategies.text.tokens import tidy

COMMON_FEATURES = (
    Feature("players", "the number of players", lambda view: view.players),
    Feature("seat", "your seat, counted from 0", lambda view: view.seat),
)


def word_for(name: str) -> str:
    """A game's name for something, as it is written in a rule."""
    return tidy(name).replace(" ", "_").replace("-", "_")


class Features(dict[str, Feature]):
    """A game's features by word. Those about seats, such as `owner.hand`, are not listed but made on lookup."""

    game: Game

    def __missing__(self, word: str) -> Feature:
        return seat_feature(self.game, word)

    def number(self, word: str) -> int:
        """A feature's index among all features, with those about seats last."""
        return list(self).index(word) if word in self else len(self) + list(seat_words(self.game)).index(word)

    def word(self, number: int) -> str:
        return [*self, *seat_words(self.game)][number]


@functools.lru_cache(maxsize=64)
def features_of(game: Game) -> Features:
    """The game's own features and those that every game has."""
    own = {word_for(feature.name): feature for feature in game.features}
    features = Features(own | {feature.name: feature for feature in COMMON_FEATURES if feature.name not in own})
    features.game = game
    return features


@functools.lru_cache(maxsize=64)
def actions_of(game: Game) -> dict[str, Action]:
    """A game's actions, by the words that rules use for them."""
    return {word_for(action.name): action for action in game.actions}


@functools.lru_cache(maxsize=64)
def labels_of(game: Game) -> dict[str, dict[str, int]]:
    """The value of each label, for each feature that has labels."""
    labelled = {word: feature.labels for word, feature in features_of(game).items() if feature.labels}
    return {word: {word_for(label): value for value, label in enumerate(labels)} for word, labels in labelled.items()}
