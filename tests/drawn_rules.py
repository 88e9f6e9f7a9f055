"""Hypothesis strategies for any game's player counts and options."""

from hypothesis import strategies as st

from montecard.sim.model.options import Choice, Figures, Handicap, Names, Switch, Whole


def values_of(option, players):
    if isinstance(option, Switch):
        return st.booleans()
    if isinstance(option, Choice):
        return st.sampled_from(option.choices)
    if isinstance(option, Names):
        return st.lists(st.sampled_from(option.choices), max_size=option.most, unique=True)
    number = st.integers(option.low, option.high)
    if isinstance(option, Whole):
        usual = option.default_for(players)
        near = st.integers(option.low, min(option.high, 2 * usual + 2))
        return st.one_of(near, number, st.sampled_from([option.low, option.high]))
    if isinstance(option, Handicap):
        return st.lists(number, min_size=players, max_size=players)
    assert isinstance(option, Figures)
    return st.sampled_from(option.lengths).flatmap(lambda length: st.lists(number, min_size=length, max_size=length))


@st.composite
def tables_of(draw, game):
    """A player count and options, each within its range. Together they may still be refused."""
    players = draw(st.sampled_from(game.players))
    switches = [option for option in game.options if isinstance(option, Switch | Choice | Names)]
    others = [option for option in game.options if option not in switches]
    changed = [option for option in switches if draw(st.booleans())]
    changed += draw(st.lists(st.sampled_from(others), max_size=4, unique_by=lambda option: option.name))
    return players, {option.name: draw(values_of(option, players)) for option in changed}
