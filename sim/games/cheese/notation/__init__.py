"""How players speak and write of Go da Cheese."""

from montecard.sim.games.cheese.notation import position, record
from montecard.sim.notation import Notation

NOTATION = Notation(
    options={
        "pick": ("cheese", "start at a cheese for {}"),
        "lay": ("card", ("lay a mouse", "lay a fat mouse", "lay the king mouse", "lay a cat", "lay a dog")),
    },
    write=record.write,
    verbs=record.VERBS,
    secret_verbs=record.SECRET_VERBS,
    follow=record.follow,
    keys=position.KEYS,
    position=position.position,
)
