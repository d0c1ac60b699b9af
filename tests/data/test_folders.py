import os
import shutil
import struct
import sys
import zipfile
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import Image

import nnviz
from nnviz import InputError
from nnviz.data.pictures import folder_survey
from nnviz.data.pictures.folders import read_figure, read_folder, read_picture

CAT_PHOTOS = Path(__file__).parents[3] / "shared/data/test-only/cat-photos.zip"
RED, BLUE = (200, 0, 0), (0, 0, 200)


@pytest.fixture
def root(tmp_path):
    (tmp_path / "pets").mkdir()
    return tmp_path / "pets"


def fill(folder, count=5, color=RED, size=(8, 8), mode="RGB", suffix=".png"):
    folder.mkdir(parents=True, exist_ok=True)
    for number in range(count):
        Image.new(mode, size, color).save(folder / f"{number}{suffix}")


@pytest.fixture
def pets(root):
    fill(root / "cat", color=RED)
    fill(root / "dog", color=BLUE)
    return root


def counts(split):
    return np.bincount(split.y).tolist()


def of_class(data, label):
    """All the pictures of a class, in bytes."""
    index = data.classes.index(label)
    rows = [split.stored[split.y == index] for split in (data.train, data.test)]
    return np.vstack(rows).reshape(-1, *data.input.image_shape)


def saved(image, kind="PNG", **options):
    file = BytesIO()
    image.save(file, kind, **options)
    return file


def test_each_subfolder_is_a_class_with_its_own_pictures(pets):
    data = nnviz.load_data(pets)
    assert (data.name, data.classes, data.input.image_shape) == ("pets", ("cat", "dog"), (8, 8, 3))
    assert (of_class(data, "cat") == RED).all()
    assert (of_class(data, "dog") == BLUE).all()
    assert data.train.x.max() == pytest.approx(200 / 255)


def test_a_fifth_of_each_class_is_held_out_and_always_the_same(root):
    for shade in range(30):
        fill(root / ("a" if shade < 20 else "b") / str(shade), 1, shade, mode="L")
    data = read_folder(root)
    assert (counts(data.train), counts(data.test)) == ([16, 8], [4, 2])
    assert sorted([*data.train.stored[:, 0], *data.test.stored[:, 0]]) == list(range(30))
    assert_array_equal(read_folder(root).test.stored, data.test.stored)


@pytest.mark.parametrize(
    ("train", "test"),
    [
        ("train", "test"),
        ("Training_set", "Testing set"),
        ("train", "val"),
        ("archive/pets/train", "archive/pets/test"),
        ("seg_train/seg_train", "seg_test/seg_test"),
    ],
)
def test_train_and_test_folders_give_the_split(root, train, test):
    for label in ("cat", "dog"):
        fill(root / train / label, 3, RED)
        fill(root / test / label.upper(), 2, BLUE)
    data = read_folder(root)
    assert (data.classes, counts(data.train), counts(data.test)) == (("cat", "dog"), [3, 3], [2, 2])
    assert (data.test.stored.reshape(-1, 3) == BLUE).all()


def test_validation_pictures_are_for_validation_if_there_is_a_test_folder(root):
    for part, count in {"train": 3, "valid": 2, "test": 1, "extra": 4}.items():
        fill(root / part / "cat", count)
        fill(root / part / "dog", count)
    data = read_folder(root)
    assert [counts(split) for split in data.splits.values()] == [[3, 3], [2, 2], [1, 1]]
    assert "Left out, because it is not a training or test folder: extra." in data.notes


def test_a_second_folder_has_the_test_pictures_and_is_prepared_like_the_first(root, tmp_path):
    for part, count in {"train": 3, "val": 2}.items():
        fill(root / part / "cat", count, RED)
        fill(root / part / "dog", count, BLUE)
    fill(tmp_path / "new" / "DOG", 4, BLUE, size=(20, 30))
    fill(tmp_path / "new" / "fox", 1)
    data = nnviz.load_data(root, test_data=tmp_path / "new")
    assert (counts(data.train), counts(data.validation)) == ([3, 3], [2, 2])
    assert data.test.y.tolist() == [1] * 4
    assert (data.test.stored.reshape(4, 64, 3) == BLUE).all()
    assert "Left out, because there are no training pictures of it: fox." in data.notes


