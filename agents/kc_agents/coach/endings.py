"""The exact value of a two-player position in which the stock is gone, and of each of its moves."""

from dataclasses import dataclass

from kc_agents.coach.reasons import require_full_size
from kc_agents.coach.symmetry import distinct_moves, representatives
from kc_agents.loading.names import Expert
from kc_agents.search.cross.ending import SHARES, UNSOLVED, Solver, is_ending
from kc_agents.search.cross.hidden import any_states
from kc_agents.search.cross.proofs import match_payoffs, value_after
from kc_env.core.errors import IllegalMoveError, OptionError, brief
from kc_env.core.options import whole_number
from kc_env.core.position import Move
from kc_env.cross.view import CrossView

MAX_NODES = 10**12


@dataclass(frozen=True)
class SolvedEnding:
    """Values for the seat to move under best play by both. None means that the nodes ran out."""

    share: float | None
    """1 for a win, 0.5 for a draw and 0 for a loss. In a match, the chance to win the match."""
    moves: dict[Move, float | None]
    """The same after each legal move."""
    nodes: int
    """How many positions were searched in all."""

    @property
    def best_moves(self) -> list[Move]:
        """The moves that are proved to keep `share`."""
        proved = {move: share for move, share in self.moves.items() if share is not None}
        return [move for move, share in proved.items() if share == self.share]


def solve_ending(view: CrossView, *, nodes: int = 10_000_000) -> SolvedEnding:
    """Solve a position of two players and no stock, in which nothing is hidden any more.

    The position, and then each of its moves, gets a search of about `nodes` positions. A game of a
    match is searched for points, and `ppo` judges the totals that leave the match undecided.
    """
    if not (isinstance(view, CrossView) and is_ending(view.array)[0]):
        raise OptionError(f"an ending is a view with two players and no stock, not {brief(view)}")
    require_full_size(view.rules)
    if not view.legal_moves():
        raise IllegalMoveError("the game is over" if view.is_over else "it is another's turn")
    solver = Solver(whole_number("nodes", nodes, 1, MAX_NODES))
    (state,) = any_states(view.array)
    payoffs = match_payoffs(Expert().policy, state) if view.target else SHARES
    share = solver.value(state, view.seat, payoffs)
    values = {
        move: value_after(solver, state, move.code, payoffs) if share > 0 else share
        for move in distinct_moves(view)
    }
    moves = {move: _if_solved(values[like]) for move, like in representatives(view).items()}
    return SolvedEnding(_if_solved(share), moves, solver.visited)


def _if_solved(value: float) -> float | None:
    return None if value == UNSOLVED else value
