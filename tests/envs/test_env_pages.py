"""The tables on the environments' pages, held against the code."""

import ast
import inspect
import re
from dataclasses import asdict
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import kc_env
from kc_env.batch.players import bot_names
from kc_env.catalog import spec
from kc_env.encodings.cross import match
from kc_env.encodings.cross.compact import WAYS
from kc_env.encodings.fields import starts
from kc_env.envs import aec
from kc_env.envs.arguments import SETTINGS, Settings, read_options
from kc_env.envs.vector import CrossVectorEnv
from kc_env.solitaire.rules import SLOT_NAMES, ZONE_OF
from stepping import CROSS, MATCH, SOLITAIRE

DOCS = Path(__file__).parents[2] / "docs"
every_game = pytest.mark.parametrize("game", ["cross", "solitaire"])


def table(page, heading):
    """The rows of the first table below a heading, without their code marks."""
    text = (DOCS / f"{page}.md").read_text(encoding="utf-8").split(f"# {heading}", 1)[1]
    lines = re.search(r"(^\|.*\n)+", text, re.MULTILINE)[0].splitlines()[2:]
    return [[cell.strip().replace("`", "") for cell in line.split("|")[1:-1]] for line in lines]


def rows_of(fields):
    return [
        [str(start), str(size), name, str(high), meaning.replace("`", "")]
        for start, (name, size, high, meaning) in zip(starts(fields), fields, strict=True)
    ]


def test_the_matchs_sizes_and_observations():
    encodings = [kc_env.Encoding("cross", name, match=True) for name in ("compact", "cards")]
    assert table("env-match", "KingsCorner") == [
        [e.name, str(e.actions), str(e.size)] for e in encodings
    ]
    assert table("env-match", "Observation Space") == rows_of(match.FIELDS)
    assert defaults("env-match", "Arguments") == {"target": read_options(MATCH, {})[0].target}


@every_game
def test_sizes_and_observations(game):
    encodings = [kc_env.Encoding(game, each.NAME) for each in spec(game).encodings]
    sizes = [[each.name, str(each.actions), str(each.size)] for each in encodings]
    assert table(f"env-{game}", "KingsCorner") == sizes
    for each in encodings:
        assert table(f"env-{game}", f"`{each.name}` observations") == rows_of(each.fields)
    assert table(f"env-{game}", "History") == rows_of(spec(game).history.FIELDS)


@every_game
def test_cards_actions(game):
    covered, move = [], spec(game).move
    for first, last, *moves in table(f"env-{game}", "`cards` actions"):
        assert moves == [str(move(int(first))), str(move(int(last)))]
        covered += range(int(first), int(last) + 1)
    assert covered == list(range(spec(game).kernels.MOVES))


def test_compact_cross_actions():
    assert table("env-cross", "`compact` actions") == [[str(i), way] for i, way in enumerate(WAYS)]


def test_compact_solitaire_actions():
    rows = table("env-solitaire", "`compact` actions")
    env, rng = gym.make(SOLITAIRE, removal="optional").unwrapped, np.random.default_rng(0)
    mask, seen = env.reset(seed=0)[1]["action_mask"], set()
    for _ in range(400):
        action = kc_env.sample_actions(mask, rng)
        move, board = env.action_to_move(action), env.view().board
        cards = sorted(
            (kc_env.core.cards.rank_of(board[slot] or "AS"), ZONE_OF[SLOT_NAMES.index(slot)])
            for slot in move.slots
        ) or [(None, None)]
        row = 3 if move.is_end else len(move.slots) * move.is_removal
        first, last, formula, _ = rows[row]
        names = {"rank": cards[0][0], "zone": cards[0][1], "other_zone": cards[-1][1]}
        assert int(first) <= action == eval(formula, names) <= int(last)
        seen.add(row)
        _, _, terminated, _, info = env.step(action)
        mask = (env.reset()[1] if terminated else info)["action_mask"]
    assert len(seen) == len(rows)


def defaults(page, heading):
    return {row[0]: ast.literal_eval(row[1]) for row in table(page, heading)}


def test_arguments_and_their_defaults():
    lineup, _ = read_options(CROSS, {})
    settings = {name: getattr(Settings(), name) for name in SETTINGS}
    seating = {"opponent": lineup.players[1], "seat": lineup.seat}
    assert defaults("env-cross", "Arguments") == asdict(lineup.rules) | seating | settings
    assert defaults("env-solitaire", "Arguments") == asdict(spec("solitaire").make_rules())
    opponents = next(row[2] for row in table("env-cross", "Arguments") if row[0] == "opponent")
    assert tuple(re.findall(r'"(\w+)"', opponents)) == (*bot_names("cross"), "self")
    assert defaults("libraries", "The vector environment") == {
        name: getattr(parameter.default, "value", parameter.default)
        for name, parameter in inspect.signature(CrossVectorEnv.__init__).parameters.items()
        if name not in ("self", "options")
    }


def test_the_sizes_of_pettingzoos_state():
    for players, *sizes in table("env-pettingzoo", "Observation Space"):
        envs = [aec.env(players=int(players), encoding=name) for name in ("compact", "cards")]
        assert sizes == [str(env.state_space.shape[0]) for env in envs]
