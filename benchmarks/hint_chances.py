"""The chances that hints show, beside the results of a player who follows those hints.

The player takes each seat in turn, against the level in the others. `--asked` is the
share of its positions that get a chance, and 0 asks for the first hint of each game alone. With
`--expert` the hints are the expert's, and `--earlier` also plays the same deals by the expert of
another checkout. `--store` keeps the games in a folder, so that a larger run plays only the new
ones. Empty that folder when the coach changes. `--playouts` imagines fewer games for each of a
level's hints, which is far quicker and keeps their mean, but blurs the bins.
"""

import pickle
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer

import kc_agents
from earlier_expert import earlier_moves
from harness import run, table
from hint_errors import HEADER, HINT, mean_without_luck, summary
from kc_agents import Expert
from kc_agents.coach.opponents import TableExpert, imagined, stand_in
from kc_agents.coach.symmetry import as_choices, distinct_moves
from kc_agents.policy.guide import Guide
from kc_agents.search.appraisal import Pasts
from kc_agents.search.cross.ending import is_ending
from kc_agents.search.cross.forecast import forecast
from kc_agents.search.cross.opponents import PLAYOUTS
from kc_agents.search.cross.playouts import HINT_SEED
from kc_agents.search.cross.proofs import DEEP_NODES
from kc_agents.search.cross.way_out import first_steps
from kc_agents.search.solitaire.winnable import given_winnable
from kc_env import CrossView, SolitaireGame
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.cards import CARDS, NO_CARD
from kc_env.core.position import Move
from kc_env.cross.rules import END
from kc_env.cross.view import CrossRules
from kc_env.kernels import streams
from kc_env.kernels.jit import Array
from kc_env.solitaire.view import SolitaireRules
from kc_play.deals import deal, winning_moves
from kc_play.hints import hint
from kc_play.levels import LEVELS
from kc_play.settings import HINTS_WIN, Settings
from solitaire_players import decide, luck_of_draws

BLOCK = 64  # hints at a time
ROUND, EXPERT_ROUND = 500, 48  # games at a time
OTHER_DRAWS = 7  # with which a drawn card is compared
Mover = Callable[[Stepper, Array], Array]
"""Gives a move for each of these games."""


class Played(NamedTuple):
    hints: Array
    """Without their chances, as yet. The views, the moves and the pasts are theirs."""
    views: Array
    moves: Array
    pasts: Pasts
    shares: Array
    """For each game, as is the luck."""
    luck: Array


def pasts_of(stepper: Stepper, games: Array) -> Pasts:
    return [view._moves for view in stepper.histories(games)]


class Seating:
    """A level in the other seats, and a player who follows that level's hints or the expert's."""

    def __init__(self, level: str, rules: CrossRules, asks_expert: bool = False) -> None:
        self.rival, self.rules, self.expert = kc_agents.load(LEVELS[level].agent), rules, Expert()
        self.opponents = imagined([self.rival] * (rules.seats - 1), self.expert.policy, rules)
        self.asks_expert = asks_expert or isinstance(self.rival, Expert)
        self.games_a_deal = rules.seats if self.asks_expert else 1
        # Two, since a solver's answers depend on what it was asked before.
        self.coach, self.judge = (
            TableExpert(self.expert, self.opponents, DEEP_NODES << 20) for _ in range(2)
        )
        self._searched: dict[object, int] = {}

    def blind_moves(self, stepper: Stepper, games: Array) -> Array:
        """The expert's as a player. The games of one deal share its searches while they agree."""
        pasts = pasts_of(stepper, games)
        keys = list(zip(stepper.tables["seed"][games].tolist(), pasts, strict=True))
        if new := {key: i for i, key in enumerate(keys) if key not in self._searched}:
            views = stepper.views[games[list(new.values())]]
            moves = self.expert._best_moves(views, [past for _, past in new])
            self._searched.update(zip(new, moves.tolist(), strict=True))
        return np.array([self._searched[key] for key in keys], np.int64)

    def rival_moves(self, stepper: Stepper, games: Array) -> Array:
        if isinstance(self.rival, Expert):
            return self.blind_moves(stepper, games)
        seeds = streams.spawn(len(stepper.view(games[0]).history), len(stepper))
        return self.rival.choose_batch(stepper.views[games], seeds[games])

    def hinted_moves(self, stepper: Stepper, games: Array) -> Array:
        views = stepper.views[games]
        if not self.asks_expert:
            return self.rival.choose_batch(views, streams.spawn(HINT_SEED, 1).repeat(len(games)))
        # Where the network holds every seat, the coach's search is the player's until an ending.
        moves, differs = np.empty_like(games), is_ending(views) | bool(self.opponents.agents)
        moves[~differs] = self.blind_moves(stepper, games[~differs])
        if differs.any():
            pasts = pasts_of(stepper, games[differs])
            moves[differs] = self.coach._best_moves(views[differs], pasts)
        return moves

    def chances(self, views: Array, moves: Array, pasts: Pasts) -> Array:
        """Those that `kc_agents.advise` gives the hinted moves, but for a whole batch at once."""
        if self.asks_expert:
            choices = as_choices([distinct_moves(CrossView(view)) for view in views[:, None]])
            found = self.judge.appraise(views, choices, pasts)
            best: Array = found.chances[choices.best(found.scores)]
            return best
        policy = self.expert.policy
        player = stand_in(self.rival, policy, self.rules.plays == "forced")
        return forecast(policy, player, self.opponents, views, moves, pasts)


