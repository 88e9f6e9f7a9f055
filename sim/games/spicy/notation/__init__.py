"""The text notation for game records and typed positions of Spicy."""

from montecard.sim.games.spicy.cards import CARD_NAMES
from montecard.sim.games.spicy.notation import position, record
from montecard.sim.language import msg
from montecard.sim.notation import Notation

NOTATION = Notation(
    options={
        "play": ("truth", (msg("play a plain lie"), msg("play a half-true card"), msg("play a true card"))),
        "challenge": ("trait", (msg("challenge the spice"), msg("challenge the number"), msg("challenge the copy"))),
        "copy": (
            "truth",
            (msg("copy with a plain lie"), msg("copy with a half-true card"), msg("copy with a true card")),
        ),
        "decline": ("", (msg("let it go"),)),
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
