"""The line-by-line game, for pipes and screen readers: plain sentences, and no drawing."""

import io
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from typing import TextIO

from kc_env import KingsCornerError
from kc_env.core import notation
from kc_env.core.notation import MAX_MOVE_LENGTH
from kc_play import offers, words
from kc_play.events import since_own_move
from kc_play.levels import RESULTS
from kc_play.positions import CrossPosition, SolitairePosition
from kc_play.rulebook import Rulebook, rulebook
from kc_play.snapshot import Snapshot
from kc_play.stored_table import NoTableError, StaleRevisionError
from kc_play.terminal.session import Session

_MOVES = {
    "cross": [
        "QS NW: play a card to a pile. The sides are N E S W and the corners NW NE SE SW.",
        "W N: move a whole side pile onto another pile.",
        "end: end your turn.",
        "undo: take back a move of this turn, if you started with --take-back.",
    ],
    "solitaire": [
        "b2: place the card. Columns a to d run left to right, and rows 1 to 4 top to bottom.",
        "remove a1: remove a ten.",
        "remove a1 c3: remove a pair.",
        "end: stop removing, where the house rule allows it.",
        "undo: take back a move.",
    ],
}
_COMMANDS = [
    "hint: suggest a move. Ask again for the expert's.",
    "moves: list the legal moves.",
    "table: describe the table again.",
    "score: give your win counts and the match's score sheet.",
    "rules: sum up the rules, and say what their words mean.",
    "strategy: give advice on how to play well.",
    "levels: describe the levels.",
    "cross, solitaire: switch to that game.",
    "learn: play a short guided deal.",
    "daily: play the deal of the day.",
    "deal: give this deal's number. deal NUMBER plays the deal of that number.",
    "new: start a new game. This one stays among your games.",
    "games: list your games. Then resume ID opens one, and delete ID deletes it.",
    "quit: leave.",
    "0: number the moves and the commands, to choose one without typing letters.",
]
_SHORT = {"?": "help", "h": "hint", "q": "quit", "exit": "quit", "u": "undo", "show": "table"}
_GAMES_LISTED = 20
_WAIT_SECONDS = 0.25
_CLEAR_SCREEN = "\x1b[H\x1b[2J\x1b[3J"
_MARK_NAMES = {"K": "free for a king", "Q": "free for a queen", "J": "free for a jack", "": "free"}


