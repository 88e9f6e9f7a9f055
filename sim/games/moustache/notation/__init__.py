"""How players speak and write of Moustache."""

from montecard.sim.games.moustache.notation import position, record
from montecard.sim.notation import Notation

NOTATION = Notation(
    options={
        "play": ("wins", ("play a card that loses the trick", "play a card that wins the trick so far")),
        "pass": ("stars", "pass a card whose stars are {}"),
        "reserve": ("stars", "reserve a card whose stars are {}"),
        "snatch": ("stars", "snatch a card whose stars are {}"),
    },
    write=record.write,
    verbs=record.VERBS,
    secret_verbs=record.SECRET_VERBS,
    follow=record.follow,
    keys=position.KEYS,
    position=position.position,
)
