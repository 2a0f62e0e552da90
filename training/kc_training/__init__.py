"""Training: masked PPO with self-play, run from recipes. Importing this imports torch."""

from kc_training.exploitation import Exploitation, exploit
from kc_training.recipe import Recipe
from kc_training.sweeps.results import Sweep
from kc_training.sweeps.sweeping import sweep
from kc_training.training import Training, train

__all__ = ["Exploitation", "Recipe", "Sweep", "Training", "exploit", "sweep", "train"]
