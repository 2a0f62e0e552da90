"""All that a front end may know, as plain data: `dataclasses.asdict` makes it ready for JSON."""

from dataclasses import dataclass

from kc_env import CrossGame, Match, SolitaireGame
from kc_env.core.errors import printable
from kc_play import words
from kc_play.events import Event, fits_status_line, recaps, since_own_move
from kc_play.levels import COLUMNS
from kc_play.live import LiveGame
from kc_play.picks import Pick, picks_of
from kc_play.positions import AnyTable, Play, play_of, table_of
from kc_play.saves import WinCounts
from kc_play.settings import Settings
from kc_play.summary import rules_summary


@dataclass(frozen=True)
class Player:
    name: str
    agent: str
    hand: tuple[str, ...] | None
    """Shown once the game is over."""
    points: int | None
    """The total in a match."""


@dataclass(frozen=True)
class Ending:
    title: str
    text: str
    result: str
    """Whether player 0 has won, drawn or lost: the match, if this game decided one."""
    winners: tuple[int, ...]
    seed: int | None


@dataclass(frozen=True)
class ScoreSheet:
    target: int
    rows: tuple[tuple[int, ...], ...]
    totals: tuple[int, ...]
    winner: int | None
    goes_on: bool
    """Whether a new game would be the match's next."""
    standing: str
    aim: str
    """Whether the computers play for the match, in a sentence."""


@dataclass(frozen=True)
class Snapshot:
    """The game as player 0 sees it. Whatever is given for each player goes by player, not seat."""

    revision: int
    game: str
    deal: str
    """The name under which this game is saved. It says nothing of the cards."""
    settings: Settings
    level: str
    asks_level: bool
    """Whether the player has yet to choose a level."""
    players: tuple[Player, ...]
    turn: int | None
    awaits: str | None
    """Whose move it is, "person" or "computer", until the game is over."""
    is_watched: bool
    table: AnyTable
    legal: tuple[Play, ...]
    picks: dict[str, Pick]
    events: tuple[Event, ...]
    task: str
    """What the person is to do, if it is their move."""
    warning: str
    """How near a blocked ending is, once the stock is gone."""
    status: str
    """What each computer has just done, with the task and the warning; or else the ending."""
    ending: Ending | None
    match: ScoreSheet | None
    counts: dict[str, dict[str, int]]
    column: str | None
    """What this game counts under; a practice game is not counted."""
    can_undo: bool
    can_review: bool
    """Whether the game is over, and player 0 made a move in it."""
    leaving: str | None
    """What a new game would drop, if that is worth asking about."""
    rules: tuple[str, ...]

    @property
    def names(self) -> list[str]:
        return [player.name for player in self.players]

    @property
    def cast(self) -> list[str]:
        """Which agent plays each computer."""
        return [f"{p.name} is {p.agent}." for p in self.players if p.name != words.YOU]

    @property
    def hands_left(self) -> list[str]:
        """What each player was left with, once the game is over."""
        return [f"{p.name} held {' '.join(p.hand)}." for p in self.players if p.hand]


def take_snapshot(
    live: LiveGame, settings: Settings, counts: WinCounts, revision: int, asks_level: bool
) -> Snapshot:
    game, view, match = live.game, live.view, live.match
    moves = view.legal_moves() if live.awaits == "person" else []
    legal = tuple(play_of(move, view) for move in moves)
    task = words.task(view) if live.awaits == "person" else ""
    warning = words.block_warning(view) or ""
    return Snapshot(
        revision=revision,
        game=game.name,
        deal=live.name,
        settings=settings,
        level=settings.level,
        asks_level=asks_level,
        players=tuple(_player(live, match, player) for player in range(game.players)),
        turn=None if game.outcome else live.player,
        awaits=live.awaits,
        is_watched=live.is_watched,
        table=table_of(view, words.move_count(game)),
        legal=legal,
        picks=picks_of(view, legal),
        events=tuple(live.events),
        task=task,
        warning=warning,
        status=_status(live, task, warning),
        ending=_ending(live, match),
        match=_score_sheet(live, match) if match else None,
        counts={column: counts.of(column) for column in COLUMNS},
        column=live.column,
        can_undo=isinstance(game, SolitaireGame) and bool(game.moves) and not live.is_watched,
        can_review=bool(game.outcome) and live.has_moved(0),
        leaving=_leaving(live, match),
        rules=tuple(rules_summary(settings)),
    )


def _player(live: LiveGame, match: Match | None, player: int) -> Player:
    hand = None
    if isinstance(live.game, CrossGame) and live.game.outcome:
        hand = live.game.view(live.seat_of(player)).hand
    points = match.totals[player] if match else None
    return Player(live.names[player], printable(live.agent_names[player]), hand, points)


def _score_sheet(live: LiveGame, match: Match) -> ScoreSheet:
    computers = [agent for agent in live.agents if agent]
    aim = "Each computer plays to win the game, and takes no account of the points."
    if all(getattr(agent, "plays_for_match", False) for agent in computers):
        aim = "Each computer sees the scores, and plays for the match."
    elif any(getattr(agent, "plays_for_match", False) for agent in computers):
        aim = "Some computers see the scores, and play for the match."
    return ScoreSheet(
        target=match.target,
        rows=match.sheet,
        totals=match.totals,
        winner=match.winner,
        goes_on=live.match_goes_on,
        standing=words.match_standing(match, live.names),
        aim=aim.replace("Each", "The") if len(computers) == 1 else aim,
    )


def _ending(live: LiveGame, match: Match | None) -> Ending | None:
    if not (outcome := live.game.outcome):
        return None
    title, result = "Game over", live.result
    if match and match.winner is not None:
        title = f"{words.does(live.names[match.winner], 'win')} the match"
        result = "won" if match.winner == 0 else "lost"
    elif not live.is_watched:
        title = {"won": "You win!", "drawn": "A draw", "lost": title}[result]
    winners = tuple(sorted(map(live.player_at, outcome.winners)))
    return Ending(title, live.ending(), result, winners, live.game.seed)


def _leaving(live: LiveGame, match: Match | None) -> str | None:
    if live.game.outcome or live.is_practice:
        return None
    if match and match.sheet:
        return "A new game now gives up this match."
    if live.has_moved(0) and not live.is_watched:
        return "A new game now gives up this one."
    return None


def _status(live: LiveGame, task: str, warning: str) -> str:
    if live.game.outcome:
        return live.ending()
    last = live.events[-1] if live.events else Event("")
    if live.awaits == "computer":
        is_news = last.player or (last.play and live.is_watched)
        deed = last.text if is_news else f"{live.names[live.player]} is thinking."
        return _joined(deed, warning)
    resumed = last.text if last.text == words.RESUMED else ""
    news = since_own_move(live.events)
    notes = [event.note for event in news]
    wordings = [
        _joined(resumed, recap, *notes, task, warning) for recap in recaps(news, live.names)
    ]
    return next(filter(fits_status_line, wordings), wordings[-1])


def _joined(*sentences: str) -> str:
    return " ".join(filter(None, sentences))
