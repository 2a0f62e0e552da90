"""Training: masked PPO with self-play, run from recipes. Importing this imports torch."""

from kc_training.recipes.recipe import Recipe
from kc_training.runs.exploitation import Exploitation, exploit
from kc_training.runs.training import Training, train
from kc_training.sweeps.results import Sweep
from kc_training.sweeps.sweeping import sweep

__all__ = ["Exploitation", "Recipe", "Sweep", "Training", "exploit", "sweep", "train"]
