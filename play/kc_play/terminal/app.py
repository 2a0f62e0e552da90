"""The full-screen game. It keeps no state of the game itself: that is the session's."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, ClassVar, TypeVar

from textual import events
from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.driver import Driver
from textual.filter import LineFilter
from textual.screen import Screen

from kc_env import KingsCornerError
from kc_play import words
from kc_play.events import fits_status_line
from kc_play.hints import Hint
from kc_play.session import Session
from kc_play.settings import SPEEDS
from kc_play.terminal import keys, menus, pages
from kc_play.terminal.background import in_background
from kc_play.terminal.look import CHALK, GOLD, AsciiFilter, Look
from kc_play.terminal.review import SURFACES, ReviewScreen
from kc_play.terminal.surface import PlayArea, Surface
from kc_play.terminal.widgets import Log, Status, Toolbar, new_game_label

PAUSES = {"normal": 0.9, "fast": 0.25}
"""Seconds before each move of a computer."""
HINT_SECONDS = 5.0

_Result = TypeVar("_Result")


class PlayApp(App[None]):
    CSS_PATH = "app.tcss"
    TITLE = "Kings in the Corner"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("ctrl+c", "quit", priority=True),
        Binding("ctrl+z", "suspend_process", priority=True),
    ]

    def __init__(self, session: Session, look: Look, driver: type[Driver] | None = None) -> None:
        if look.has_colour:
            os.environ.pop("NO_COLOR", None)  # Textual would heed even an empty one
        super().__init__(driver, ansi_color=not look.has_colour)
        self.session, self.look = session, look
        self.snapshot = session.snapshot()
        """What is on show, and so what a key or a click is meant for."""
        self.failure: KingsCornerError | None = None
        """Why the computer whose turn it is cannot move."""
        self.toolbar, self.moves, self.status = Toolbar(), Log(), Status()
        self.area = PlayArea(self._new_surface(), look, self.moves)
        self._ascii_filters = [AsciiFilter()] * look.is_ascii
        self._announced: int | None = None
        self._last_hint: Hint | None = None
        self._is_paused = False
        self._released = asyncio.Event()

    @property
    def surface(self) -> Surface:
        return self.area.surface

    def get_default_screen(self) -> Screen[None]:
        return keys.TableScreen(id="_default")

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii_filters]

    def compose(self) -> ComposeResult:
        yield from (self.toolbar, self.area, self.moves, self.status)

    def on_mount(self) -> None:
        self._go_on()

    async def on_event(self, event: events.Event) -> None:
        await super().on_event(keys.in_latin(event))

    # Keeping the screen and the computers in step with the session

    def _go_on(self) -> None:
        """Drop whatever was being thought about, and carry on from the game as it now stands."""
        self.workers.cancel_node(self)
        self._is_paused, self.failure = False, None
        self._show()
        if self.snapshot.asks_level:
            self.action_level()
        self.run_worker(self._let_computers_move())

    def _show(self) -> None:
        session = self.session
        self.snapshot = snapshot = session.snapshot()
        if not isinstance(self.surface, SURFACES[snapshot.game]):
            self.area.surface = self._new_surface()
        self.surface.show(snapshot)
        self.toolbar.show(snapshot, self._is_paused)
        news = [words.going_back(session.abandoned_path)] if session.abandoned_path else []
        self.moves.show(snapshot, self.look, session.deal_name, news)
        self.say("")
        self.area.repaint()
        if notices := session.take_notices():
            self._open(pages.notices(notices))

    async def _let_computers_move(self) -> None:
        session = self.session
        while session.awaits == "computer":
            pause = asyncio.sleep(PAUSES[session.settings.speed])
            try:
                reply, _ = await asyncio.gather(
                    in_background(session.computer_job(), self.say), pause
                )
            except KingsCornerError as error:
                self._report_failure(error)
                return
            await self._until_released()
            session.apply(reply)
            self._show()
        if self.snapshot.ending and self._announced != session.revision:
            await asyncio.sleep(PAUSES[session.settings.speed])
            await self._until_released()
            if self._announced != session.revision:  # a review may have come first
                self._announced = session.revision
                self._open(pages.ending(self.snapshot, self.look))

    def _report_failure(self, error: KingsCornerError) -> None:
        """Another level can take over from a broken agent, unless it asked to end the program."""
        self.failure = error
        self._refuse(error)
        if isinstance(error.__cause__, SystemExit):
            self.exit()

    async def _until_released(self) -> None:
        """Wait out a pause, and any dialog, behind which a move would be missed."""
        while self._is_paused or len(self.screen_stack) > 1:
            self._released.clear()
            await self._released.wait()

    def _ask_once(self, work: Callable[[], Awaitable[None]]) -> None:
        """Start work unless it is under way: a held key must not pile up searches."""
        if not any(w.group == work.__name__ and not w.is_cancelled for w in self.workers):
            self.run_worker(work, group=work.__name__)

    async def _think(self, ask: Callable[[], Callable[[], _Result]], doing: str) -> _Result | None:
        """The result of the job that `ask` hands out, or None once an error is on show."""
        try:
            job = ask()
            self.say(doing)
            return await in_background(job, self.say)
        except KingsCornerError as error:
            self._refuse(error)
            return None

    def say(self, text: str, colour: str = CHALK) -> None:
        """Put words in the status line; with none, how things stand.

        They pop up as well if the line cannot show them all.
        """
        standing = "Paused." if self._is_paused else self.snapshot.status
        message = self.look.text(text or standing, f"bold {colour}")
        self.status.show(message, self._keys())
        self.clear_notifications()
        is_cut = bool(self.status.region) and not self.snapshot.ending  # which has its own page
        if not self.status.shows_all and (colour == GOLD or is_cut):
            self.notify(message.plain, markup=False, timeout=10)

    def _keys(self) -> str:
        if self.snapshot.ending:
            review = "V review   " if self.snapshot.can_review else ""
            return f"N {new_game_label(self.snapshot).lower()}   {review}W scores   Q quit"
        if self.snapshot.is_watched:
            return (
                f"Space {'go on' if self._is_paused else 'pause'}   S speed   N new game   Q quit"
            )
        return self.surface.keys

    def _offers_expert(self) -> bool:
        hint = self._last_hint
        return hint is not None and hint.revision == self.snapshot.revision and not hint.is_expert

    def _refuse(self, cause: object) -> None:
        self.say(words.sentence(str(cause)), GOLD)

    def _try(self, deed: Callable[[], object]) -> None:
        try:
            deed()
        except KingsCornerError as error:
            self._refuse(error)
        else:
            self._go_on()

    def _attempt(self, move: str) -> None:
        self._try(partial(self.session.submit, move, self.snapshot.revision))

    def _change(self, choices: dict[str, Any]) -> None:
        if (
            self.snapshot.asks_level
            or self.session.settings.changed(choices) != self.session.settings
        ):
            self._try(partial(self.session.change, **choices))

    def _new_surface(self) -> Surface:
        return SURFACES[self.snapshot.game](self.snapshot, self._attempt, self.say)

    def _open(self, dialog: Screen[Any], tool: str = "more") -> None:
        """Open a dialog, whose result is an action to run or settings to change."""

        async def follow(result: str | dict[str, Any] | None) -> None:
            if isinstance(result, str):
                await self.run_action(result)
            elif result:
                self._change(result)
            elif tool == "level" and self.snapshot.asks_level:  # the level on show will do
                self._change({"level": self.snapshot.level})
            self._released.set()

        if isinstance(dialog, menus.Menu):
            dialog.column = self.toolbar.get_child_by_id(tool).region.x
        self.clear_notifications()
        self.push_screen(dialog, follow)

    # The table's keys

    def action_step(self, across: int, down: int) -> None:
        self.surface.step(across, down)
        self.area.repaint()

    def action_tab(self, direction: int) -> None:
        self.surface.tab(direction)
        self.area.repaint()

    def action_press(self) -> None:
        if self.snapshot.is_watched:
            self.action_pause()
        elif self.surface.cursor:
            self.surface.press(self.surface.cursor)
        self.area.repaint()

    def action_drop_choice(self) -> None:
        self.surface.drop_choice()
        self.area.repaint()

    # The tools

    def action_end_turn(self) -> None:
        self._attempt("end")

    def action_pause(self) -> None:
        self._is_paused = self.session.awaits == "computer" and not self._is_paused
        self._released.set()
        self._show()

    def action_undo(self) -> None:
        self._try(partial(self.session.undo, self.snapshot.revision))

    def action_new_game(self) -> None:
        if self.snapshot.leaving:
            self._open(pages.leaving(self.snapshot))
        else:
            self.action_leave_game()

    def action_leave_game(self) -> None:
        self._try(partial(self.session.new_game, self.snapshot.revision))

    def action_play_from(self, step: int) -> None:
        self._try(partial(self.session.play_from, step, self.snapshot.revision))

    def action_hint(self) -> None:
        self._ask_once(self._hint)

    async def _hint(self) -> None:
        ask = partial(self.session.hint_job, expert=self._offers_expert())
        if hint := await self._think(ask, "Thinking..."):
            self._last_hint = hint
            self.say(_with_offer(hint), GOLD)
            self.surface.show_hint(hint.play)
            self.area.repaint()
            self.run_worker(self._fade_hint(), group="fade", exclusive=True)

    async def _fade_hint(self) -> None:
        await asyncio.sleep(HINT_SECONDS)
        self.surface.hinted = ()
        self.area.repaint()

    def action_review(self) -> None:
        self._ask_once(self._review)

    async def _review(self) -> None:
        self._announced = self.session.revision
        if review := await self._think(self.session.review_job, "Going over the game..."):
            self.say("" if review.steps else review.summary)
            if review.steps:
                await self._until_released()
                self._open(ReviewScreen(self.snapshot, review, self.look))

    def action_players(self) -> None:
        if self.snapshot.game == "cross":
            self._open(menus.players(self.snapshot), "players")

    def action_level(self) -> None:
        if self.snapshot.game == "cross":
            self._open(menus.level(self.snapshot), "level")

    def action_winnable(self) -> None:
        if self.snapshot.game == "solitaire":
            self._open(menus.winnable(self.snapshot), "winnable")

    def action_speed(self) -> None:
        # Unlike other changes, this one leaves the computer's thinking and the person's choice.
        self.session.change(speed=SPEEDS[SPEEDS.index(self.session.settings.speed) - 1])
        self.snapshot = self.session.snapshot()
        self.toolbar.show(self.snapshot, self._is_paused)

    def action_other_game(self) -> None:
        self._change({"game": "solitaire" if self.snapshot.game == "cross" else "cross"})

    def action_house_rules(self) -> None:
        self._open(menus.HouseRules(self.session.settings))

    def action_more(self) -> None:
        self._open(menus.more(self.snapshot))

    def action_rules(self) -> None:
        self._open(pages.rules(self.snapshot))

    def action_scores(self) -> None:
        self._open(pages.scores(self.snapshot))

    def action_keys(self) -> None:
        self._open(pages.keys(self.snapshot))

    def action_table_only(self) -> None:
        is_shown = not self.area.has_log
        self.area.has_log = self.toolbar.display = self.status.display = is_shown
        self.clear_notifications()
        if not is_shown:
            self.notify("F brings the rest back.", timeout=2)


def _with_offer(hint: Hint) -> str:
    """A hint's words, and how to get the expert's. The rest of the turn makes way for that."""
    if hint.is_expert:
        return hint.text
    offers = [f"{text} H again asks the expert." for text in (hint.text, hint.brief)]
    return next(filter(fits_status_line, offers), offers[-1])
