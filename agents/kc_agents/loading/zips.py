"""Zips saved by sb3-contrib's MaskablePPO.

The library's own loader unpickles ten fields, so an untrusted zip could run code. A stock
MlpPolicy needs none of them: its settings can be read from the JSON beside the pickles, and its
layers from the shapes of its tensors.
"""

import io
import json
import re
import zipfile
from math import prod
from pathlib import Path
from typing import Any

import numpy as np

from kc_agents.loading.code import ImportedAgent
from kc_agents.loading.models import ACTIVATIONS, ModelAgent, StockAgent, TrustedAgent
from kc_agents.loading.modules import importing_from
from kc_agents.loading.wrappers import bounds_of, normalization_for
from kc_agents.policy.sampling import with_temperature
from kc_env.catalog import GAMES, spec
from kc_env.core.agent import BatchAgent
from kc_env.core.errors import AgentError, KingsCornerError, brief, one_line
from kc_env.encodings import history
from kc_env.encodings.encoding import Encoding
from kc_env.envs.observer import MASK_KEYS
from kc_env.kernels.jit import Array

MAX_UNPACKED_BYTES = 512_000_000

_STOCK_MODULE = "sb3_contrib.common.maskable.policies"
_HIDDEN_LAYER = re.compile(r"mlp_extractor\.policy_net\.(\d+)\.weight")
_STOCK_TENSOR = re.compile(
    r"(mlp_extractor\.(policy|value)_net\.\d+|action_net|value_net)\.(weight|bias)"
)
_HARMLESS_SETTINGS = {  # those that do not change how a trained policy chooses
    "net_arch",
    "ortho_init",
    "optimizer_class",
    "optimizer_kwargs",
    "share_features_extractor",
    "normalize_images",
}


class _CustomPolicyError(AgentError):
    """The zip is undamaged, but only its pickled code can rebuild the policy."""


def load_zip(
    path: Path,
    name: str,
    game: str | None,
    trust: bool,
    statistics: Path | None,
    temperature: float,
) -> BatchAgent:
    """The agent in a zip, whose game and encoding follow from the sizes of its network.

    `statistics` is the file of the `VecNormalize` that it was trained under.
    """
    try:
        text, weights = _members(path)
        data = json.loads(text)
        agent: ModelAgent
        try:
            agent = _load_stock(data, weights, name, game)
        except _CustomPolicyError as error:
            if not trust:
                raise AgentError(
                    f"{error}, so loading it would run code from the zip: if you trust its "
                    "author, pass --trust (in Python, trust=True), except in training"
                ) from None
            agent = _load_trusted(path, name, game)
        _refuse_stacked_frames(agent, data)
        agent.normalization = normalization_for(data, _highest_observation(agent), statistics, path)
    except Exception as error:  # zipfile, zlib and torch each have their own for a damaged file
        cause = str(error) if isinstance(error, KingsCornerError) else one_line(error)
        raise AgentError(f"cannot load agent {name} from {path}: {cause}") from error
    player = with_temperature(agent, temperature)
    return ImportedAgent(player, Path.cwd()) if isinstance(agent, TrustedAgent) else player


