"""A working, commented study file to start from."""

import json

from montecard.sim.language import msg, tr
from montecard.sim.model.game import Game
from montecard.sim.parsing.values import command_text
from montecard.strategies.built_in import strategies_of
from montecard.strategies.crowd.person import CROWD
from montecard.strategies.learned.policy import MASTER
from montecard.strategies.spec import strategy_names

_STUDY = msg("""\
# A study: many questions, one report. Try it, change it, and try it again:
#
#   montecard study {file} --quick
#   montecard study {file} --out out/my-study
#
# Text goes in quotes and lists in [brackets]. A key belongs to the nearest heading above it.

title = {title}
notes = "Say here what you wanted to know."
seed = 1

# Every entry shares these, unless it has its own.
game = {game}
players = {players}
games = 20_000
# rules = {{ NAME = VALUE }}    # "montecard games GAME" lists them

# An entry is a [[run]], [[events]], [[claim]], [[tournament]], [[sweep]], [[tune]] or [[exploit]].
# Its keys are the options of the command of that name. The command's -p is "strategies".
[[run]]
title = "Does the seat matter?"
strategies = ["{usual}"]

# A question holds several entries. Its verdict is worked out from those of its claims.
[[question]]
id = "Q1"
title = "It pays to play like {best}."

[[question.claim]]
title = "One player who does, in place of playing like {rival}"
strategy = "{best}"    # advice goes after "but", as in "{best} but ACTION when CONDITION"
beats = "{rival}"
against = {fields}    # "crowd" is a table of people of all sorts
# margin = 0.02    # the smallest gain that matters; without this line, a twenty-fifth of the fair share
# also_with = [{{ NAME = VALUE }}]    # says whether the verdict holds under other rules

[[question.sweep]]
title = "Its win rate, by the number of players"
strategies = ["{best}", "{rival}"]
players = "{fewest}:{most}"
measures = "win_rate"
""")


def study_template(game: Game, game_name: str, file: str) -> str:
    """The text of a new study. `game_name` names the game from the study's folder.

    A game with no master gets its two strongest strategies, which it lists last, since `learned` takes long to train.
    """
    names = [CROWD, MASTER] if MASTER in strategy_names(game) else list(strategies_of(game))[-2:]
    return tr(
        _STUDY,
        file=command_text(" ".join(file.splitlines())),
        title=json.dumps(tr("My study of {game}", game=tr(game.title)), ensure_ascii=False),
        game=json.dumps(game_name, ensure_ascii=False),
        players=game.usual_players,
        fewest=game.players[0],
        most=game.players[-1],
        best=names[-1],
        rival=names[0],
        usual=CROWD if CROWD in names else names[-1],
        fields=json.dumps(names, ensure_ascii=False),
    )
