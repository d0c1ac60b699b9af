"""Zips of tables, pictures and arrays."""

import io
import re
import struct
import tempfile
import zipfile

import numpy as np
import pytest
from PIL import Image
from scipy.io import savemat

import nnviz
from nnviz import load_data
from nnviz.course.handout import handout
from nnviz.course.reading import read_assignment
from nnviz.data import archives
from nnviz.document.prediction import answer_file
from nnviz.errors import InputError

LITTER = {"README.txt": "About it", "LICENSE": "MIT", "__MACOSX/._a.csv": "\0", ".DS_Store": "\0"}


def table(rows, labeled=True):
    lines = (f"{i * i % 97}.5,{i / 8}" + (f",{'ab'[i % 2]}" if labeled else "") for i in rows)
    return "\n".join(["u,v" + (",label" if labeled else ""), *lines])


def packed(files, method=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", method) as archive:
        for name, contents in files.items():
            archive.writestr(name, contents)
    return buffer.getvalue()


def saved(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


def pictures(*folders):
    return {
        f"{folder}/{i}.png": saved(lambda file: Image.new("L", (8, 8), shade).save(file, "PNG"))  # noqa: B023
        for number, folder in enumerate(folders)
        for i, shade in enumerate(range(20 * number, 20 * number + 5))
    }


def sizes(data):
    return [len(split) for split in data.splits.values()]


@pytest.fixture
def zipped(tmp_path, monkeypatch):
    """Also checks that nothing is left behind."""
    (scratch := tmp_path / "scratch").mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(scratch))

    def write(files):
        (tmp_path / "course.zip").write_bytes(files if isinstance(files, bytes) else packed(files))
        return tmp_path / "course.zip"

    yield write
    assert not list(scratch.iterdir())


@pytest.mark.parametrize("name", ["a.csv", "course/data/a.txt", "course\\a.CSV", "inner.zip"])
def test_a_zipped_table_is_read_like_the_plain_one(zipped, tmp_path, name):
    (tmp_path / "a.csv").write_text(text := table(range(30)))
    contents = packed({"a.csv": text}) if name == "inner.zip" else text
    data, plain = load_data(zipped({name: contents, **LITTER})), load_data(tmp_path / "a.csv")
    assert (data.classes, data.input_names) == (("a", "b"), ("u", "v"))
    assert np.array_equal(data.train.x, plain.train.x)


@pytest.mark.parametrize("labeled", [True, False])
def test_a_test_table_is_tested_on_if_it_has_labels_and_predicted_either_way(zipped, labeled):
    tables = {"train.csv": table(range(30)), "test.csv": table(range(30, 37), labeled)}
    path = zipped({**tables, "sample_submission.csv": "id,label\n1,a"})
    data = load_data(path)
    assert (data.name, sizes(data)) == ("course", [30, 7] if labeled else [24, 6])
    assert labeled or "test.csv has no label" in data.notes[-1]
    project = nnviz.Project.create(data)
    assert len(answer_file(project, path, lambda share: None).predictions) == 7
    assert len(answer_file(project, path / "train.csv", lambda share: None).predictions) == 30


def test_a_validation_table_stays_one(zipped):
    rows = {"train": range(30), "valid": range(30, 38), "test": range(38, 45)}
    assert sizes(load_data(zipped({f"{k}.csv": table(v) for k, v in rows.items()}))) == [30, 8, 7]


def test_of_several_tables_the_user_names_one(zipped):
    path = zipped({"trains.csv": table(range(30)), "buses.csv": table(range(20))})
    with pytest.raises(InputError, match=r"holds buses\.csv and trains\.csv") as info:
        load_data(path)
    assert sizes(load_data(re.search('"(.*)"', str(info.value))[1])) == [16, 4]
    with pytest.raises(InputError, match=r"course\.zip holds no cars\.csv"):
        load_data(path / "cars.csv")


def test_zipped_pictures_keep_their_split_and_are_predicted_under_their_names(zipped):
    path = zipped(pictures("p/train/cat", "p/train/dog", "p/test/cat", "p/test/dog") | LITTER)
    data = load_data(path)
    assert (data.classes, sizes(data)) == (("cat", "dog"), [10, 10])
    assert data.test.stored.min() == 40
    answers = answer_file(nnviz.Project.create(data), path / "p/test", lambda share: None)
    assert answers.names[0] == str(path / "p/test/cat/0.png")


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_names_without_the_utf8_flag(zipped, encoding):
    name = "Hühner".encode(encoding)
    contents = packed(pictures("Q" * len(name), "Enten")).replace(b"Q" * len(name), name)
    assert load_data(zipped(contents)).classes == ("Enten", "Hühner")


def test_the_data_is_found_among_the_other_files_of_an_exercise(zipped):
    X, y = np.arange(60.0).reshape(30, 2), np.arange(30) % 2
    files = {
        "ex/data1.mat": saved(lambda file: savemat(file, {"X": X, "y": y})),
        "ex/weights.mat": saved(lambda file: savemat(file, {"Theta1": X, "Theta2": X})),
        "ex/ex.m": "load data1",
    }
    assert sizes(load_data(zipped(files))) == [24, 6]
    arrays = {"train/X": X[:20], "train/y": y[:20], "test/X": X[20:], "test/y": y[20:]}
    files = {f"{k}.npy": saved(lambda file, v=v: np.save(file, v)) for k, v in arrays.items()}
    assert sizes(load_data(zipped(files))) == [20, 10]


def test_nothing_is_unpacked_outside_its_folder(zipped, tmp_path):
    names = "../../../out.txt", str(tmp_path / "out.txt")
    load_data(zipped({"a.csv": table(range(30))} | dict.fromkeys(names, "x")))
    assert not list(tmp_path.rglob("out.txt"))


def declaring(size):
    contents = bytearray(packed({"a.csv": "u,v"}))
    struct.pack_into("<I", contents, contents.index(b"PK\1\2") + 24, size)
    return bytes(contents)


@pytest.mark.parametrize(
    ("contents", "cause"),
    [
        (declaring(3 * 2**30), "unpacks to more than 2 GiB"),
        (packed({"a.zip": declaring(2**31 - 1)}), "unpacks to more than 2 GiB"),
        (packed({f"{i}.csv": "" for i in range(51)}), "more than 50 files"),
        (packed({"a.zip": packed({"b.zip": packed({"c.zip": packed({})})})}), "zips more than 2"),
        (packed({"a/" * 40 + "a.csv": ""}), "more than 32 deep"),
        (packed({"a.csv": "u,v"}, zipfile.ZIP_BZIP2), "packed in an unusual way"),
        (packed({"a.csv": table(range(30))})[:90], "course.zip can't be opened: it is damaged"),
        (packed({"slides.pdf": "%PDF"}), "holds no table, pictures or arrays"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_zip_that_cannot_be_used_gets_one_message(zipped, monkeypatch, contents, cause):
    monkeypatch.setattr(archives, "MOST_UNPACKED_FILES", 50)
    with pytest.raises(InputError, match=cause):
        load_data(zipped(contents))


def test_a_zipped_assignment_has_the_same_guard(tmp_path):
    (path := tmp_path / "week.zip").write_bytes(packed({"assignment.toml": "#"}, zipfile.ZIP_BZIP2))
    with pytest.raises(InputError, match="packed in an unusual way"):
        read_assignment(path)


@pytest.mark.parametrize("share", [0.1, 0.5])
def test_cancelling_stops_the_reading(zipped, share):
    def progress(done):
        if done > share:
            raise LookupError

    arrays = saved(lambda file: np.savez(file, X=np.eye(30), y=np.arange(30) % 2))
    with pytest.raises(LookupError):
        load_data(zipped({"a.npz": arrays}), progress=progress)


def test_a_handout_holds_the_file_of_its_start_and_never_the_unseen_points(zipped, tmp_path):
    zipped({"a.csv": table(range(30)), "b.csv": table(range(30, 50))})
    text = 'title = "T"\n[[task]]\nname = "t"\ntext = "Go"\nstart = { data = "course.zip/a.csv" }\n'
    (file := tmp_path / "assignment.toml").write_text(text)
    with zipfile.ZipFile(io.BytesIO(handout(read_assignment(file)))) as archive:
        assert sorted(archive.namelist()) == ["assignment.toml", "course.zip"]
    file.write_text(text + 'data = "course.zip/b.csv"')
    with pytest.raises(InputError, match="students would see it"):
        read_assignment(file)
