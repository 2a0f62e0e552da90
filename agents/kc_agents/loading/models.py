"""The agents that a MaskablePPO zip becomes."""

from collections.abc import Callable
from typing import Any

import numpy as np

from kc_agents.loading.wrappers import Normalization
from kc_env.catalog import spec
from kc_env.core.agent import BatchAgent
from kc_env.core.arrays import valid_batch
from kc_env.core.errors import AgentError
from kc_env.core.histories import Histories
from kc_env.core.position import View
from kc_env.cross.totals import TARGET
from kc_env.encodings.encoding import Encoding
from kc_env.envs.observer import MASK_KEYS
from kc_env.kernels.jit import Array


def _gelu(x: Array) -> Any:
    from scipy.special import ndtr

    return x * ndtr(x)


def _sigmoid(x: Array) -> Any:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


ACTIVATIONS: dict[str, Callable[[Array], Any]] = {
    "Tanh": np.tanh,
    "ReLU": lambda x: np.maximum(x, 0),
    "LeakyReLU": lambda x: np.maximum(x, 0.01 * x),
    "ELU": lambda x: np.where(x > 0, x, np.expm1(np.minimum(x, 0))),
    "GELU": _gelu,
    "SiLU": lambda x: x * _sigmoid(x),
    "Sigmoid": _sigmoid,
}


class ModelAgent(BatchAgent):
    """A model that plays its most likely legal action."""

    history = 0
    """How many past moves its observations hold."""
    normalization: Normalization | None = None

    def __init__(self, name: str, encoding: Encoding, history: int) -> None:
        self.name, self.game, self.encoding, self.history = name, encoding.game, encoding, history

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        views, _ = valid_batch(self.game, views, seeds)
        return self._best_moves(views) if len(views) else np.empty(0, np.int64)

    def choose_with_history(self, histories: Histories, seeds: Array) -> Array:
        valid_batch(self.game, histories.views, seeds)
        return self._best_moves(histories) if len(histories) else np.empty(0, np.int64)

    @property
    def reads_history(self) -> bool:
        return self.history > 0

    def move_logits(self, views: Array | Histories | View[Any]) -> Array:
        """A row for each view, with a column for each move code, and -inf if it has no action."""
        views = Histories.of([views]) if isinstance(views, View) else views
        array, observations, masks = self._inputs(views)
        logits, (owners, actions) = self._action_logits(observations, masks), np.nonzero(masks)
        table = np.full((len(array), spec(self.game).kernels.MOVES), -np.inf)
        table[owners, self.encoding.decode(array[owners], actions)] = logits[owners, actions]
        return table

    def _best_moves(self, views: Array | Histories) -> Array:
        array, observations, masks = self._inputs(views)
        return self.encoding.decode(array, self._best_actions(observations, masks))

    def _inputs(self, views: Array | Histories) -> tuple[Array, Array, Array]:
        """The views as an array, and their observations and masks."""
        array = views.views if isinstance(views, Histories) else views
        if self.encoding.match:  # it has never seen a single game, so show it a match's first
            array = array.copy()
            array["target"][array["target"] == 0] = TARGET
        observations, masks = self.encoding.observe(array)
        if self.history:
            if not isinstance(views, Histories):
                raise AgentError(
                    f"{self.name} was trained with history={self.history}, which an array of views "
                    "lacks: call choose(view)"
                )
            past = [self.encoding.observe_history(view, self.history) for view in views]
            observations = np.hstack([observations, np.array(past)])
        if self.normalization:
            observations = self.normalization(observations)
        return array, observations, masks

    def _best_actions(self, observations: Array, masks: Array) -> Array:
        logits = self._action_logits(observations, masks)
        actions: Array = np.where(masks, logits, -np.inf).argmax(1)
        return actions

    def _action_logits(self, observations: Array, masks: Array) -> Array:
        raise NotImplementedError


class StockAgent(ModelAgent):
    """The actor of a stock MlpPolicy, on NumPy."""

    _is_quick = True

    def __init__(
        self,
        name: str,
        encoding: Encoding,
        history: int,
        layers: list[tuple[Array, Array]],
        activation: str,
    ) -> None:
        super().__init__(name, encoding, history)
        self._layers, self._activation = layers, activation

    def logits(self, observations: Array) -> Array:
        x = observations.astype(np.float32)
        for weight, bias in self._layers[:-1]:
            x = ACTIVATIONS[self._activation](x @ weight.T + bias)
        weight, bias = self._layers[-1]
        logits: Array = x @ weight.T + bias
        return logits

    def _action_logits(self, observations: Array, masks: Array) -> Array:
        with np.errstate(over="ignore", invalid="ignore"):
            logits = self.logits(observations)
        if not np.isfinite(logits).all():
            raise AgentError(f"the weights of {self.name} are so large that its sums overflow")
        return logits


class TrustedAgent(ModelAgent):
    """A custom policy, rebuilt by the code in its zip and run by torch."""

    def __init__(self, name: str, encoding: Encoding, history: int, policy: Any) -> None:
        super().__init__(name, encoding, history)
        self._policy = policy

    def _best_actions(self, observations: Array, masks: Array) -> Array:
        inputs = self._keyed(observations, masks)
        return np.asarray(self._policy.predict(inputs, deterministic=True, action_masks=masks)[0])

    def _action_logits(self, observations: Array, masks: Array) -> Array:
        self._policy.set_training_mode(False)
        inputs, _ = self._policy.obs_to_tensor(self._keyed(observations, masks))
        return np.asarray(self._policy.get_distribution(inputs, masks).distribution.logits.detach())

    def _keyed(self, observations: Array, masks: Array) -> Any:
        keys = getattr(self._policy.observation_space, "spaces", ())
        return {key: masks if key in MASK_KEYS else observations for key in keys} or observations
