"""The controller behind both front ends. It asks the engine about every rule."""

import zlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import kc_agents
from kc_agents.loading.names import built_in_names
from kc_env import (
    BatchAgent,
    CrossGame,
    IllegalMoveError,
    KingsCornerError,
    OptionError,
    Record,
    SolitaireGame,
)
from kc_env.catalog import GAMES, spec
from kc_env.core.game import Game
from kc_env.core.options import MAX_SEED
from kc_env.core.position import Move, View
from kc_env.cross.match import Match
from kc_play import coaching, words
from kc_play.saves import Save
from kc_play.settings import CUSTOM, DEFAULT_OPPONENTS, LEVELS, Settings
from kc_play.storage import Storage, new_name


@dataclass(frozen=True)
class Entry:
    """A line of the log: a move by a player, or news if `player` is None."""

    text: str
    player: int | None = None
    move: Move | None = None


class Session:
    """One sitting at the table, game after game. Call `start`, `resume` or `deal` first.

    Player 0 is the person, or the agent who is being watched. Players keep their numbers while a
    match rotates the seats. A watched or scripted sitting leaves the saves and counts alone.
    """

    game: Game[Any, Any]
    seat: int
    """Where player 0 sits in this game."""
    log: list[Entry]
    record_path: Path | None
    """Where this game's record is kept, once it is over."""
    _name: str
    _column: str
    _players: list[BatchAgent | None]
    _match: Match | None
    """The games before this one."""

    def __init__(
        self,
        settings: Settings,
        storage: Storage,
        *,
        hints: str | None = None,
        watching: bool = False,
        scripted: bool = False,
        trust: bool = False,
    ) -> None:
        self.settings, self.storage = settings, storage
        self.watching, self.scripted = watching, scripted
        self.tally = storage.tally()
        self._trust = trust
        self._agents: dict[tuple[str, str], BatchAgent] = {}
        self._hints: dict[str, str] = {}
        if hints:
            self._agent(hints, settings.game)
            games = [game for game in GAMES if hints in built_in_names(game)]
            self._hints = dict.fromkeys([settings.game, *games], hints)

    # Starting games

    def deal(self, seed: int | None = None, match: Match | None = None) -> None:
        """Start a game from a seed, or from a fresh one."""
        make = partial(spec(self.settings.game).game, **asdict(self.settings.rules))
        game = make(seed=seed)
        if isinstance(game, SolitaireGame) and self.settings.winnable:
            games = (make(seed=later & MAX_SEED) for later in count(game.seed or 0))
            game = next(g for g in games if isinstance(g, SolitaireGame) and g.is_winnable)
        self.start(replace(game.record(), seat=match.seat_of(0) if match else 0), match)

    def start(self, record: Record, match: Match | None = None) -> None:
        """Start a game where a record leaves off."""
        settings = self.settings
        if match is None and settings.game == "cross" and settings.match:
            match = Match(settings.players, settings.match)
        self.storage.let_go()
        column = settings.level if settings.game == "cross" else "solitaire"
        self._sit(new_name(), Save(settings, record, match, column))
        if match and match.sheet:
            self._save()

    def resume(self, **wanted: Any) -> bool:
        """Take up the latest saved game that has the wanted settings, if there is one."""
        wanted["game"] = self.settings.game

        def suits(save: Save) -> bool:
            return all(getattr(save.settings, key) == value for key, value in wanted.items())

        if not (self._is_kept and (found := self.storage.resume(suits))):
            return False
        name, save = found
        own = (*asdict(save.settings.rules), *_OWN_SETTINGS[save.settings.game])
        self.settings = replace(self.settings, **{key: getattr(save.settings, key) for key in own})
        try:
            self._players_for(self.settings)
        except KingsCornerError as error:
            self.settings = replace(self.settings, opponents=DEFAULT_OPPONENTS)
            save = replace(save, column=CUSTOM)
            self.storage.notices.append(f"{DEFAULT_OPPONENTS[0]} takes over, because {error}.")
        self._sit(name, save)
        self.log.append(Entry(words.RESUMED))
        return True

    def new_game(self) -> None:
        """Go on to the match's next game if this one is over, or else leave it for a new one."""
        self._leave_for(self.match if self.match_goes_on else None)

    def change(self, **choices: Any) -> None:
        """Change settings. One that alters the deal starts a new game at once."""
        before, settings = self.settings, replace(self.settings, **choices)
        if settings.game != before.game and (settings.level == CUSTOM or self.watching):
            settings = replace(settings, opponents=DEFAULT_OPPONENTS)  # they play only one game
        elif settings.players != before.players:
            settings = replace(settings, opponents=settings.opponents[:1])
        players = self._players_for(settings)
        self.settings = settings
        if settings.game != before.game:
            if not self.resume():
                self.deal()
        elif settings.deals != before.deals:
            self._leave_for(None)
        elif settings.opponents != before.opponents:
            self._players = players
            if not self.game.outcome:
                # A game counts under the easiest level that took part in it.
                has_played = any(entry.player for entry in self.log)
                levels = [settings.level, *[self._column] * has_played]
                self._column = min(levels, key=(CUSTOM, *LEVELS).index)
            self._save()
        self.remember(*choices)

    def remember(self, *names: str) -> None:
        """Keep these settings. An agent that is no level is kept only with its saved game."""
        if self._is_kept and names:
            kept = {name: getattr(self.settings, name) for name in names}
            if kept.pop("opponents", None) and self.settings.level != CUSTOM:
                kept["opponents"] = self.settings.opponents[:1]
            self.storage.keep_settings(replace(self.storage.settings(), **kept))

    def warm_up(self) -> None:
        """Compile both games' rules now, so that a screen never has to wait for them."""
        for game in (CrossGame(seed=0), SolitaireGame(seed=0)):
            game.play(str(game.legal_moves()[0]))
        _ = SolitaireGame(seed=0).is_winnable

    def close(self) -> None:
        self.storage.let_go()

    # What there is to see

    @property
    def view(self) -> View[Any]:
        view: View[Any] = self.game.view(self.seat)
        return view

    @property
    def player(self) -> int:
        """The player to move."""
        return (self.game.seat - self.seat) % self.game.players

    @property
    def names(self) -> list[str]:
        """By player."""
        computers = self.game.players - (not self.watching)
        names = [f"Computer {n + 1}" for n in range(computers)] if computers > 1 else ["Computer"]
        return names if self.watching else [words.YOU, *names[:computers]]

    @property
    def agent_names(self) -> list[str]:
        """By player; the person's is "you"."""
        return [agent.name if agent else "you" for agent in self._players]

    @property
    def awaits_person(self) -> bool:
        return not self.game.outcome and self._players[self.player] is None

    @property
    def awaits_computer(self) -> bool:
        return not self.game.outcome and not self.awaits_person

    @property
    def column(self) -> str:
        """What this game is counted under."""
        return self._column

    @property
    def match(self) -> Match | None:
        """The match, with this game on its sheet once it is over."""
        if self._match and isinstance(self.game, CrossGame) and self.game.outcome:
            return self._match.after(self.game)
        return self._match

    @property
    def match_goes_on(self) -> bool:
        return bool(self.game.outcome and self.match and self.match.winner is None)

    @property
    def deal_name(self) -> str:
        return "Given deck" if self.game.seed is None else f"Seed {self.game.seed}"

    def seat_of(self, player: int) -> int:
        return (self.seat + player) % self.game.players

    def ending(self) -> str:
        if isinstance(self.game, SolitaireGame):
            return words.solitaire_ending(self.game, self.names[0])
        assert isinstance(self.game, CrossGame)
        return words.cross_ending(self.game, self._by_seat(self.names))

    def record(self) -> Record:
        return replace(self.game.record(), names=self._by_seat(self.agent_names), seat=self.seat)

    def take_notices(self) -> list[str]:
        notices, self.storage.notices = self.storage.notices, []
        return notices

    # Playing. What may be slow is handed out as a job, which any thread can run.

    def why_not_now(self) -> str:
        """Why the person cannot move, when they cannot."""
        if self.game.outcome:
            return "the game is over"
        return f"it is {self.names[self.player]}'s turn"

    def play(self, move: Move | str) -> None:
        """Make the move of whoever's turn it is, and save it. A refused one changes nothing."""
        self._step(move)
        if self.game.outcome:
            self._finish()
        else:
            self._save()

    def undo(self) -> None:
        if not isinstance(self.game, SolitaireGame) or self.watching:
            raise IllegalMoveError("only a solitaire that you play yourself has undo")
        move = self.game.undo()
        self.log.append(Entry(words.undoing(move, self.game.view())))
        self._save()

    def thinking(self) -> Callable[[], Move]:
        """The job of choosing the computer's move. A deal played alike gets the same replies."""
        agent = self._players[self.player]
        assert agent is not None
        return partial(agent.choose, self.game.view(), self._luck(len(self.game.moves)))

    def hinting(self) -> Callable[[], coaching.Hint]:
        if not self.awaits_person:
            raise IllegalMoveError(self.why_not_now())
        view, giver = self.view, self._hints.get(self.game.name, coaching.DEFAULT_GIVER)
        return lambda: coaching.hint(self._agent(giver, view.game), view)

    def reviewing(self, plain: bool = False) -> Callable[[], str]:
        if not self.game.outcome:
            raise IllegalMoveError("a game can be reviewed once it is over")
        return partial(coaching.review, self.record(), plain)

    # Behind the scenes

    @property
    def _is_kept(self) -> bool:
        return not (self.watching or self.scripted)

    def _agent(self, name: str, game: str) -> BatchAgent:
        if (name, game) not in self._agents:
            self._agents[name, game] = kc_agents.load(name, game, trust=self._trust)
        return self._agents[name, game]

    def _players_for(self, settings: Settings) -> list[BatchAgent | None]:
        """Each player's agent, or None for the person."""
        names, seats = settings.opponents, settings.rules.seats - (not self.watching)
        if seats and len(names) not in (1, seats):
            raise OptionError(
                f"{len(names)} opponents do not fill {words.counted(seats, 'seat')}: "
                "give one agent for all, or one for each"
            )
        agents = [self._agent(names[seat % len(names)], settings.game) for seat in range(seats)]
        return [*agents] if self.watching else [None, *agents]

    def _sit(self, name: str, save: Save) -> None:
        self._players = self._players_for(self.settings)
        self._name, self._match, self._column = name, save.match, save.column
        self.game, self.seat = save.record.replay(0), save.record.seat or 0
        self.log, self.record_path = [], None
        for move in save.record.moves:
            self._step(move)

    def _step(self, move: Move | str) -> None:
        player, before = self.player, self.view
        made = self.game.play(move)
        self.log.append(Entry(words.deed(self.names[player], made, before), player, made))
        if self.game.outcome:
            self.log.append(Entry(self.ending()))
            if match := self.match:
                self.log.append(Entry(words.match_standing(match, self.names)))

    def _save(self) -> None:
        if self._is_kept and (self.match_goes_on or not self.game.outcome):
            save = Save(self.settings, self.record(), self._match, self._column)
            self.storage.keep_game(self._name, save)

    def _finish(self) -> None:
        # The save goes last: after a crash the game ends again, and the tally knows its name.
        self.record_path = self.storage.keep_record(self._name, self.record())
        if not self._is_kept:
            return
        winners = self.game.outcome.winners if self.game.outcome else ()
        result = "lost" if self.seat not in winners else "won" if len(winners) == 1 else "drawn"
        self.storage.count(self._name, self._column, result)
        self.tally = self.storage.tally()
        self._save()
        if not self.match_goes_on:
            self.storage.drop_game(self._name)

    def _leave_for(self, match: Match | None) -> None:
        """Deal a match's next game, or a new one, and say what was left unfinished."""
        left, news = self._name, []
        if not match and self.match and self.match.sheet and self.match.winner is None:
            news.append(f"You left a match. {words.match_standing(self.match, self.names)}")
        has_played = any(entry.player == 0 for entry in self.log)
        is_worth_keeping = self._is_kept and has_played and not self.game.outcome
        if is_worth_keeping and (path := self.storage.keep_abandoned(self.record())):
            news.append(f"To go back to the game you left: kc play --from {path}")
        self.deal(self._luck() % 10**9 if match or self.scripted else None, match)
        self.storage.drop_game(left)
        self.log += map(Entry, news)

    def _by_seat(self, by_player: list[str]) -> tuple[str, ...]:
        return tuple(by_player[seat - self.seat] for seat in range(self.game.players))

    def _luck(self, moment: int = -1) -> int:
        """A random number that depends only on the deal."""
        return zlib.crc32(f"{self.game.deck}{moment}".encode())


_OWN_SETTINGS = {"cross": ("opponents", "match"), "solitaire": ("winnable",)}
"""What a saved game brings back besides its rules."""
