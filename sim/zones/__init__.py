"""Games whose state says where the cards lie and who sees them, and all that follows from that.

It is a layer over the game contract. `fields` is what a designer declares, and `layout` makes the state and the view of
it. `moving` moves cards, and notes in each seat's history what that seat saw. `playing` puts the kernels together.
`solving` finds a world that fits a history, and `positions` and `records` read and write what people type.
"""
