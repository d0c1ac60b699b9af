"""Opening a picture."""

import warnings
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO

import pi_heif
from PIL import ExifTags, Image

from nnviz.errors import InputError

MAX_PIXELS = 80_000_000
FORMATS = ("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP", "PPM", "HEIF")
_TURNS = dict(enumerate(map(Image.Transpose, (0, 3, 1, 5, 4, 6, 2)), 2))
"""What sets a picture upright, by its EXIF orientation."""

pi_heif.register_heif_opener()


def open_picture(source: Path | BinaryIO, name: str, side: int) -> Image.Image:
    """Decode a picture and turn it upright. A large JPEG comes reduced, but not below `side`."""
    too_large = InputError(f"{name} is past the limit of {MAX_PIXELS // 10**6} megapixels.")
    try:
        with (
            warnings.catch_warnings(action="ignore"),
            # Given a path, Pillow maps a raw TIFF into memory, and scrambles one that is turned.
            source.open("rb") if isinstance(source, Path) else nullcontext(source) as file,
            Image.open(file, formats=FORMATS) as image,
        ):
            if image.width * image.height > MAX_PIXELS:
                raise too_large
            image.draft(None, (side, side))
            image.load()  # This turns a TIFF upright, and takes its tag away.
            # Pillow's own `exif_transpose` writes all tags anew, and fails on a mistyped one.
            turn = _TURNS.get(image.getexif().get(ExifTags.Base.Orientation, 1))
            upright = image if turn is None else image.transpose(turn)
            # Pillow can't take Lab to gray in one step.
            return upright.convert("RGB") if upright.mode == "LAB" else upright
    except Image.DecompressionBombError:
        raise too_large from None
    except InputError:
        raise
    except (OSError, ValueError, SyntaxError, EOFError, RuntimeError) as error:
        cause = getattr(error, "strerror", None) or "it is damaged, or it is not a picture"
        raise InputError(f"{name} can't be read: {cause}.") from None
