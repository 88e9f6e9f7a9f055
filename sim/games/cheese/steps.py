"""What a house rule can name in Go da Cheese. These names are public, as `steps("cheese")`."""

from montecard.sim.games.cheese.cards import CAT, DOG, FAT_MOUSE, KING_MOUSE, MARKED_CAT, MARKED_MOUSE, MOUSE

__all__ = ["CAT", "DOG", "FAT_MOUSE", "KING_MOUSE", "MARKED_CAT", "MARKED_MOUSE", "MOUSE"]
