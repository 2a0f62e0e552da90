from collections import Counter

import numpy as np

from figures import measure
from kc_env import CrossGame
from kc_env.batch.players import Bot
from kc_env.kernels import streams


def test_the_figures_of_other_implementations_are_reproduced():
    figures, blocked = measure(deals=30_000, seed=0)
    assert blocked == 0
    assert len(figures) == 7
    assert [str(figure) for figure in figures if abs(figure.z) > 3] == []


def test_the_random_player_takes_each_legal_move_equally_often():
    view = CrossGame(seed=7).view()
    views, legal = np.repeat(view.array, 20_000), view.legal_moves()
    counts = Counter(Bot("random").choose_batch(views, streams.spawn(0, len(views))).tolist())
    assert len(legal) > 4
    assert set(counts) == {move.code for move in legal}
    assert np.allclose(list(counts.values()), len(views) / len(legal), rtol=0.1)
