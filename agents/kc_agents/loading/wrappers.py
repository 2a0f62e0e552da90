"""Finding out which wrappers a zip's model was trained under.

A zip holds no wrappers, but it does hold the last observations that its model saw and the bounds
of their space. Those show whether it was trained on the environment's own observations.
"""

import base64
import warnings
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from kc_agents.loading.inert import Inert, numbers, read_pickle
from kc_env.core import files
from kc_env.core.errors import AgentError, one_line, printable
from kc_env.envs.observer import MASK_KEYS
from kc_env.kernels.jit import Array

MAX_STATISTICS_BYTES = 512_000_000  # VecNormalize saves its last observations too
_OWN_AGENT = "write an agent that applies the same wrappers, and name it as file.py:Class"


@dataclass(frozen=True, eq=False)
class Normalization:
    """What a `VecNormalize` does to observations, once it has stopped learning."""

    mean: Array
    deviation: Array
    clip: float

    def __call__(self, observations: Array) -> Array:
        scaled: Array = np.clip((observations - self.mean) / self.deviation, -self.clip, self.clip)
        return scaled.astype(np.float32)


def normalization_for(
    data: Mapping[str, Any], high: Array, statistics: Path | None, path: Path
) -> Normalization | None:
    """What the model needs done to its observations, whose greatest values are `high`.

    `data` is the JSON in the zip at `path`.
    """
    seen = _last_observations(data)
    is_plain = seen is not None and _could_come_from(high, seen)
    was_normalized = data.get("_last_original_obs") is not None
    if statistics is not None:
        normalization = _read_statistics(statistics, high)
        if normalization and is_plain:
            raise AgentError(f"it was trained on plain observations, so leave out {statistics}")
        if normalization is None and seen is not None and not is_plain:
            raise AgentError(f"its observations were changed, but not by {statistics}")
        return normalization
    if was_normalized and not is_plain:
        raise AgentError(
            "it was trained under VecNormalize, and needs the statistics that "
            f"VecNormalize.save writes: name it as {path}:normalize=vecnormalize.pkl"
        )
    if seen is not None and not is_plain:
        raise AgentError(f"it was trained on observations that a wrapper had changed: {_OWN_AGENT}")
    if (bounds := bounds_of(data)) is None:
        warnings.warn(
            f"the bounds of the observations in {printable(str(path))} cannot be read. "
            f"If it was trained under a wrapper, {_OWN_AGENT}",
            stacklevel=2,
        )
    elif not _has_same_values(bounds, high, is_plain):
        raise AgentError(f"a wrapper had changed the bounds of its observations: {_OWN_AGENT}")
    return None


def bounds_of(data: Mapping[str, Any]) -> tuple[Array, Array] | None:
    """The lowest and highest observations of the model's space, unless they cannot be read."""
    with suppress(Exception):
        space = _field(data, "observation_space").state
        if "spaces" in space:
            space = _observations(space["spaces"]).state
        return numbers(space["low"]).ravel(), numbers(space["high"]).ravel()
    return None


def _has_same_values(bounds: tuple[Array, Array], high: Array, is_plain: bool) -> bool:
    """Wider bounds are harmless if the observations are known to be the environment's own."""
    if bounds[1].shape != high.shape:
        return False
    if is_plain:
        return bool((bounds[0] <= 0).all() and (bounds[1] >= high).all())
    return not bounds[0].any() and np.array_equal(bounds[1], high)


def _last_observations(data: Mapping[str, Any]) -> Array | None:
    with suppress(Exception):  # a model that has not been trained has none
        return numbers(_observations(_field(data, "_last_obs")))
    return None


def _field(data: Mapping[str, Any], key: str) -> Any:
    """One of the fields that Stable-Baselines3 stores as a pickle."""
    return read_pickle(base64.b64decode(data[key][":serialized:"]))


def _observations(parts: Any) -> Any:
    """Of a dict of observations or of spaces, the one that is not the mask."""
    if isinstance(parts, dict) and len(parts):
        return next(part for key, part in parts.items() if key not in MASK_KEYS)
    return parts


def _could_come_from(high: Array, observations: Array) -> bool:
    in_range = (observations >= 0) & (observations <= high)
    return bool((in_range & (observations == np.rint(observations))).all())


def _read_statistics(path: Path, high: Array) -> Normalization | None:
    """None if the `VecNormalize` that saved them scaled only the rewards."""
    with files.reading(path) as file:
        pickled = file.read(MAX_STATISTICS_BYTES)
    try:
        saved = read_pickle(pickled).state
        if not saved["norm_obs"]:
            return None
        moments, epsilon, clip = saved["obs_rms"], saved["epsilon"], saved["clip_obs"]
        if not isinstance(moments, Inert):
            raise AgentError(f"{path} normalizes a Dict of observations: {_OWN_AGENT}")
        mean, variance = numbers(moments.state["mean"]), numbers(moments.state["var"])
        variance, limit = variance + numbers(epsilon), float(numbers(clip))
    except AgentError:
        raise
    except Exception as error:  # a damaged pickle may raise anything
        raise AgentError(
            f"{path} is cut short or was not saved by VecNormalize ({one_line(error)})"
        ) from None
    if not mean.shape == variance.shape == (high.size,):
        raise AgentError(f"{path} is for {mean.size} inputs, and the model has {high.size}")
    if not (np.isfinite(mean + variance).all() and variance.min() > 0 and limit > 0):
        raise AgentError(f"the statistics in {path} are not finite, or a variance is not above 0")
    return Normalization(mean, np.sqrt(variance), limit)