def test_test_pictures_without_a_class_are_reported_and_not_used(root):
    for folder in ("train/cat", "train/dog", "test", "test/bird"):
        fill(root / folder)
    data = read_folder(root)
    assert (counts(data.train), counts(data.test)) == ([4, 4], [1, 1])
    assert "Skipped 5 pictures outside the class folders." in data.notes
    assert "Left out, because there are no training pictures of it: bird." in data.notes


MARKUP = "&lt;x" if sys.platform == "win32" else "<b>x"  # Its folders can't be named with <.


@pytest.mark.parametrize(
    "classes",
    [("bus", "car", "train"), ("2", "10"), ("not-cat", "cat"), (MARKUP, "=1+1"), ("ant", "Bee")],
)
def test_classes_keep_their_names_and_come_in_natural_order(root, classes):
    for label in classes:
        fill(root / label, 2)
    assert read_folder(root).classes == classes


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such names")
def test_a_name_in_another_encoding_can_still_be_saved(pets, tmp_path):
    fill(pets / os.fsdecode(b"m\xf6we"))
    nnviz.save(nnviz.Project.create(read_folder(pets)), tmp_path / "pets.nnviz")
    assert nnviz.load(tmp_path / "pets.nnviz").data.classes == ("cat", "dog", "m\ufffdwe")


def test_mixed_sizes_and_formats_come_out_alike(root):
    for number, suffix in enumerate([".png", ".JPG", ".bmp", ".gif", ".tiff", ".webp", ".ppm"]):
        fill(root / "cat", 1, RED, (5 + 90 * number, 40), suffix=suffix)
    fill(root / "dog", 2, 90, mode="L")
    (root / "dog/0.png").rename(root / "dog/download")
    data = read_folder(root)
    assert_allclose(of_class(data, "cat"), np.broadcast_to(RED, (7, 32, 32, 3)), atol=4)
    assert_array_equal(of_class(data, "dog"), np.full((2, 32, 32, 3), 90))


def test_gray_pictures_have_one_input_a_pixel_even_if_saved_in_color(root):
    fill(root / "dark", color=30, size=(6, 4), mode="L")
    fill(root / "light", color=(220, 220, 220), size=(6, 4), suffix=".jpg")
    data = read_folder(root)
    assert (data.input.image_shape, data.inputs) == ((4, 6), 24)
    assert_allclose(of_class(data, "light"), 220, atol=1)


@pytest.mark.parametrize(
    ("image", "kind", "expected"),
    [
        (Image.new("RGBA", (4, 4), (0, 0, 0, 0)), "PNG", (255, 255, 255)),
        (Image.new("LA", (4, 4), (0, 128)), "PNG", (127, 127, 127)),
        (Image.new("1", (4, 4), 1), "PNG", (255, 255, 255)),
        (Image.new("CMYK", (4, 4), (0, 255, 255, 0)), "JPEG", (255, 0, 0)),
        (Image.new("I;16", (4, 4), 100 * 257), "PNG", (100, 100, 100)),
        (Image.new("F", (4, 4), 0.2), "TIFF", (51, 51, 51)),
    ],
    ids=["clear", "half clear", "one bit", "CMYK", "16 bits", "floats"],
)
def test_a_picture_reads_as_it_looks_on_white(image, kind, expected):
    assert_allclose(255 * read_picture(saved(image, kind), "it", (1, 1, 3)), [expected], atol=1)


def test_a_photo_is_turned_upright():
    exif = Image.Exif()
    exif[0x0112] = 6  # To be turned clockwise, which takes the left edge to the top.
    file = saved(Image.fromarray(np.uint8([[255, 0], [255, 0]])), exif=exif)
    assert read_picture(file, "it", (2, 2)).tolist() == [[1, 1, 0, 0]]


