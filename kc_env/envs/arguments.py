"""Reading what users pass to an environment. Whatever is refused here has changed nothing yet."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from kc_env.batch.stepper import Lineup
from kc_env.catalog import spec
from kc_env.core.errors import OptionError, brief
from kc_env.core.options import MAX_SEED, one_of, valid_seed, whole_number

RENDER_MODES = ("ansi", "human", "rgb_array")


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The options that every environment takes, beside its game's rules and players."""

    encoding: str = "compact"
    illegal: str = "forfeit"
    observation_key: str | None = None
    render_mode: str | None = None

    def __post_init__(self) -> None:
        one_of("illegal", self.illegal, ("forfeit", "raise"))
        if self.observation_key is not None:
            one_of("observation_key", self.observation_key, ("observation", "observations"))
        if self.render_mode is not None:
            one_of("render_mode", self.render_mode, RENDER_MODES)


SETTINGS = tuple(field.name for field in fields(Settings))


def refuse_unknown(options: Mapping[str, Any], valid: Collection[str]) -> None:
    for name in options:
        if name not in valid:
            raise OptionError(f"there is no option {brief(name)}: choose from {', '.join(valid)}")


def read_options(
    game: str, options: Mapping[str, Any], taken: Sequence[str] = ()
) -> tuple[Lineup, Settings]:
    """One learner's table and settings. `taken` names the options that the caller has read."""
    house = [field.name for field in fields(spec(game).rules)]
    table = ["opponent", "seat"] if "players" in house else []
    refuse_unknown(options, [*house, *table, *SETTINGS, *taken])
    rules = spec(game).make_rules({name: options[name] for name in house if name in options})
    opponents, others = options.get("opponent", "heuristic"), rules.seats - 1
    if not isinstance(opponents, list | tuple):
        opponents = [opponents] * others
    if len(opponents) != others:
        raise OptionError(
            f"opponent must be one player, or a list of {others} for a table of {rules.seats}, "
            f"not a list of {len(opponents)}"
        )
    if any(opponent is None for opponent in opponents):
        raise OptionError("opponent must be a name such as 'heuristic' or an agent, not None")
    settings = Settings(**{name: options[name] for name in SETTINGS if name in options})
    return Lineup(rules, [None, *opponents], options.get("seat")), settings


def reset_options(options: object, valid: Collection[str]) -> Mapping[str, Any]:
    """Unknown ones only warn, since wrappers and checkers pass options of their own."""
    if options is None:
        return {}
    if not isinstance(options, Mapping):
        raise OptionError(f"options must be a dict such as {{'deck': ...}}, not {brief(options)}")
    for name in options:
        if name not in valid:
            known = " and ".join(map(repr, valid))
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
