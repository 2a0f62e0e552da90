"""Zips saved by sb3-contrib's MaskablePPO.

The library's own loader unpickles ten fields, so a stranger's zip would run code. A stock
MlpPolicy needs none of them: its settings can be read from the JSON beside the pickles, and its
layers from the shapes of its tensors.
"""

import io
import json
import re
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from kc_agents.loading.code import ImportedAgent, make_importable
from kc_env.catalog import GAMES
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError, brief, one_line
from kc_env.encodings.encoding import Encoding
from kc_env.kernels.jit import Array

MAX_UNPACKED_BYTES = 512_000_000

_STOCK_MODULE = "sb3_contrib.common.maskable.policies"
_HIDDEN_LAYER = re.compile(r"mlp_extractor\.policy_net\.(\d+)\.weight")
_STOCK_TENSOR = re.compile(
    r"(mlp_extractor\.(policy|value)_net\.\d+|action_net|value_net)\.(weight|bias)"
)
_IDLE_SETTINGS = {  # those that do not change how a trained policy chooses
    "net_arch",
    "ortho_init",
    "optimizer_class",
    "optimizer_kwargs",
    "share_features_extractor",
    "normalize_images",
}


def _gelu(x: Array) -> Any:
    from scipy.special import ndtr

    return x * ndtr(x)


def _sigmoid(x: Array) -> Any:
    return 0.5 + 0.5 * np.tanh(0.5 * x)


_ACTIVATIONS: dict[str, Callable[[Array], Any]] = {
    "Tanh": np.tanh,
    "ReLU": lambda x: np.maximum(x, 0),
    "LeakyReLU": lambda x: np.maximum(x, 0.01 * x),
    "ELU": lambda x: np.where(x > 0, x, np.expm1(np.minimum(x, 0))),
    "GELU": _gelu,
    "SiLU": lambda x: x * _sigmoid(x),
    "Sigmoid": _sigmoid,
}


class _CustomPolicyError(AgentError):
    """The zip is sound, but only its pickled code can rebuild the policy."""


class StockAgent(BatchAgent):
    """The actor of a stock MlpPolicy, on NumPy. It plays its most likely legal action."""

    _is_quick = True

    def __init__(
        self, name: str, encoding: Encoding, layers: list[tuple[Array, Array]], activation: str
    ) -> None:
        self.name, self.game, self.encoding = name, encoding.game, encoding
        self._layers, self._activation = layers, activation

    def logits(self, observations: Array) -> Array:
        x = observations.astype(np.float32)
        for weight, bias in self._layers[:-1]:
            x = _ACTIVATIONS[self._activation](x @ weight.T + bias)
        weight, bias = self._layers[-1]
        logits: Array = x @ weight.T + bias
        return logits

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        observations, masks = self.encoding.observe(views)
        actions = np.where(masks, self.logits(observations), -np.inf).argmax(axis=1)
        return self.encoding.decode(views, actions)


class TrustedAgent(BatchAgent):
    """A custom policy, rebuilt by the code in its zip and run by torch."""

    def __init__(self, name: str, encoding: Encoding, policy: Any) -> None:
        self.name, self.game, self.encoding = name, encoding.game, encoding
        self._policy = policy

    def choose_batch(self, views: Array, seeds: Array) -> Array:
        observations, masks = self.encoding.observe(views)
        keys = getattr(self._policy.observation_space, "spaces", ())
        by_key = {key: masks if key == "action_mask" else observations for key in keys}
        actions, _ = self._policy.predict(
            by_key or observations, deterministic=True, action_masks=masks
        )
        return self.encoding.decode(views, actions)


def load_zip(path: Path, name: str, game: str | None, trust: bool) -> BatchAgent:
    """The agent in a zip, whose game and encoding are told by the sizes of its network."""
    try:
        try:
            return _load_stock(path, name, game)
        except _CustomPolicyError as error:
            if trust:
                return _load_trusted(path, name, game)
            raise AgentError(
                f"{error}, so loading it would run code from the zip: "
                "if you trust its author, pass --trust (in Python, trust=True), except in training"
            ) from None
    except Exception as error:  # zipfile, zlib and torch each have their own for a damaged file
        cause = str(error) if isinstance(error, AgentError) else one_line(error)
        raise AgentError(f"cannot load agent {name} from {path}: {cause}") from error


