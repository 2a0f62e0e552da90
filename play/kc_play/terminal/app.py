"""The full-screen game. It keeps no state of the game itself: that is the table's."""

import asyncio
import os
import time
from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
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
from kc_play.events import fits_status_line
from kc_play.hints import Hint
from kc_play.settings import PAUSES, SPEEDS
from kc_play.table import NoTableError, StaleRevisionError
from kc_play.terminal import keys, menus, pages
from kc_play.terminal.look import CHALK, GOLD, AsciiFilter, Look
from kc_play.terminal.repeats import GuardedApp
from kc_play.terminal.review import SURFACES, ReviewScreen
from kc_play.terminal.session import Session
from kc_play.terminal.surface import PlayArea, Surface
from kc_play.terminal.widgets import Log, Status, Toolbar, new_game_label

HINT_SECONDS = 5.0
KEEP_UP_SECONDS = 0.5
"""How often the table is compared with its file, which a browser's server may change."""
_GAMES_LISTED = 200

_Result = TypeVar("_Result")


class PlayApp(GuardedApp):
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
        self.set_interval(KEEP_UP_SECONDS, self._keep_up)
        if self.snapshot.asks_level:
            self.action_level()

    # Keeping the screen and the computers in step with the table

    def _keep_up(self) -> None:
        self.session.keep_up()
        table, shown = self.session.table, self.snapshot
        if (table.id, table.revision) != (shown.id, shown.revision):
            self._go_on()
            self.repeats.note_new_turn(time.monotonic())
        elif table.version != shown.version:
            self._show_around_table()
            if (shown.awaits, shown.level) != (self.snapshot.awaits, self.snapshot.level):
                self._go_on()
        self._show_notices()

    def _go_on(self) -> None:
        """Drop whatever was being thought about, and carry on from the game as it now stands."""
        self.workers.cancel_node(self)
        self._is_paused, self.session.table.failure = False, None
        self._show()
        self.run_worker(self._let_computers_move())

    def _show(self) -> None:
        self._show_around_table()
        if not isinstance(self.surface, SURFACES[self.snapshot.game]):
            self.area.surface = self._new_surface()
        self.area.show(self.snapshot)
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
        if self.snapshot.ending and self._announced != table.revision:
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

    def _offers_expert(self) -> bool:
        hint = self._last_hint
        return hint is not None and hint.revision == self.snapshot.revision and not hint.is_expert

    def _refuse(self, cause: object) -> None:
        self.say(words.sentence(str(cause)), GOLD)

    def _try(self, action: Callable[[], object]) -> None:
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
        self._try(partial(self.session.change, **choices))

    def _new_surface(self) -> Surface:
        return SURFACES[self.snapshot.game](self.snapshot, self._attempt, self.say)

    def _open(self, dialog: Screen[Any], tool: str = "more") -> None:
        """Open a dialog, whose result is an action to run or settings to change."""

        async def follow(result: str | dict[str, Any] | None) -> None:
            self.repeats.guard()
            if isinstance(result, str):
                await self.run_action(result)
            elif result:
                self._change(result)
            self._released.set()

        if isinstance(dialog, menus.Menu):
            dialog.column = self.toolbar.get_child_by_id(tool).region.x
        self.clear_notifications()
        self.push_screen(dialog, follow)

    # The table's keys

    def action_step(self, across: int, down: int) -> None:
        self.surface.is_at_hint = False
        self.surface.step(across, down)
        self.area.repaint()

    def action_tab(self, direction: int) -> None:
        self.surface.is_at_hint = False
        self.surface.tab(direction)
        self.area.repaint()

    def action_press(self) -> None:
        if self.snapshot.is_watched:
            self.action_pause()
        elif self.snapshot.handover:
            self.action_uncover()
        else:
            self.surface.enter()
        self.area.repaint()

    def action_drop_choice(self) -> None:
        self.surface.is_at_hint = False
        self.surface.drop_choice()
        self.area.repaint()

    # The tools

    def action_end_turn(self) -> None:
        self._attempt("end")

    def action_pause(self) -> None:
        self._is_paused = self.snapshot.awaits == "computer" and not self._is_paused
        self._released.set()
        self._show()

    def action_undo(self) -> None:
        self._try(partial(self.session.undo, self.snapshot.revision))

    def action_uncover(self) -> None:
        self._try(partial(self.session.table.uncover, self.snapshot.revision))

    def action_new_game(self) -> None:
        if self.snapshot.action("next"):
            self._try(partial(self.session.table.next_game, self.snapshot.revision))
        else:
            self._try(self.session.new_game)

    def action_play_from(self, step: int) -> None:
        self._try(partial(self.session.play_from, step))

    def action_seat_players(self, players: int, are_people: bool) -> None:
        self._try(partial(self.session.seat_players, players, are_people))

    def action_games(self) -> None:
        listings, total = self.session.library.listings(_GAMES_LISTED)
        if listings:
            self._open(menus.Games(listings, total, self.snapshot.id))
        else:
            self.say("No game is stored yet.")

    def action_resume(self, id: str) -> None:
        self._try(partial(self.session.resume, id))

    def action_ask_to_delete(self, id: str, label: str) -> None:
        self._open(pages.deleting(id, label))

    def action_delete(self, id: str) -> None:
        self._try(partial(self.session.delete, id))

    def action_table_hints(self) -> None:
        if self.snapshot.is_shared:
            self._change({"hints": not self.snapshot.allows_hints})
            self.say(f"Hints are now {'on' if self.snapshot.allows_hints else 'off'}.")

    def action_hint(self) -> None:
        self._ask_once("hint", self._hint)

    async def _hint(self) -> None:
        ask = partial(self.session.hint_job, self.snapshot.revision, self._offers_expert())
        hint = await self._think(ask, "Thinking...")
        if hint and hint.revision == self.snapshot.revision:
            self._last_hint = hint
            self.say(_with_offer(hint), GOLD)
            self.surface.show_hint(hint.play)
            self.area.repaint()
            self.run_worker(self._fade_hint(), group="fade", exclusive=True)

    async def _fade_hint(self) -> None:
        await asyncio.sleep(HINT_SECONDS)
        self.surface.hinted = ()
        self.area.repaint()

    def action_review(self, seat: int | None = None) -> None:
        if seat is None and len(self.snapshot.reviewers) > 1 and self.snapshot.reviewable:
            self._open(menus.reviewers(self.snapshot))
        else:
            self._ask_once("review", partial(self._review, seat))

    async def _review(self, seat: int | None) -> None:
        self._announced = self.snapshot.revision
        ask = partial(self.session.review_job, seat)
        if review := await self._think(ask, "Going over the game..."):
            self.say("" if review.steps else review.summary)
            if review.steps:
                await self._until_released()
                self._open(ReviewScreen(self.snapshot, review, self.look))

    def action_players(self) -> None:
        if self.snapshot.game == "cross":
            self._open(menus.players(self.snapshot), "players")

    def action_level(self) -> None:
        if self.snapshot.game == "cross" and self.snapshot.level:
            self._open(menus.level(self.snapshot), "level")

    def action_winnable(self) -> None:
        if self.snapshot.game == "solitaire":
            self._open(menus.winnable(self.snapshot), "winnable")

    def action_speed(self) -> None:
        # Unlike other changes, this one leaves the computer's thinking and the person's choice.
        with suppress(NoTableError):
            self.session.change(speed=SPEEDS[SPEEDS.index(self.snapshot.settings.speed) - 1])
        if self.session.table.revision == self.snapshot.revision:
            self._show_around_table()

    def action_other_game(self) -> None:
        self._change({"game": "solitaire" if self.snapshot.game == "cross" else "cross"})

    def action_house_rules(self) -> None:
        self._open(menus.HouseRules(self.snapshot.settings))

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
