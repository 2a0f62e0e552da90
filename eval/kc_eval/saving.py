"""Saving the records of an evaluation in a folder that other evaluations may be saving to."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from filelock import SoftFileLock, Timeout

from kc_env.core.errors import FormatError
from kc_env.core.files import PathLike, expand_home
from kc_env.core.record import Record
from kc_env.cross.match import Match

_WAIT_SECONDS = 1800  # for another process to finish saving
_SAVED = re.compile(r"(\d+)-(win|draw|loss)(-game\d+)?\.json")


def save_records(records: Iterable[Record], folder: PathLike) -> None:
    """The games, or matches, are numbered after those in the folder, so none is replaced."""
    episodes = list(_episodes(records))
    if not episodes:
        return
    location = expand_home(folder)
    lock = location / ".saving.lock"
    try:
        location.mkdir(parents=True, exist_ok=True)
        with SoftFileLock(lock, _WAIT_SECONDS):  # this kind leaves no file behind
            for number, (result, games) in enumerate(episodes, start=_last_number(location) + 1):
                for place, record in enumerate(games, start=1):
                    game = f"-game{place:02}" if record.target else ""
                    record.save(location / f"{number:04}-{result}{game}.json")
    except Timeout:
        raise FormatError(f"another process is saving games: if none is, remove {lock}") from None
    except OSError as error:
        raise FormatError(f"cannot write in {folder}: {error.strerror or error}") from None


def _last_number(folder: Path) -> int:
    found = (_SAVED.fullmatch(path.name) for path in folder.iterdir())
    return max((int(saved[1]) for saved in found if saved), default=0)


def _episodes(records: Iterable[Record]) -> Iterator[tuple[str, list[Record]]]:
    """Each single game or whole match, as its result for the measured agent and its records."""
    remaining = iter(records)
    for first in remaining:
        games = [first]
        if first.target is None:
            winners = first.replay().outcome.winners
        else:
            match = Match(first.rules.seats, first.target).after(first.replay())
            while match.winner is None:
                games.append(next(remaining))
                match = match.after(games[-1].replay())
            winners = (match.winner,)
        if first.seat not in winners:
            yield "loss", games
        else:
            yield "win" if len(winners) == 1 else "draw", games
