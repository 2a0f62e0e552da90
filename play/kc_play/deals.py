"""Dealing: at random, by number, for the day, and solitaires that the hints win."""

import re
from dataclasses import asdict
from datetime import date
from functools import cache, lru_cache
from typing import Any

from kc_env import BatchAgent, OptionError, Record, SolitaireGame
from kc_env.catalog import spec
from kc_env.core import notation
from kc_env.core.errors import brief
from kc_env.core.options import MAX_SEED
from kc_env.core.position import Rules
from kc_env.kernels import streams
from kc_env.solitaire.view import MARKS
from kc_play.settings import HINTS_WIN, Settings

_NUMBER = re.compile(r"(?:deal:? )?#?([1-4]) ?[- ] ?([0-9]{1,20})(?: ?- ?([0-9]{1,2}))?")
"""A hand size needs its dash, or digits that are written in groups would be taken for one."""
_MAX_TYPED = 60
_SEEDS_A_DAY = 1000  # about one in 16 is dealt, so no two days share a solitaire

_Shape = tuple[int, bool, tuple[tuple[str, str], ...]]


def deal(settings: Settings, seed: int | None, has_guests: bool = False) -> Record:
    """A game from a seed, or from a fresh one. A solitaire is the first that suits, from it on."""
    if seed is None and has_guests:  # a short seed could be worked out from one's own hand
        seed = streams.fresh_seed()
    make, rules = spec(settings.game).game, asdict(settings.rules)
    game = make(seed=seed, **rules)
    while isinstance(game, SolitaireGame) and not _suits(game, settings.winnable):
        game = make(seed=((game.seed or 0) + 1) & MAX_SEED, **rules)
    record: Record = game.record()
    return record


def _suits(game: SolitaireGame, winnable: bool | str) -> bool:
    if winnable != HINTS_WIN:
        return game.is_winnable or not winnable
    # The network is far quicker than the expert, and loses nearly the same deals.
    is_likely = game.is_winnable and _way_to_win("ppo", game.copy())
    return bool(is_likely and _experts_way(game.rules, game.deck))


# Numbers


def deal_number(record: Record) -> str | None:
    """The players, the seed and any unusual hand size, which are all that fix the cards."""
    if record.seed is None:
        return None
    hand_size = getattr(record.rules, "hand_size", Settings.hand_size)
    return (
        f"{record.rules.seats}-{record.seed}{f'-{hand_size}' * (hand_size != Settings.hand_size)}"
    )


def read_number(typed: str) -> tuple[int, dict[str, Any]]:
    """The seed that a deal's number holds, and the settings that deal the same cards from it."""
    found = _NUMBER.fullmatch(notation.tidy(typed, _MAX_TYPED).strip(".,!()\"'"))
    if not found or int(found[2]) > MAX_SEED or (found[1] == "1" and found[3]):
        raise OptionError(f"a deal's number looks like 2-48213, and {brief(typed)} does not")
    players, seed, hand_size = int(found[1]), int(found[2]), int(found[3] or Settings.hand_size)
    if players == 1:
        return seed, {"game": "solitaire", "winnable": False}
    try:
        Settings(players=players, hand_size=hand_size)
    except OptionError:
        cause = f"{players} players cannot be dealt {hand_size} cards each"
        raise OptionError(f"no deal has the number {brief(typed)}: {cause}") from None
    return seed, {"game": "cross", "players": players, "hand_size": hand_size, "match": 0}


def of_the_day(game: str, day: date) -> tuple[int, dict[str, Any]]:
    """The same for a day's deal, which is alike for everyone."""
    seed = int(day.strftime("%Y%m%d"))
    if game == "cross":
        return read_number(f"2-{seed}")
    rules = {"win": Settings.win, "removal": Settings.removal}
    return seed * _SEEDS_A_DAY, {"game": game, "winnable": HINTS_WIN, **rules}


# The way that the hints win


def winning_moves(record: Record) -> list[str] | None:
    """The legal moves that keep to the way in which the expert wins this solitaire, if it does.

    They give no card away, because the expert chose each step from the cards that had been shown.
    """
    if not (way := _experts_way(record.rules, record.deck)):
        return None
    known = dict.fromkeys(way, True)

    def keeps_to_it(game: SolitaireGame, move: str) -> bool:
        (after := game.copy()).play(move)
        if (shape := _shape(after)) not in known:  # removing in another order comes to the same
            rest = after.legal_moves() if after.view().is_removing else ()
            known[shape] = any(keeps_to_it(after, str(then)) for then in rest)
        return known[shape]

    game = record.replay()
    assert isinstance(game, SolitaireGame)
    return [move for move in map(str, game.legal_moves()) if keeps_to_it(game, move)]


@lru_cache(maxsize=32)
def _experts_way(rules: Rules, deck: tuple[str, ...]) -> frozenset[_Shape]:
    return _way_to_win("expert", SolitaireGame(deck=deck, **asdict(rules)))


def _way_to_win(agent: str, game: SolitaireGame) -> frozenset[_Shape]:
    """The positions through which an agent wins the game, or none if it loses."""
    player, way = _player(agent), set()
    while not game.outcome:
        game.play(player.choose(game.view(), seed=0))
        way.add(_shape(game))
    return frozenset(way if game.outcome.winners else ())


@cache
def _player(name: str) -> BatchAgent:
    import kc_agents

    return kc_agents.load(name, "solitaire")


def _shape(game: SolitaireGame) -> _Shape:
    """All that matters of a position in a given deal: suits, and slots of one kind, are alike."""
    view = game.view()
    cards = sorted((MARKS[slot], card[:-1]) for slot, card in view.board.items() if card)
    return view.stock_size, view.is_removing, tuple(cards)
