"""How players speak and write of MyRummy 111."""

from montecard.sim.games.rummy111.notation import position, record
from montecard.sim.notation import Notation

NOTATION = Notation(
    options={
        "take": ("face_up", ("take a face-down card", "take a face-up card")),
        "place": ("placing", ("add it at the left", "add it at the right", "replace a card")),
    },
    write=record.write,
    verbs=record.VERBS,
    secret_verbs=record.SECRET_VERBS,
    follow=record.follow,
    keys=position.KEYS,
    position=position.position,
)
