"""The expert of another checkout, which runs in a process of its own and is sent the views."""

import os
import pickle
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import kc_agents
from kc_env.batch.stepper import Stepper
from kc_env.cross.rules import VIEW


def earlier_moves(checkout: Path, stepper: Stepper, games: NDArray[Any]) -> NDArray[Any]:
    process = _process(checkout)
    assert process.stdin
    assert process.stdout
    pickle.dump(stepper.views[games], process.stdin)
    process.stdin.flush()
    moves: NDArray[Any] = pickle.load(process.stdout)
    return moves


@cache
def _process(checkout: Path) -> subprocess.Popen[bytes]:
    folders = [str(checkout), str(checkout / "agents"), os.environ.get("PYTHONPATH", "")]
    return subprocess.Popen(
        [sys.executable, __file__, str(checkout)],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(folders)},
    )


def _answer(checkout: Path) -> None:
    if not Path(kc_agents.__file__).resolve().is_relative_to(checkout.resolve()):
        sys.exit(f"{checkout} is not a checkout of this project")
    expert = kc_agents.Expert()
    with suppress(EOFError):
        while True:
            sent = pickle.load(sys.stdin.buffer)
            views = np.zeros(len(sent), VIEW)
            for field in VIEW.names or ():
                views[field] = sent[field]
            moves = expert.choose_batch(views, np.zeros(len(views), np.uint64))
            pickle.dump(moves, sys.stdout.buffer)
            sys.stdout.buffer.flush()


if __name__ == "__main__":
    _answer(Path(sys.argv[1]))
