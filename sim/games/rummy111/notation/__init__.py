"""The text notation for game records and typed positions of MyRummy 111."""

from montecard.sim.games.rummy111.notation import position, record
from montecard.sim.language import msg
from montecard.sim.notation import Notation

NOTATION = Notation(
    options={
        "take": ("face_up", (msg("take a face-down card"), msg("take a face-up card"))),
        "place": ("placing", (msg("add it at the left"), msg("add it at the right"), msg("replace a card"))),
    },
    write=record.write,
    verbs=record.VERBS,
    secret_verbs=record.SECRET_VERBS,
    cards=(),
    reword=record.reword,
    follow=record.follow,
    keys=position.KEYS,
    position=position.position,
)
