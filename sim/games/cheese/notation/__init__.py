"""The text notation for game records and typed positions of Go da Cheese."""

from montecard.sim.games.cheese.notation import position, record
from montecard.sim.language import msg
from montecard.sim.notation import Notation

NOTATION = Notation(
    options={
        "pick": ("cheese", msg("start at a cheese for {value}")),
        "lay": (
            "card",
            (msg("lay a mouse"), msg("lay a fat mouse"), msg("lay the king mouse"), msg("lay a cat"), msg("lay a dog")),
        ),
    },
    write=record.write,
    verbs=record.VERBS,
    secret_verbs=record.SECRET_VERBS,
    cards=record.NAMES,
    reword=record.reword,
    follow=record.follow,
    keys=position.KEYS,
    position=position.position,
)
