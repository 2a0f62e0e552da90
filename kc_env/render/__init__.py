"""Pictures of both games. Nothing else in `kc_env` imports this package until it has to draw."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from kc_env.core.errors import OptionError, brief
from kc_env.core.position import View
from kc_env.cross.view import CrossView
from kc_env.render import cross, solitaire
from kc_env.solitaire.view import SolitaireView

__all__ = ["draw"]


def draw(view: View[Any], *, caption: str | None = None) -> NDArray[np.uint8]:
    """A view as an RGB array of shape (height, width, 3), always of one size for each game.

    `caption` replaces the heading, which says whose move it is or how the game ended.
    """
    if isinstance(view, CrossView):
        table = cross.draw(view, caption)
    elif isinstance(view, SolitaireView):
        table = solitaire.draw(view, caption)
    else:
        raise OptionError(f"draw needs a view, such as game.view(), not {brief(view)}")
    return np.array(table.image)
