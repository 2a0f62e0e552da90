"""The line-by-line game, for pipes and screen readers: plain sentences, and no drawing."""

import io
import json
import sys
from collections.abc import Callable, Iterator
from typing import TextIO

from kc_env import KingsCornerError
from kc_env.core import notation
from kc_env.core.notation import MAX_MOVE_LENGTH
from kc_play import words
from kc_play.events import since_own_move
from kc_play.levels import RESULTS
from kc_play.positions import CrossTable, SolitaireTable
from kc_play.session import Session
from kc_play.snapshot import Snapshot

_MOVES = {
    "cross": [
        "QS NW: play a card to a pile. The sides are N E S W and the corners NW NE SE SW.",
        "W N: move a whole side pile onto another pile.",
        "end: end your turn.",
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
    "rules: sum up the rules.",
    "new: start a new game.",
    "quit: leave.",
    "0: number the moves and the commands, to choose one without typing letters.",
]
_SHORT = {"?": "help", "h": "hint", "q": "quit", "exit": "quit", "u": "undo", "show": "table"}
_MARK_NAMES = {"K": "free for a king", "Q": "free for a queen", "J": "free for a jack", "": "free"}


class PlainGame:
    """Plays a session through standard input and output, until its game or match is over."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self._typed = sys.stdin is not None and sys.stdin.isatty()
        self._lines = _lines(sys.stdin or io.StringIO())
        self._told = 0
        self._hinted: int | None = None
        """The revision of the latest hint."""
        self._numbered: dict[str, str] = {}
        """What each number stands for, on the line after they were listed."""
        self._commands: dict[str, Callable[[], object]] = {
            "hint": self._hint,
            "moves": self._list_moves,
            "table": lambda: _describe(session.snapshot()),
            "score": lambda: _score(session.snapshot()),
            "rules": lambda: print(*session.snapshot().rules, sep="\n"),
            "help": lambda: print(*_MOVES[session.settings.game], *_COMMANDS, sep="\n"),
            "review": lambda: print(session.review_job()().text),
            "undo": self._undo,
            "new": self._new_game,
        }

    def run(self) -> None:
        session = self.session
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="replace", line_buffering=True)
        self._introduce()
        while True:
            if session.awaits == "computer":
                session.apply(session.computer_job()())
                self._tell()
            elif session.awaits == "person":
                if not self._obey(self._ask("> ")):
                    return
            elif not self._after_game():
                return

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
        try:
            if word in self._commands:
                self._commands[word]()
            elif word == "0":
                self._number_choices()
            elif word and word != "quit":
                self.session.submit(line, self.session.revision)
                self._tell()
        except KingsCornerError as error:
            print(words.sentence(str(error)))
        return word != "quit"

    def _after_game(self) -> bool:
        """Offer what can follow a finished game, and say whether to go on."""
        snapshot = self.session.snapshot()
        goes_on = snapshot.match is not None and snapshot.match.goes_on
        if self._typed and not snapshot.is_watched:
            is_offered = {
                "review": snapshot.can_review,
                "new": not goes_on,
                "undo": snapshot.can_undo,
            }
            offers = ", ".join(word for word in is_offered if is_offered[word])
            choices = f"{offers} or quit" if offers else "quit"
            default = "play the next game" if goes_on else "leave"
            line = self._ask(f"Type {choices}, or press Enter to {default}: ")
            if line.strip():
                return self._obey(line)
        elif self.session.record_path and snapshot.can_review:
            print("To see where the game was won or lost, run: kc review")
        return goes_on and self._obey("new")

    def _introduce(self) -> None:
        session, snapshot = self.session, self.session.snapshot()
        title = "Kings in the Corner" + " solitaire" * (snapshot.game == "solitaire")
        print(f"{title}. {session.deal_name}.")
        for line in snapshot.cast:
            print(line)
        if snapshot.match and not snapshot.ending:
            print(snapshot.match.standing, snapshot.match.aim, sep="\n")
        if not snapshot.is_watched:
            print("Type a move, or hint, rules, help or quit.")
        if session.abandoned_path:
            print(words.going_back(session.abandoned_path))
        # Of a resumed game, only what came after the person's last move is news.
        self._told = len(snapshot.events) - len(since_own_move(snapshot.events))
        self._tell()
        if snapshot.is_watched:
            _describe(snapshot)

    def _tell(self) -> None:
        """Say what has happened since last time, and then what the person faces."""
        snapshot = self.session.snapshot()
        for notice in self.session.take_notices():
            print(f"kc: {notice}", file=sys.stderr)
        for event in snapshot.events[self._told :]:
            print(*filter(None, [event.text, event.note]), sep="\n")
        self._told = len(snapshot.events)
        for line in snapshot.hands_left:
            print(line)
        if snapshot.awaits == "person":
            _describe(snapshot)

    def _list_moves(self) -> None:
        moves = [play.text for play in self.session.snapshot().legal]
        print(f"Moves: {', '.join(moves) or 'none'}.")

    def _number_choices(self) -> None:
        choices = [*(play.text for play in self.session.snapshot().legal), *self._commands, "quit"]
        self._numbered = {str(number): choice for number, choice in enumerate(choices, start=1)}
        print(*(f"{number}: {choice}." for number, choice in self._numbered.items()))

    def _hint(self) -> None:
        hint = self.session.hint_job(expert=self._hinted == self.session.revision)()
        self._hinted = None if hint.is_expert else hint.revision
        print(hint.text, f"To follow it, type: {hint.play.text}", sep="\n")
        if not hint.is_expert:
            print("For the expert's, type hint again.")

    def _undo(self) -> None:
        self.session.undo(self.session.revision)
        self._tell()

    def _new_game(self) -> None:
        self.session.new_game(self.session.revision)
        print()
        self._introduce()


def _describe(snapshot: Snapshot) -> None:
    print()
    if isinstance(snapshot.table, CrossTable):
        _describe_cross(snapshot, snapshot.table)
    else:
        _describe_solitaire(snapshot.table)
    for line in filter(None, [snapshot.warning, snapshot.task]):
        print(line)


def _describe_cross(snapshot: Snapshot, table: CrossTable) -> None:
    piles = [f"{name}: {' '.join(pile) or 'empty'}." for name, pile in table.piles.items()]
    print("Sides.", *piles[4:])
    print("Corners.", *piles[:4])
    held = (
        f"{name} holds {words.counted(count, 'card')}."
        for name, count in zip(snapshot.names, table.hand_sizes, strict=True)
        if name != words.YOU
    )
    print(f"Stock: {table.stock}.", *held)
    if not snapshot.is_watched:
        print(f"Your hand: {' '.join(table.hand)}.")


def _describe_solitaire(table: SolitaireTable) -> None:
    cells = [f"{s} {card or _MARK_NAMES[table.marks[s]]}" for s, card in table.board.items()]
    for row in range(4):
        print(f"{', '.join(cells[4 * row : 4 * row + 4])}.")
    print(f"Stock: {table.stock}. Moves: {table.moves}.")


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
