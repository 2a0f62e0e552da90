"""`Encoding` is public and its kernels check no bounds, so it must check what it is given."""

import numpy as np
import pytest

import kc_env
from kc_env import OptionError

GAME = kc_env.CrossGame(seed=0)
VIEW, OTHER_VIEW = GAME.view(), kc_env.SolitaireGame(seed=0).view()
VIEWS = np.repeat(VIEW.array, 3)


@pytest.mark.parametrize(
    ("method", "arguments", "message"),
    [
        ("observe", [VIEW], r"such as game.view\(\).array, not <CrossView"),
        ("observe", [VIEWS[0]], "views must be an array of a cross game's"),
        ("observe", [VIEWS[None]], "views must be an array of a cross game's"),
        ("observe", [OTHER_VIEW.array], "views must be an array of a cross game's"),
        ("decode", [[VIEW], [260]], "views must be an array of a cross game's"),
        ("decode", [VIEWS, [260]], r"of shape \(3,\), not int64 of shape \(1,\)"),
        ("decode", [VIEWS, [260.7] * 3], "whole numbers"),
        ("action_to_move", [GAME, 260], "view must be a cross game's"),
        ("action_to_move", [VIEW, 261], "from 0 to 260, not 261"),
        ("move_to_action", [OTHER_VIEW, "a1"], "not <SolitaireView"),
    ],
)
def test_a_wrong_argument_is_named(method, arguments, message):
    with pytest.raises(OptionError, match=message):
        getattr(kc_env.Encoding(), method)(*arguments)


def test_decoding_marks_the_actions_that_are_not_legal():
    end = VIEW.check("end").code
    assert kc_env.Encoding().decode(VIEWS, [260, 9, 261]).tolist() == [end, -1, -1]
