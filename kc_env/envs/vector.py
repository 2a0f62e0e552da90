"""Many games as one native Gymnasium vector environment."""

from collections.abc import Sequence
from numbers import Integral
from typing import Any, ClassVar

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space

from kc_env.batch.ledger import Statement
from kc_env.catalog import GAMES
from kc_env.core.arrays import as_array
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import one_of
from kc_env.core.position import View
from kc_env.envs import CROSS_ID, MATCH_ID, SOLITAIRE_ID
from kc_env.envs.arguments import SETTINGS, read_options, read_seeds, reset_options
from kc_env.envs.episodes import BATCH_OPTIONS, Episodes, Step
from kc_env.envs.slot import PlainSpec, Slot
from kc_env.envs.starts import FOR_EACH, FOR_ONE, read_starts
from kc_env.kernels.jit import Array

__all__ = ["CrossVectorEnv", "MatchVectorEnv", "SolitaireVectorEnv"]

_STARTS = FOR_ONE + FOR_EACH
_FIXED = {
    *(name for game in GAMES.values() for name in game.rules.option_names()),
    *("opponent", "seat", "target", *SETTINGS, *BATCH_OPTIONS),
} - {"render_mode"}


class _VectorEnv(PlainSpec, VectorEnv[Any, Any, Array]):
    game: ClassVar[str]
    _id: ClassVar[str]

    def __new__(cls, *args: Any, device: Any = None, **options: Any) -> Any:
        if device is None:
            return super().__new__(cls)
        from kc_env.envs.tensors import TensorVectorEnv  # imports torch

        return TensorVectorEnv(cls(*args, **options), device)

    def __init__(
        self,
        num_envs: int = 1,
        *,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        max_episode_steps: int | None = None,
        threads: int = 1,
        device: None = None,
        **options: Any,
    ) -> None:
        if not isinstance(autoreset_mode, AutoresetMode):
            names = [mode.value for mode in AutoresetMode]
            autoreset_mode = AutoresetMode(one_of("autoreset_mode", autoreset_mode, names))
        lineup, settings = read_options(
            self._id, options, [*BATCH_OPTIONS, "autoreset_mode", "device"]
        )
        self._batch = batch = Episodes.of(lineup, num_envs, settings, max_episode_steps, threads)
        self.num_envs, self.autoreset_mode = batch.count, autoreset_mode
        self._waits = autoreset_mode is AutoresetMode.DISABLED
        self._restarts_at_once = autoreset_mode is AutoresetMode.SAME_STEP
        self._everywhere = np.ones(self.num_envs, bool)
        self._slots: list[Slot] = []
        self._first_seed: int | None = None
        self.encoding, self.render_mode = batch.encoding, settings.render_mode
        self.metadata = {"autoreset_mode": autoreset_mode, **Slot.metadata}
        self.single_observation_space = batch.observer.observation_space()
        self.single_action_space = batch.observer.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)

    @property
    def np_random_seed(self) -> Any:
        """The one number that `reset` was last given, or else the seed of each game's episode."""
        if self._first_seed is not None:
            return self._first_seed
        return tuple(map(self._batch.seed_of, range(self.num_envs)))

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        """Deal game `i` from `seed + i`.

        The options are `reset_mask`, a `deck` or a `game` for all, and `decks` or `games`.
        """
        given = reset_options(options, [*_STARTS, "reset_mask"])
        chosen = self._read_reset_mask(given.get("reset_mask"))
        games, seeds = np.flatnonzero(chosen), read_seeds(seed, self.num_envs)
        starts, listed = read_starts(given, self.num_envs, _STARTS), games.tolist()
        with self._batch.lock:
            statement = self._batch.reset(
                games,
                [seeds[game] for game in listed],
                starts and [starts[game] for game in listed],
            )
            super().reset(seed=seeds[0])
            self._first_seed = seeds[0] if isinstance(seed, Integral) else None
            return self._show(np.zeros(self.num_envs, bool), chosen, statement)

    def _read_reset_mask(self, mask: Any) -> Array:
        if mask is None:
            return self._everywhere
        chosen = as_array(mask)
        if chosen.shape != (self.num_envs,) or chosen.dtype != bool:
            raise OptionError(f"reset_mask must be {self.num_envs} booleans, not {brief(mask)}")
        return chosen

    def step(self, actions: Any) -> tuple[Any, Array, Array, Array, dict[str, Any]]:
        """Make one move in every game, and then the opponents' replies."""
        batch = self._batch
        with batch.lock:
            if self._waits and batch.done.any():
                raise ResetNeeded(
                    f"game {np.argmax(batch.done)} is over and autoreset is disabled: "
                    'call reset(options={"reset_mask": terminated | truncated}) first'
                )
            seen = batch.blanks()
            step = batch.step(actions, seen)
            if self._restarts_at_once and batch.done.any():
                observations, infos = self._restart(step, seen)
            else:
                observations, infos = self._show(
                    step.illegal, self._everywhere, step.statement, seen
                )
        return observations, step.rewards, step.terminated, step.truncated, infos

    def _restart(self, step: Step, seen: tuple[Array, Array]) -> tuple[Any, dict[str, Any]]:
        batch, done = self._batch, self._batch.done.copy()
        games, last_observations, last_masks, statement = batch.restart(seen)
        final_obs = np.empty(self.num_envs, object)  # of None
        wrapped = batch.observer.wrap_each(last_observations, last_masks)
        final_obs[games] = np.fromiter(wrapped, object, len(games))
        final_masks = np.zeros((self.num_envs, self.encoding.actions), np.int8)
        final_masks[games] = last_masks
        by_seat = {key: _only(games, rows) for key, rows in batch.by_seat(step.statement).items()}
        final_info = _infos(done, final_masks, step.illegal, by_seat)
        if statement is not None and step.statement is not None:
            # These go with the step's reward, and not with the new episode's observation.
            statement = statement._replace(
                rewards=step.statement.rewards, points=step.statement.points
            )
        observations, infos = self._show(
            np.zeros(self.num_envs, bool), self._everywhere, statement, seen
        )
        return observations, infos | {
            "final_obs": final_obs,
            "_final_obs": done,
            "final_info": final_info,
            "_final_info": done.copy(),
        }

    def _show(
        self,
        illegal: Array,
        present: Array,
        statement: Statement | None,
        seen: tuple[Array, Array] | None = None,
    ) -> tuple[Any, dict[str, Any]]:
        batch = self._batch
        observations, masks = seen or batch.observe_all()
        if self.render_mode == "human":
            self.render()
        infos = _infos(present, masks, illegal, batch.by_seat(statement))
        return batch.observer.wrap(observations, masks), infos

    def action_masks(self) -> Array:
        """1 for each legal action of each game."""
        return self._batch.observe_all()[1]

    def view(self, index: int) -> View[Any]:
        """What the learner may know of one game. `encoding` turns its actions into moves."""
        return self._batch.view(index)

    def views(self) -> Array:
        """The view behind each game's observation, as the array that `choose_batch` takes."""
        return self._batch.views()

    def render(self) -> tuple[Any, ...]:
        return self.call("render")

    def call(self, name: str, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
        """For each game, what a single env's method returns, or the value of its attribute."""
        with self._batch.lock:
            found = [getattr(slot, name) for slot in self._each_slot()]
            return tuple(each(*args, **kwargs) if callable(each) else each for each in found)

    def get_attr(self, name: str) -> tuple[Any, ...]:
        return self.call(name)

    def set_attr(self, name: str, values: Any) -> None:
        """Give each game an attribute, from a list with a value for each, or from one for all."""
        if name in _FIXED:
            raise OptionError(f"{name} cannot be set: pass options when the env is made")
        if not isinstance(values, list | tuple):
            values = [values] * self.num_envs
        if len(values) != self.num_envs:
            raise OptionError(
                f"values must be a list or tuple with one for each of {self.num_envs:,} "
                f"environments, not {len(values):,}"
            )
        for slot, value in zip(self._each_slot(), values, strict=True):
            setattr(slot, name, value)

    def _each_slot(self) -> list[Slot]:
        """They are made on demand, since a large batch seldom needs an object for each game."""
        for index in range(len(self._slots), self.num_envs):
            slot = Slot(self._batch, index)
            slot.observation_space = self.single_observation_space
            slot.action_space, slot._spec = self.single_action_space, self.spec
            self._slots.append(slot)
        return self._slots


def _only(games: Array, rows: Array) -> Array:
    """A copy in which the rows of the other games are 0."""
    kept = np.zeros_like(rows)
    kept[games] = rows[games]
    return kept


def _infos(
    present: Array, masks: Array, illegal: Array, by_seat: dict[str, Array]
) -> dict[str, Any]:
    """Each key has a `_key` companion that says which games it speaks of."""
    infos = {
        "action_mask": masks,
        "_action_mask": present.copy(),
        "illegal": illegal,
        "_illegal": present.copy(),
    }
    for key, array in by_seat.items():
        infos[key], infos[f"_{key}"] = array, present.copy()
    return infos


class CrossVectorEnv(_VectorEnv):
    """`KingsCorner-v0` in bulk. It takes `CrossEnv`'s options as well."""

    game, _id = "cross", CROSS_ID


class MatchVectorEnv(_VectorEnv):
    """`KingsCornerMatch-v0` in bulk. It takes `MatchEnv`'s options as well."""

    game, _id = "cross", MATCH_ID


class SolitaireVectorEnv(_VectorEnv):
    """`KingsCornerSolitaire-v0` in bulk. It takes `SolitaireEnv`'s options as well."""

    game, _id = "solitaire", SOLITAIRE_ID
