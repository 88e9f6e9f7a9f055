"""Go da Cheese's strategies."""

from pathlib import Path

from montecard.strategies.games.cheese.casual import CASUAL
from montecard.strategies.games.cheese.expert import EXPERT

STRATEGIES = (CASUAL, EXPERT)
MASTER = Path(__file__).with_name("masters")
