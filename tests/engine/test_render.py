import subprocess
import sys

import numpy as np
import pytest
from PIL import Image

import oracle
from kc_env import CrossGame, OptionError, SolitaireGame
from kc_env.render import draw, sprites
from layouts import view_of
from tables import ALL_RULES, label, new_game, walk

SHAPES = {"cross": (784, 896, 3), "solitaire": (688, 720, 3)}


@pytest.mark.parametrize("rules", [ALL_RULES[i] for i in (0, 11, 13)], ids=label)
@pytest.mark.parametrize("seed", [2, 67])
def test_frames_keep_their_size_and_follow_the_game(rules, seed):
    game = new_game(rules, seed=seed)
    views = [game.view() for _ in walk(game, seed)]
    frames = [draw(view) for view in (*views[:-1:9], views[-1])]
    assert {(frame.shape, frame.dtype.name) for frame in frames} == {(SHAPES[rules.game], "uint8")}
    assert len({frame.tobytes() for frame in frames}) == len(frames)


def test_each_frame_is_the_callers_own():
    view = SolitaireGame(seed=1).view()
    first = draw(view)
    kept = first.copy()
    first[:] = 0
    assert np.array_equal(draw(view), kept)


def shows_index(frame, card, scale):
    """Whether the card's rank and suit are somewhere in the frame, whole and uncovered."""
    box = np.array([4, 6, sprites.INDEX_WIDTH - 2, sprites.INDEX_HEIGHT - 4]) * scale
    index = np.asarray(sprites.card(card, "index", scale).convert("L").crop(box.round()))
    darkest = int(index.sum(axis=1).argmin())
    picture, row = frame.tobytes(), index[darkest].tobytes()
    found = picture.find(row)
    while found >= 0:
        top, left = divmod(found - darkest * frame.shape[1], frame.shape[1])
        if np.array_equal(frame[top : top + len(index), left : left + len(row)], index):
            return True
        found = picture.find(row, found + 1)
    return False


def grey(view):
    return np.asarray(Image.fromarray(draw(view)).convert("L"))


@pytest.mark.parametrize(("size", "scale"), [(1, 1), (17, 1), (18, 0.66), (25, 0.66), (48, 0.66)])
def test_every_card_of_any_hand_can_be_read(size, scale):
    model = oracle.Cross(oracle.DECK)
    model.hands = [oracle.DECK[:size], ["KD"]]
    model.piles = {name: [] for name in model.piles}
    frame = grey(view_of(model))
    assert [card for card in oracle.DECK if shows_index(frame, card, scale)] == model.hand


@pytest.mark.parametrize("length", [1, 2, 4, 5, 13])
def test_a_pile_shows_its_first_and_top_cards(length):
    model = oracle.Cross(oracle.DECK)
    model.hands = [["KD"], ["KC"]]
    pile = [rank + "SH"[place % 2] for place, rank in enumerate(oracle.RANKS[::-1][:length])]
    model.piles = {name: pile if name == "E" else [] for name in model.piles}
    frame = grey(view_of(model))
    assert shows_index(frame, pile[0], 1)
    assert shows_index(frame, pile[-1], 1)


@pytest.mark.parametrize("caption", ["", "two\nlines", "é ♠ 中 \0 \ud800", "W" * 100_000], ids=len)
def test_any_caption_changes_only_the_heading_and_stays_off_the_edge(caption):
    view = CrossGame(seed=1).view()
    changed = (draw(view, caption=caption) != draw(view)).any(axis=2)
    assert changed[:56].any()
    assert not changed[56:].any()
    assert not changed[:, -20:].any()


def test_only_a_view_is_drawn():
    with pytest.raises(OptionError, match=r"draw needs a view, such as game\.view\(\)"):
        draw(CrossGame(seed=1))


def test_drawing_loads_only_when_asked_for_and_without_matplotlib():
    script = (
        "import sys, kc_env; assert 'kc_env.render' not in sys.modules\n"
        "from kc_env.render import sprites; sprites.card('QS')\n"
        "assert 'matplotlib' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
