"""From the flags of `kc play` to a table."""

from dataclasses import asdict, replace
from typing import Any

from kc_env import OptionError, Record
from kc_env.catalog import GAMES, spec
from kc_env.core import files
from kc_env.core.options import one_of
from kc_play import given, words
from kc_play.deals import deal
from kc_play.library import Library
from kc_play.pool import agent_name, agent_names, exists, games_played_by
from kc_play.saves import seats_for
from kc_play.settings import HINTS_WIN, HUMAN, PERSONAL, Settings
from kc_play.table import Table

_FLAGS = {
    "cross": ("players", "draw", "kings", "plays", "hand_size", "match"),
    "solitaire": ("win", "removal", "winnable"),
}


def open_table(
    library: Library,
    choices: dict[str, Any],
    *,
    resume: str | None = None,
    seed: int | None = None,
    deck: str | None = None,
    record: str | None = None,
    number: str | None = None,
    daily: bool = False,
    learn: bool = False,
    hints: str | None = None,
    watching: bool = False,
    piped: bool = False,
    plain: bool = False,
) -> Table:
    """The table that the flags ask for. `choices` are the settings that they give.

    A seed, a deck or a record starts from the default settings, but for the personal ones, so it
    is the same for everyone.
    """
    starts = {"--resume": resume, "--seed": seed, "--deck": deck, "--from": record}
    is_given = any(value is not None for value in (seed, deck, record))
    solo = {"--deal": number, "--daily": daily or None, "--learn": learn or None}
    flags = [flag for flag, value in (starts | solo).items() if value is not None]
    if len(flags) > 1:
        raise OptionError(f"give only one of {words.listed(flags)}")
    if watching and flags and flags[0] in solo:
        raise OptionError(f"{flags[0]} is for you to play, so it cannot take --watch")
    choices = dict(choices)
    if resume is not None:
        table = _resumed(library, resume, choices, watching)
        if hints:
            library.pool.get(agent_name(hints), table.game.name)
        return table
    start = None if record is None else _start_of(Record.load(record), choices)
    choices = checked_choices(choices, watching)
    if hints:  # so that a wrong one is refused before anything is dealt
        giver = agent_name(hints)
        library.pool.get(giver, choices.get("game", [*games_played_by(giver), "cross"][0]))
    if learn:
        return given.guided(library, choices)
    if daily:
        return given.of_the_day(library, choices)
    if number is not None:
        return given.numbered(library, number, choices)
    if not (is_given or watching):
        table = library.start(choices, is_plain=plain)
        if table.save.is_started:
            table.mention("resumed")
        return table

    is_kept = not (watching or piped)
    remembered = {} if piped and is_given else library.storage.choices()
    settings = Settings(**{name: remembered[name] for name in PERSONAL if name in remembered})
    settings = settings.changed(choices)
    if settings.winnable == HINTS_WIN and (deck is not None or start):
        raise OptionError(f"--hints-win chooses the deal, so it cannot take {flags[0]}")
    if deck is not None:
        text = files.read_text(deck) if _is_path(deck) else deck
        start = spec(settings.game).game(deck=text, **asdict(settings.rules)).record()
    start = start or deal(settings, seed)
    table = library.create(
        settings,
        seats_for(settings, watching),
        replace(start, scores=None, target=None),
        is_kept=is_kept,
        is_seeded=is_given,
        first=-(start.seat or 0) % start.rules.seats,
    )
    if start.target:
        library.storage.notices.append("This game is from a match, whose scores are left behind.")
    if is_kept:
        library.remember(settings, *(choices.keys() & PERSONAL))
    return table


def checked_choices(choices: dict[str, Any], watching: bool = False) -> dict[str, Any]:
    """The settings that flags give, with those that follow from them."""
    choices = dict(choices)
    if game := _game(choices, watching):
        choices["game"] = game
    if "opponents" in choices:
        choices["opponents"] = names = agent_names(choices["opponents"])
        if len(names) > 1 and game != "solitaire":
            choices.setdefault("players", min(len(names) + (not watching), 4))
    Settings().changed(choices)
    return choices


def _resumed(library: Library, id: str, choices: dict[str, Any], watching: bool) -> Table:
    """A table by its id. Only the computers and the personal settings can change."""
    fixed = [name for name in choices if name not in (*PERSONAL, "opponents")]
    fixed += ["watch"] * watching
    if fixed:
        raise OptionError(f"--resume opens a game as it was, so it cannot take {_flag(fixed[0])}")
    table = library.read(id)
    if "opponents" in choices:
        choices["opponents"] = names = agent_names(choices["opponents"])
        computers = len(table.save.seats_of("computer"))
        if HUMAN in names or not computers or len(names) not in (1, computers):
            seats = words.counted(computers, "computer")
            raise OptionError(f"--opponent must name agents for this game's {seats}")
    table = library.open(library.change(table, choices).id)
    if not table.save.is_watched:
        table.mention("resumed")
    return table


def _start_of(record: Record, choices: dict[str, Any]) -> Record:
    """Take a record's rules into `choices`. A finished game is dealt again."""
    for key, value in Settings.for_rules(record.rules).items():
        if choices.setdefault(key, value) != value:
            raise OptionError(f"the record has {_flag(key)} {value}, not {choices[key]}")
    if choices.get("match") and record.seat:
        raise OptionError("a match starts with you in the first seat, and this record does not")
    return replace(record, moves=()) if record.replay().outcome else record


def _game(choices: dict[str, Any], watching: bool) -> str | None:
    """The game that was named, or else the one that the other flags belong to."""
    owners = {flag: game for game, flags in _FLAGS.items() for flag in flags if flag in choices}
    if "opponents" in choices and not watching:
        owners["opponent"] = "cross"
    if (game := choices.get("game", next(iter(owners.values()), None))) is None:
        return None
    game = one_of("game", game, GAMES)
    for flag, owner in owners.items():
        if owner != game:
            raise OptionError(f"{_flag(flag)} belongs to the {owner} game, not the {game} game")
    return game


def _flag(setting: str) -> str:
    return f"--{setting.replace('_', '-')}"


def _is_path(deck: str) -> bool:
    """A deck written out is far longer than this, or has spaces or commas."""
    return exists(deck) or (len(deck) < 100 and not set(deck) & set(" ,"))
