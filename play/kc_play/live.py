"""One game at the table: who sits where, what has happened, and the match that it is part of."""

import zlib
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from kc_env import (
    BatchAgent,
    CrossGame,
    CrossMove,
    CrossView,
    IllegalMoveError,
    Match,
    Record,
    SolitaireGame,
)
from kc_env.core.game import Game
from kc_env.core.position import Move, View
from kc_play import words
from kc_play.events import Event
from kc_play.levels import LEVELS
from kc_play.positions import play_of
from kc_play.saves import Save


class LiveGame:
    """It knows the hidden cards, so a front end gets only a snapshot of it.

    Player 0 is the person, or the agent who is being watched. Players keep their numbers while a
    match rotates the seats.
    """

    def __init__(self, name: str, save: Save, agents: Sequence[BatchAgent | None]) -> None:
        self.name, self.column = name, save.column
        self.agents = agents
        """Each player's agent, or None for the person."""
        self.earlier_games = save.match
        record = save.record
        if not self.is_practice:  # the agents see a match's totals, and no others
            match = save.match
            scores, target = (match.scores, match.target) if match else (None, None)
            record = replace(record, scores=scores, target=target)
        self.game: Game[Any, Any] = record.replay(0)
        self.seat = record.seat or 0
        """Where player 0 sits."""
        self.events: list[Event] = []
        for move in record.moves:
            self.play(move, explains=False)

    @property
    def is_watched(self) -> bool:
        return self.agents[0] is not None

    @property
    def agent_names(self) -> list[str]:
        return [agent.name if agent else "you" for agent in self.agents]

    @property
    def is_practice(self) -> bool:
        return self.column is None

    @property
    def view(self) -> View[Any]:
        view: View[Any] = self.game.view(self.seat)
        return view

    @property
    def player(self) -> int:
        """The player to move."""
        return self.player_at(self.game.seat)

    def player_at(self, seat: int) -> int:
        return (seat - self.seat) % self.game.players

    def seat_of(self, player: int) -> int:
        return (self.seat + player) % self.game.players

    @property
    def names(self) -> list[str]:
        """By player."""
        computers = self.game.players - (not self.is_watched)
        names = [f"Computer {n + 1}" for n in range(computers)] if computers > 1 else ["Computer"]
        return names if self.is_watched else [words.YOU, *names[:computers]]

    @property
    def awaits(self) -> str | None:
        """Whose move it is, "person" or "computer", until the game is over."""
        if self.game.outcome:
            return None
        return "computer" if self.agents[self.player] else "person"

    @property
    def match(self) -> Match | None:
        """The match, with this game on its sheet once it is over."""
        is_scored = self.game.outcome and not self.is_practice
        if self.earlier_games and is_scored and isinstance(self.game, CrossGame):
            return self.earlier_games.after(self.game)
        return self.earlier_games

    @property
    def match_goes_on(self) -> bool:
        """Whether a new game would be the match's next."""
        match = self.match
        return bool(match and match.winner is None and (self.game.outcome or self.is_practice))

    @property
    def result(self) -> str:
        """How a finished game went for player 0."""
        winners = self.game.outcome.winners if self.game.outcome else ()
        if self.seat not in winners:
            return "lost"
        return "won" if len(winners) == 1 else "drawn"

    def has_moved(self, *players: int) -> bool:
        return any(event.player in players for event in self.events)

    def ending(self) -> str:
        if isinstance(self.game, SolitaireGame):
            return words.solitaire_ending(self.game, self.names[0])
        assert isinstance(self.game, CrossGame)
        return words.cross_ending(self.game, self._by_seat(self.names))

    def record(self) -> Record:
        return replace(self.game.record(), names=self._by_seat(self.agent_names), seat=self.seat)

    def seed_at(self, moment: int) -> int:
        """A seed that depends only on the deal, so that a game played alike goes alike."""
        return zlib.crc32(f"{self.game.deck}{moment}".encode())

    def play(self, move: Move | str, explains: bool = True) -> None:
        """Make the move of whoever's turn it is. A refused one changes nothing."""
        player, before = self.player, self.view
        made = self.game.play(move)
        text = words.deed(self.names[player], made, before)
        note = self._note_on(player, made, before) if explains else ""
        self.events.append(Event(text, player, play_of(made, before), note))
        if self.game.outcome:
            self.events.append(Event(self.ending()))
            if (match := self.match) and not self.is_practice:
                self.events.append(Event(words.match_standing(match, self.names)))

    def undo(self) -> None:
        if not isinstance(self.game, SolitaireGame) or self.is_watched:
            raise IllegalMoveError("only a solitaire that you play yourself has undo")
        move = self.game.undo()
        self.events.append(Event(words.undoing(move, self.game.view())))

    def _note_on(self, player: int, move: Move, before: View[Any]) -> str:
        """Why a computer holds back, the first time in this game and sitting that it seems to.

        That goes by what everyone can see, or the note would give a hidden card away.
        """
        if not (isinstance(move, CrossMove) and isinstance(before, CrossView) and move.is_end):
            return ""
        holders = [level.agent for level in LEVELS.values() if level.holds_back]
        if self.is_watched or self.game.outcome or self.agent_names[player] not in holders:
            return ""
        seems_to = not before.has_played or not all(before.piles[side] for side in "NESW")
        if not seems_to or any(event.note for event in self.events):
            return ""
        from kc_agents.coach.holding import why_hold_back

        return why_hold_back(before, self.seat_of(player)) or ""

    def _by_seat(self, by_player: Sequence[str]) -> tuple[str, ...]:
        return tuple(by_player[self.player_at(seat)] for seat in range(self.game.players))
