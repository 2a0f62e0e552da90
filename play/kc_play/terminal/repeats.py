"""Telling a press that is meant from a held key or a double click.

A terminal reports a held key as many presses, so only their timing tells them apart. Without this,
the second one would act on whatever the first one brought up.
"""

from enum import Enum, auto
from typing import Any

from textual import events
from textual.app import App
from textual.timer import Timer

from kc_play.terminal import keys

DOUBLE_SECONDS = 0.3
"""The same press again within this time is a double press, or a held key."""
FIRST_REPEAT_SECONDS = 0.75
"""A held key starts to repeat within this time."""
REPEAT_SECONDS = 0.1
"""From then on, it repeats within this time."""
_NEARBY = 2  # cells by which the mouse may slip in a double click

Press = str | tuple[int, int]
"""A key, or the place of a click."""


class Verdict(Enum):
    ACT = auto()
    WAIT = auto()
    """Act, unless the key comes again within `REPEAT_SECONDS`."""
    IGNORE = auto()


class Repeats:
    def __init__(self) -> None:
        self._last: Press = ""
        self._time = self._blind_until = 0.0
        self._is_guarding = False

    def guard(self) -> None:
        """The latest press has changed what is on the screen."""
        self._is_guarding = True

    def note_new_turn(self, now: float) -> None:
        """The turn has just come to the player, who may have been pressing a key meanwhile."""
        self._blind_until = now + DOUBLE_SECONDS

    def judge(self, press: Press, now: float, can_move: bool = True) -> Verdict:
        gap, is_same = now - self._time, _is_same(press, self._last)
        self._last, self._time = press, now
        if can_move and now < self._blind_until:
            self._is_guarding = True
            return Verdict.IGNORE
        if self._is_guarding and is_same and gap < DOUBLE_SECONDS:
            return Verdict.IGNORE
        may_be_held = is_same and isinstance(press, str) and gap < FIRST_REPEAT_SECONDS
        self._is_guarding &= may_be_held
        return Verdict.WAIT if self._is_guarding else Verdict.ACT

    def release(self) -> None:
        """A key that had to wait has not come again, so it is not being held."""
        self._is_guarding = False


class GuardedApp(App[None]):
    """An app that is given only the presses that are meant, with their letters in Latin."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.repeats = Repeats()
        self._waiting: tuple[Timer, events.Key] | None = None
        self._ignores_click = False

    async def on_event(self, event: events.Event) -> None:
        event = keys.in_latin(event)
        if isinstance(event, events.Key) and not event.is_forwarded:
            verdict = self.repeats.judge(event.key, event.time, event.key in keys.MOVING)
            await self._stop_waiting(is_meant=verdict != Verdict.IGNORE)
            if verdict == Verdict.WAIT:
                self._waiting = self.set_timer(REPEAT_SECONDS, self._wait_over), event
            if verdict != Verdict.ACT:
                return
        elif isinstance(event, events.MouseDown) and not event.is_forwarded:
            place = event.screen_x, event.screen_y
            self._ignores_click = self.repeats.judge(place, event.time) == Verdict.IGNORE
        if not (self._ignores_click and isinstance(event, events.MouseDown | events.MouseUp)):
            await super().on_event(event)

    async def _wait_over(self) -> None:
        if self._waiting:
            self.repeats.release()
            await self._stop_waiting(is_meant=True)

    async def _stop_waiting(self, is_meant: bool) -> None:
        if waiting := self._waiting:
            self._waiting = None
            waiting[0].stop()
            if is_meant:
                await super().on_event(waiting[1])


def _is_same(press: Press, other: Press) -> bool:
    if isinstance(press, str) or isinstance(other, str):
        return press == other
    return max(abs(press[0] - other[0]), abs(press[1] - other[1])) <= _NEARBY
