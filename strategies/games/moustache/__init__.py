"""Moustache's strategies."""

from pathlib import Path

from montecard.strategies.games.moustache.casual import CASUAL
from montecard.strategies.games.moustache.expert import EXPERT

STRATEGIES = (CASUAL, EXPERT)
MASTER = Path(__file__).with_name("masters")
