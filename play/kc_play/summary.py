"""The rules in short, as they stand under the house rules in force."""

from kc_env.cross.scoring import KING_PENALTY
from kc_play.settings import Settings


def rules_summary(settings: Settings) -> list[str]:
    """One paragraph for each rule."""
    return _cross(settings) if settings.game == "cross" else _solitaire(settings)


def _cross(settings: Settings) -> list[str]:
    turn = "You draw a card, make as many moves as you like, and end your turn."
    if settings.draw == "end":
        turn = "You make as many moves as you like, end your turn, and draw a card."
    holding = "You may hold back any card."
    if settings.kings == "forced":
        holding = "You may hold back any card but a king."
    if settings.plays == "forced":
        holding = "You must play every card that you can, but you need not move a pile."
    rules = [
        f"Be the first to play all your cards. Each player is dealt {settings.hand_size} cards.",
        f"{turn} {holding}",
        "A card goes on a pile whose top card is one rank higher and of the other colour. "
        "Aces are low.",
        "Only a king starts a corner. Any card from your hand may fill an empty side.",
        "A whole side pile moves onto any pile that its first card fits, or to an empty corner "
        "if that card is a king. Corner piles never move.",
        "Once the stock is gone, a whole round without a move blocks the game, and fewest cards "
        "wins.",
    ]
    if settings.match:
        rules.append(
            f"After each game a king in your hand costs {KING_PENALTY} points "
            "and any other card 1. "
            f"When someone reaches {settings.match}, the lowest score wins the match."
        )
    return rules


def _solitaire(settings: Settings) -> list[str]:
    goal = "Get through the stock and leave only the twelve face cards on the board."
    if settings.win == "faces":
        goal = "Place all twelve face cards on the board."
    extent = "All of them must go."
    if settings.removal == "optional":
        extent = "While there is stock, you may stop as soon as a slot is free."
    return [
        goal,
        "Place each card on a free slot. Kings go only in the corners, queens on the top and "
        "bottom edges, and jacks on the left and right edges. Aces to tens go anywhere.",
        "When the board is full or the stock is gone, remove tens, and pairs that add up to ten. "
        f"An ace counts 1. {extent}",
        "You lose if a face card finds no free slot of its own, or if the board fills with "
        "nothing to remove.",
    ]