def _load_stock(path: Path, name: str, game: str | None) -> StockAgent:
    data, weights = _members(path)
    activation = _stock_activation(json.loads(data))
    tensors = _tensors(weights)
    if odd := [key for key in tensors if not _STOCK_TENSOR.fullmatch(key)]:
        raise _CustomPolicyError(f"its policy has the custom part {brief(odd[0])}")
    hidden = sorted(int(found[1]) for key in tensors if (found := _HIDDEN_LAYER.fullmatch(key)))
    prefixes = [*(f"mlp_extractor.policy_net.{number}" for number in hidden), "action_net"]
    layers = [(tensors[f"{prefix}.weight"], tensors[f"{prefix}.bias"]) for prefix in prefixes]
    inputs = width = layers[0][0].shape[-1]
    for weight, bias in layers:
        if bias.ndim != 1 or weight.shape != (len(bias), width):
            raise AgentError("its layers do not fit one another")
        if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
            raise AgentError("its weights are not all finite: its training diverged")
        width = len(bias)
    return StockAgent(name, _encoding(inputs, width, game), layers, activation)


def _members(path: Path) -> tuple[bytes, bytes]:
    if not zipfile.is_zipfile(path):
        raise AgentError("it is not a zip file, or it is cut short")
    with zipfile.ZipFile(path) as archive:
        if not {"data", "policy.pth"} <= set(archive.namelist()):
            raise AgentError("it is cut short or was not saved by MaskablePPO: it lacks a policy")
        _check_size(archive)
        return archive.read("data"), archive.read("policy.pth")


def _check_size(archive: zipfile.ZipFile) -> None:
    if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
        raise AgentError(f"it is too large: the limit is {MAX_UNPACKED_BYTES:,} bytes, unpacked")


def _stock_activation(data: Any) -> str:
    """The activation of a stock MlpPolicy. For any other policy, the error says what differs."""
    if not isinstance(data, dict) or not isinstance(data.get("policy_class"), dict):
        raise AgentError("it was not saved by MaskablePPO: it names no policy")
    module = str(data["policy_class"].get("__module__"))
    if module.startswith(("stable_baselines3.", "sb3_contrib.")) and module != _STOCK_MODULE:
        raise AgentError(f"it was not saved by MaskablePPO: its policy is from {brief(module)}")
    if module != _STOCK_MODULE:
        raise _CustomPolicyError(f"its policy is a custom class from {brief(module)}")
    if "Box" not in str(data.get("observation_space", {}).get(":type:")):
        raise _CustomPolicyError("its observations are not a flat Box")
    settings = {k: v for k, v in data.get("policy_kwargs", {}).items() if not k.startswith(":")}
    activation = str(settings.pop("activation_fn", "<class 'torch.nn.modules.activation.Tanh'>"))
    if odd := sorted(settings.keys() - _IDLE_SETTINGS):
        raise _CustomPolicyError(f"its policy has a custom {brief(odd[0])}")
    found = re.fullmatch(r"<class 'torch\.nn\.modules\.activation\.(\w+)'>", activation)
    if not found or found[1] not in _ACTIVATIONS:
        raise _CustomPolicyError(f"its policy has the custom activation {brief(activation)}")
    return found[1]


def _tensors(weights: bytes) -> dict[str, Array]:
    if not zipfile.is_zipfile(io.BytesIO(weights)):
        raise AgentError("its policy.pth is damaged")
    with zipfile.ZipFile(io.BytesIO(weights)) as archive:
        _check_size(archive)
    import torch

    try:
        state = torch.load(io.BytesIO(weights), map_location="cpu", weights_only=True)
        return {key: tensor.float().numpy() for key, tensor in state.items()}
    except Exception:  # torch's message would advise turning the safeguard off
        raise AgentError("its policy.pth is damaged, or holds more than tensors") from None


def _encoding(inputs: int, actions: int, game: str | None) -> Encoding:
    encodings = [
        Encoding(game.name, each.NAME, each.VERSION)
        for game in GAMES.values()
        for each in game.encodings
    ]
    for encoding in encodings:
        if (encoding.size, encoding.actions) == (inputs, actions):
            if game not in (None, encoding.game):
                raise AgentError(f"it plays the {encoding.game} game, not the {game} game")
            return encoding
    known = ", ".join(f"{e.game} {e.name} has {e.size} and {e.actions}" for e in encodings)
    raise AgentError(
        f"it has {inputs} inputs and {actions} actions, so it was trained on another environment "
        f"or encoding version ({known})"
    )


def _load_trusted(path: Path, name: str, game: str | None) -> BatchAgent:
    # MaskablePPO.load would also reseed the global generators and allocate a rollout buffer.
    from stable_baselines3.common.save_util import load_from_zip_file

    make_importable(Path.cwd())  # the policy's class is most often in a module beside the user
    data, parameters, _ = load_from_zip_file(path, device="cpu")
    assert data is not None
    observations, actions = data["observation_space"], data["action_space"]
    parts = getattr(observations, "spaces", {"": observations})
    inputs = sum(space.shape[0] for key, space in parts.items() if key != "action_mask")
    encoding = _encoding(inputs, int(actions.n), game)
    policy = data["policy_class"](observations, actions, lambda _: 0.0, **data["policy_kwargs"])
    policy.load_state_dict(parameters["policy"])
    return ImportedAgent(TrustedAgent(name, encoding, policy), Path.cwd())
