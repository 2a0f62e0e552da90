"""From the flags of `kc play` to a session with its first game on the table."""

from dataclasses import asdict, replace
from typing import Any

from kc_env import OptionError, Record
from kc_env.catalog import GAMES, spec
from kc_env.core import files
from kc_env.core.options import one_of
from kc_play.levels import LEVELS
from kc_play.pool import AgentPool, agent_name, agent_names, exists
from kc_play.session import Session
from kc_play.settings import Settings
from kc_play.storage import Storage

_FLAGS = {
    "cross": ("players", "draw", "kings", "plays", "match"),
    "solitaire": ("win", "removal", "winnable"),
}


def open_session(
    folder: files.PathLike,
    choices: dict[str, Any],
    *,
    pool: AgentPool | None = None,
    prefer: str | None = None,
    seed: int | None = None,
    deck: str | None = None,
    record: str | None = None,
    hints: str | None = None,
    watching: bool = False,
    piped: bool = False,
    plain: bool = False,
) -> Session:
    """A session that keeps its files in `folder`. `choices` are the settings that flags gave.

    A given deal starts from the default settings, but for speed, so it is the same for everyone.
    Without one, the remembered settings and a saved game that suits the flags come back: the one
    called `prefer` if it will do, and else the latest. A player who has never chosen a level
    starts at Easy and is asked, except line by line.
    """
    deals = sum(deal is not None for deal in (seed, deck, record))
    if deals > 1:
        raise OptionError("give only one of --seed, --deck and --from")
    choices, storage = dict(choices), Storage(folder)
    start = None if record is None else _start_of(Record.load(record), choices)
    scripted = piped and bool(deals)
    remembered = {} if scripted else storage.choices()
    asks_level = not (deals or watching or plain or "opponents" in remembered | choices)
    base = Settings(**remembered)
    if asks_level:
        base = replace(base, opponents=(LEVELS["easy"].agent,))
    if deals or watching:
        base = Settings(speed=base.speed)
    choices["game"] = _game(choices, watching, "cross" if plain else base.game)
    if "opponents" in choices:
        choices["opponents"] = names = agent_names(choices["opponents"])
        if len(names) > 1 and choices["game"] == "cross":
            choices.setdefault("players", min(len(names) + (not watching), 4))
    settings = base.changed(choices)
    hints = hints and agent_name(hints)
    session = Session(
        settings, storage, pool or AgentPool(), hints=hints, watching=watching, scripted=scripted
    )
    session.asks_level = asks_level
    if deck is not None:
        text = files.read_text(deck) if _is_path(deck) else deck
        start = spec(settings.game).game(deck=text, **asdict(settings.rules)).record()
    wanted = {name: value for name, value in choices.items() if name != "speed"}
    if start is not None:
        session.start(start)
        if start.target:
            storage.notices.append("This game is from a match, whose scores are left behind.")
    elif deals or not session.resume(prefer, **wanted):
        session.deal(seed)
    session.remember(*(name for name in choices if name == "speed" or not deals))
    return session


def _start_of(record: Record, choices: dict[str, Any]) -> Record:
    """Take a record's rules into `choices`. A finished game is dealt again."""
    if not record.rules.is_full_size:
        raise OptionError("the record is of a smaller game, which cannot be played at a table")
    rules = {name: v for name, v in asdict(record.rules).items() if name in vars(Settings)}
    for key, value in {"game": record.game, **rules, **record.rules.to_dict()}.items():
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


def _is_path(deck: str) -> bool:
    """A deck written out is far longer than this, or has spaces or commas."""
    return exists(deck) or (len(deck) < 100 and not set(deck) & set(" ,"))
