"""All that one reader may know of a table, as plain data that is ready for JSON."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import PurePath
from typing import TypeVar

from kc_env import CrossGame, Match, SolitaireGame
from kc_env.core.errors import printable
from kc_play import coach, guide, seating, words
from kc_play.actions import Action, actions_for, auto_end_pause, keys_for
from kc_play.events import Event, fits_status_line, recaps, since_own_move
from kc_play.levels import COLUMNS, CUSTOM, LEVELS, level_of
from kc_play.listings import badge_of
from kc_play.picks import Pick, picks_of
from kc_play.positions import CrossPosition, Play, Position, play_of, position_of
from kc_play.rulebook import SOLITAIRE_ODDS
from kc_play.settings import Settings
from kc_play.table import Table

_Item = TypeVar("_Item")


@dataclass(frozen=True)
class Player:
    seat: int
    name: str
    kind: str
    """One of here, guest, open and computer."""
    level: str | None
    agent: str
    """The name of a computer's agent, which only the host is told."""
    is_away: bool
    has_stand_in: bool
    hand: tuple[str, ...] | None
    """Shown to the players once the game is over."""
    points: int | None
    """The total in a match."""


@dataclass(frozen=True)
class Person:
    seat: int
    name: str


@dataclass(frozen=True)
class Joining:
    can_join: bool
    text: str


@dataclass(frozen=True)
class Ending:
    title: str
    text: str
    result: str | None
    """Whether the reader has won, drawn or lost: the match, if this game decided one."""
    winners: tuple[int, ...]
    number: str | None
    """The deal's number, to pass on. It is told no sooner, since it gives every card away."""


@dataclass(frozen=True)
class ScoreSheet:
    target: int
    rows: tuple[tuple[int, ...], ...]
    totals: tuple[int, ...]
    winner: int | None
    goes_on: bool
    """Whether the match's next game can be dealt."""
    standing: str
    aim: str
    """Whether the computers play for the match, in a sentence."""


@dataclass(frozen=True)
class Snapshot:
    """Players are numbered from the reader, who is player 0, in the order of play."""

    id: str
    version: int
    revision: int
    game: str
    deal: str
    """It changes with each deal, and says nothing of the cards."""
    is_host: bool
    seat: int | None
    """The reader's own seat. A watcher has none, and nor has a device whose hand is covered."""
    is_shared: bool
    has_guests: bool
    is_watched: bool
    """Whether only computers play."""
    is_practice: bool
    is_saved: bool
    origin: str | None
    """The table that this practice came from."""
    next: str | None
    """The table that this one's guests have been invited on to."""
    settings: Settings
    allows_hints: bool
    level: str | None
    asks: str | None
    """What a new player has yet to choose: the game, the level, or the solitaire's deals."""
    badge: str
    """What is special about this game, in a few words."""
    players: tuple[Player, ...]
    turn: int | None
    awaits: str | None
    """One of you, person, computer, guests and handover, until the game is over."""
    handover: Person | None
    """Who is to take the device."""
    joining: Joining | None
    position: Position
    legal: tuple[Play, ...]
    picks: dict[str, Pick]
    taught: Play | None
    """The move that the guided deal points out."""
    auto_end: float | None
    """The seconds after which the reader's turn is to be ended for them."""
    actions: tuple[Action, ...]
    keys: tuple[tuple[str, str], ...]
    events: tuple[Event, ...]
    task: str
    """What the reader is to do, if it is their move."""
    warning: str
    """How near a blocked ending is, once the stock is gone."""
    status: str
    """What the others have just done, with the task and the warning; or else the ending."""
    ending: Ending | None
    sharing: str
    """The deal's number in a sentence, or why it is not told."""
    match: ScoreSheet | None
    reviewers: tuple[Person, ...]
    """Those whose games the reader may review."""
    reviewable: tuple[int, ...]
    counts: dict[str, dict[str, int]]
    column: str | None
    """What this game counts under, if it is counted."""

    @property
    def names(self) -> list[str]:
        return [player.name for player in self.players]

    @property
    def agent_lines(self) -> list[str]:
        """Each computer's level, or its agent if that is no level's."""
        return [
            f"{p.name} is {p.agent}."
            if p.level in (None, CUSTOM)
            else f"{p.name} plays at the {str(p.level).title()} level."
            for p in self.players
            if p.agent
        ]

    @property
    def hands_left(self) -> list[str]:
        """What each player was left with, once the game is over."""
        return [f"{p.name} held {' '.join(p.hand)}." for p in self.players if p.hand]

    def action(self, name: str) -> Action | None:
        return next((action for action in self.actions if action.name == name), None)


def host_snapshot(table: Table, events: int | None = None) -> Snapshot:
    """What the device of the table's owner shows. `events` limits the log to the latest."""
    with table.mutex:
        return _Reader(table, table.host_seat, is_host=True).snapshot(events)


def guest_snapshot(table: Table, seat: int | None, events: int | None = None) -> Snapshot:
    """What a guest's device shows. Without a seat, the guest is watching."""
    with table.mutex:
        return _Reader(table, seat, is_host=False).snapshot(events)


