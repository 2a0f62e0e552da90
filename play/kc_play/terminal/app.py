"""The full-screen game. It keeps no state of the game itself: that is the session's."""

import asyncio
import os
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, ClassVar, TypeVar

from textual.app import App, ComposeResult
from textual.binding import Binding, BindingType
from textual.filter import LineFilter
from textual.geometry import Region
from textual.screen import Screen

from kc_cli import compiling
from kc_env import KingsCornerError
from kc_play import words
from kc_play.session import Entry, Session
from kc_play.settings import SPEEDS
from kc_play.terminal import menus, pages
from kc_play.terminal.background import in_background
from kc_play.terminal.cross_table import CrossTable
from kc_play.terminal.look import CHALK, GOLD, AsciiFilter, Look
from kc_play.terminal.solitaire_table import SolitaireTable
from kc_play.terminal.table import Felt, Table
from kc_play.terminal.widgets import Log, Status, Toolbar

PAUSES = {"normal": 0.9, "fast": 0.25}
"""Seconds before each move of a computer."""
HINT_SECONDS = 5.0

_LETTERS = {
    "e": "end_turn",
    "h": "hint",
    "n": "new_game",
    "u": "undo",
    "r": "rules",
    "v": "review",
    "p": "players",
    "s": "speed",
    "l": "level",
    "d": "winnable",
    "m": "more",
    "o": "house_rules",
    "w": "scores",
    "g": "other_game",
    "f": "table_only",
    "q": "quit",
}

_Result = TypeVar("_Result")


class TableScreen(Screen[None], inherit_bindings=False):
    """The keys are bound here and not in the app, so that they rest while a dialog is open."""

    BINDINGS: ClassVar[list[BindingType]] = [
        ("left", "app.step(-1, 0)"),
        ("right", "app.step(1, 0)"),
        ("up", "app.step(0, -1)"),
        ("down", "app.step(0, 1)"),
        ("tab", "app.tab(1)"),
        ("shift+tab", "app.tab(-1)"),
        ("enter,space", "app.press"),
        ("escape", "app.drop_choice"),
        ("question_mark,f1", "app.keys"),
        *((f"{letter},{letter.upper()}", f"app.{action}") for letter, action in _LETTERS.items()),
    ]


