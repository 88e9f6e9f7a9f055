"""MyRummy 111's strategies."""

from pathlib import Path

from montecard.strategies.games.rummy111.casual import CASUAL
from montecard.strategies.games.rummy111.expert import EXPERT
from montecard.strategies.games.rummy111.reference import BANDS

STRATEGIES = (BANDS, CASUAL, EXPERT)
MASTER = Path(__file__).with_name("masters")
