"""The table that both games are drawn on."""

from functools import lru_cache

from PIL import Image, ImageDraw

from kc_env.render import sprites

FELT, RAIL = "#1d5c43", "#123b2b"
WHITE, PALE, FAINT, GOLD = "#ffffff", "#cfe6da", "#6fa68c", "#ffd45e"
HEADING_HEIGHT = 56
MARGIN = 24

_MAX_HEADING = 120


@lru_cache(maxsize=512)
def _lettering(text: str, size: int, anchor: str) -> tuple[Image.Image, int, int]:
    """A mask of the text and its offset from the anchor; frames repeat most of their words."""
    left, top, right, bottom = map(int, sprites.font(size).getbbox(text, anchor=anchor))
    mask = Image.new("L", (right - left, bottom - top))
    ImageDraw.Draw(mask).text((-left, -top), text, 255, sprites.font(size), anchor)
    return mask, left, top


class Table:
    def __init__(self, size: tuple[int, int], heading: str) -> None:
        self.image = Image.new("RGB", size, FELT)
        self.rail(0, HEADING_HEIGHT)
        self.write(self._fit(heading), MARGIN, HEADING_HEIGHT // 2, 26, WHITE, "lm")

    def _fit(self, heading: str) -> str:
        text = " ".join(heading.split())[:_MAX_HEADING]
        while sprites.font(26).getlength(text) > self.image.width - 2 * MARGIN:
            text = f"{text[:-2]}…"
        return text

    def rail(self, top: int, bottom: int) -> None:
        self.image.paste(RAIL, (0, top, self.image.width, bottom))

    def lay(self, sprite: Image.Image, left: float, top: float) -> None:
        self.image.paste(sprite, (round(left), round(top)), sprite)

    def write(
        self, text: str, x: float, y: float, size: int, ink: str = PALE, anchor: str = "mm"
    ) -> None:
        mask, left, top = _lettering(text, size, anchor)
        self.image.paste(ink, (round(x) + left, round(y) + top), mask)

    def stock(self, cards: int, left: float, top: float) -> None:
        """A face-down stack that shows how many cards it holds."""
        layers = min(cards, 1 + cards // 10)
        self.lay(sprites.slot("", FAINT), left, top)
        for layer in range(layers):
            self.lay(sprites.back(), left + 2 * layer, top - 2 * layer)
        shift = 2 * max(layers - 1, 0)
        x, y = left + shift + sprites.WIDTH / 2, top - shift + sprites.HEIGHT / 2
        self.write(str(cards), x, y, 40, WHITE if cards else FAINT)
