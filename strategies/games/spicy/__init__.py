"""Spicy's strategies."""

from pathlib import Path

from montecard.strategies.games.spicy.casual import CASUAL
from montecard.strategies.games.spicy.expert import EXPERT
from montecard.strategies.games.spicy.reference import HONEST, THRESHOLD

STRATEGIES = (HONEST, THRESHOLD, CASUAL, EXPERT)
MASTER = Path(__file__).with_name("masters")