class PlayApp(App[None]):
    CSS_PATH = "app.tcss"
    TITLE = "Kings in the Corner"
    ENABLE_COMMAND_PALETTE = False
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+c", "quit", priority=True)]

    def __init__(self, session: Session, look: Look) -> None:
        if look.has_colour:
            os.environ.pop("NO_COLOR", None)  # Textual would heed even an empty one
        super().__init__(ansi_color=not look.has_colour)
        self.session, self.look = session, look
        self.toolbar, self.moves, self.status = Toolbar(), Log(), Status()
        self.felt = Felt(self._new_table(), look, self._place_log)
        self._ascii_filters = [AsciiFilter()] * look.is_ascii
        self._announced: Entry | None = None
        self._is_paused = False
        self._released = asyncio.Event()

    @property
    def table(self) -> Table:
        return self.felt.table

    def get_default_screen(self) -> Screen[None]:
        return TableScreen(id="_default")

    def get_line_filters(self) -> Sequence[LineFilter]:
        return [*super().get_line_filters(), *self._ascii_filters]

    def compose(self) -> ComposeResult:
        yield from (self.toolbar, self.felt, self.moves, self.status)

    def on_mount(self) -> None:
        self._go_on()

    # Keeping the screen and the computers in step with the session

    def _go_on(self) -> None:
        """Drop whatever was being thought about, and carry on from the game as it now stands."""
        self.workers.cancel_node(self)
        self._is_paused = False
        if not isinstance(self.table, _table_class(self.session)):
            self.felt.table = self._new_table()
        self._show()
        self.run_worker(self._let_computers_move())

    def _show(self) -> None:
        self.table.settle()
        self.toolbar.show(self.session, self._is_paused)
        self.moves.show(self.session, self.look)
        self.say("")
        self.felt.repaint()
        if notices := self.session.take_notices():
            self._open(pages.notices(notices))

    async def _let_computers_move(self) -> None:
        session = self.session
        while session.awaits_computer:
            pause = asyncio.sleep(PAUSES[session.settings.speed])
            move, _ = await asyncio.gather(self._think(session.thinking()), pause)
            if move is None:
                return
            await self._until_released()
            session.play(move)
            self._show()
        if session.game.outcome and self._announced is not session.log[-1]:
            self._announced = session.log[-1]
            await asyncio.sleep(PAUSES[session.settings.speed])
            await self._until_released()
            self._open(pages.ending(session, self.look))

    async def _until_released(self) -> None:
        """Wait out a pause, and any dialog, behind which a move would be missed."""
        while self._is_paused or len(self.screen_stack) > 1:
            self._released.clear()
            await self._released.wait()

    def _ask_once(self, work: Callable[[], Awaitable[None]]) -> None:
        """Start work unless it is under way: a held key must not pile up searches."""
        if not any(w.group == work.__name__ and not w.is_cancelled for w in self.workers):
            self.run_worker(work, group=work.__name__)

    async def _think(self, job: Callable[[], _Result]) -> _Result | None:
        """A job's result, or None once its error is on show."""
        try:
            return await in_background(job, self.say)
        except KingsCornerError as error:
            self._refuse(error)
            return None

    def say(self, text: str, colour: str = CHALK) -> None:
        """Put words in the status line; with none, how things stand.

        A hint or a refusal, which is gold, pops up as well if the line cannot show all of it.
        """
        message = self.look.text(text or self._standing(), f"bold {colour}")
        self.status.show(message, self._keys())
        self.clear_notifications()
        if colour == GOLD and not self.status.shows_all:
            self.notify(message.plain, markup=False, timeout=10)

    def _standing(self) -> str:
        session = self.session
        if session.game.outcome:
            return session.ending()
        said = [
            entry.text
            for entry in session.log[-1:]
            if entry.player or session.watching or entry.text == words.RESUMED
        ]
        if self._is_paused:
            said.append("Paused.")
        elif session.awaits_person:
            said.append(words.task(session.view))
        elif not said:
            said.append(f"{session.names[session.player]} is thinking.")
        return " ".join([*said, words.block_warning(session.view) or ""]).strip()

    def _keys(self) -> str:
        if self.session.game.outcome:
            game = "next" if self.session.match_goes_on else "new"
            return f"N {game} game   V review   W scores   Q quit"
        if self.session.watching:
            return (
                f"Space {'go on' if self._is_paused else 'pause'}   S speed   N new game   Q quit"
            )
        return self.table.keys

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
        if self.session.awaits_person:
            self._try(lambda: self.session.play(move))
        else:
            self._refuse(self.session.why_not_now())

    def _change(self, choices: dict[str, Any]) -> None:
        if any(getattr(self.session.settings, k) != v for k, v in choices.items()):
            self._try(lambda: self.session.change(**choices))

    def _new_table(self) -> Table:
        return _table_class(self.session)(self.session, self._attempt, self.say)

    def _place_log(self, room: Region) -> None:
        self.moves.display = bool(room.area)
        self.moves.styles.offset = room.x, room.y + self.felt.region.y
        self.moves.styles.width, self.moves.styles.height = room.size

    def _open(self, dialog: pages.Dialog, tool: str = "more") -> None:
        """Open a dialog, whose result is an action to run or settings to change."""

        async def follow(result: str | dict[str, Any] | None) -> None:
            if isinstance(result, str):
                await self.run_action(result)
            elif result:
                self._change(result)
            self._released.set()

        if isinstance(dialog, menus.Menu):
            dialog.column = self.toolbar.get_child_by_id(tool).region.x
        self.push_screen(dialog, follow)

    # The table's keys

    def action_step(self, across: int, down: int) -> None:
        self.table.step(across, down)
        self.felt.repaint()

    def action_tab(self, direction: int) -> None:
        self.table.tab(direction)
        self.felt.repaint()

    def action_press(self) -> None:
        if self.session.watching:
            self.action_pause()
        elif self.table.cursor:
            self.table.press(self.table.cursor)
        self.felt.repaint()

    def action_drop_choice(self) -> None:
        self.table.drop_choice()
        self.felt.repaint()

    # The tools

    def action_end_turn(self) -> None:
        self._attempt("end")

    def action_pause(self) -> None:
        self._is_paused = self.session.awaits_computer and not self._is_paused
        self._released.set()
        self._show()

    def action_undo(self) -> None:
        self._try(self.session.undo)

    def action_new_game(self) -> None:
        match = self.session.match
        if match and match.sheet and not self.session.game.outcome:
            self._open(pages.leaving_match(self.session))
        else:
            self.action_leave_game()

    def action_leave_game(self) -> None:
        self._try(self.session.new_game)

    def action_hint(self) -> None:
        if self.session.awaits_person:
            self._ask_once(self._hint)
        else:
            self._refuse(self.session.why_not_now())

    async def _hint(self) -> None:
        self.say("Thinking...")
        if hint := await self._think(self.session.hinting()):
            self.say(hint.text, GOLD)
            self.table.show_hint(hint.move)
            self.felt.repaint()
            self.run_worker(self._fade_hint(), group="fade", exclusive=True)

    async def _fade_hint(self) -> None:
        await asyncio.sleep(HINT_SECONDS)
        self.table.hinted = ()
        self.felt.repaint()

    def action_review(self) -> None:
        if self.session.game.outcome:
            self._ask_once(self._review)
        else:
            self._refuse("a game can be reviewed once it is over")

    async def _review(self) -> None:
        self.say("Going over the game...", GOLD)
        if review := await self._think(self.session.reviewing()):
            self.say("")
            self._open(pages.review(self.session, review))

    def action_players(self) -> None:
        if self.session.game.name == "cross":
            self._open(menus.players(self.session), "players")

    def action_level(self) -> None:
        if self.session.game.name == "cross":
            self._open(menus.level(self.session), "level")

    def action_winnable(self) -> None:
        if self.session.game.name == "solitaire":
            self._open(menus.winnable(self.session), "winnable")

    def action_speed(self) -> None:
        # Unlike other changes, this one leaves the computer's thinking and the person's choice.
        self.session.change(speed=SPEEDS[SPEEDS.index(self.session.settings.speed) - 1])
        self.toolbar.show(self.session, self._is_paused)

    def action_other_game(self) -> None:
        self._change({"game": "solitaire" if self.session.game.name == "cross" else "cross"})

    def action_house_rules(self) -> None:
        self._open(menus.HouseRules(self.session.settings))

    def action_more(self) -> None:
        self._open(menus.more(self.session))

    def action_rules(self) -> None:
        self._open(pages.rules(self.session))

    def action_scores(self) -> None:
        self._open(pages.scores(self.session))

    def action_keys(self) -> None:
        self._open(pages.keys(self.session))

    def action_table_only(self) -> None:
        is_shown = not self.felt.has_log
        self.felt.has_log = self.toolbar.display = self.status.display = is_shown
        self.clear_notifications()
        if not is_shown:
            self.notify("F brings the rest back.", timeout=2)


def run_app(session: Session, ascii_only: bool) -> int:
    """Play until the person quits, and return the exit status."""
    session.warm_up()
    app = PlayApp(session, Look.of_terminal(ascii_only))
    with compiling.announced_by(lambda: None):  # stderr is the screen now
        app.run()
    return app.return_code or 0


def _table_class(session: Session) -> type[Table]:
    return CrossTable if session.game.name == "cross" else SolitaireTable
