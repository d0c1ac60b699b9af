"""Files of arrays, laid out as courses hand them out."""

import gzip
import io
import json
import re
import struct
import zipfile

import h5py
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.io import savemat

import nnviz
from nnviz import load_data
from nnviz.cli import main
from nnviz.data.sources import points_like
from nnviz.document.prediction import answer_file
from nnviz.errors import InputError

RANDOM = np.random.default_rng(0)
GRAY = RANDOM.integers(0, 256, (60, 28, 28), np.uint8)
COLOR = RANDOM.integers(0, 256, (60, 8, 6, 3), np.uint8)
NUMBERS = RANDOM.normal(size=(60, 3))
Y = np.arange(60) % 3


def points(data, *splits):
    """Each point with its class, in no order."""
    splits = splits or data.splits.values()
    return {
        (x.tobytes(), data.classes[y]) for s in splits for x, y in zip(s.stored, s.y, strict=True)
    }


def expected(X, y):
    return {(x.tobytes(), str(label)) for x, label in zip(X, y, strict=True)}


def sizes(data):
    return {origin: len(split) for origin, split in data.splits.items()}


def save_h5(path, **arrays):
    with h5py.File(path, "w") as file:
        file.update(arrays)


def idx(array):
    return struct.pack(f">HBB{array.ndim}I", 0, 8, array.ndim, *array.shape) + array.tobytes()


@pytest.fixture
def npz(tmp_path):
    def save(**arrays):
        np.savez(tmp_path / "set.npz", **arrays)
        return tmp_path / "set.npz"

    return save


@pytest.mark.parametrize(
    "names",
    [
        "x_train y_train x_test y_test x_val y_val",
        "train_images train_labels test_images test_labels val_images val_labels",
        "X y Xtest ytest Xval yval",
        "trainX trainY testX testY validX validY",
    ],
)
def test_the_splits_that_a_file_names_are_followed(npz, names):
    parts = {"train": slice(40), "test": slice(40, 52), "validation": slice(52, 60)}
    arrays = [each[rows] for rows in parts.values() for each in (GRAY, Y[:, None])]
    data = load_data(npz(**dict(zip(names.split(), arrays, strict=True))))
    for origin, rows in parts.items():
        assert points(data, data.splits[origin]) == expected(GRAY[rows], Y[rows])


def test_a_validation_part_stays_one_where_there_are_no_test_points(npz):
    data = load_data(npz(X=NUMBERS[:45], y=Y[:45], Xval=NUMBERS[45:], yval=Y[45:]))
    assert points(data, data.validation) == expected(NUMBERS[45:], Y[45:])
    assert sizes(data) == {"train": 36, "validation": 15, "test": 9}


def test_the_test_points_of_a_file_are_never_trained_on(npz):
    path = npz(x_train=GRAY[:40], y_train=Y[:40], x_test=GRAY[40:], y_test=Y[40:])
    assert sizes(load_data(path, test_data=path)) == {"train": 40, "test": 20}
    assert sizes(load_data(path, test_fraction=0.25)) == {"train": 30, "test": 10}


@pytest.mark.parametrize(
    ("X", "y", "pictures"),
    [
        (GRAY / 255, np.eye(3)[Y], GRAY),
        (GRAY.astype(np.float32), Y[None], GRAY),
        (GRAY / 127.5 - 1, Y.astype(float), GRAY),
        (GRAY.reshape(60, 784), Y, GRAY),
        (GRAY.reshape(60, 784).T / 255, np.eye(3)[Y].T, GRAY),
        (np.asfortranarray(GRAY[:, None]), Y, GRAY),
        (COLOR.transpose(0, 3, 1, 2), Y, COLOR),
        (COLOR.transpose(1, 2, 3, 0), Y[:, None], COLOR),
    ],
)
def test_every_usual_layout_gives_the_same_pictures(npz, X, y, pictures):
    data = load_data(npz(X=X, y=y))
    assert data.input.image_shape == pictures.shape[1:]
    assert points(data) == expected(pictures, Y)


def test_numbers_that_only_have_the_size_of_a_picture_stay_numbers(npz):
    X = np.random.default_rng(1).normal(0, 0.04, (60, 256))
    assert points(data := load_data(npz(X=X, y=Y))) == expected(X, Y)
    assert not data.input.image_shape


