"""Pictures that a camera or a scanner stored on their side."""

from io import BytesIO

import numpy as np
import pytest
from numpy.testing import assert_allclose
from PIL import ExifTags, Image

import nnviz
from nnviz.data.pictures.reading import open_picture

UPRIGHT = np.kron([[255, 0], [255, 255], [0, 0]], np.ones((8, 8))).astype(np.uint8)
STORED = {
    1: UPRIGHT,
    2: UPRIGHT[:, ::-1],
    3: UPRIGHT[::-1, ::-1],
    4: UPRIGHT[::-1],
    5: UPRIGHT.T,
    6: UPRIGHT.T[::-1],
    7: UPRIGHT.T[::-1, ::-1],
    8: UPRIGHT.T[:, ::-1],
}
"""By the TIFF standard's table of where the first row and the first column belong."""
KINDS = [
    *(
        (".tif", mode, {"compression": compression})
        for mode in ("1", "L", "P", "RGB", "RGBA", "CMYK", "I;16", "F")
        for compression in ("raw", "tiff_lzw")
    ),
    (".tif", "1", {"compression": "group4"}),
    (".tif", "RGB", {"compression": "jpeg"}),
    (".jpg", "RGB", {}),
    (".png", "L", {}),
    (".webp", "RGB", {"lossless": True}),
]


def store(path, orientation, mode, options):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.fromarray(STORED[orientation]).convert(mode).save(path, exif=exif, **options)


@pytest.mark.parametrize(("suffix", "mode", "options"), KINDS)
def test_a_picture_is_upright_in_every_orientation(tmp_path, suffix, mode, options):
    for orientation in STORED:
        store(path := tmp_path / f"{orientation}{suffix}", orientation, mode, options)
        for source in (path, BytesIO(path.read_bytes())):
            assert_allclose(open_picture(source, "", 100).convert("L"), UPRIGHT, atol=8)


def test_the_pictures_of_a_folder_are_upright(tmp_path):
    for number, (suffix, mode, options) in enumerate([KINDS[2], KINDS[3], *KINDS[-3:]]):
        (folder := tmp_path / str(number)).mkdir()
        for orientation in STORED:
            store(folder / f"{orientation}{suffix}", orientation, mode, options)
    data = nnviz.load_data(tmp_path)
    pictures = np.vstack([data.train.stored, data.test.stored])
    assert_allclose(pictures, np.tile(UPRIGHT.ravel(), (40, 1)), atol=8)
