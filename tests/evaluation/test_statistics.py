import numpy as np
import pytest
from scipy.stats import binom

from kc_eval.ratings import ELO, rate
from kc_eval.statistics import Moments


def test_coin_flips_get_the_interval_of_agresti_and_coull():
    estimate = Moments(count=20, total=5, squares=5).estimate(1)
    assert (estimate.value, estimate.low, estimate.high) == pytest.approx(
        (0.25, 0.1081, 0.4725), abs=1e-4
    )


@pytest.mark.parametrize("deals", [10, 30, 200, 2000])
@pytest.mark.parametrize("chance", [0.0005, 0.0022, 0.05, 0.5, 0.95, 0.999])
def test_coverage_holds_near_the_bounds_and_with_few_deals(chance, deals):
    estimates = [Moments(deals, wins, wins).estimate(1) for wins in range(deals + 1)]
    assert all(0 <= e.low <= e.value <= e.high <= 1 and e.low < e.high for e in estimates)
    covered = [e.low <= chance <= e.high for e in estimates]
    assert binom.pmf(np.arange(deals + 1), deals, chance) @ covered >= 0.92


@pytest.mark.parametrize("deals", [10, 20, 50])
@pytest.mark.parametrize(
    "wins",  # how often a deal gives 0, 1, 2... wins over its seats
    [[0.05, 0.6, 0.31, 0.04, 0], [0.04, 0.59, 0.35, 0.02], [0.5, 0.1, 0.4], [0.05, 0.5, 0.45]],
)
def test_few_deals_are_covered_whether_a_deals_games_agree_or_cancel(wins, deals):
    seats = len(wins) - 1
    samples = np.random.default_rng(0).choice(seats + 1, (2000, deals), p=wins)
    estimates = [Moments.of(sample).estimate(1, games=seats) for sample in samples]
    truth = np.arange(seats + 1) @ wins / seats
    assert 0.92 <= np.mean([e.low <= truth <= e.high for e in estimates]) <= 0.98


def test_a_paired_difference_is_covered():
    samples = np.random.default_rng(0).choice([-1, 0, 1], (1000, 400), p=[0.03, 0.92, 0.05])
    estimates = [Moments.of(sample).estimate(1, least=-1) for sample in samples]
    assert 920 <= sum(e.low <= 0.02 <= e.high for e in estimates) <= 980


PAIRS = [(0, 1), (0, 2), (1, 2)]
RATINGS = np.array([150.0, -30.0, -120.0])


def shares_of(pairs, rivals):
    strengths = np.exp(RATINGS / ELO)
    return np.array([strengths[a] / (strengths[a] + rivals * strengths[b]) for a, b in pairs])


@pytest.mark.parametrize("rivals", [1, 2, 3])
def test_ratings_recover_the_strengths_behind_a_table(rivals):
    pairs = PAIRS + [(b, a) for a, b in PAIRS] * (rivals > 1)
    sizes = np.full(8, 10**6)
    ratings, misfit = rate(pairs, shares_of(pairs, rivals)[:, None] * sizes, sizes, rivals, 0)
    assert [rating.value for rating in ratings] == pytest.approx(RATINGS, abs=0.01)
    assert misfit < 1e-5


def test_a_cycle_gets_equal_ratings_and_a_large_misfit():
    sizes = np.full(4, 100)
    ratings, misfit = rate(PAIRS, np.array([[0.9], [0.1], [0.9]]) * sizes, sizes, 1, 0)
    assert [rating.value for rating in ratings] == pytest.approx([0, 0, 0], abs=1e-6)
    assert misfit == pytest.approx(0.4)


def test_a_clean_sweep_gets_finite_ratings_with_wide_intervals():
    (best, worst), _ = rate([(0, 1)], np.ones((1, 5)), np.ones(5), 1, 0)
    assert 0 < best.low < best.value < best.high < 2000
    assert worst.value == pytest.approx(-best.value)


def test_rating_intervals_cover_the_truth():
    random, covered = np.random.default_rng(0), []
    for seed in range(100):
        wins = random.random(60) < shares_of(PAIRS, 1)[:, None]  # one deal's luck serves all pairs
        ratings, _ = rate(PAIRS, wins.astype(float), np.ones(60), 1, seed)
        covered += [r.low <= truth <= r.high for r, truth in zip(ratings, RATINGS, strict=True)]
    assert 0.9 <= np.mean(covered) <= 0.99