class PlainGame:
    """Plays a session through standard input and output, until its game or match is over."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._typed = sys.stdin is not None and sys.stdin.isatty()
        self._lines = _lines(sys.stdin or io.StringIO())
        self._shown = session.snapshot()
        """What was last described, and so what a move is meant for."""
        self._told = 0
        """The number of the last event that was told."""
        self._hinted: int | None = None
        """The revision of the latest hint."""
        self._numbered: dict[str, str] = {}
        """What each number stands for, on the line after they were listed."""
        self._commands: dict[str, Callable[[], object]] = {
            "hint": self._hint,
            "moves": self._list_moves,
            "table": lambda: _describe(self._shown),
            "score": lambda: _score(session.snapshot()),
            "rules": lambda: _rules(rulebook(self._shown.settings)),
            "help": lambda: print(*_MOVES[self._shown.game], *_COMMANDS, sep="\n"),
            "review": self._review,
            "undo": self._undo,
            "new": self._new_game,
            "games": self._list_games,
            "strategy": lambda: _strategy(rulebook(self._shown.settings)),
            "levels": lambda: _levels(self._shown.settings.plays),
            "learn": lambda: self._go_through(session.learn),
            "solitaire": lambda: self._go_through(partial(session.change, game="solitaire")),
            "cross": lambda: self._go_through(partial(session.change, game="cross")),
            "daily": lambda: self._go_through(session.daily),
        }

    def run(self) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace", line_buffering=True)
        self._introduce()
        try:
            while self._take_turn():
                pass
        finally:
            self._cover_hand()
            self.session.close()
            self._give_notices()

    def _take_turn(self) -> bool:
        """Do what the table waits for, and say whether to go on."""
        table, awaits = self.session.table, self._shown.awaits
        if awaits == "you" and self._shown.auto_end is not None:
            return self._obey("end")
        if awaits == "you":
            return self._obey(self._ask("> "))
        if awaits == "handover":
            return self._hand_over()
        if awaits is None:
            return self._after_game()
        if table.awaits == "computer":
            table.apply(table.computer_job()())
        elif awaits != "computer":
            print(f"{self._shown.status} Guests play through kc serve.")
            if not self._typed:
                return False
            while table.version == self._shown.version:
                time.sleep(_WAIT_SECONDS)
                table.refresh()
        self._tell()
        return True

    def _hand_over(self) -> bool:
        """Show the next hand once its player asks. At a keyboard, no other line does that."""
        assert self._shown.handover is not None
        line = self._ask(f"Pass to {self._shown.handover.name}, and type ok to see the hand: ")
        if not self._typed and _word(line) not in ("ok", "quit"):
            self._obey("ok")
        return self._obey(line)

    def _uncover(self) -> None:
        self.session.table.uncover(self._shown.revision)
        self._tell()

    def _ask(self, prompt: str) -> str:
        """The next line. The end of the input is as good as `quit`."""
        print(prompt, end="", flush=True)
        line = next(self._lines, None)
        if line is None or not self._typed:
            print()
        return "quit" if line is None else line

    def _obey(self, line: str) -> bool:
        """Carry out a line, and say whether to go on."""
        if len(line) > MAX_MOVE_LENGTH:
            print(f"That line is too long: the limit is {MAX_MOVE_LENGTH} characters.")
            return True
        line, self._numbered = self._numbered.get(line.strip(), line), {}
        word = _word(line)
        command, _, id = word.partition(" ")
        try:
            if word in self._commands:
                self._commands[word]()
            elif word == "ok" and self._shown.handover:
                self._uncover()
            elif word == "0":
                self._number_choices()
            elif command in ("resume", "delete", "deal") and id:
                self._go_through(partial(getattr(self.session, command), id))
                print(f"Deleted {id}.\n" * (command == "delete"), end="")
            elif word == "deal":
                print(self.session.sharing, "To play another, type deal and its number.")
            elif word in ("resume", "delete"):
                print(f"Type {word} and a game's id. To list the ids, type games.")
            elif word and word != "quit":
                self.session.move(line, self._shown.revision)
                self._tell()
        except (StaleRevisionError, NoTableError) as error:
            print(words.sentence(str(error)))
            self._go_through(self.session.keep_up)
        except KingsCornerError as error:
            print(words.sentence(str(error)))
        return word != "quit"

    def _after_game(self) -> bool:
        """Offer what can follow a finished game, and say whether to go on."""
        snapshot = self._shown
        goes_on, can_review = bool(snapshot.action("next")), snapshot.action("review")
        if self._typed and not snapshot.is_watched:
            is_offered = {
                "review": can_review,
                "new": not goes_on,
                "undo": snapshot.action("undo"),
            }
            offers = ", ".join(word for word in is_offered if is_offered[word])
            choices = f"{offers} or quit" if offers else "quit"
            default = "play the next game" if goes_on else "leave"
            line = self._ask(f"Type {choices}, or press Enter to {default}: ")
            if line.strip():
                return self._obey(line)
        elif can_review and (snapshot.is_saved or not self.session.table.is_kept):
            print("To see where the game was won or lost, run: kc review")
        return goes_on and self._obey("new")

    def _go_through(self, action: Callable[[], object]) -> None:
        """Do something that may lead to another deal, and say what the player then faces."""
        action()
        if self.session.snapshot().deal == self._shown.deal:
            self._tell()
        else:
            self._cover_hand()
            print()
            self._introduce()

    def _introduce(self) -> None:
        session, snapshot = self.session, self.session.snapshot()
        title = "Kings in the Corner" + " solitaire" * (snapshot.game == "solitaire")
        print(f"{title}. {session.deal_name}.{' Practice.' * (snapshot.badge == 'Practice')}")
        for line in snapshot.agent_lines:
            print(line)
        if snapshot.match and not snapshot.ending:
            print(*filter(None, [snapshot.match.standing, snapshot.match.aim]), sep="\n")
        if not snapshot.is_watched:
            print("Type a move, or hint, rules, help or quit.")
            if self._typed and not session.library.storage.choices():
                print("If you are new to the game, type learn. For the solitaire, type solitaire.")
        # Of a resumed game, only what came after the person's last move is news.
        news = since_own_move(snapshot.events)
        self._shown, self._told = snapshot, news[0].number - 1 if news else sys.maxsize
        self._tell()
        if snapshot.is_watched:
            _describe(snapshot)

    def _tell(self) -> None:
        """Say what has happened since last time, and then what the person faces."""
        self.session.library.retry_saving()
        snapshot = self.session.snapshot()
        if snapshot.seat is None and not snapshot.ending and self._cover_hand():
            # The moves of that turn went with the hand, and the next player has yet to read them.
            ends = [event.number for event in snapshot.events if event.play and event.play.ends]
            self._told = max((number for number in ends if number <= self._told), default=0)
        self._shown = snapshot
        self._give_notices()
        for event in snapshot.events:
            if event.number > self._told:
                print(*filter(None, [event.text, event.note]), sep="\n")
        self._told = snapshot.events[-1].number if snapshot.events else 0
        for line in snapshot.hands_left:
            print(line)
        if self._typed and snapshot.ending and snapshot.ending.number:
            print(snapshot.sharing)
        if snapshot.awaits == "you":
            _describe(snapshot)

    def _cover_hand(self) -> bool:
        """Clear a terminal that shows a hand which others must not see. Say whether it did."""
        is_passed_on = len(self._shown.reviewers) > 1 and self._shown.seat is not None
        if not (is_passed_on and sys.stdout.isatty()):
            return False
        print("\n" * 100 if os.environ.get("TERM") == "dumb" else _CLEAR_SCREEN, end="")
        return True

    def _give_notices(self) -> None:
        for notice in self.session.take_notices():
            print(f"kc: {notice}", file=sys.stderr)

    def _list_moves(self) -> None:
        moves = [play.text for play in self._shown.legal]
        print(f"Moves: {', '.join(moves) or 'none'}.")

    def _number_choices(self) -> None:
        moves = ["ok"] if self._shown.handover else [play.text for play in self._shown.legal]
        choices = [*moves, *self._commands, "quit"]
        self._numbered = {str(number): choice for number, choice in enumerate(choices, start=1)}
        print(*(f"{number}: {choice}." for number, choice in self._numbered.items()))

    def _list_games(self) -> None:
        listings, _ = self.session.library.listings(_GAMES_LISTED)
        print("\n".join(f"{each.id}: {each.line}." for each in listings) or "No game is stored.")

    def _review(self) -> None:
        people = self._shown.reviewers
        for person in people:
            text = self.session.review_job(person.seat)().text
            print(f"For {person.name}:\n{text}" if len(people) > 1 else text)

    def _hint(self) -> None:
        revision = self._shown.revision
        hint = self.session.hint_job(revision, expert=self._hinted == revision)()
        self._hinted = None if hint.is_expert else hint.revision
        print(hint.text, f"To follow it, type: {hint.play.text}", sep="\n")
        if not hint.is_expert:
            print("For the expert's, type hint again.")

    def _undo(self) -> None:
        self._go_through(partial(self.session.undo, self._shown.revision))

    def _new_game(self) -> None:
        if self._shown.action("next"):
            self._go_through(partial(self.session.table.next_game, self._shown.revision))
        else:
            self._go_through(self.session.new_game)


def _describe(snapshot: Snapshot) -> None:
    print()
    if isinstance(snapshot.position, CrossPosition):
        _describe_cross(snapshot, snapshot.position)
    else:
        _describe_solitaire(snapshot.position)
    for line in filter(None, [snapshot.warning, snapshot.task]):
        print(line)
    if snapshot.taught:
        print(f"Type: {snapshot.taught.text}")


def _rules(book: Rulebook) -> None:
    print(*book.rule_lines, *map(": ".join, book.words), sep="\n")
    print("For advice on how to play well, type strategy.")


def _strategy(book: Rulebook) -> None:
    print(*map(" ".join, book.advice), sep="\n")


def _levels(plays: str) -> None:
    for level in offers.levels(plays):
        print(f"{level.label}, {level.place} of {level.places}. {level.note}")
    print("--opponent chooses one. With --plays forced, everyone plays every card they can.")
    print(offers.FORCED.note)


def _describe_cross(snapshot: Snapshot, position: CrossPosition) -> None:
    piles = [f"{name}: {' '.join(pile) or 'empty'}." for name, pile in position.piles.items()]
    print("Sides.", *piles[4:])
    print("Corners.", *piles[:4])
    players = list(zip(snapshot.names, position.hand_sizes, strict=True))
    held = (
        f"{name} holds {words.counted(count, 'card')}."
        for name, count in players[snapshot.seat is not None :]
    )
    print(f"Stock: {position.stock}.", *held)
    if snapshot.seat is not None:
        print(f"Your hand: {' '.join(position.hand)}.")


def _describe_solitaire(position: SolitairePosition) -> None:
    cells = [f"{s} {card or _MARK_NAMES[position.marks[s]]}" for s, card in position.board.items()]
    for row in range(4):
        print(f"{', '.join(cells[4 * row : 4 * row + 4])}.")
    print(f"Stock: {position.stock}. Moves: {position.moves}.")


def _score(snapshot: Snapshot) -> None:
    if match := snapshot.match:
        for number, row in enumerate(match.rows, start=1):
            print(f"Game {number}: {words.holdings(snapshot.names, row)}.")
        print(match.standing)
    played = {column: how for column, how in snapshot.counts.items() if any(how.values())}
    for column, results in played.items():
        print(f"{column.title()}: {', '.join(f'{results[how]} {how}' for how in RESULTS)}.")
    if not played:
        print("No finished game has been counted yet.")


def _word(line: str) -> str:
    word = notation.tidy(line, MAX_MOVE_LENGTH).strip(" .!\x1a")
    return _SHORT.get(word, word)


def _lines(stream: TextIO) -> Iterator[str]:
    """Lines in any encoding. Of an over-long one, only enough is kept to show that it is."""
    if isinstance(stream, io.TextIOWrapper):
        encoding = None
        if isinstance(stream.buffer, io.BufferedReader) and not stream.isatty():
            encoding = json.detect_encoding(stream.buffer.peek(4)[:4])
        stream.reconfigure(encoding=encoding, errors="replace", newline=None)
    while line := stream.readline(MAX_MOVE_LENGTH + 1):
        yield line.removesuffix("\n")
        while line and not line.endswith("\n") and len(line) > MAX_MOVE_LENGTH:
            line = stream.readline(MAX_MOVE_LENGTH + 1)
