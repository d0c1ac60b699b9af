from io import BytesIO
from itertools import cycle

import numpy as np
import pytest
from PIL import Image, ImageDraw

import nnviz
from tests.digit_pictures import FORMS, SHAPES, answers, as_files, ink, on_paper, read_digit, saved


@pytest.fixture(scope="module")
def digits():
    return nnviz.load("digits")


@pytest.mark.parametrize(("form", "label"), list(zip(FORMS, cycle(SHAPES))))
def test_a_digit_is_read_however_its_picture_was_made(digits, form, label):
    """`benchmarks.readers` tries every digit in every form."""
    assert answers(digits, [FORMS[form](label)]) == int(label)


def test_mnist_digits_saved_as_pictures_are_read(digits):
    test = digits.data.test.first(8)
    assert answers(digits, as_files(test)).tolist() == test.y.tolist()


@pytest.mark.parametrize(
    "image",
    [
        Image.new("RGB", (50, 80), "white"),
        Image.new("RGBA", (50, 80)),
        Image.new("L", (1, 1)),
        on_paper(Image.new("L", (400, 300)), 200, 0, noise=20, shade=0.3),
    ],
)
def test_a_blank_picture_has_no_digit(image):
    assert read_digit(saved(image), "") is None


@pytest.mark.parametrize("contents", [b"", b"a,b\n1,2\n", saved(ink("7")).read()[:200]])
def test_a_file_that_is_no_whole_picture_is_refused(contents):
    with pytest.raises(nnviz.InputError, match=r"^x can't be read: it is damaged, or it is not"):
        read_digit(BytesIO(contents), "x")


def test_a_picture_past_the_limit_is_refused():
    with pytest.raises(nnviz.InputError, match="80 megapixels"):
        read_digit(saved(Image.new("1", (10_000, 9_000))), "x")


def test_a_desk_along_two_edges_of_the_paper_is_no_ink(tmp_path):
    paper = Image.new("L", (400, 400), 230)
    ImageDraw.Draw(paper).ellipse((130, 80, 270, 320), outline=0, width=10)
    paper.save(tmp_path / "paper.png")
    for desk in ((0, 0, 60, 400), (0, 360, 400, 400)):
        paper.paste(60, desk)
    paper.save(tmp_path / "desk.png")
    on_desk, alone = (read_digit(tmp_path / f"{name}.png", name) for name in ("desk", "paper"))
    assert np.abs(on_desk - alone).max() < 0.1
