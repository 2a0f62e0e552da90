"""Keeping the full screen and the computers in step with a table, which holds all of the game."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from typing import Any, ClassVar, TypeVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.driver import Driver
from textual.filter import LineFilter
from textual.screen import Screen

from kc_env import KingsCornerError
from kc_env.kernels.compiling import NOTICE, on_first_compile
from kc_play import jobs, words
from kc_play.settings import HINTS_WIN, PAUSES
from kc_play.stored_table import NoTableError, StaleRevisionError
from kc_play.terminal import keys, menus, pages
from kc_play.terminal.look import CHALK, GOLD, AsciiFilter, Look
from kc_play.terminal.repeats import GuardedApp
from kc_play.terminal.review import SURFACES
from kc_play.terminal.session import Session
from kc_play.terminal.surface import PlayArea, Surface
from kc_play.terminal.widgets import Log, Status, Toolbar, new_game_label

KEEP_UP_SECONDS = 0.5
"""How often the table is compared with its file, which a browser's server may change."""

_Result = TypeVar("_Result")


class TableApp(GuardedApp):
    """`PlayApp` adds the actions."""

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
        self.toolbar, self.moves, self.status = Toolbar(), Log(), Status()
        self.area = PlayArea(self._new_surface(), look, self.moves)
        self._ascii_filters = [AsciiFilter()] * look.is_ascii
        self._announced: int | None = None
        self._asked: set[str] = set()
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
        self.set_interval(KEEP_UP_SECONDS, self._keep_up)

    def _keep_up(self) -> None:
        self.session.keep_up()
        table, shown = self.session.table, self.snapshot
        if (table.id, table.revision) != (shown.id, shown.revision):
            self._go_on()
            self.repeats.note_new_turn(time.monotonic())
        elif table.version != shown.version:
            self._show_around_table()
            now = self.snapshot
            if (shown.awaits, shown.level, shown.auto_end) != (now.awaits, now.level, now.auto_end):
                self._go_on()
        self._show_notices()

    def _go_on(self) -> None:
        """Drop whatever was being thought about, and carry on from the game as it now stands."""
        self.workers.cancel_node(self)
        self._is_paused, self.session.table.failure = False, None
        self._show()
        self.run_worker(self._let_computers_move())
        if (question := self.snapshot.asks) and question not in self._asked:
            self._asked.add(question)  # once, so that Esc is an answer too
            self._open(menus.QUESTIONS[question](self.snapshot), None)

    def _show(self) -> None:
        self._show_around_table()
        if not isinstance(self.surface, SURFACES[self.snapshot.game]):
            self.area.surface = self._new_surface()
        self.area.show(self.snapshot)
        if taught := self.snapshot.taught:
            self.surface.point_out(taught)
            self.area.repaint()
        self.say("")
        self._show_notices()

    def _show_around_table(self) -> None:
        self.snapshot = snapshot = self.session.snapshot()
        self.toolbar.show(snapshot, self._is_paused)
        self.moves.show(snapshot, self.look, self.session.deal_name)

    def _show_notices(self) -> None:
        if notices := self.session.take_notices():
            self._open(pages.notices(notices))

    async def _let_computers_move(self) -> None:
        table = self.session.table
        while table.awaits == "computer":
            pause = asyncio.sleep(PAUSES[table.settings.speed])
            try:
                reply, _ = await asyncio.gather(self._in_background(table.computer_job()), pause)
            except KingsCornerError as error:
                self._report_failure(error)
                return
            await self._until_released()
            try:
                table.apply(reply)
            except NoTableError:  # `_keep_up` finds another
                return
            self._show()
            if table.awaits != "computer":
                self.repeats.note_new_turn(time.monotonic())
        if (pause_seconds := self.snapshot.auto_end) is not None:
            await asyncio.sleep(pause_seconds)
            await self._until_released()
            self._attempt("end")
        elif self.snapshot.ending and self._announced != table.revision:
            await asyncio.sleep(PAUSES[table.settings.speed])
            await self._until_released()
            if self._announced != table.revision:  # a review may have come first
                self._announced = table.revision
                self._open(pages.ending(self.snapshot, self.look))

    async def _in_background(self, job: Callable[[], _Result]) -> _Result:
        """Run a job, and explain the wait if it has to compile."""
        loop = asyncio.get_running_loop()

        def explain() -> None:
            if not future.done():
                self.say(NOTICE)

        with on_first_compile(lambda: loop.call_soon_threadsafe(explain)):
            future = jobs.start(job)
            return await asyncio.wrap_future(future)

    def _report_failure(self, error: KingsCornerError) -> None:
        """Another level can take over from a broken agent, unless it asked to end the program."""
        self.session.table.failure = error
        self._show_around_table()
        self._refuse(error)
        if isinstance(error.__cause__, SystemExit):
            self.exit()

    async def _until_released(self) -> None:
        """Wait out a pause, and any dialog, behind which a move would be missed."""
        while self._is_paused or len(self.screen_stack) > 1:
            self._released.clear()
            await self._released.wait()

    def _ask_once(self, name: str, work: Callable[[], Awaitable[None]]) -> None:
        """Start work unless it is under way: a held key must not pile up searches."""
        if not any(w.group == name and not w.is_cancelled for w in self.workers):
            self.run_worker(work, group=name)

    async def _think(self, ask: Callable[[], Callable[[], _Result]], doing: str) -> _Result | None:
        """The result of the job that `ask` hands out, or None once an error is on show."""
        try:
            job = ask()
            self.say(doing)
            return await self._in_background(job)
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
        snapshot = self.snapshot
        if snapshot.ending:
            review = "V review   " if snapshot.action("review") else ""
            return f"N {new_game_label(snapshot).lower()}   {review}W scores   Y games   Q quit"
        if snapshot.is_watched:
            pause = "go on" if self._is_paused else "pause"
            return f"Space {pause}   S speed   N new game   Q quit"
        if snapshot.handover:
            return f"Enter shows the hand of {snapshot.handover.name}"
        return self.surface.keys

    def _refuse(self, cause: object) -> None:
        self.say(words.sentence(str(cause)), GOLD)

    def _try(self, action: Callable[[], object]) -> None:
        """Do something to the session, and go on from there or say why not."""
        try:
            action()
        except (StaleRevisionError, NoTableError) as error:
            self._keep_up()
            self._refuse(error)
        except KingsCornerError as error:
            self._refuse(error)
        else:
            self.repeats.guard()
            self._go_on()

    def _attempt(self, move: str) -> None:
        self._try(partial(self.session.move, move, self.snapshot.revision))

    def _change(self, choices: dict[str, Any]) -> None:
        self._deal(partial(self.session.change, **choices), choices)

    def _deal(self, action: Callable[[], object], choices: dict[str, Any]) -> None:
        """As `_try`, but the screen stays alive while the expert looks for a solitaire to win."""

        async def look() -> None:
            if await self._think(lambda: lambda: [action()], "Looking for a deal..."):
                self.repeats.guard()
                self._go_on()

        game = choices.get("game", self.snapshot.game)
        deals = (self.session.library.storage.choices() | choices).get("winnable")
        if (game, deals) == ("solitaire", HINTS_WIN):
            self._ask_once("deal", look)
        else:
            self._try(action)

    def _new_surface(self) -> Surface:
        return SURFACES[self.snapshot.game](self.snapshot, self._attempt, self.say)

    def _open(self, dialog: Screen[Any], tool: str | None = "more") -> None:
        """Open a dialog, whose result is an action to run or settings to change."""

        async def follow(result: str | dict[str, Any] | None) -> None:
            self.repeats.guard()
            if isinstance(result, str):
                await self.run_action(result)
            elif result:
                self._change(result)
            self._released.set()

        if isinstance(dialog, menus.Menu):
            dialog.column = self.toolbar.get_child_by_id(tool).region.x if tool else 0
        self.clear_notifications()
        self.push_screen(dialog, follow)
