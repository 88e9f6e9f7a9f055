"""The text notation for game records and typed positions of Moustache."""

from montecard.sim.games.moustache.cards import CARD_NAMES
from montecard.sim.games.moustache.notation import position, record
from montecard.sim.language import msg
from montecard.sim.notation import Notation

NOTATION = Notation(
    options={
        "play": ("wins", (msg("play a card that loses the trick"), msg("play a card that wins the trick so far"))),
        "pass": ("stars", msg("pass a card whose stars are {value}")),
        "reserve": ("stars", msg("reserve a card whose stars are {value}")),
        "snatch": ("stars", msg("snatch a card whose stars are {value}")),
    },
    write=record.write,
    verbs=record.VERBS,
    secret_verbs=record.SECRET_VERBS,
    cards=CARD_NAMES,
    reword=record.reword,
    follow=record.follow,
    keys=position.KEYS,
    position=position.position,
)
