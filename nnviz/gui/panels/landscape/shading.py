"""Colors for losses: dark in the valleys and pale on the heights."""

import numpy as np
from numpy.typing import NDArray

from nnviz.engine.arrays import Matrix

BANDS, PIXELS = 16, 256
_STOPS = np.array([(22, 48, 92), (28, 116, 196), (128, 190, 214), (246, 240, 222), (240, 160, 80)])


def heights(losses: Matrix) -> Matrix:
    """From 0 to 1, in proportion to the loss, so that a bowl looks like one."""
    return np.asarray((losses - losses.min()) / (np.ptp(losses) or 1))


def colors(height: Matrix) -> Matrix:
    """RGB. The root spends more of the colors on the valley floor, where training happens."""
    places = np.linspace(0, 1, len(_STOPS))
    return np.stack([np.interp(np.sqrt(height), places, channel) for channel in _STOPS.T], axis=-1)


def band_colors() -> NDArray[np.uint8]:
    """RGBA from the lowest band to the highest. Each spans as much of the height's root."""
    palette = np.full((BANDS, 4), 255, np.uint8)
    palette[:, :3] = colors(((np.arange(BANDS) + 0.5) / BANDS) ** 2)
    return palette


def contour_picture(losses: Matrix) -> NDArray[np.uint8]:
    """RGBA bands with a line between each two. Row 0 is the bottom."""
    knots, places = np.linspace(0, 1, len(losses)), (np.arange(PIXELS) + 0.5) / PIXELS
    spread = np.maximum(1 - np.abs(places[:, None] - knots) * (len(knots) - 1), 0)
    level = (BANDS - 0.01) * np.sqrt(np.maximum(spread @ heights(losses) @ spread.T, 0))
    picture = band_colors().astype(np.float32).take(level.astype(int), axis=0)
    # The distance to the nearest contour, in pixels, gives a smooth line.
    distance = np.abs(level - level.round()) / np.maximum(np.hypot(*np.gradient(level)), 1e-6)
    picture[..., :3] *= (1 - 0.3 * (1 - distance).clip(0, 1) * (level > 0.5))[..., None]
    return np.asarray(picture, np.uint8)
