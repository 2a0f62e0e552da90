"""Kings in the Corner: the cross game and the solitaire, as games and as environments.

Importing this package registers `KingsCorner-v0` and `KingsCornerSolitaire-v0` with Gymnasium.
"""

from kc_env.agent import Agent, BatchAgent
from kc_env.cross.game import CrossGame
from kc_env.cross.moves import CrossMove
from kc_env.cross.view import CrossView
from kc_env.encoding import Encoding
from kc_env.envs import register as _register
from kc_env.errors import (
    AgentError,
    FormatError,
    IllegalMoveError,
    KingsCornerError,
    NotationError,
    OptionError,
)
from kc_env.position import Outcome
from kc_env.record import Record
from kc_env.sampling import sample_actions
from kc_env.solitaire.game import SolitaireGame
from kc_env.solitaire.moves import SolitaireMove
from kc_env.solitaire.view import SolitaireView
from kc_env.typed import parse_position

__all__ = [
    "Agent",
    "AgentError",
    "BatchAgent",
    "CrossGame",
    "CrossMove",
    "CrossView",
    "Encoding",
    "FormatError",
    "IllegalMoveError",
    "KingsCornerError",
    "NotationError",
    "OptionError",
    "Outcome",
    "Record",
    "SolitaireGame",
    "SolitaireMove",
    "SolitaireView",
    "parse_position",
    "sample_actions",
]

_register()
