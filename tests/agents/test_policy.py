import json
import subprocess
import sys

import numpy as np
import pytest
from safetensors.numpy import save_file

import kc_agents
from kc_agents.loading.names import SHIPPED
from kc_agents.policy.choices import MOST_CANDIDATES, candidates, describe
from kc_agents.policy.features.cross.outlook import (
    draws,
    expected_roots,
    mirror,
    safe_plays,
    tops_after_playing,
)
from kc_agents.policy.features.versions import feature_set
from kc_agents.policy.weights import FORMAT, load_network, read_tensors, write_tensors
from kc_env import CrossView, Encoding, FormatError
from kc_env.core.bits import members
from kc_env.core.notation import parse_cards
from kc_env.cross.going_out import can_go_out, minus, playable, roots, tally, top_cards
from kc_env.cross.rules import empty_sides, first_cards, unseen
from tables import CROSS_RULES, SOLITAIRE_RULES, live_views


@pytest.fixture(scope="module")
def views():
    return live_views(CROSS_RULES, range(3))


def test_candidates_are_one_move_for_each_compact_action(views):
    choices, encoding = candidates("cross", views), Encoding()
    assert choices.counts.max() <= MOST_CANDIDATES
    for i in range(0, len(views), 5):
        view = CrossView(views[i : i + 1])
        moves = [view._move(m) for m in choices.moves[choices.starts[i] : choices.starts[i + 1]]]
        if can_go_out(views[i]["hand"], views[i]["piles"]):
            assert len(moves) == 1
            assert not view.check(moves[0]).is_end
        else:
            actions = sorted(encoding.move_to_action(view, move) for move in moves)
            assert actions == np.flatnonzero(encoding.observe(view.array)[1][0]).tolist()


def test_exchanging_the_colours_changes_no_feature(views):
    mirrored = views.copy()
    mirrored["hand"] = [mirror(hand) for hand in views["hand"]]
    mirrored["piles"] = [[mirror(pile) for pile in piles] for piles in views["piles"]]
    one, other = (
        describe(feature_set("cross"), v, candidates("cross", v))[0] for v in (views, mirrored)
    )
    np.testing.assert_allclose(one, other, atol=1e-5)


def test_expected_roots_is_the_mean_over_random_hands(views):
    rng = np.random.default_rng(0)
    for view in views[:: len(views) // 8]:
        hidden, firsts, tops = unseen(view), first_cards(view["piles"]), top_cards(view["piles"])
        cards = np.array(list(members(hidden)))
        held = len(cards) // 2
        hands = (rng.random((2000, len(cards))) < held / len(cards)) @ (1 << cards)
        mean = np.mean([roots(hand, firsts, tops).bit_count() for hand in hands])
        assert expected_roots(hidden, held, firsts, tops) == pytest.approx(mean, abs=0.15)


@pytest.mark.parametrize("rules", [CROSS_RULES, SOLITAIRE_RULES], ids=["cross", "solitaire"])
def test_the_policy_plays_alike_however_it_is_batched(rules):
    agent, views = kc_agents.load("ppo", rules[0].game), live_views(rules, range(6))
    seeds = np.zeros(len(views), np.uint64)
    together = agent.choose_batch(views, seeds)
    for size in (1, 7):
        blocks = [slice(i, i + size) for i in range(0, len(views), size)]
        parts = [agent.choose_batch(views[block], seeds[block]) for block in blocks]
        assert np.array_equal(np.concatenate(parts), together)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda header, _: header.update(version=2), "format version 2"),
        (lambda header, _: header.update(game="chess"), "unknown game, 'chess'"),
        (lambda header, _: header.update(encoding="features-v9"), "encoding 'features-v9'"),
        (lambda header, _: header["architecture"].update(depth=10**9), "architecture"),
        (lambda _, tensors: tensors.pop("logit.bias"), "at 'logit.bias'"),
        (lambda _, tensors: tensors["move.bias"].fill(np.nan), "not finite"),
    ],
)
def test_weights_that_do_not_fit_are_refused(change, cause, tmp_path):
    tensors, header = read_tensors(SHIPPED / "cross-ppo-v1.safetensors", FORMAT, 1)
    change(header, tensors)
    write_tensors(tmp_path / "w.safetensors", tensors, header)
    with pytest.raises(FormatError, match=f"w.safetensors.*{cause}"):
        load_network(tmp_path / "w.safetensors")


def test_foreign_weights_are_refused(tmp_path):
    save_file({"w": np.zeros(2)}, tmp_path / "w.safetensors", {"about": json.dumps("other")})
    with pytest.raises(FormatError, match="is not a kings-corner-weights file"):
        load_network(tmp_path / "w.safetensors")


def test_shipped_weights_are_small():
    sizes = [path.stat().st_size for path in SHIPPED.glob("*.safetensors")]
    assert len(sizes) >= 2
    assert max(sizes) <= 5_000_000


def test_playing_imports_no_torch():
    code = (
        "import sys, kc_agents, kc_env;"
        "kc_agents.load('ppo').choose(kc_env.CrossGame(seed=1).view());"
        "assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


def card_set(text):
    return sum(1 << card for card in parse_cards(text))


@pytest.mark.parametrize(
    ("hand", "others", "safe"),
    [
        ("8H 7S", "2C", 2),
        ("8H 7S", "6D", 1),  # the seven would free their six
        ("8H 7S 6H", "6D", 3),  # but not once it is covered again
        ("8H", "7C", 0),
        ("KS 4D", "QH", 0),
        ("KS 4D", "QC", 1),
    ],
)
def test_safe_plays_free_none_of_the_others_cards(hand, others, safe):
    nine = card_set("9S")
    stuck = minus(tally(card_set(others)), playable(card_set(others), nine))
    assert safe_plays(playable(card_set(hand), nine), stuck, nine) == safe


def test_playing_all_moves_the_tops_down():
    hand, tops = card_set("8D 7C KH 2S"), card_set("9S 9C 5H")
    tops = tops_after_playing(hand, playable(hand, tops), tops)
    assert tally(tops) == tally(card_set("9S 7C 5H KH"))


def test_draws_are_counted_as_trying_each_card_counts_them():
    totals = np.zeros(3, int)
    for view in live_views(CROSS_RULES, [0]):
        hand, piles, hidden = int(view["hand"]), view["piles"], unseen(view)
        table = first_cards(piles), top_cards(piles)
        hands = [hand | 1 << card for card in members(hidden)]
        now = roots(hand, *table).bit_count()
        changes = [roots(drawn, *table).bit_count() - now for drawn in hands]
        counts = changes.count(-1), changes.count(1), sum(can_go_out(h, piles) for h in hands)
        assert draws(hand, *table, empty_sides(piles), hidden) == counts
        totals += counts
    assert totals.all()


@pytest.mark.parametrize(
    ("game", "rules"), [("cross", CROSS_RULES), ("solitaire", SOLITAIRE_RULES)]
)
def test_selecting_choices_is_like_finding_them_for_fewer_views(game, rules):
    views = live_views(rules, [0])
    keep = np.arange(len(views)) % 3 == 1
    np.testing.assert_equal(candidates(game, views).select(keep), candidates(game, views[keep]))
