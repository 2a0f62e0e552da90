"""The solitaire: the board with its marked slots, and beside it the shown card and the stock."""

from kc_env.core.cards import RANK_NAMES
from kc_env.render import sprites
from kc_env.render.sprites import HEIGHT, WIDTH
from kc_env.render.table import FAINT, GOLD, PALE, RAIL, WHITE, Table
from kc_env.solitaire.view import MARKS, SolitaireView

SIZE = (720, 688)

_LEFT, _TOP, _COLUMN, _ROW, _RIM = 58, 108, 112, 144, 7
_PANEL = 614
_INKS = {"K": GOLD, "Q": "#ffb3d1", "J": "#9ad7ff", "": FAINT}
_ENDINGS = {
    "cleared": "Won: only the face cards remain",
    "faces placed": "Won: all twelve face cards are placed",
    "no slot": "Lost: the face card has no free slot",
    "nothing to remove": "Lost: nothing can be removed",
    "forfeit": "Lost by forfeit",
}


def draw(view: SolitaireView, caption: str | None) -> Table:
    table = Table(SIZE, _heading(view) if caption is None else caption)
    for line in range(4):
        table.write("abcd"[line], _LEFT + line * _COLUMN + WIDTH / 2, _TOP - 27, 24)
        table.write("1234"[line], _LEFT - 29, _TOP + line * _ROW + HEIGHT / 2, 24)
    for place, (slot, card) in enumerate(view.board.items()):
        left, top, mark = _LEFT + place % 4 * _COLUMN, _TOP + place // 4 * _ROW, MARKS[slot]
        table.lay(sprites.slot(mark, _INKS[mark], RAIL, _RIM), left - _RIM, top - _RIM)
        if card:
            table.lay(sprites.card(card), left, top)
            if mark and card[0] != mark:  # colour alone would not say whose slot this is
                table.write(mark, left + WIDTH - 15, top + 17, 18, "#7c8580")
    _panel(table, view)
    return table


def _heading(view: SolitaireView) -> str:
    if view.ending:
        return _ENDINGS[view.ending]
    return "Remove tens, and pairs that make ten" if view.is_removing else "Place the shown card"


def _panel(table: Table, view: SolitaireView) -> None:
    left = _PANEL - WIDTH / 2
    table.write("shown", _PANEL, _TOP - 27, 20)
    table.lay(sprites.card(view.shown) if view.shown else sprites.slot("", FAINT), left, _TOP)
    table.write("face down", _PANEL, _TOP + 152, 20)
    to_come = view.to_come
    table.stock(sum(to_come.values()), left, _TOP + 180)
    for place, rank in enumerate(RANK_NAMES):
        x, y = _PANEL - 58 + place // 7 * 92, _TOP + 338 + place % 7 * 33
        table.write(rank, x, y, 20, WHITE if to_come[rank] else FAINT, "rm")
        table.write("●" * to_come[rank], x + 6, y, 13, PALE, "lm")
