"""The shortcuts that make a step fast, each held against its plain definition."""

from collections import Counter

import numba
import numpy as np
import pytest

import kc_env
from kc_env import OptionError
from kc_env.batch.stepper import Lineup, Stepper
from kc_env.batch.table import REDEAL
from kc_env.core.bits import members
from kc_env.cross import piles
from kc_env.cross.rules import CORNERS, FITS
from kc_env.encodings.cross import compact
from kc_env.encodings.encoding import NO_MOVE
from kc_env.kernels import simd, threads
from tables import CROSS_RULES, FORCED_PLAYS, SOLITAIRE_RULES


def positions(every_rules, count, steps):
    """Views from random play, finished games included."""
    each = count // len(every_rules)
    stepper = Stepper([(Lineup(rules, [None] * rules.seats), each) for rules in every_rules])
    stepper.deal_live(stepper.everywhere, np.arange(len(stepper), dtype=np.uint64))
    encoding, rng, views = kc_env.Encoding(stepper.spec.name, "cards"), np.random.default_rng(0), []
    for _ in range(steps):
        moves = kc_env.sample_actions(encoding.observe(stepper.views)[1], rng)
        stepper._play(stepper.everywhere, np.where(stepper.over, REDEAL, moves))
        views.append(stepper.views.copy())
    return np.concatenate(views)


@pytest.mark.parametrize("name", ["compact", "cards"])
@pytest.mark.parametrize(
    "every_rules", [CROSS_RULES + FORCED_PLAYS[::2], SOLITAIRE_RULES], ids=["cross", "solitaire"]
)
def test_masks_and_decoding_are_encode_over_the_legal_moves(every_rules, name):
    game = kc_env.catalog.spec(every_rules[0].game)
    encoding, views = kc_env.Encoding(game.name, name), positions(every_rules, 120, 100)
    if game.name == "cross":
        views["turn"][::50] = (views["turn"][::50] + 1) % views["players"][::50]  # another's turn
        # The last of the ways is too rare to wait for.
        rare = "hand: AS AC AH AD 2S\nN: 8S\nE: 8C 7H\nS: 9H\nW: 10S 9D\nopponents: 8"
        views[1] = kc_env.parse_position(rare).array[0]
    expected, legal = np.full((len(views), encoding.actions), NO_MOVE), np.empty(512, np.int16)
    for row, view in zip(expected, views, strict=True):
        for move in reversed(legal[: game.kernels.legal_moves(view, legal)].tolist()):
            row[game.encoding(name).encode(view, move)] = move
    observations = np.full((len(views), encoding.size), 99, np.int8)
    masks = np.full(expected.shape, 99, np.int8)
    encoding._observe(views, observations, masks)
    assert np.array_equal(masks, expected != NO_MOVE)
    assert (observations <= encoding.high).all()
    for action in range(encoding.actions):
        decoded = encoding.decode(views, np.full(len(views), action))
        assert np.array_equal(decoded, expected[:, action])
    for outside in (-1, encoding.actions, -(2**63), 2**63 - 1):
        assert (encoding.decode(views, np.full(len(views), outside)) == NO_MOVE).all()
    if (game.name, name) == ("cross", "compact"):
        assert masks[:, :-1].reshape(-1, len(compact.WAYS)).any(0).all()


def test_nested_piles_are_those_strictly_within_anothers_run():
    views = positions(CROSS_RULES, 120, 60)
    observed = kc_env.Encoding().observe(views)[0][:, compact.NESTED : compact.EMPTY_SIDES]
    for sides, row in zip(views["piles"][:, CORNERS:].tolist(), observed, strict=True):
        runs = [[card >> 1 for card in members(side)] for side in sides if side]
        tops = {run[0] for run in runs for other in runs if set(run) <= set(other[1:-1])}
        assert set(np.flatnonzero(row)) == tops
    assert observed.sum() > 100


def test_fitting_and_parents_agree_with_the_rules():
    for card in range(52):
        assert piles.fitting(1 << card) == FITS[card]
        assert piles.parents(1 << card) == sum(
            1 << top for top in range(52) if FITS[top] >> card & 1
        )


@pytest.mark.parametrize("dtype", [np.int8, np.float32])
def test_vector_code_is_its_plain_loop_and_touches_nothing_else(dtype):
    singles, pairs, pack = simd.counter(23), simd.counter(32, width=2), simd.packer(64)

    def use(out, bits):
        singles(out, 3, bits)
        pairs(out, 30, bits)
        return pack(out, 1, 0) & (1 << 62) - 1

    compiled = numba.njit(use)
    for bits in np.random.default_rng(0).integers(2**63, size=50).tolist():
        ours, plain = np.full(66, 7, dtype), [7] * 66
        assert compiled(ours, bits) == use(plain, bits)
        assert ours.tolist() == plain


@pytest.mark.parametrize("width", [5, 64, 89, 261])
def test_sampled_actions_are_uniform_over_the_legal_ones(width):
    rng, mask = np.random.default_rng(0), np.zeros(width, np.int8)
    legal = sorted({0, 1, 2, 3, 4, 5, 6, 63, 64, 200, 255, 256, width - 1} & set(range(width)))
    mask[legal] = 1
    for drawn in (
        kc_env.sample_actions(np.tile(mask, (20_000, 1)), rng).tolist(),
        [kc_env.sample_actions(mask, rng) for _ in range(5_000)],
    ):
        counts, mean = Counter(drawn), len(drawn) / len(legal)
        assert sorted(counts) == legal and type(drawn[0]) is int
        assert all(abs(count - mean) < 4.5 * mean**0.5 for count in counts.values())


def test_the_draw_depends_on_the_generator_and_on_nothing_else(monkeypatch):
    monkeypatch.setattr(threads, "SMALLEST_PART", 2)
    masks = (np.random.default_rng(0).random((99, 261)) < 0.05).astype(np.int8)
    masks[7] = 0

    def draw(masks, seed=1, **options):
        return kc_env.sample_actions(masks, np.random.default_rng(seed), **options).tolist()

    assert draw(masks) == draw(masks, threads=3) != draw(masks, 2)
    for form in (masks.astype(bool), masks / 2, masks.tolist(), np.asfortranarray(masks)):
        assert draw(form) == draw(masks)
    assert draw(masks)[7] == 0 and draw(masks[:0]) == []


@pytest.mark.parametrize(
    "masks", [1, None, ["a"], [[1], [0, 1]], np.ones((2, 2, 64), np.int8)], ids=str
)
def test_the_sampler_refuses_what_is_no_mask(masks):
    with pytest.raises(OptionError, match="masks must be"):
        kc_env.sample_actions(masks, np.random.default_rng())


def test_the_sampler_refuses_a_seed_for_a_generator():
    with pytest.raises(OptionError, match="rng must be"):
        kc_env.sample_actions([1], 0)


def test_the_vector_code_of_a_mask_is_its_plain_loop_and_touches_nothing_else():
    mark = simd.marker(13, [(0,), (0, 1), (1, 2)], width=2)

    def use(out, first, second, third):
        mark(out, 2, (first, second, third))

    compiled = numba.njit(use)
    for sets in np.random.default_rng(0).integers(2**63, size=(50, 3)).tolist():
        ours, plain = np.full(44, 7, np.int8), [7] * 44
        compiled(ours, *sets), use(plain, *sets)
        assert ours.tolist() == plain