def luck_of_cross_draws(judge: Guide, views: Array, decks: Array) -> Array:
    """How much better each view's drawn card is for its seat than those at the stock's bottom."""
    under, stock = np.arange(CARDS)[::-1], views["stock"][:, None]
    owners, places = np.nonzero((under == stock) | (under < np.minimum(stock, OTHER_DRAWS)))
    others, cards = views[owners], decks[owners, places]
    others["hand"] ^= 1 << others["drawn"].astype(np.int64) ^ 1 << cards.astype(np.int64)
    others["drawn"] = cards
    chances = np.where(first_steps(others) == END, judge.chances(others), 1)
    came = chances[cards == views["drawn"][owners]]
    luck: Array = came - np.bincount(owners, chances) / np.bincount(owners)
    return luck


def play_cross(
    seating: Seating, own_moves: Mover, count: int, seed: int, asked: float, first: int = 0
) -> Played:
    """`count` games of a seed's, from the one numbered `first`."""
    players, random = seating.rules.seats, np.random.default_rng(first)
    stepper = Stepper([(Lineup(seating.rules, [None] * players), count)], keep_moves=True)
    numbers = first + stepper.everywhere
    seats, deals = numbers % players, numbers // seating.games_a_deal
    stepper.deal(stepper.everywhere, streams.evaluation_seeds(seed, first + count)[deals])
    luck, has_moved = np.zeros(count), np.zeros(count, np.bool_)
    asks, pasts = [], list[Sequence[Move] | None]()
    while len(games := np.flatnonzero(~stepper.over)):
        views, moves = stepper.views[games], np.empty(len(games), np.int64)
        is_own = views["seat"] == seats[games]
        for mover, its in ((seating.rival_moves, ~is_own), (own_moves, is_own)):
            if its.any():
                moves[its] = mover(stepper, games[its])
        is_asked = is_own & (random.random(len(games)) < asked if asked else ~has_moved[games])
        asks.append((new_hints(games[is_asked], luck), views[is_asked], moves[is_asked]))
        pasts += pasts_of(stepper, games[is_asked])
        has_moved[games[is_own]] = True
        stepper.play(games, moves)
        if len(drew := games[(moves == END) & (views["stock"] > 0)]):
            views = stepper.views[drew]
            gains = luck_of_cross_draws(seating.expert.policy, views, stepper.states["deck"][drew])
            luck[drew] += np.where(views["seat"] == seats[drew], gains, gains / (1 - players))
    hints, views, moves = map(np.concatenate, zip(*asks, strict=True))
    shares = stepper.shares(stepper.everywhere)[stepper.everywhere, seats]
    hints = with_results(hints, shares, luck, deals)
    hints["game"] += first
    return Played(hints, views, moves, pasts, shares, luck)


def with_chances(seating: Seating, played: Played) -> Array:
    hints, views, moves, pasts, *_ = played
    for first in range(0, len(hints), BLOCK):
        part = slice(first, first + BLOCK)
        hints["shown"][part] = seating.chances(views[part], moves[part], pasts[part])
    return hints


def play_solitaire(agent: str, seeds: Array, asked: float) -> tuple[Array, Array]:
    """The hints as they are shown for any deal, and for a winnable one."""
    giver, judge = kc_agents.load(agent, "solitaire"), Expert("solitaire").policy
    stepper = Stepper([(Lineup(SolitaireRules(), [None]), len(seeds))])
    stepper.deal(games := stepper.everywhere, seeds)
    random, luck, hints, if_winnable = np.random.default_rng(0), np.zeros(len(seeds)), [], []
    while len(games):
        views = stepper.views[games]
        moves, chances = decide(giver, views, seeds[games])
        if chances is None:
            raise typer.BadParameter(f"{agent} gives no chances")
        is_asked = random.random(len(games)) < asked if asked else views["stock"] == CARDS
        hints.append(new_hints(games[is_asked], luck, chances[is_asked]))
        if_winnable += [given_winnable(views[i], chances[i]) for i in np.flatnonzero(is_asked)]
        stepper.play(games, moves)
        drew = games[stepper.views["shown"][games] != NO_CARD]
        luck[drew] += luck_of_draws(judge, stepper.views[drew])
        games = games[~stepper.over[games]]
    for_any = with_results(np.concatenate(hints), stepper.rewards, luck, stepper.everywhere)
    for_winnable = for_any.copy()
    is_winnable = np.array([SolitaireGame(seed=seed).is_winnable for seed in seeds.tolist()])
    for_winnable["shown"], for_winnable["counts"] = if_winnable, is_winnable[for_any["game"]]
    return for_any, for_winnable


