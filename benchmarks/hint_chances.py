"""The chances that hints show, beside the results of a player who follows those hints.

The player takes each seat in turn, against the level in the others. `--asked` is the share of its
positions that get a chance, and 0 asks for the first hint of each game alone. The mean is
over all of those, with its interval clustered by game, and a game counts once in each probability
bin. With `--expert` the hints are the expert's, and `--blind` also plays the same deals with an
expert that is told nothing of its opponents.
"""

import time
from dataclasses import asdict, replace
from typing import Annotated

import numpy as np
import typer

import kc_agents
from harness import BINS, bin_of, percent, run, table
from kc_agents import Expert
from kc_agents.coach.opponents import TableExpert, imagined, stand_in
from kc_agents.coach.symmetry import as_choices, distinct_moves
from kc_agents.search.cross.forecast import forecast
from kc_agents.search.cross.opponents import PLAYOUTS
from kc_agents.search.cross.playouts import HINT_SEED
from kc_agents.search.cross.proofs import DEEP_NODES
from kc_agents.search.solitaire.winnable import given_winnable
from kc_env import CrossMove, CrossView, SolitaireGame
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.core.agent import BatchAgent
from kc_env.core.cards import CARDS
from kc_env.core.rules import Rules
from kc_env.cross.view import CrossRules
from kc_env.kernels import streams
from kc_env.kernels.jit import Array
from kc_env.solitaire.view import SolitaireRules
from kc_play.levels import LEVELS
from solitaire_players import decide

FULL_BIN = 500
HEADER = ["Games", "Wins, %", "Mean shown", "Won minus shown", "Full bins", "Worst bin", "CPU s"]
Shown = list[tuple[int, float]]
"""The game and the chance of each hint, in the order of play."""


def play_cross(
    giver: BatchAgent,
    rival: BatchAgent,
    rules: CrossRules,
    seeds: Array,
    asked: float,
    playouts: int = PLAYOUTS,
) -> tuple[Shown, Array]:
    """The chances that were shown, and each game's share. A plain `Expert` plays blind."""
    policy, random = Expert().policy, np.random.default_rng(0)
    opponents = replace(imagined([rival] * (rules.seats - 1), policy, rules), playouts=playouts)
    stepper = Stepper([(Lineup(rules, [None] * rules.seats), len(seeds))])
    stepper.deal(stepper.everywhere, seeds)
    seats, hints = np.arange(len(seeds)) % rules.seats, []
    has_moved = np.zeros(len(seeds), np.bool_)
    pasts: list[list[CrossMove]] = [[] for _ in seeds]
    while len(games := np.flatnonzero(~stepper.over)):
        views, moves = stepper.views[games], np.empty(len(games), np.int64)
        is_own = views["seat"] == seats[games]
        draws = streams.spawn(len(pasts[games[0]]), len(seeds))[games]
        draws[is_own] = streams.spawn(HINT_SEED, 1)[0]
        for agent, its in ((rival, ~is_own), (giver, is_own)):
            if isinstance(agent, TableExpert | Expert) and its.any():
                moves[its] = agent._best_moves(views[its], [pasts[g] for g in games[its]])
            elif its.any():
                moves[its] = agent.choose_batch(views[its], draws[its])
        is_asked = random.random(len(games)) < asked if asked else ~has_moved[games]
        has_moved[games[is_own]] = True
        for i in np.flatnonzero(is_own & is_asked).tolist():
            hints.append((int(games[i]), views[i : i + 1].copy(), moves[i], tuple(pasts[games[i]])))
        for game, move in zip(games.tolist(), moves.tolist(), strict=True):
            pasts[game].append(CrossMove(move))
        stepper.play(games, moves)
    shares = stepper.shares(stepper.everywhere)[np.arange(len(seeds)), seats]
    if isinstance(giver, Expert):
        return [], shares
    numbers, arrays, made, known = zip(*hints, strict=True)
    if isinstance(giver, TableExpert):
        choices = as_choices([distinct_moves(CrossView(array)) for array in arrays])
        found = giver.appraise(np.concatenate(arrays), choices, known)
        chances = found.chances[choices.best(found.scores)]
    else:
        player, views = stand_in(giver, policy, rules.plays == "forced"), np.concatenate(arrays)
        chances = forecast(policy, player, opponents, views, np.array(made), known)
    return list(zip(numbers, chances.tolist(), strict=True)), shares


