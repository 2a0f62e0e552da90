"""The full-screen game: what each key and tool does."""

import asyncio
from contextlib import suppress
from functools import partial

from kc_play import offers
from kc_play.events import fits_status_line
from kc_play.hints import Hint
from kc_play.settings import HINTS_WIN, SPEEDS
from kc_play.stored_table import NoTableError
from kc_play.terminal import menus, pages
from kc_play.terminal.look import GOLD
from kc_play.terminal.review import ReviewScreen
from kc_play.terminal.showing import TableApp

HINT_SECONDS = 5.0
_GAMES_LISTED = 200


class PlayApp(TableApp):
    _last_hint: Hint | None = None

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
            self._deal(self.session.new_game, {})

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

    def _offers_expert(self) -> bool:
        hint = self._last_hint
        return hint is not None and hint.revision == self.snapshot.revision and not hint.is_expert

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
            self._open(menus.Levels(self.snapshot), "level")

    def action_deals(self) -> None:
        self._open(menus.deals(self.snapshot), "deals")

    def action_learn(self) -> None:
        self._try(self.session.learn)

    def action_daily(self) -> None:
        self._deal(self.session.daily, {"winnable": HINTS_WIN})

    def action_ask_for_number(self) -> None:
        self._open(pages.NumberPage(self.session.sharing))

    def action_deal(self, number: str) -> None:
        self._try(partial(self.session.deal, number))

    def action_switch(self, setting: str) -> None:
        if self.snapshot.game != "cross" or self.snapshot.is_watched:
            return
        self._change({setting: not getattr(self.snapshot.settings, setting)})
        switch = next(each for each in offers.SWITCHES if each.value == setting)
        self.say(f"{switch.label}: {menus.on_or_off(self.snapshot.settings, switch)}.")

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
        self._open(pages.rules(self.snapshot, self.look))

    def action_strategy(self) -> None:
        self._open(pages.strategy(self.snapshot))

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
