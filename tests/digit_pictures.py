"""Pictures of one digit, in the forms in which people make them."""

from io import BytesIO

import numpy as np
from PIL import ExifTags, Image, ImageDraw, ImageOps

from nnviz.data.pictures.pages import read_page

SHAPES = {
    "1": [[(0.1, 0.3), (0.4, 0), (0.4, 1)]],
    "4": [[(0.15, 0), (0, 0.6), (0.7, 0.6)], [(0.5, 0.2), (0.5, 1)]],
    "7": [[(0, 0), (0.6, 0), (0.25, 1)], [(0.15, 0.5), (0.7, 0.5)]],
}


def read_digit(source, name):
    digits = [digit.x for line in read_page(source, name).lines for digit in line]
    assert len(digits) <= 1
    return digits[0] if digits else None


def answers(project, files):
    return project.predict([read_digit(file, "").ravel() for file in files]).argmax(axis=1)


def as_files(digits):
    return [saved(Image.fromarray(255 - pixels.reshape(28, 28))) for pixels in digits.stored]


def ink(label, size=(400, 300), height=180, pen=14, corner=(120, 50)):
    """The digit in white on black."""
    image = Image.new("L", size)
    for stroke in SHAPES[label]:
        points = [(corner[0] + height * x, corner[1] + height * y) for x, y in stroke]
        ImageDraw.Draw(image).line(points, 255, pen, joint="curve")
    return image


def on_paper(mask, paper, pen, noise=0, shade=0):
    if not (noise or shade):
        return mask.point(lambda value: int(paper + value / 255 * (pen - paper)))
    share = np.asarray(mask) / 255
    light = 1 - shade * np.linspace(0, 1, mask.width)
    grain = np.random.default_rng(0).normal(0, noise, share.shape)
    return Image.fromarray(
        ((paper + share * (pen - paper)) * light + grain).clip(0, 255).astype(np.uint8)
    )


def transparent(mask, color):
    image = Image.new("RGBA", mask.size, color)
    image.putalpha(mask)
    return image


def with_specks(image):
    for x, y in ((20, 20), (380, 280), (30, 270)):
        ImageDraw.Draw(image).ellipse((x, y, x + 4, y + 4), 0)
    return image


def saved(image, format="PNG", **options):
    file = BytesIO()
    image.save(file, format, **options)
    file.seek(0)
    return file


def turned(image):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    return saved(image.transpose(Image.Transpose.ROTATE_90), "JPEG", exif=exif)


FORMS = {
    "light on dark": lambda d: saved(ink(d)),
    "dark on light": lambda d: saved(ImageOps.invert(ink(d)).convert("RGB")),
    "gray paper": lambda d: saved(on_paper(ink(d), 140, 70), "JPEG"),
    "noisy paper": lambda d: saved(on_paper(ink(d), 200, 60, noise=25)),
    "uneven light": lambda d: saved(on_paper(ink(d), 230, 70, noise=5, shade=0.55), "JPEG"),
    "faint pencil": lambda d: saved(on_paper(ink(d, pen=3), 235, 185, noise=3)),
    "specks": lambda d: saved(with_specks(on_paper(ink(d), 255, 0))),
    "dark frame": lambda d: saved(ImageOps.expand(on_paper(ink(d), 255, 0), 3)),
    "black on transparent": lambda d: saved(transparent(ink(d), "black")),
    "white on transparent": lambda d: saved(transparent(ink(d), "white")),
    "paper on transparent": lambda d: saved(
        ImageOps.expand(on_paper(ink(d), 255, 0).convert("RGBA"), 150)
    ),
    "huge and thin": lambda d: saved(
        on_paper(ink(d, (4000, 3000), 1500, 8, (900, 700)), 240, 30), "JPEG"
    ),
    "small in a corner": lambda d: saved(on_paper(ink(d, (2000, 1500), 110, 6, (30, 20)), 255, 0)),
    "tiny": lambda d: saved(ink(d, (16, 20), 15, 2, (2, 2))),
    "cropped tight": lambda d: saved(
        ImageOps.invert(ink(d, pen=24).crop(ink(d, pen=24).getbbox()))
    ),
    "turned by EXIF": lambda d: turned(on_paper(ink(d), 240, 20)),
    "sixteen bits": lambda d: saved(
        Image.fromarray(65535 - 257 * np.asarray(ink(d)).astype(np.uint16))
    ),
    "palette": lambda d: saved(on_paper(ink(d), 255, 0).convert("P"), "GIF"),
}