def play_solitaire(
    giver: BatchAgent, rules: Rules, seeds: Array, winnable: bool, asked: float
) -> tuple[Shown, Array]:
    if winnable:
        seeds = seeds[[SolitaireGame(seed=s, **asdict(rules)).is_winnable for s in seeds.tolist()]]
    stepper, shown = Stepper([(Lineup(rules, [None]), len(seeds))]), Shown()
    stepper.deal(stepper.everywhere, seeds)
    random = np.random.default_rng(0)
    while len(games := np.flatnonzero(~stepper.over)):
        views = stepper.views[games]
        moves, chances = decide(giver, views, seeds[games])
        assert chances is not None
        is_asked = random.random(len(games)) < asked if asked else views["stock"] == CARDS
        for i in np.flatnonzero(is_asked):
            chance = given_winnable(views[i], chances[i : i + 1])[0] if winnable else chances[i]
            shown.append((int(games[i]), float(chance)))
        stepper.play(games, moves)
    return shown, stepper.rewards


def summary(shown: Shown, shares: Array, started: float, with_bins: bool) -> list[object]:
    """A row under `HEADER`. The worst bin is of those that hold `FULL_BIN` games."""
    games, said = (np.array(column) for column in zip(*shown, strict=True))
    errors = shares[games] - said
    by_game = np.bincount(games, errors - errors.mean())
    margin = 1.96 * np.sqrt((by_game**2).sum()) / len(errors)
    firsts = np.unique(games * BINS + bin_of(said), return_index=True)[1]
    bins = [errors[firsts][bin_of(said[firsts]) == number] for number in range(BINS)]
    if with_bins:
        rows = ([10 * n, len(b), percent(b, "+")] for n, b in enumerate(bins) if len(b) > 1)
        table(["Bin from, %", "Games", "Won minus shown"], rows)
    full = [each for each in bins if len(each) >= FULL_BIN]
    return [
        f"{len(shares):,}",
        f"{100 * shares.mean():.1f}",
        f"{100 * said.mean():.1f}",
        f"{100 * errors.mean():+.1f} ± {100 * margin:.1f}",
        len(full),
        percent(max(full, key=lambda each: abs(each.mean())), "+") if full else "",
        f"{time.process_time() - started:.0f}",
    ]


def cross(
    levels: list[str],
    players: Annotated[list[int], typer.Option()] = [2, 4],  # noqa: B006
    plays: Annotated[list[str], typer.Option()] = ["optional", "forced"],  # noqa: B006
    games: int = 2000,
    asked: float = 0.1,
    playouts: int = PLAYOUTS,
    expert: bool = False,
    blind: bool = False,
    bins: bool = False,
    seed: int = 0,
) -> None:
    """Fewer `playouts` blur the bins."""
    seeds = streams.evaluation_seeds(seed, games)

    def row(level: str, rules: CrossRules) -> list[object]:
        started = time.process_time()
        giver = rival = kc_agents.load(LEVELS[level].agent)
        if expert or level == "expert":
            coach = Expert()
            others = imagined([rival] * (rules.seats - 1), coach.policy, rules)
            giver = TableExpert(coach, others, DEEP_NODES * games)
        shown, shares = play_cross(giver, rival, rules, seeds, asked, playouts)
        found = [level, rules.seats, rules.plays, *summary(shown, shares, started, bins)]
        if blind:
            found.append(percent(shares - play_cross(Expert(), rival, rules, seeds, 0)[1], "+"))
        return found

    tables = [CrossRules(count, plays=rule) for count in players for rule in plays]
    header = ["Level", "Players", "Plays", *HEADER, *["Gain over blind"] * blind]
    table(header, (row(level, rules) for level in levels for rules in tables))


def solitaire(
    agent: str = "expert", games: int = 2000, asked: float = 0.1, bins: bool = False, seed: int = 0
) -> None:
    """Any deal, and then the winnable ones among the same deals."""
    giver, seeds = kc_agents.load(agent, "solitaire"), streams.evaluation_seeds(seed, games)

    def row(winnable: bool) -> list[object]:
        started = time.process_time()
        played = play_solitaire(giver, SolitaireRules(), seeds, winnable, asked)
        return ["winnable" if winnable else "any", *summary(*played, started, bins)]

    table(["Deals", *HEADER], map(row, (False, True)))


if __name__ == "__main__":
    run(cross, solitaire)
