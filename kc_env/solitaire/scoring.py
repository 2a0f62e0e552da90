"""How a finished solitaire counts, under the names of `cross.scoring`. It has no matches."""

from kc_env.kernels.jit import Struct, kernel
from kc_env.solitaire.rules import reward

__all__ = ["carry_scores", "clear_scores", "goes_on", "reward", "winners"]


@kernel
def winners(state: Struct) -> int:
    return int(state["winners"])


@kernel
def goes_on(state: Struct) -> bool:
    return False


@kernel
def clear_scores(state: Struct) -> None:
    """It keeps none."""


carry_scores = clear_scores