def new_hints(games: Array, luck: Array, shown: Array | float = np.nan) -> Array:
    hints = np.zeros(len(games), HINT)
    hints["game"], hints["shown"], hints["luck"], hints["counts"] = games, shown, -luck[games], True
    return hints


def with_results(hints: Array, shares: Array, luck: Array, deals: Array) -> Array:
    hints["deal"], hints["won"] = deals[hints["game"]], shares[hints["game"]]
    hints["luck"] += luck[hints["game"]]
    return hints


def stored(folder: Path | None, name: str, measure: Callable[[], Played]) -> Played:
    if folder is None:
        return measure()
    if not (file := folder / f"{name}.pickle").exists():
        folder.mkdir(parents=True, exist_ok=True)
        file.write_bytes(pickle.dumps(tuple(measure())))
    return Played(*pickle.loads(file.read_bytes()))


def cross(
    levels: list[str],
    players: Annotated[list[int], typer.Option()] = [2, 4],  # noqa: B006
    plays: Annotated[list[str], typer.Option()] = ["optional", "forced"],  # noqa: B006
    games: int = 2000,
    asked: float = 0.1,
    expert: bool = False,
    earlier: Path | None = None,
    playouts: int | None = None,
    bins: bool = False,
    seed: int = 0,
    store: Path | None = None,
) -> None:
    """A row for each level, table size and rule."""

    def measure(level: str, rules: CrossRules, by: Path | None, first: int, count: int) -> Played:
        seating = Seating(level, rules, expert)
        if by:
            return play_cross(seating, partial(earlier_moves, by), count, seed, 0, first)
        seating.opponents = replace(seating.opponents, playouts=playouts or PLAYOUTS)
        played = play_cross(seating, seating.hinted_moves, count, seed, asked, first)
        with_chances(seating, played)
        return played

    def results(level: str, rules: CrossRules, by: Path | None) -> list[Array]:
        size, rounds = EXPERT_ROUND if expert or level == "expert" else ROUND, []
        giver = "earlier" if by else f"{expert}-{asked}" + f"-{playouts}" * bool(playouts)
        for first in range(0, games, size):
            count = min(size, games - first)
            name = f"{level}-{rules.seats}-{rules.plays}-{giver}-{seed}-{first}-{count}"
            played = stored(store, name, partial(measure, level, rules, by, first, count))
            rounds.append((played.hints, played.shares, played.luck))
        return [np.concatenate(each) for each in zip(*rounds, strict=True)]

    def row(level: str, rules: CrossRules) -> list[object]:
        hints, shares, luck = results(level, rules, None)
        deals = np.arange(games) // Seating(level, rules, expert).games_a_deal
        found = [level, rules.seats, rules.plays, *summary(hints, bins)]
        if playouts:
            found[-2:] = "", "blurred"
        found.append(str(mean_without_luck(shares, luck, deals)).removeprefix("+"))
        if earlier:
            _, old_shares, old_luck = results(level, rules, earlier)
            found.append(mean_without_luck(shares - old_shares, luck - old_luck, deals))
        return found

    if earlier and not expert:
        raise typer.BadParameter("--earlier needs --expert")
    tables = [CrossRules(count, plays=rule) for count in players for rule in plays]
    header = ["Level", "Players", "Plays", *HEADER, "Share", *["Gain"] * bool(earlier)]
    table(header, (row(level, rules) for level in levels for rules in tables))


def solitaire(
    agent: str = "expert", games: int = 2000, asked: float = 0.1, bins: bool = False, seed: int = 0
) -> None:
    """Any deal, and then the winnable ones among the same deals."""
    played = play_solitaire(agent, streams.evaluation_seeds(seed, games), asked)
    ways = zip(("any", "winnable"), played, strict=True)
    table(["Deals", *HEADER], ([way, *summary(hints, bins)] for way, hints in ways))


def hints_win(games: int = 100, seed: int = 0) -> None:
    """Solitaires that are dealt for the hints to win, played by the hints that a table gives."""
    giver, shown, wins, waits = Expert("solitaire"), [], 0, []
    for first in streams.evaluation_seeds(seed, games).tolist():
        before = time.process_time()
        game = deal(Settings("solitaire", winnable=HINTS_WIN), first).replay()
        waits.append(time.process_time() - before)
        while not game.outcome:
            found = hint(giver, game.view(), winning=winning_moves(game.record()))
            shown.append(found.chance or 0)
            game.play(found.play.text)
        wins += len(game.outcome.winners)
    dealing = (f"{wait:.2f}" for wait in np.quantile(waits, [0.5, 0.95]))
    header = ["Games", "Won", "Mean shown", "CPU seconds to deal, median", "95th percentile"]
    table(header, [[games, wins, f"{100 * np.mean(shown):.1f}", *dealing]])


if __name__ == "__main__":
    run(cross, solitaire, hints_win)
