"""From the flags of `kc play` to a session with its first game on the table."""

import os
from dataclasses import asdict, replace
from typing import Any

from kc_agents.loading.names import built_in_names
from kc_env import OptionError, Record
from kc_env.catalog import GAMES, spec
from kc_env.core import files
from kc_env.core.options import one_of
from kc_play.session import Session
from kc_play.settings import LEVELS, Settings
from kc_play.storage import Storage

_FLAGS = {
    "cross": ("players", "draw", "kings", "match"),
    "solitaire": ("win", "removal", "winnable"),
}


def open_session(
    choices: dict[str, Any],
    *,
    seed: int | None = None,
    deck: str | None = None,
    record: str | None = None,
    hints: str | None = None,
    watching: bool = False,
    piped: bool = False,
    plain: bool = False,
    trust: bool = False,
) -> Session:
    """`choices` are the settings that flags gave.

    A given deal starts from the default settings, but for speed, so it is the same for everyone.
    Without one, the remembered settings and the latest saved game that suits the flags come back.
    """
    deals = sum(deal is not None for deal in (seed, deck, record))
    if deals > 1:
        raise OptionError("give only one of --seed, --deck and --from")
    choices, storage = dict(choices), Storage()
    start = None if record is None else _start_of(Record.load(record), choices)
    scripted = piped and bool(deals)
    base = Settings() if scripted else storage.settings()
    if deals or watching:
        base = Settings(speed=base.speed)
    choices["game"] = _game(choices, watching, "cross" if plain else base.game)
    if "opponents" in choices:
        choices["opponents"] = names = _agents(choices["opponents"])
        if len(names) > 1 and choices["game"] == "cross":
            choices.setdefault("players", min(len(names) + (not watching), 4))
    settings = replace(base, **choices)
    hints = hints and _agent(hints)
    session = Session(
        settings, storage, hints=hints, watching=watching, scripted=scripted, trust=trust
    )
    if deck is not None:
        text = files.read_text(deck) if _is_path(deck) else deck
        start = spec(settings.game).game(deck=text, **asdict(settings.rules)).record()
    wanted = {name: value for name, value in choices.items() if name != "speed"}
    if start is not None:
        session.start(start)
    elif deals or not session.resume(**wanted):
        session.deal(seed)
    session.remember(*(name for name in choices if name == "speed" or not deals))
    return session


def _start_of(record: Record, choices: dict[str, Any]) -> Record:
    """Take a record's rules into `choices`. A finished game is dealt again."""
    for key, value in {"game": record.game, **asdict(record.rules)}.items():
        if choices.setdefault(key, value) != value:
            raise OptionError(f"the record has --{key} {value}, not {choices[key]}")
    if choices.get("match") and record.seat:
        raise OptionError("a match starts with you in the first seat, and this record does not")
    return replace(record, moves=()) if record.replay().outcome else record


def _game(choices: dict[str, Any], watching: bool, otherwise: str) -> str:
    """The game that was named, or else the one that the other flags belong to."""
    owners = {flag: game for game, flags in _FLAGS.items() for flag in flags if flag in choices}
    if "opponents" in choices and not watching:
        owners["opponent"] = "cross"
    game = one_of("game", choices.get("game", next(iter(owners.values()), otherwise)), GAMES)
    for flag, owner in owners.items():
        if owner != game:
            raise OptionError(f"--{flag} belongs to the {owner} game, not the {game} game")
    return game


def _agents(flags: list[str]) -> tuple[str, ...]:
    names = (name for flag in flags for name in ([flag] if _exists(flag) else flag.split(",")))
    return tuple(_agent(name.strip()) for name in names)


def _agent(name: str) -> str:
    """An agent by level, name or path. A path is made absolute, to be resumed from anywhere."""
    name = LEVELS.get(name.lower(), name)
    if any(name in built_in_names(game) for game in GAMES):
        return name
    code = name.rpartition(":")[0]
    is_file = _exists(name) or _exists(f"{name}.zip") or (code.endswith(".py") and _exists(code))
    return os.path.abspath(name) if is_file else name  # noqa: PTH100


def _is_path(deck: str) -> bool:
    """A deck written out is far longer than this, or has spaces or commas."""
    return _exists(deck) or (len(deck) < 100 and not set(deck) & set(" ,"))


def _exists(path: str) -> bool:
    return os.path.exists(path)  # noqa: PTH110 - unlike Path's, it never raises