@pytest.mark.parametrize("version", ["5", "7.3"])
def test_matlab_pictures_go_column_by_column_and_its_classes_from_one(tmp_path, version):
    pictures, y, path = GRAY[:, :20, :20], np.arange(60) % 10 + 1.0, tmp_path / "digits.mat"
    X = np.array([each.ravel(order="F") for each in pictures]) / 255
    X[X == 0], X[X == 1] = -0.13, 1.12
    if version == "5":
        savemat(path, {"X": X, "y": y[:, None]}, do_compression=True)
    else:
        with h5py.File(path, "w", userblock_size=512) as file:
            file.update(X=X.T, y=y[None])
        with path.open("r+b") as file:
            file.write(b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM")
    assert points(load_data(path)) == expected(pictures, y.astype(int))


def test_numbers_are_predicted_as_numbers_and_gaps_are_filled_from_the_training_points(tmp_path):
    X, y = NUMBERS.copy(), NUMBERS.sum(axis=1, keepdims=True)
    X[50, 1] = np.nan
    savemat(tmp_path / "dam.mat", {"X": X[:40], "y": y[:40], "Xtest": X[40:], "ytest": y[40:]})
    data = load_data(tmp_path / "dam.mat")
    assert_array_equal(data.test.y, y[40:])
    assert data.test.x[10, 1] == np.median(X[:40, 1])


def test_a_training_file_brings_the_test_file_beside_it_and_names_its_classes(tmp_path):
    names, y = np.array([b"non-cat", b"cat"]), Y % 2
    train, test = tmp_path / "train_cats.h5", tmp_path / "test_cats.h5"
    save_h5(train, train_set_x=COLOR[:45], train_set_y=y[:45], list_classes=names)
    save_h5(test, test_set_x=COLOR[45:], test_set_y=y[45:], list_classes=names)
    save_h5(tmp_path / "test_signs.h5", test_set_x=GRAY, test_set_y=Y)
    for data in load_data(train), load_data(train, test_data=test), load_data(tmp_path):
        assert data.classes == ("non-cat", "cat")
        assert points(data, data.test) == expected(COLOR[45:], names.astype(str)[y[45:]])
    assert sizes(load_data(train, neighbors=False)) == {"train": 36, "test": 9}
    assert sizes(load_data(test)) == {"train": 12, "test": 3}


@pytest.mark.parametrize(("name", "classes"), [("target_names", "cab"), ("names", "012")])
def test_only_the_names_of_classes_name_the_classes(npz, name, classes):
    assert load_data(npz(data=NUMBERS, target=Y, **{name: list("cab")})).classes == tuple(classes)


def test_a_class_that_training_lacks_is_not_taken_for_another(npz):
    data = load_data(npz(X=NUMBERS, y=Y + 1))
    found, notes = points_like(data, npz(X=NUMBERS, y=Y), lambda share: None)
    assert points(data, found) == expected(NUMBERS[Y > 0], Y[Y > 0])
    assert "Left out 20 points" in notes[1]


@pytest.mark.parametrize("ending", ["-idx{}-ubyte", ".idx{}-ubyte", "-idx{}-ubyte.gz", "both"])
def test_a_folder_of_idx_files(tmp_path, ending):
    (raw := tmp_path / "MNIST/raw").mkdir(parents=True)
    for part, rows in ("train", slice(45)), ("t10k", slice(45, 60)):
        for role, array in ("images", GRAY[rows]), ("labels", Y[rows].astype(np.uint8)):
            for each in ["-idx{}-ubyte", "-idx{}-ubyte.gz"] if ending == "both" else [ending]:
                pack = gzip.compress if each.endswith("gz") else bytes
                (raw / f"{part}-{role}{each.format(array.ndim)}").write_bytes(pack(idx(array)))
    for path in tmp_path, raw, min(raw.glob("train-images*")):
        data = load_data(path)
        assert points(data, data.train) == expected(GRAY[:45], Y[:45])
        assert points(data, data.test) == expected(GRAY[45:], Y[45:])


def test_unclear_arrays_are_named_and_the_message_says_what_to_type(npz):
    path = npz(kind=Y, w=np.ones((2, 2)), sizes=NUMBERS)
    with pytest.raises(InputError, match=r"kind \(60\), sizes \(60 × 3\) and w \(2 × 2\)") as info:
        load_data(path)
    assert points(load_data(re.search('"(.*)"', str(info.value))[1])) == expected(NUMBERS, Y)
    with pytest.raises(InputError, match="no array named 'b'"):
        load_data(path / "sizes,b")
    with pytest.raises(InputError, match="don't fit together: they are 60 × 3 and 2 × 2"):
        load_data(path / "sizes,w")


def test_objects_are_never_unpickled(npz, tmp_path):
    class Trap:
        def __reduce__(self):
            return open, (str(tmp_path / "sprung"), "w")

    with pytest.raises(InputError, match="Python objects"):
        load_data(npz(X=np.array([Trap()] * 60), y=Y))
    assert not (tmp_path / "sprung").exists()
    assert len(load_data(npz(X=NUMBERS, y=Y, about=np.array([Trap()]))).train) == 48


@pytest.mark.parametrize("way", ["link", "virtual", "external"])
def test_other_files_that_an_hdf5_file_points_to_are_not_read(tmp_path, way):
    save_h5(other := str(tmp_path / "other.h5"), X=NUMBERS)
    with h5py.File(tmp_path / "set.h5", "w") as file:
        file["y"] = Y
        if way == "link":
            file["X"] = h5py.ExternalLink(other, "X")
        elif way == "virtual":
            layout = h5py.VirtualLayout((60, 3), float)
            layout[:] = h5py.VirtualSource(other, "X", (60, 3))
            file.create_virtual_dataset("X", layout)
        else:
            file.create_dataset("X", (60, 3), "u1", external=[(other, 0, 180)])
    with pytest.raises(InputError, match=r"holds y \(60\)\. Data needs|kept in other files"):
        load_data(tmp_path / "set.h5")


def test_a_huge_declared_shape_is_refused_before_it_is_read(tmp_path):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        file.create_dataset("X", (10**6, 10**6), "u1")
        file.create_dataset("y", (10**6,), "u1")
    with zipfile.ZipFile(tmp_path / "b.npz", "w") as archive:
        for name, shape in ("X", (10**6, 10**6)), ("y", (10**6,)):
            header = {"descr": "|u1", "fortran_order": False, "shape": shape}
            np.lib.format.write_array_header_1_0(buffer := io.BytesIO(), header)
            archive.writestr(f"{name}.npy", buffer.getvalue())
    for name in "a.h5", "b.npz":
        with pytest.raises(InputError, match=r"limit of 1 GiB.*X \(1,000,000 × 1,000,000\)"):
            load_data(tmp_path / name)


@pytest.mark.parametrize("suffix", [".npz", ".mat", ".h5"])
@pytest.mark.parametrize("kept", [0, 0.5])
def test_a_file_that_is_cut_off_is_called_damaged(tmp_path, suffix, kept):
    path = tmp_path / f"set{suffix}"
    save = {".npz": np.savez, ".h5": save_h5, ".mat": lambda path, **given: savemat(path, given)}
    save[suffix](path, y=Y, X=GRAY)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(InputError, match=f"^set{suffix} can't be read: it is damaged"):
        load_data(path)


@pytest.mark.parametrize(("place", "byte"), [(176, 200), (183, 127)])
def test_a_damaged_tag_in_a_matlab_file_is_no_crash(tmp_path, place, byte):
    """These are the type and the length of the first array's values."""
    savemat(path := tmp_path / "set.mat", {"X": NUMBERS, "y": Y})
    contents = bytearray(path.read_bytes())
    contents[place] = byte
    path.write_bytes(contents)
    with pytest.raises(InputError, match="it is damaged"):
        load_data(path)


def test_words_are_classes_and_what_is_no_plain_array_is_left_alone(tmp_path):
    words = np.array(["ant", "bee", "fly"])[Y]
    train = {"X": NUMBERS[Y < 2], "y": words[Y < 2]}
    others = {"about": {"year": 2011}, "roots": np.array([1j]), "empty": np.zeros((0, 3))}
    savemat(tmp_path / "set.mat", others | train | {"Xtest": -NUMBERS, "ytest": words})
    data = load_data(tmp_path / "set.mat")
    assert points(data, data.test) == expected(-train["X"], train["y"])


def test_the_array_file_that_is_named_is_the_one_that_is_predicted(tmp_path):
    for name, array in {"X": NUMBERS, "y": Y, "new": NUMBERS[:7]}.items():
        np.save(tmp_path / f"{name}.npy", array)
    project = nnviz.Project.create(load_data(tmp_path))
    assert len(answer_file(project, tmp_path / "new.npy", lambda share: None).predictions) == 7


def test_the_commands_take_arrays(npz, tmp_path, capsys):
    def run(*words):
        capsys.readouterr()
        assert not main([*map(str, words), "--json"])
        return json.loads(capsys.readouterr().out)

    y, model = NUMBERS.sum(axis=1), tmp_path / "model.nnviz"
    path = npz(x_train=NUMBERS[:40], y_train=y[:40], x_test=NUMBERS[40:], y_test=y[40:])
    assert run("data", path)["splits"] == {"train": 40, "test": 20}
    run("train", "--data", path, "--epochs", 1, "--out", model)
    answers = nnviz.load(model).predict(NUMBERS[40:]).ravel()
    found = [each["value"] for each in run("predict", model, path)["predictions"]]
    assert_allclose(found, answers, rtol=1e-5)
    rmse = np.sqrt(np.mean((answers - y[40:]) ** 2))
    assert nnviz.evaluate(nnviz.load(model), path).rmse == pytest.approx(rmse, rel=1e-4)


def test_the_targets_that_are_proposed_are_no_second_set_of_inputs(npz):
    with pytest.raises(InputError, match=r'/raw,kind"'):
        load_data(npz(raw=NUMBERS, scaled=NUMBERS / 2, kind=Y))
