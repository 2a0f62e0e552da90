"""What a callback may change in a running learner, under Stable-Baselines3's names."""

from typing import Any

from kc_env.core.errors import OptionError
from kc_training.recipes.recipe import UNSUPPORTED

_SYNONYMS = {"lr_schedule": "learning_rate"}
_SETTABLE = ("learning_rate", "ent_coef", "vf_coef", "clip_range", *_SYNONYMS)


class Steerable:
    """A learner on which a callback's assignment replaces the recipe's schedule, or is refused.

    A value is a number, or a function of the part of the budget that remains.
    """

    _assigned: dict[str, Any] | None = None  # None while Stable-Baselines3 sets its defaults

    def __setattr__(self, name: str, value: Any) -> None:
        if self._assigned is not None:
            if name in UNSUPPORTED and value != getattr(self, name, None):
                raise OptionError(f"a callback cannot set {name}: {UNSUPPORTED[name]}")
            if name in _SETTABLE:
                self._assigned[_SYNONYMS.get(name, name)] = value
        super().__setattr__(name, value)

    def _setting(self, name: str, scheduled: float, remaining: float) -> float:
        """What a callback has assigned, or else the scheduled value, which callbacks then see."""
        if self._assigned and name in self._assigned:
            value = self._assigned[name]
            return float(value(remaining) if callable(value) else value)
        vars(self)[name] = (lambda _: scheduled) if name == "clip_range" else scheduled
        return scheduled


class UnknownTotal:
    """`total_timesteps` before a run with a budget in minutes can estimate it."""

    def _refuse(self, *_: object) -> Any:
        raise OptionError(
            "a callback uses total_timesteps as training starts, and a budget in minutes has none "
            "yet: give the budget in steps, or read it at each step, where it is an estimate"
        )

    __add__ = __radd__ = __sub__ = __rsub__ = __mul__ = __rmul__ = __lt__ = __le__ = _refuse
    __truediv__ = __rtruediv__ = __floordiv__ = __rfloordiv__ = __gt__ = __ge__ = _refuse
    __int__ = __float__ = __index__ = __mod__ = __rmod__ = _refuse

    def __format__(self, _: str) -> str:
        return "unknown"
