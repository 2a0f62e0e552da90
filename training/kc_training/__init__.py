"""Training: masked PPO with self-play, run from recipes. Importing this imports torch."""

from kc_training.exploitation import Exploitation, exploit
from kc_training.recipe import Recipe
from kc_training.training import Training, train

__all__ = ["Exploitation", "Recipe", "Training", "exploit", "train"]
