"""The game in words: what each move did, whose turn it is, and how things ended."""

from collections.abc import Sequence
from typing import Any

from kc_env import CrossGame, CrossMove, CrossView, SolitaireGame, SolitaireMove, SolitaireView
from kc_env.core.errors import printable
from kc_env.core.game import Game
from kc_env.core.position import Move, View
from kc_env.cross.match import Match
from kc_play.positions import Play

YOU = "You"
RESUMED = "Your saved game is back."
_POINTS = {"N": "north", "E": "east", "S": "south", "W": "west"}


def counted(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"


def listed(things: Sequence[str], last: str = "and") -> str:
    return f"{', '.join(things[:-1])} {last} {things[-1]}" if len(things) > 1 else "".join(things)


def sentence(text: str) -> str:
    """A message as a sentence. One that opens with a slot, such as b2, keeps its case."""
    text = printable(text)
    opening = text[:1] if text[1:2].isdigit() else text[:1].upper()
    return f"{opening}{text[1:]}{'.' * (not text.endswith(('.', '?', '!')))}"


def does(name: str, verb: str) -> str:
    return f"{name} {verb}{'s' * (name != YOU)}"


def holdings(names: Sequence[str], numbers: Sequence[int]) -> str:
    """Each player's number, with a verb to keep it apart from the one in "Computer 2"."""
    return ", ".join(
        f"{'you have' if name == YOU else f'{name} has'} {number}"
        for name, number in zip(names, numbers, strict=True)
    )


def move_count(game: Game[Any, Any]) -> int:
    """A solitaire's moves. `end` is not one, so a cleared board has taken 74 under any rule."""
    return sum(not move.is_end for move in game.moves)


def pile_name(pile: str) -> str:
    points = "-".join(_POINTS[point] for point in pile)
    return f"the {points} {'corner' if len(pile) == 2 else 'side'}"


def deed(name: str, play: Play) -> str:
    """What a player did."""
    verb, rest = {
        "card": ("play", f"{''.join(play.cards)} to {play.target}"),
        "pile": ("move", f"pile {play.source} to {play.target}"),
        "place": ("place", f"{''.join(play.cards)} on {play.target}"),
        "remove": ("remove", listed(play.cards)),
        "turn": ("end", "the turn"),
        "pass": ("play", "nothing"),
        "removing": ("stop", "removing"),
    }[play.ends or play.kind]
    return f"{does(name, verb)} {rest}."


def undoing(play: Play) -> str:
    if play.kind == "end":
        return "You go back to removing."
    if play.kind == "remove":
        return f"You put back {listed(play.cards)}."
    if play.kind == "pile":
        return f"You move the {play.cards[0]} pile back to {play.source}."
    return f"You take back {play.cards[0]} from {play.target}."


def suggestion(move: Move, view: View[Any]) -> str:
    """A move as it is recommended, to follow the word "Hint"."""
    if isinstance(move, SolitaireMove) and isinstance(view, SolitaireView):
        if move.is_end:
            return "stop removing"
        if move.is_removal:
            return f"remove {listed([f'{view.board[slot]} on {slot}' for slot in move.slots])}"
        return f"place {view.shown} on {move}"
    assert isinstance(move, CrossMove) and isinstance(view, CrossView)
    if move.target:
        return f"{move.card or f'pile {move.source}'} to {pile_name(move.target)}"
    if len(view.legal_moves()) == 1:
        return "there is no move, so end your turn"
    if any(legal.card for legal in view.legal_moves()):
        return "hold your cards and end your turn"
    return "leave the piles as they are and end your turn"


def task(view: View[Any], name: str = YOU, ends_by_itself: bool = False) -> str:
    """What the player is to do now. People who share a device are addressed by name."""
    if isinstance(view, SolitaireView):
        if not view.is_removing:
            return f"Place {view.shown}."
        may_stop = any(move.is_end for move in view.legal_moves())
        return f"Remove tens, and pairs that add up to ten{', or stop removing' * may_stop}."
    assert isinstance(view, CrossView)
    said = ["Your turn." if name == YOU else f"{name}, your turn."]
    if view.drawn in view.hand:
        said.append(f"You drew {view.drawn}.")
    moves = view.legal_moves()
    if all(move.is_end for move in moves):
        said.append(
            f"There is no move, so {'your turn ends' if ends_by_itself else 'end your turn'}."
        )
    elif not any(move.card for move in moves):
        said.append("No card fits, but a pile can move.")
    return " ".join(said)


def block_warning(view: View[Any]) -> str | None:
    """How near a blocked ending is, once the stock is gone."""
    if not isinstance(view, CrossView) or view.stock_size or view.is_over:
        return None
    if view.rules.plays == "forced":  # the highest card in any hand always has a place
        return None
    if not view.idle_turns:
        return "The stock is gone: a whole round with no move will block the game."
    left = counted(len(view.hand_sizes) - view.idle_turns, "more turn")
    return f"{left} with no move will block the game, and fewest cards wins."


def cross_ending(game: CrossGame, names: Sequence[str]) -> str:
    """Who won a finished game, and why. `names` go by seat."""
    assert game.outcome is not None
    winners = [names[seat] for seat in game.outcome.winners]
    if game.outcome.reason != "blocked":
        return f"{does(winners[0], 'win')} by going out."
    held = holdings(names, game.view().hand_sizes)
    result = does(winners[0], "win") if len(winners) == 1 else f"{listed(winners)} draw"
    return (
        f"{result} with the fewest cards ({held}). "
        "The game is blocked: the stock is gone, and nobody moved for a whole round."
    )


def solitaire_ending(game: SolitaireGame, name: str) -> str:
    assert game.outcome is not None
    if game.outcome.winners:
        how = "only the face cards are left"
        if game.outcome.reason == "faces placed":
            how = "all twelve face cards are placed"
        return f"{does(name, 'win')} in {move_count(game)} moves: {how}."
    why = "the board is full, and has no ten and no pair that adds up to ten"
    if game.outcome.reason == "no slot":
        why = f"every slot marked for {game.view().shown} is taken"
    could = "This deal could have been won." if game.is_winnable else "No play could win this deal."
    return f"{does(name, 'lose')}: {why}. {could}"


def sharing(number: str | None, may_tell: bool = True) -> str:
    if number:
        return f"This is deal {number}. Whoever plays that number gets the same cards."
    if may_tell:
        return "This game has no number to pass on."
    return "A deal's number gives its cards away, so you get this one when the game is over."


def match_standing(match: Match, names: Sequence[str]) -> str:
    """The totals, and the winner if there is one. `names` go by the sheet's columns."""
    totals = holdings(names, match.totals)
    if match.winner is not None:
        return f"{does(names[match.winner], 'win')} the match with the lowest score: {totals}."
    tied = " The lowest scores are tied, so play goes on." * (max(match.totals) >= match.target)
    return f"Match to {match.target}, lowest wins: {totals}.{tied}"
