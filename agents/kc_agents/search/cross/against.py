"""The search's chances, which are for a table of experts, turned into those against others."""

import numpy as np

from kc_agents.policy.guide import Guide
from kc_agents.search.appraisal import clip_estimates
from kc_agents.search.cross.calibration import edge, log_odds, shift
from kc_agents.search.cross.ending import is_ending
from kc_agents.search.cross.lines import Lines
from kc_agents.search.cross.opponents import Opponents
from kc_agents.search.cross.race import play_on
from kc_env.kernels.jit import Array

_PLAYOUTS_PER_COUNT = 8
_ENDING_PLAYOUTS = 16  # of each line, since other agents than the policy may play by chance


def against(
    policy: Guide,
    views: Array,
    clues: Array,
    lines: Lines,
    chances: Array,
    count: int,
    opponents: Opponents,
) -> Array:
    """Each line's chance against `opponents`, for views of which all or none are endings."""
    is_open, found = ~lines.ends_game, chances.copy()

    def wins(wanted: Array, playouts: int) -> Array:
        """In deals that the race did not see, since its leader was lucky in those that it saw."""
        deals = range(count, count + playouts)
        each = play_on(policy, views, clues, lines, wanted, deals, 1, opponents)
        total: Array = each.sum(axis=1)
        return total

    if not is_open.any():
        return found
    if is_ending(views)[0]:
        # The expert can always play on as its policy would, so what that wins is a floor.
        if opponents.experts < 1:
            playouts = _ENDING_PLAYOUTS if opponents.agents else 1
            floors = wins(np.flatnonzero(is_open), playouts) / playouts
            found[is_open] = np.maximum(chances[is_open], floors)
    else:
        gains = (1 - opponents.experts) * edge(views)
        if opponents.agents:
            anchors = lines.choices.best(np.where(is_open, chances, -1))
            has_one, playouts = is_open[anchors], _PLAYOUTS_PER_COUNT * count
            anchors, playouts = anchors[has_one], min(playouts, opponents.playouts)
            # The search's chance counts as one more game, which keeps the mean off 0 and 1.
            means = (wins(anchors, playouts) + chances[anchors]) / (playouts + 1)
            gains[has_one] += log_odds(means) - log_odds(chances[anchors])
        found = shift(chances, gains[lines.choices.owners])
    return np.where(is_open, clip_estimates(found), chances)