@pytest.mark.parametrize("channels", [(), (3,)], ids=["gray", "color"])
@pytest.mark.parametrize("size", [(20, 12), (300, 500)])
def test_a_new_picture_is_prepared_exactly_like_those_of_the_folder(root, size, channels):
    noise = np.random.default_rng(0).integers(256, size=size + channels, dtype=np.uint8)
    fill(root / "plain", color=0, mode="L")
    (root / "noise").mkdir()
    Image.fromarray(noise).save(root / "noise/it.jpg")
    data = read_folder(root)
    row = read_picture(root / "noise/it.jpg", "it", data.input.image_shape)
    assert_array_equal((255 * row).round(), of_class(data, "noise").reshape(1, -1))


@pytest.mark.parametrize(("paper", "ink"), [(255, 0), (0, 255), (200, 120)])
def test_a_figure_comes_out_light_on_black_and_centered(paper, ink):
    image = Image.new("L", (300, 200), paper)
    image.paste(ink, (20, 30, 120, 80))
    expected = np.zeros((28, 28))
    expected[9:19, 4:24] = 1
    assert_allclose(read_figure(saved(image), "it", 28, 20), expected.reshape(1, -1), atol=1e-5)


def test_a_blank_picture_has_no_figure():
    assert read_figure(saved(Image.new("L", (50, 50), 240)), "it", 28, 20) is None


def test_stray_files_are_skipped_and_counted(pets):
    for name in (".DS_Store", "LICENSE", "cat/._0.png", "cat/Thumbs.db", "dog/README"):
        (pets / name).write_text("stray")
    fill(pets / "__MACOSX/cat")
    fill(pets / ".thumbnails")
    data = read_folder(pets)
    assert (data.classes, len(data.train) + len(data.test)) == (("cat", "dog"), 10)
    assert [note for note in data.notes if "Skipped" in note] == ["Skipped 5 stray files."]


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_links_that_loop_or_lead_nowhere_are_harmless(pets):
    (pets / "cat/again").symlink_to(pets)
    (pets / "cat/gone.png").symlink_to(pets / "nowhere")
    assert len(of_class(read_folder(pets), "cat")) == 5


def test_unreadable_pictures_are_skipped_and_the_first_is_named(pets):
    (pets / "cat/cut.png").write_bytes((pets / "cat/0.png").read_bytes()[:45])
    (pets / "dog/empty.jpg").touch()
    data = read_folder(pets)
    assert len(data.train) + len(data.test) == 10
    assert any("2 unreadable pictures. cat/cut.png" in note for note in data.notes)


def test_pictures_in_a_foreign_format_are_not_called_stray(pets):
    (pets / "cat/IMG_1.AVIF").touch()
    (note,) = [note for note in read_folder(pets).notes if "Skipped" in note]
    assert "1 picture in AVIF format" in note


@pytest.mark.parametrize(
    ("folders", "files", "message"),
    [
        ([], [], "pets has no subfolders with pictures"),
        (["."], [], "pets has no subfolders with pictures"),
        (["cat"], [], "only one class, cat"),
        (["cat"], ["dog/notes.txt"], "only one class, cat"),
        (["train/cat", "test/cat", "test/dog"], [], "only one class, cat"),
        (["cat"], ["dog/a.png"], "only one class, cat.*dog/a.png can't be read"),
        ([], ["cat/a.png", "dog/a.png"], "No picture in pets can be read"),
        ([], ["cat/a.avif", "dog/a.avif"], "2 pictures in AVIF format.*JPEG"),
        (["train", "test"], [], "test and train, but no classes inside"),
    ],
)
def test_a_folder_with_nothing_to_tell_apart_is_refused(root, folders, files, message):
    for folder in folders:
        fill(root / folder)
    for file in files:
        (root / file).parent.mkdir(exist_ok=True)
        (root / file).write_text("not a picture")
    with pytest.raises(InputError, match=message):
        read_folder(root)


def test_a_missing_folder_is_named(root):
    with pytest.raises(InputError, match="The folder gone can't be read"):
        read_folder(root / "gone")


def test_too_many_pictures_are_refused_before_any_is_read(pets, monkeypatch):
    monkeypatch.setattr(folder_survey, "MAX_PICTURES", 10)
    read_folder(pets)
    fill(pets / "eel", 1)
    shares = []
    with pytest.raises(InputError, match="limit of 10 pictures"):
        read_folder(pets, shares.append)
    assert set(shares) == {0}


