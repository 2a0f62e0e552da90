"""An agent whose every move depends on all that it has been told, for tests of memory."""

import zlib

import numpy as np

import kc_env
from kc_env.catalog import spec


class Elephant(kc_env.MemoryAgent):
    """Its memory is a checksum of its views and events so far, and the count of its moves."""

    name = "elephant"

    def __init__(self, game="cross", salt=1):
        self.game, self.salt = game, salt
        self.asked = 0

    def initial_memory(self):
        return np.array([self.salt, 0])

    def choose_with_memory(self, views, seeds, memory, events):
        self.asked += len(views)
        moves = []
        for i, length in enumerate(events.lengths):
            view = spec(self.game).view(views[i : i + 1])
            told = [each[i, :length].tolist() for each in (events.moves, events.seats)]
            begins = bool(events.begins_game[i]), bool(events.begins_match[i])
            seen = repr((view._contents(), told, begins)).encode()
            memory[i] = zlib.crc32(seen, int(memory[i, 0])), memory[i, 1] + 1
            legal = view.legal_moves()
            moves.append(legal[memory[i, 0] % len(legal)].code)
        return np.array(moves), memory


class ByViews:
    """Another agent's `choose`, which for one with memory replays the game at every move."""

    def __init__(self, agent):
        self.choose, self.name = agent.choose, agent.name