class _Reader:
    def __init__(self, table: Table, seat: int | None, is_host: bool) -> None:
        self.table, self.save, self.seat, self.is_host = table, table.save, seat, is_host
        self.own = self.save.seats_of("here") if is_host else [] if seat is None else [seat]
        """The seats that play on the reader's device."""
        count, turn = len(self.save.seats), table.turn or 0
        # On a shared device, the table faces whoever is to take it next.
        self.base = min(self.own, key=lambda own: (own - turn) % count, default=0)
        self.names, self.match = self.save.names(seat), table.match
        self.game, self.log = table.seen_by(seat)
        self.awaits = table.awaits
        if self.awaits == "person" and turn in self.own:
            self.awaits = "you" if seat == turn else "handover"

    def player_at(self, seat: int) -> int:
        return (seat - self.base) % len(self.names)

    def by_player(self, by_seat: Sequence[_Item]) -> tuple[_Item, ...]:
        return (*by_seat[self.base :], *by_seat[: self.base])

    def snapshot(self, event_limit: int | None) -> Snapshot:
        table, save, view = self.table, self.save, self.game.view(self.save.place_of(self.base))
        position = position_of(view, words.move_count(table.game) * (view.game == "solitaire"))
        if isinstance(position, CrossPosition) and self.seat is None and not save.is_watched:
            position = replace(position, hand=(), drawn=None)
        is_own_turn = self.awaits == "you"
        legal = tuple(play_of(move, view) for move in view.legal_moves()) if is_own_turn else ()
        auto_end = auto_end_pause(table) if is_own_turn else None
        task = words.task(view, self.names[self.base], auto_end is not None) if is_own_turn else ""
        if step := table.guide_step if is_own_turn else None:
            legal, task = tuple(play for play in legal if play.text in step.moves), step.text
        warning, events = words.block_warning(view) or "", self.events(event_limit)
        reviewers = tuple(Person(seat, self.names[seat]) for seat in self.own)
        if save.is_watched:
            reviewers = (Person(0, self.names[0]),)
        counts = table.storage.win_counts() if self.is_host else None
        return Snapshot(
            id=table.id,
            version=table.version,
            revision=table.revision,
            game=view.game,
            deal=f"{table.id}.{len(save.games)}",
            is_host=self.is_host,
            seat=self.seat,
            is_shared=save.is_shared,
            has_guests=bool(save.seats_of("guest")),
            is_watched=save.is_watched,
            is_practice=save.is_practice,
            is_saved=table.is_saved,
            origin=save.origin,
            next=save.next,
            settings=save.settings,
            allows_hints=coach.allows_hints(table),
            level=save.level,
            asks=self.question(),
            badge=step.label if step else badge_of(save),
            players=self.by_player([self.player(seat) for seat in range(len(save.seats))]),
            turn=None if table.turn is None else self.player_at(table.turn),
            awaits=self.awaits,
            handover=Person(self.base, self.names[self.base])
            if self.awaits == "handover"
            else None,
            joining=self.joining(),
            position=position,
            legal=legal,
            picks=picks_of(view, legal, guide.not_yet(step) if step and step.is_shown else ""),
            taught=legal[0] if step and step.is_shown else None,
            auto_end=auto_end,
            actions=actions_for(table, self.awaits, [r.seat for r in reviewers], self.is_host),
            keys=keys_for(table),
            events=events,
            task=task,
            warning=warning,
            status=task if step else self.status(events, task, warning),
            ending=(ending := self.ending()),
            sharing=words.sharing(ending.number if ending else None, may_tell=bool(ending)),
            match=self.score_sheet(self.match) if self.match else None,
            reviewers=reviewers,
            reviewable=tuple(coach.finished_games(table)) if reviewers else (),
            counts={column: counts.of(column) for column in COLUMNS} if counts else {},
            column=save.column,
        )

    def question(self) -> str | None:
        if not self.save.may_ask or self.save.is_started:
            return None
        chosen = self.table.storage.choices()
        if self.game.name == "solitaire":
            return None if "winnable" in chosen else "deals"
        return None if "opponents" in chosen else "level" if "game" in chosen else "game"

    def player(self, number: int) -> Player:
        seat, game = self.save.seats[number], self.table.game
        is_computer, hand = seat.kind == "computer", None
        if isinstance(game, CrossGame) and game.outcome and (self.own or self.save.is_watched):
            hand = game.view(self.save.place_of(number)).hand
        agent = seat.name or PurePath(seat.agent).name
        return Player(
            seat=number,
            name=self.names[number],
            kind="open" if seat.is_open else seat.kind,
            level=level_of([seat.agent]) if seat.agent else None,
            agent=printable(agent) if is_computer and self.is_host else "",
            is_away=number in self.table.away and number not in self.own and not seat.is_open,
            has_stand_in=bool(seat.agent) and not is_computer,
            hand=hand,
            points=self.match.totals[number] if self.match else None,
        )

    def joining(self) -> Joining | None:
        if self.is_host or self.seat is not None:
            return None
        if why := seating.why_closed(self.save):
            return Joining(False, words.sentence(f"{why}, so you can only watch"))
        count = sum(seat.is_open for seat in self.save.seats)
        return Joining(True, f"This table has {words.counted(count, 'open seat')}.")

    def events(self, limit: int | None) -> tuple[Event, ...]:
        events = []
        for fact in self.log[-limit if limit else 0 :]:
            text = fact.text(self.names[fact.seat])
            if fact.kind == "ending":
                text = self.ending_text()
            elif fact.kind == "standing" and self.match:
                text = words.match_standing(self.match, self.names)
            if fact.kind == "move":
                note = fact.note * self.is_host  # it speaks of the lone player's hand
                events.append(Event(text, self.player_at(fact.seat), fact.play, note, fact.number))
            elif text:
                events.append(Event(text, number=fact.number))
        return tuple(events)

    def score_sheet(self, match: Match) -> ScoreSheet:
        agents = [seat.agent for seat in self.save.seats if seat.kind == "computer"]
        for_match = [self.plays_for_match(agent) for agent in agents]
        aim = "Each computer plays to win the game, and takes no account of the points."
        if all(for_match):
            aim = "Each computer sees the scores, and plays for the match." * bool(agents)
        elif any(for_match):
            aim = "Some computers see the scores, and play for the match."
        return ScoreSheet(
            target=match.target,
            rows=tuple(map(self.by_player, match.sheet)),
            totals=self.by_player(match.totals),
            winner=None if match.winner is None else self.player_at(match.winner),
            goes_on=self.table.match_goes_on,
            standing=words.match_standing(match, self.names),
            aim=aim.replace("Each", "The") if len(agents) == 1 else aim,
        )

    def plays_for_match(self, agent: str) -> bool:
        if (level := level_of([agent])) != CUSTOM:
            return LEVELS[level].plays_for_match
        return getattr(self.table.pool.loaded(agent, "cross"), "plays_for_match", False)

    def ending_text(self) -> str:
        game, first = self.table.game, self.save.first
        if isinstance(game, SolitaireGame):
            said = words.solitaire_ending(game, self.names[0])
            is_usual = self.table.result(0) == "lost" and not self.save.settings.winnable
            return _joined(said, SOLITAIRE_ODDS * is_usual)
        assert isinstance(game, CrossGame)
        said = words.cross_ending(game, self.names[first:] + self.names[:first])
        return _joined(said, guide.FAREWELL * (self.save.source == "guide"))

    def ending(self) -> Ending | None:
        table, save, match = self.table, self.save, self.match
        if not (outcome := table.game.outcome):
            return None
        winners = [save.seat_at(place) for place in outcome.winners]
        title, result = "Game over", None if self.seat is None else table.result(self.seat)
        if match and match.winner is not None:
            title = f"{words.does(self.names[match.winner], 'win')} the match"
            result = result and ("won" if match.winner == self.seat else "lost")
        elif result == "won":
            title = "You win!"
        elif result == "drawn" or (save.is_shared and len(winners) > 1):
            title = "A draw"
        elif save.is_shared:
            title = words.does(self.names[winners[0]], "win")
        # A seeded match's next deal follows from this one, and a watcher is shown no hand.
        may_know = (self.is_host or self.own) and not table.match_goes_on
        number = table.number if may_know else None
        players = tuple(sorted(map(self.player_at, winners)))
        return Ending(title, self.ending_text(), result, players, number)

    def status(self, events: Sequence[Event], task: str, warning: str) -> str:
        table = self.table
        if (turn := table.turn) is None:
            return self.ending_text()
        name, last = self.names[turn], events[-1] if events else Event("")
        if self.awaits == "guests":
            count = sum(seat.is_open for seat in self.save.seats)
            return f"Waiting for {words.counted(count, 'more player')} to join."
        if table.failure:  # whose words may name the host's files
            return words.sentence(str(table.failure)) if self.is_host else f"{name} cannot move."
        if self.awaits == "computer":
            is_news = last.player or (last.play and self.seat is None)
            thinker = name if self.save.seats[turn].kind == "computer" else "A computer"
            return _joined(last.text if is_news else f"{thinker} is thinking.", warning)
        if self.awaits == "person":
            waiting = f"{name} is away." if turn in table.away else f"It is {name}'s turn."
            delay = "Their moves show when it ends." * self.save.settings.take_back
            return _joined(
                last.text if last.player != 0 else "",
                waiting,
                delay * (turn not in table.away),
                warning,
            )
        if self.awaits == "handover":
            return f"Pass the device to {name}."
        news = since_own_move(events)
        other_news = [event.text for event in news[-1:] if not event.play]
        notes = [event.note for event in news]
        wordings = [
            _joined(*other_news, recap, *notes, task, warning)
            for recap in recaps(news, self.by_player(self.names))
        ]
        return next(filter(fits_status_line, wordings), wordings[-1])


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
