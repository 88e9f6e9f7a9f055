"""How players speak and write of Spicy."""

from montecard.sim.games.spicy.notation import position, record
from montecard.sim.notation import Notation

NOTATION = Notation(
    options={
        "play": ("truth", ("play a plain lie", "play a half-true card", "play a true card")),
        "challenge": ("trait", ("challenge the spice", "challenge the number", "challenge the copy")),
        "copy": ("truth", ("copy with a plain lie", "copy with a half-true card", "copy with a true card")),
        "decline": ("", ("let it go",)),
    },
    write=record.write,
    verbs=record.VERBS,
    secret_verbs=record.SECRET_VERBS,
    follow=record.follow,
    keys=position.KEYS,
    position=position.position,
)
