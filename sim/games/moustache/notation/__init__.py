"""How players speak and write of Moustache."""

from montecard.sim.notation import Notation

NOTATION = Notation(
    options={
        "play": ("wins", ("play a card that loses the trick", "play a card that wins the trick so far")),
        "pass": ("stars", "pass a card whose stars are {}"),
        "reserve": ("stars", "reserve a card whose stars are {}"),
        "snatch": ("stars", "snatch a card whose stars are {}"),
    },
)
