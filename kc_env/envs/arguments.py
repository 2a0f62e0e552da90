"""Reading what users pass to an environment. Whatever is refused here has changed nothing yet."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from kc_env.batch.episodes import REWARDS
from kc_env.batch.launcher import Launcher
from kc_env.batch.stepper import Lineup
from kc_env.catalog import spec
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import MAX_SEED, one_of, valid_seed, whole_number
from kc_env.cross.totals import TARGET, valid_target
from kc_env.encodings.history import MAX_HISTORY
from kc_env.envs import GAME_OF_ID, MATCH_ID
from kc_env.kernels.threads import MAX_THREADS

BATCH_OPTIONS = ("num_envs", "max_episode_steps", "threads")
RENDER_MODES = ("ansi", "human", "rgb_array")
SELF = "self"


class UnknownOptionError(OptionError, TypeError):
    """Also a `TypeError` in Python's wording, which TorchRL reads to learn what an env takes."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options that every environment takes, beside its game's rules and players."""

    encoding: str = "compact"
    illegal: str = "forfeit"
    observation_key: str | None = None
    render_mode: str | None = None
    reward: str = "win"
    history: int = 0
    # These two follow from the id and the opponents.
    is_match: bool = False
    by_seat: bool = False
    """Whether the infos tell whose view is shown, and every seat's reward."""

    def __post_init__(self) -> None:
        one_of("illegal", self.illegal, ("forfeit", "raise"))
        one_of("reward", self.reward, REWARDS)
        object.__setattr__(self, "history", whole_number("history", self.history, 0, MAX_HISTORY))
        if self.observation_key is not None:
            one_of("observation_key", self.observation_key, ("observation", "observations", "obs"))
        if self.render_mode is not None:
            one_of("render_mode", self.render_mode, RENDER_MODES)


SETTINGS = ("encoding", "illegal", "observation_key", "render_mode", "reward", "history")


def refuse_unknown(options: Mapping[str, Any], valid: Collection[str]) -> None:
    for name in options:
        if name not in valid:
            raise UnknownOptionError(
                f"unexpected keyword argument {brief(name)}; there is no option {brief(name)}: "
                f"choose from {', '.join(valid)}"
            )


def read_options(
    env_id: str, options: Mapping[str, Any], taken: Sequence[str] = ()
) -> tuple[Lineup, Settings]:
    """One learner's table and settings. `taken` names the options that the caller has read."""
    game, is_match = spec(GAME_OF_ID[env_id]), env_id == MATCH_ID
    house = game.rules.option_names()
    table = ["opponent", "seat"] if "players" in house else []
    refuse_unknown(options, [*house, *table, *["target"] * is_match, *SETTINGS, *taken])
    rules = game.make_rules({name: options[name] for name in house if name in options})
    opponents = _read_opponents(options.get("opponent", "heuristic"), rules.seats)
    target = valid_target(options.get("target", TARGET)) if is_match else None
    settings = Settings(
        **{name: options[name] for name in SETTINGS if name in options},
        is_match=is_match,
        by_seat=is_match or any(opponent is None for opponent in opponents),
    )
    return Lineup(rules, [None, *opponents], options.get("seat"), target), settings


def _read_opponents(opponents: Any, seats: int) -> list[Any]:
    """One for each other seat, with None where the learner plays that seat too."""
    if not isinstance(opponents, list | tuple):
        opponents = [opponents] * (seats - 1)
    if len(opponents) != seats - 1:
        raise OptionError(
            f"opponent must be one player, or a list of {seats - 1} for a table of {seats}, "
            f"not a list of {len(opponents)}"
        )
    if any(opponent is None for opponent in opponents):
        raise OptionError(
            f"opponent must be a name such as 'heuristic' or {SELF!r}, or an agent, not None"
        )
    return [None if isinstance(each, str) and each == SELF else each for each in opponents]


def read_launcher(threads: object, device: Any = None) -> Launcher:
    threads = whole_number("threads", threads, 1, MAX_THREADS)
    if device is None:
        return Launcher(threads)
    from kc_env.device.choosing import valid_device  # these import torch
    from kc_env.device.launcher import DeviceLauncher

    return DeviceLauncher(valid_device(device), threads)


def reset_options(options: object, valid: Collection[str]) -> Mapping[str, Any]:
    """Unknown ones only warn, since wrappers and checkers pass options of their own."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise OptionError(f"options must be a dict such as {{'deck': ...}}, not {brief(options)}")
    for name in options:
        if name not in valid:
            known = ", ".join(map(repr, valid))
            warnings.warn(
                f"reset() ignores the option {brief(name)}: it reads {known}", stacklevel=3
            )
    return options


def read_seeds(seed: object, count: int) -> list[int | None]:
    """A seed or None for each game. One number stands for `seed`, `seed + 1` and so on."""
    if seed is None:
        return [None] * count
    if not (isinstance(seed, list | tuple | range) or np.ndim(seed) == 1):  # type: ignore[arg-type]
        first = whole_number("seed", seed, 0, MAX_SEED - count + 1)
        return list(range(first, first + count))
    seeds = list(seed)  # type: ignore[call-overload]
    if len(seeds) != count:
        raise OptionError(
            f"a list of seeds needs one for each of {count:,} games, not {len(seeds)}"
        )
    return [None if each is None else valid_seed(each) for each in seeds]
