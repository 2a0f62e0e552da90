"""Kings in the Corner: the cross game and the solitaire, as games and as environments.

Importing this package registers `KingsCorner-v0`, `KingsCornerMatch-v0` and
`KingsCornerSolitaire-v0` with Gymnasium.
"""

from kc_env.batch.memory import MemoryAgent
from kc_env.core.agent import Agent, BatchAgent
from kc_env.core.errors import (
    AgentError,
    FormatError,
    IllegalMoveError,
    KingsCornerError,
    NotationError,
    OptionError,
)
from kc_env.core.histories import Events, Histories
from kc_env.core.mixed import MixedAgent
from kc_env.core.pickles import forward as _forward
from kc_env.core.position import Outcome
from kc_env.core.record import Record
from kc_env.cross.game import CrossGame
from kc_env.cross.match import Match
from kc_env.cross.moves import CrossMove
from kc_env.cross.view import CrossView
from kc_env.encodings.encoding import Encoding
from kc_env.encodings.sampling import sample_actions
from kc_env.envs import register as _register
from kc_env.parsing import parse_position
from kc_env.solitaire.game import SolitaireGame
from kc_env.solitaire.moves import SolitaireMove
from kc_env.solitaire.view import SolitaireView

__all__ = [
    "Agent",
    "AgentError",
    "BatchAgent",
    "CrossGame",
    "CrossMove",
    "CrossView",
    "Encoding",
    "Events",
    "FormatError",
    "Histories",
    "IllegalMoveError",
    "KingsCornerError",
    "Match",
    "MemoryAgent",
    "MixedAgent",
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

# The modules that stored pickles name.
_forward("kc_env.agent", "kc_env.core.agent", "kc_env.batch.players")
_forward("kc_env.encoding", "kc_env.encodings.encoding")
_forward("kc_env.errors", "kc_env.core.errors")
_forward("kc_env.position", "kc_env.core.position")
_forward("kc_env.record", "kc_env.core.record")