def _load_stock(data: Any, weights: bytes, name: str, game: str | None) -> StockAgent:
    activation = _stock_activation(data)
    tensors = _tensors(weights)
    if custom := [key for key in tensors if not _STOCK_TENSOR.fullmatch(key)]:
        raise _CustomPolicyError(f"its policy has the custom part {brief(custom[0])}")
    hidden = sorted(int(found[1]) for key in tensors if (found := _HIDDEN_LAYER.fullmatch(key)))
    prefixes = [*(f"mlp_extractor.policy_net.{number}" for number in hidden), "action_net"]
    layers = [(tensors[f"{prefix}.weight"], tensors[f"{prefix}.bias"]) for prefix in prefixes]
    inputs = width = layers[0][0].shape[-1]
    for weight, bias in layers:
        if bias.ndim != 1 or weight.shape != (len(bias), width):
            raise AgentError("its layers do not fit one another")
        if not (np.isfinite(weight).all() and np.isfinite(bias).all()):
            raise AgentError("its weights are not all finite in float32: its training diverged")
        width = len(bias)
    encoding, moves = _encoding(inputs, width, game)
    return StockAgent(name, encoding, moves, layers, activation)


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
    if custom := sorted(settings.keys() - _HARMLESS_SETTINGS):
        raise _CustomPolicyError(f"its policy has a custom {brief(custom[0])}")
    found = re.fullmatch(r"<class 'torch\.nn\.modules\.activation\.(\w+)'>", activation)
    if not found or found[1] not in ACTIVATIONS:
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
        return {key: tensor.detach().float().numpy() for key, tensor in state.items()}
    except Exception:  # torch's message would advise turning the safeguard off
        raise AgentError("its policy.pth is damaged, or holds more than tensors") from None


def _encodings() -> list[Encoding]:
    return [
        Encoding(each.name, code.NAME, code.VERSION, match)
        for each in GAMES.values()
        for code in each.encodings
        for match in ((False, True) if each.name == "cross" else (False,))
    ]


def _fitting(inputs: int, actions: int) -> tuple[Encoding, int] | None:
    """The encoding of these sizes, and the `history` of moves that makes up the other inputs."""
    for encoding in _encodings():
        moves, left_over = divmod(inputs - encoding.size, spec(encoding.game).history.WIDTH)
        if encoding.actions == actions and 0 <= moves <= history.MAX_HISTORY and not left_over:
            return encoding, moves
    return None


def _encoding(inputs: int, actions: int, game: str | None) -> tuple[Encoding, int]:
    if found := _fitting(inputs, actions):
        if game not in (None, found[0].game):
            raise AgentError(f"it plays the {found[0].game} game, not the {game} game")
        return found
    known = (f"{e.game} {e.name} has {e.size} and {e.actions}" for e in _encodings() if not e.match)
    raise AgentError(
        f"it has {inputs} inputs and {actions} actions, so it was trained on stacked frames, or "
        f"on another environment or encoding version ({', '.join(known)})"
    )


def _refuse_stacked_frames(agent: ModelAgent, data: Any) -> None:
    """A stack can have as many inputs as another observation has, but never the same bounds."""
    high, bounds = _highest_observation(agent), bounds_of(data)
    if bounds is None or np.array_equal(bounds[1], high):
        return
    for frames in range(2, len(high) // min(each.size for each in _encodings()) + 1):
        size, left_over = divmod(len(high), frames)
        if not left_over and _fitting(size, agent.encoding.actions):
            raise AgentError(
                f"it was trained on {frames} stacked frames: write an agent that stacks them, "
                "or train with history=N"
            )


def _highest_observation(agent: ModelAgent) -> Array:
    past = np.ones(agent.history * spec(agent.game).history.WIDTH, np.int8)
    return np.concatenate([agent.encoding.high, past])


def _load_trusted(path: Path, name: str, game: str | None) -> TrustedAgent:
    # MaskablePPO.load would also reseed the global generators and allocate a rollout buffer.
    import torch
    from stable_baselines3.common.save_util import load_from_zip_file

    # The policy's class is usually in a module in the current folder.
    with importing_from(Path.cwd()), torch.random.fork_rng(devices=[]), path.open("rb") as file:
        data, parameters, _ = load_from_zip_file(file, device="cpu")
        assert data is not None
        observations, actions = data["observation_space"], data["action_space"]
        policy = data["policy_class"](observations, actions, lambda _: 0.0, **data["policy_kwargs"])
    policy.float().load_state_dict(parameters["policy"])  # whatever torch's default type is
    parts = getattr(observations, "spaces", {"": observations})
    inputs = sum(prod(space.shape) for key, space in parts.items() if key not in MASK_KEYS)
    encoding, moves = _encoding(inputs, int(actions.n), game)
    return TrustedAgent(name, encoding, moves, policy)
