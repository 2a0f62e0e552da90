"""A vector environment that takes and returns torch tensors, with its games on their device."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Any

import torch
from gymnasium.vector import AutoresetMode, VectorEnv
from torch import Tensor

from kc_env.core.arrays import whole_numbers
from kc_env.core.errors import OptionError
from kc_env.core.position import View
from kc_env.device.choosing import needing_memory, valid_device
from kc_env.envs.episodes import Episodes
from kc_env.envs.slot import PlainSpec
from kc_env.envs.tensor_episodes import TensorEpisodes
from kc_env.kernels.jit import Array
from kc_env.kernels.launchers import Launcher

_SHARED = (
    *("num_envs", "autoreset_mode", "encoding", "metadata", "render_mode"),
    *("single_observation_space", "single_action_space", "observation_space", "action_space"),
)


class TensorVectorEnv(PlainSpec, VectorEnv[Any, Any, Any]):
    """Plays the games of a NumPy environment, `host`, on a device.

    A step neither copies to the host nor waits for the device. All else, resets included, brings
    the games back and asks the host.
    """

    autoreset_mode: AutoresetMode

    def __init__(self, host: Any, device: str | torch.device) -> None:
        self.device, self._host = valid_device(device), host
        self._batch: Episodes = host._batch
        if agents := self._batch.stepper.agents:
            raise OptionError(
                f"with a device, the opponents must be compiled, and {agents[0].name} is not: "
                "choose from 'self', 'random', 'heuristic' and 'patient'"
            )
        for name in _SHARED:
            setattr(self, name, getattr(host, name))
        with self._needing_memory():
            self._games = TensorEpisodes(self._batch, Launcher(self.device, self._batch.threads))

    @property
    def np_random_seed(self) -> Any:
        return self._on_host().np_random_seed

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        if isinstance(options, dict) and isinstance(mask := options.get("reset_mask"), Tensor):
            options = options | {"reset_mask": mask.cpu().numpy()}
        with self._batch.lock, self._needing_memory():
            observations, infos = self._on_host().reset(seed=seed, options=options)
            self._games.upload()
            return self._uploaded(observations), self._uploaded(infos)

    def step(self, actions: Any) -> tuple[Any, Tensor, Tensor, Tensor, dict[str, Any]]:
        """Make one move in every game, and then the opponents' replies."""
        games, mode = self._games, self.autoreset_mode
        with self._batch.lock, self._needing_memory():
            self._batch.require_ready()
            step = games.step(self._read(actions), restarts=mode is not AutoresetMode.DISABLED)
            observations, infos = self._show(step.illegal, step.by_seat)
            if mode is AutoresetMode.SAME_STEP:
                done = games.done.clone()
                final = {"final_obs": observations, "final_info": self._marked(infos, done)}
                # Rewards and points go with the step, and the rest with the new observation.
                paid = {key: infos[key] for key in ("rewards", "points") if key in infos}
                observations, infos = self._show(step.illegal & ~done, games.restart() | paid)
                infos = self._marked(infos, torch.ones_like(done)) | self._marked(final, done)
            else:
                infos = self._marked(infos, torch.ones_like(step.illegal))
            if self.render_mode == "human":
                self.render()
        return observations, step.rewards, step.terminated, step.truncated, infos

    def action_masks(self) -> Tensor:
        with self._batch.lock:
            self._batch.require_ready()
            return self._games.observe()[1]

    def view(self, index: int) -> View[Any]:
        view: View[Any] = self._on_host().view(index)
        return view

    def views(self) -> Array:
        views: Array = self._on_host().views()
        return views

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        return tuple(self._on_host().call(name, *args, **kwargs))

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        self._host.set_attr(name, values)

    def _on_host(self) -> Any:
        with self._batch.lock:
            self._games.download()
        self._host.spec = self.spec
        return self._host

    def _read(self, actions: Any) -> Tensor:
        """Their range is left to the kernel, where one outside it forfeits like any illegal one."""
        if not isinstance(actions, Tensor):
            actions = torch.from_numpy(whole_numbers("actions", actions, self.num_envs))
        is_whole = not (
            actions.is_floating_point() or actions.is_complex() or actions.dtype == torch.bool
        )
        if actions.shape != (self.num_envs,) or not is_whole:
            raise OptionError(
                f"actions must be whole numbers of shape ({self.num_envs},), "
                f"not {actions.dtype} of shape {tuple(actions.shape)}"
            )
        checked: Tensor = actions.to(self.device, torch.int64).contiguous()
        return checked

    def _show(self, illegal: Tensor, by_seat: dict[str, Tensor]) -> tuple[Any, dict[str, Any]]:
        observations, masks = self._games.observe()
        infos = {"action_mask": masks, "illegal": illegal, **by_seat}
        if (key := self._batch.settings.observation_key) is None:
            return observations, infos
        if key == "obs":  # Tianshou's form
            return {key: observations, "mask": masks.bool()}, infos
        return {key: observations, "action_mask": masks.clone()}, infos

    @staticmethod
    def _marked(infos: dict[str, Any], present: Tensor) -> dict[str, Any]:
        """Each key gets a `_key` companion that says which games it speaks of."""
        return infos | {f"_{key}": present for key in infos}

    def _uploaded(self, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: self._uploaded(inner) for key, inner in value.items()}
        return torch.from_numpy(value).to(self.device)

    def _needing_memory(self) -> AbstractContextManager[None]:
        return needing_memory(self.device, f"{self.num_envs:,} games do not fit, so lower num_envs")

    def __reduce__(self) -> tuple[Any, ...]:
        return TensorVectorEnv, (self._on_host(), self.device), {"_spec": self.spec}
