"""The transcripts in tests/golden/, which pin version 0 of the environments.

`python tests/transcripts.py` writes those that are missing. None is ever rewritten: trained weights
and published seeds depend on them, so a change of behaviour takes a new version and new files.
"""

import random
import zlib
from functools import partial
from pathlib import Path

import numpy as np

from kc_env import CrossGame
from kc_env.batch.players import Bot
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.encodings.encoding import Encoding
from kc_env.kernels import streams
from tables import ALL_RULES, CROSS_RULES, SOLITAIRE_RULES, label, new_game, pick, walk

GOLDEN = Path(__file__).parent / "golden"
ENCODINGS = ("compact", "cards")


def checksum(*arrays, start=0):
    return zlib.crc32(b"".join(np.asarray(array).tobytes() for array in arrays), start)


def deals():
    for seed in (0, 1, 2, 12, 2**32, 2**63 - 1, 2**63, 2**64 - 1):
        yield f"seed {seed}: {' '.join(CrossGame(seed=seed).deck)}"
    for seed in (0, 12):
        yield f"training seeds of {seed}: {streams.training_seeds(seed, 3).tolist()}"
        yield f"evaluation seeds of {seed}: {streams.evaluation_seeds(seed, 3).tolist()}"


def moves(all_rules, seeds):
    """Each move, then for each encoding its action and a checksum of the observation and mask."""
    encodings = [Encoding(all_rules[0].game, name) for name in ENCODINGS]
    for rules, seed in zip(all_rules, seeds, strict=True):
        game = new_game(rules, seed=seed)
        views = [game.view() for _ in walk(game, seed)]
        yield f"# {label(rules)}, seed {seed}"
        for encoding in encodings:
            observation, mask = encoding.observe(views[0].array)
            yield f"{encoding.name} observation {''.join(map(str, observation[0]))}"
            yield f"{encoding.name} actions {np.flatnonzero(mask).tolist()} of {encoding.actions}"
        for view, move in zip(views, game.moves, strict=False):
            columns = (
                f"{e.move_to_action(view, move):3} {checksum(*e.observe(view.array)):08x}"
                for e in encodings
            )
            yield f"{view.seat} {move!s:12} {' '.join(columns)}"
        yield f"{game.outcome.reason}, winners {list(game.outcome.winners)}"


def heuristic():
    bot = Bot("heuristic", "cross")
    for seed, rules in enumerate(CROSS_RULES):
        game = new_game(rules, seed=seed)
        while not game.outcome:
            game.play(bot.choose(game.view(), 0))
        yield f"{label(rules)}, seed {seed}: {', '.join(map(str, game.moves))}"


def _tables(rules, opponent, count):
    players = [None, *[opponent] * (rules.seats - 1)]
    stepper = Stepper([(Lineup(rules, players), count)], keep_moves=True)
    stepper.deal_live(stepper.everywhere, np.arange(count, dtype=np.uint64))
    return stepper


def episodes():
    """One table's run of games: follow-on seeds, the drawn seat, and the random player's moves."""
    for rules in (*CROSS_RULES[::4], SOLITAIRE_RULES[0]):
        stepper, chance = _tables(rules, "random", 1), random.Random(0)
        yield f"# {label(rules)}"
        for _ in range(4):
            while not stepper.over[0]:
                codes = sorted(move.code for move in stepper.view(0).legal_moves())
                stepper.play(stepper.everywhere, np.array([pick(chance, codes)]))
            record = stepper.record(0)
            yield f"seed {record.seed}, seat {record.seat}, reward {stepper.rewards[0]:g}"
            yield f"  {', '.join(record.moves)}"
            stepper.deal_live(stepper.everywhere)


def batches():
    """A checksum of 12,800 steps under each set of rules, to reach the rare positions."""
    for rules in ALL_RULES:
        for name in ENCODINGS:
            for opponent in ("heuristic", "random") if rules.seats > 1 else ("nobody",):
                stepper, encoding = _tables(rules, opponent, 64), Encoding(rules.game, name)
                total = games = 0
                for step in range(200):
                    observations, masks = encoding.observe(stepper.views)
                    ranks = masks.cumsum(axis=1)
                    chosen = (streams.spawn(step, 64) >> np.uint64(1)).astype(int) % ranks[:, -1]
                    moves = encoding.decode(stepper.views, (ranks <= chosen[:, None]).sum(axis=1))
                    stepper.play(stepper.everywhere, moves)
                    last, _ = encoding.observe(stepper.views[stepper.over])
                    total = checksum(observations, masks, moves, stepper.rewards, last, start=total)
                    games += len(last)
                    stepper.deal_live(np.flatnonzero(stepper.over))
                yield f"{label(rules)} {name} against {opponent}: {games} games, {total:08x}"


TRANSCRIPTS = {
    "deals-v0.txt": deals,
    "cross-v0.txt": partial(moves, [CROSS_RULES[i] for i in (0, 3, 6, 9)], range(4)),
    "solitaire-v0.txt": partial(moves, SOLITAIRE_RULES, (14, 67, 34, 0)),  # one for each ending
    "heuristic-v0.txt": heuristic,
    "episodes-v0.txt": episodes,
    "batches-v0.txt": batches,
}

if __name__ == "__main__":
    for file, transcript in TRANSCRIPTS.items():
        if not (GOLDEN / file).exists():
            (GOLDEN / file).write_text("".join(f"{line}\n" for line in transcript()))
