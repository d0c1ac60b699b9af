"""Made-up photos of pages with digits on them."""

import numpy as np
from PIL import Image, ImageDraw, ImageFilter

PENS = [(25, 25, 35), (30, 45, 150), (125, 125, 128), (110, 110, 110)]
RULINGS = [(150, 180, 225), (175, 175, 175), (160, 205, 175)]


def photographed(path, digits, seed, size=(1200, 900)):
    """Save a page, and return its lines. A digit is MNIST's picture or strokes, with its label.

    The seed picks plain, ruled or squared paper, the pen, a shadow, the tilt and the JPEG quality.
    """
    random, (width, height) = np.random.default_rng(seed), size
    unit = height / random.uniform(11, 16)
    ink, lines = Image.new("L", size), []
    for row in range(random.integers(1, 6)):
        x, line = unit * random.uniform(1.8, 3), ""
        for _ in range(random.integers(3, 11)):
            digit, label = digits[random.integers(len(digits))]
            own = _inked(
                digit, unit * random.uniform(0.88, 1.12), unit * (0.045 + seed % 4 * 0.012)
            )
            if x + own.width < width - 1.5 * unit:
                ink.paste(
                    255, (round(x), round(unit * (1.8 + 1.7 * row + random.normal(0, 0.06)))), own
                )
                x, line = x + own.width + unit * random.uniform(0.15, 0.55), f"{line}{label}"
        lines.append(line)
    paper = _paper(size, seed % 3, unit * random.uniform(0.8, 1.7), RULINGS[random.integers(3)])
    tilt = random.uniform(-5, 5)
    paper = paper.rotate(tilt, Image.Resampling.BILINEAR).crop(
        (width // 8, height // 8, width // 8 + width, height // 8 + height)
    )
    paper.paste(PENS[random.integers(len(PENS))], mask=ink.rotate(tilt, Image.Resampling.BILINEAR))
    pixels = np.asarray(paper, np.float32) * _light(size, random)[..., None]
    pixels += 4 * random.standard_normal((height, width, 1), np.float32)
    Image.fromarray(pixels.clip(0, 255).astype(np.uint8)).save(
        path, quality=int(random.integers(55, 90))
    )
    return lines


def on_desk(path, digits, seed, size=(1200, 900)):
    """Save a page that lies on a desk, and return its lines.

    The seed picks the sheet's share of the photo, its tilt and place, the desk and the lamp.
    One sheet in three reaches past the photo's edge.
    """
    lines = photographed(path, digits, seed, size)
    random, (width, height) = np.random.default_rng([seed, 1]), size
    with Image.open(path) as page:
        sheet = page.convert("RGBA")
    scale = random.uniform(0.3, 0.72)
    sheet = sheet.resize([round(scale * side) for side in sheet.size], Image.Resampling.LANCZOS)
    sheet = sheet.rotate(random.uniform(-20, 20), Image.Resampling.BICUBIC, expand=True)
    room = np.subtract(size, sheet.size)
    is_cut = random.random() < 1 / 3
    corner = room + scale * width / 20 if is_cut else room * random.uniform(0, 1, 2)
    y, x = np.indices((height, width), np.float32) / height
    desk = np.ones((height, width, 1), np.float32)
    if seed % 2:
        waves = np.sin(random.uniform(60, 200) * (y + 0.02 * np.sin(5 * x) + 0.1 * x))
        streaks = Image.fromarray(random.normal(0, 0.12, (height // 4, 12)).astype(np.float32))
        desk += (0.15 * waves + np.asarray(streaks.resize(size)))[..., None]
    lamp = np.exp(-np.square(x - random.uniform(0, 1.3)) - np.square(y - random.uniform(0, 1)))
    color = np.array((115, 75, 42) if seed % 2 else (70, 70, 74)) * random.uniform(0.2, 1.1)
    desk = desk * (0.4 + 0.6 * lamp[..., None]) * color + random.normal(0, 3, desk.shape)
    photo = Image.fromarray(desk.clip(0, 255).astype(np.uint8))
    photo.paste(sheet, tuple(corner.astype(int).tolist()), sheet)
    photo.save(path, quality=85)
    return lines


def strip(path, digits, seed, odd=None):
    """Save one line, and return it. It is cropped tight, unless it has an `odd` digit.

    That is a "thin" 1, a "small" digit, or an "open" 4 whose strokes don't touch.
    """
    random = np.random.default_rng([seed, 2])
    unit = random.uniform(35, 130)
    pen, count = unit * random.uniform(0.05, 0.1), random.integers(2, 10)
    ink, place = Image.new("L", (round(18 * unit), round(2 * unit))), random.integers(count)
    x, line = unit / 2, ""
    for i in range(count):
        digit, label = digits[random.integers(len(digits))]
        height, own_pen, y = unit * random.uniform(0.94, 1.06), pen, unit / 2
        if i == place and odd == "thin":
            digit, label = [[(random.uniform(0, 0.2), 0), (0, 1)]], 1
            own_pen = max(pen * random.uniform(0.15, 0.4), 0.8)
        elif i == place and odd == "small":
            height *= random.uniform(0.28, 0.5)
            own_pen, y = 0.55 * pen, y + random.uniform(0, unit - height)
        elif i == place and odd == "open":
            digit, label = _open_four(random, pen / unit), 4
        own = _inked(digit, height, own_pen)
        ink.paste(255, (round(x), round(y)), own)
        x, line = x + own.width + unit * random.uniform(0.15, 0.5), f"{line}{label}"
    ink = ink.crop((0, 0, round(x), ink.height) if odd else ink.getbbox())
    paper = Image.new("RGB", ink.size, (240, 238, 230))
    paper.paste(PENS[seed % 3], mask=ink)
    paper.save(path, quality=85)
    return [line]


def _open_four(random, pen):
    level, end = random.uniform(0.45, 0.72), random.uniform(0.3, 0.55)
    stem = end + pen + random.uniform(0.04, 0.22)
    return [
        [(random.uniform(0, 0.25), 0), (0, level), (end, level + random.uniform(-0.06, 0.04))],
        [(stem + random.uniform(0, 0.1), random.uniform(0, 0.2)), (stem, 1)],
    ]


def _inked(digit, height, pen):
    if isinstance(digit, np.ndarray):
        large = Image.fromarray(digit).resize((round(1.4 * height),) * 2, Image.Resampling.BICUBIC)
        large = large.point(lambda value: min(max(3 * (value - 90), 0), 255))
        return large.crop(large.getbbox())
    strokes = [np.array(stroke, float) for stroke in digit]
    low, extent = np.vstack(strokes).min(axis=0), np.ptp(np.vstack(strokes), axis=0)
    scale = 2 * height / extent.max()
    image = Image.new("L", tuple((extent * scale + 4 * pen + 1).astype(int).tolist()))
    for stroke in strokes:
        points = list(map(tuple, (stroke - low) * scale + 2 * pen))
        ImageDraw.Draw(image).line(points, 255, round(2 * pen), joint="curve")
    return image.reduce(2)


def _paper(size, directions, spacing, color):
    width, height = (side * 5 // 4 for side in size)
    paper = Image.new("RGB", (width, height), (232, 228, 218))
    for at in np.arange(0, max(width, height), spacing).tolist():
        for line in [(0, at, width, at), (at, 0, at, height)][:directions]:
            ImageDraw.Draw(paper).line(line, color, max(round(height / 560), 1))
    return paper


def _light(size, random):
    """It fades across the page, and two pages in three have a shadow with a corner."""
    shadow = Image.new("L", (400, 300))
    if random.random() < 2 / 3:
        tip, angle = complex(*random.uniform((80, 60), (320, 240))), random.uniform(0, 2 * np.pi)
        corners = [
            tip,
            *(
                tip + 2000 * np.exp(1j * (angle + turn))
                for turn in np.linspace(0, random.uniform(1.3, 3.1), 4)
            ),
        ]
        ImageDraw.Draw(shadow).polygon(
            [(c.real, c.imag) for c in corners], int(random.uniform(50, 120))
        )
    shadow = shadow.filter(ImageFilter.GaussianBlur(random.uniform(0.5, 4))).resize(
        size, Image.Resampling.BILINEAR
    )
    fading = np.linspace(1, random.uniform(0.75, 1), size[0], dtype=np.float32)
    return (1 - np.asarray(shadow, np.float32) / 255) * fading