def test_progress_rises_from_nothing_to_all(pets):
    shares = []
    read_folder(pets, shares.append)
    assert shares == sorted(shares)
    assert (shares[0], shares[-1]) == (0, 1)


@pytest.mark.parametrize("when", [0, 0.5, 1])
def test_progress_may_cancel(pets, when):
    def progress(share):
        if share >= when:
            raise InterruptedError  # An OSError, which must not pass for an unreadable file.

    with pytest.raises(InterruptedError):
        read_folder(pets, progress)


@pytest.mark.parametrize("optimizer", ["sgd", "momentum", "adam"])
def test_the_defaults_learn_a_small_folder(root, optimizer):
    fill(root / "cat", color=RED, size=(40, 40))
    fill(root / "dog", color=BLUE, size=(40, 40))
    project = nnviz.train(nnviz.Project.create(read_folder(root), optimizer=optimizer))
    assert nnviz.evaluate(project).test.accuracy == 1


@pytest.mark.skipif(not CAT_PHOTOS.exists(), reason="the cat photos are not part of the project")
def test_the_cat_photos_are_read_with_their_own_split(root):
    """`benchmarks.photos` trains on them."""
    with zipfile.ZipFile(CAT_PHOTOS) as archive:
        archive.extractall(root)
    data = nnviz.load_data(root)
    assert data.classes == ("not-cat", "cat")
    assert (counts(data.train), counts(data.test)) == ([900, 900], [225, 225])


@pytest.mark.parametrize("inner", ["pets", "pets (1)", "archive"])
def test_a_copy_of_the_folder_inside_it_is_no_class(pets, tmp_path, inner):
    shutil.move(shutil.copytree(pets, tmp_path / "copy"), pets / inner)
    data = read_folder(pets)
    assert (data.classes, len(data.train) + len(data.test)) == (("cat", "dog"), 10)


def test_a_white_drawing_on_transparency_is_dark_on_white(tmp_path):
    image = Image.new("RGBA", (4, 4), (255, 255, 255, 0))
    image.putpixel((1, 0), (255, 255, 255, 255))
    image.save(tmp_path / "dot.png")
    assert read_picture(tmp_path / "dot.png", "dot", (4, 4))[0].tolist() == [1, 0, *[1] * 14]


def test_a_mistyped_exif_tag_is_passed_over_and_the_picture_is_still_turned(tmp_path):
    def entry(tag, kind, count, value):
        return struct.pack("<HHI4s", tag, kind, count, value)

    text_for_a_resolution = entry(0x011A, 2, 3, b"72")
    exif = b"Exif\0\0II*\0\x08\0\0\0\x02\0" + entry(0x0112, 3, 1, b"\x06") + text_for_a_resolution
    image = Image.new("L", (16, 16))
    image.paste(255, (0, 0, 16, 8))
    image.save(tmp_path / "a.jpg", exif=exif + bytes(4))
    columns = read_picture(tmp_path / "a.jpg", "a", (16, 16)).reshape(16, 16).mean(axis=0)
    assert_allclose(columns, [0] * 8 + [1] * 8, atol=0.05)


def test_a_heic_photo_opens():
    """Its left half is red, and its right half blue."""
    picture = read_picture(Path(__file__).with_name("halves.heic"), "halves", (2, 8, 3)).reshape(
        2, 8, 3
    )
    assert_allclose(picture[0, [0, -1]], np.divide([RED, BLUE], 255), atol=0.05)


@pytest.mark.parametrize(
    ("place", "header", "name"),
    [
        ("", "file,label", "{}.png"),
        ("images", "id;breed", "{}"),
        ("train", "path,class", "train\\{}.PNG"),
    ],
)
def test_labels_may_come_from_a_table_beside_the_pictures(root, place, header, name):
    fill(root / place, 10, RED)
    fill(root / place, 4, BLUE)
    mark = ";" if ";" in header else ","
    rows = [f"{name.format(i)}{mark}{'dog' if i < 4 else 'cat'}" for i in range(10)]
    (root / "labels.csv").write_text("\n".join([header, *rows]))
    data = nnviz.load_data(root)
    assert (data.classes, len(data.train) + len(data.test)) == (("cat", "dog"), 10)
    assert_array_equal(data.train.y, data.train.stored[:, 2] > 0)
