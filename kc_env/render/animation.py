"""Frames as a GIF."""

from collections.abc import Sequence
from typing import Any

from PIL import Image

from kc_env.core import files
from kc_env.core.position import View
from kc_env.render import draw

_LAST_FRAME_SECONDS = 3


def write_gif(
    frames: Sequence[tuple[View[Any], str | None]], path: files.PathLike, seconds: float
) -> None:
    """Write views with their captions as a loop that shows each for `seconds`."""

    def picture(place: int) -> Image.Image:
        view, caption = frames[place]
        return Image.fromarray(draw(view, caption=caption))

    # One palette for all frames keeps the felt from flickering, and lets each store only a change.
    samples = [picture(place) for place in (0, len(frames) // 2, -1)]
    strip = Image.new("RGB", (samples[0].width, 3 * samples[0].height))
    for row, sample in enumerate(samples):
        strip.paste(sample, (0, row * sample.height))
    palette = strip.quantize(255, Image.Quantize.MAXCOVERAGE)
    pictures = (
        picture(place).quantize(palette=palette, dither=Image.Dither.NONE)
        for place in range(len(frames))
    )
    durations = [1000 * seconds] * (len(frames) - 1) + [1000 * max(seconds, _LAST_FRAME_SECONDS)]
    with files.replacing(path) as file:
        next(pictures).save(
            file, "GIF", save_all=True, append_images=pictures, duration=durations, loop=0
        )
