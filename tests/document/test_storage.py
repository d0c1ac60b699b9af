import errno
import json
import os
import stat
import subprocess
import sys
import zipfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz import InputError
from nnviz.data.dataset import Dataset
from nnviz.data.inputs import Pictures
from nnviz.data.split import Split
from nnviz.data.targets import Classes
from nnviz.document import drafts, storage
from nnviz.document.experiments.design import Design
from nnviz.document.experiments.running import conduct
from nnviz.document.layer_text import read_layers
from nnviz.document.timeline import rewound

posix_only = pytest.mark.skipif(os.name != "posix", reason="Needs POSIX files")


@pytest.fixture
def path(tmp_path, trained_houses):
    nnviz.save(trained_houses, tmp_path / "model.nnviz")
    return tmp_path / "model.nnviz"


def rewrite(path, fields=None, arrays=None):
    """Replace fields of the description, and arrays. An array of None is left out."""
    with zipfile.ZipFile(path) as archive:
        description = json.loads(archive.read("project.json")) | (fields or {})
        stored = safetensors.numpy.load(archive.read("arrays.safetensors")) | (arrays or {})
    stored = {name: array for name, array in stored.items() if array is not None}
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("project.json", json.dumps(description))
        archive.writestr("arrays.safetensors", safetensors.numpy.save(stored))


def assert_refused(path, reason=""):
    with pytest.raises(InputError, match=f"can't be opened.*{reason}"):
        nnviz.load(path)


@pytest.mark.parametrize("name", ["spiral", "wave", "houses", "penguins", "mnist"])
def test_a_saved_project_opens_as_it_was(name, tmp_path):
    project = nnviz.load(name) if name == "mnist" else nnviz.train(nnviz.load(name), 2)
    project = replace(project, history=project.history.with_mark(1, "Set γ"))
    nnviz.save(project, tmp_path / "größe 1.nnviz")
    opened, x = nnviz.load(tmp_path / "größe 1.nnviz"), project.data.test.rows(slice(50))
    assert_array_equal(opened.predict(x), project.predict(x))
    assert_array_equal(opened.history.points, project.history.points)
    assert_array_equal(opened.data.test.stored, project.data.test.stored)
    assert opened.history.marks == project.history.marks
    assert (opened.settings, opened.epoch) == (project.settings, project.epoch)
    assert (opened.data.options, opened.data.classes) == (
        project.data.options,
        project.data.classes,
    )


def test_a_file_that_was_zipped_anew_still_opens(path, trained_houses):
    rewrite(path)
    assert_array_equal(nnviz.load(path).network.theta, trained_houses.network.theta)


def test_a_truncated_file_is_refused(path):
    whole = path.read_bytes()
    for length in [0, 1, len(whole) - 1, *np.random.default_rng(0).integers(len(whole), size=60)]:
        path.write_bytes(whole[:length])
        assert_refused(path, "damaged")


def test_a_changed_byte_is_refused_or_changes_nothing(path):
    whole, random = path.read_bytes(), np.random.default_rng(0)
    places = [*range(45), *range(-150, 0), *random.integers(len(whole), size=100)]
    for place in places:
        for mask in (0x01, 0x0E, 0xFF):
            damaged = bytearray(whole)
            damaged[place] ^= mask
            path.write_bytes(damaged)
            try:
                opened = nnviz.load(path)
            except InputError:
                continue
            nnviz.save(opened, path)
            assert path.read_bytes() == whole


@pytest.mark.parametrize("method", [1, 8, 9, 12, 14, 93, 99])
def test_a_wrong_compression_method_is_refused(path, method):
    damaged = bytearray(path.read_bytes())
    damaged[damaged.rindex(b"PK\x01\x02") + 10] = method
    path.write_bytes(damaged)
    assert_refused(path, "damaged")


@pytest.mark.parametrize(
    ("name", "array"),
    [
        ("weights.1", None),
        ("weights.1", np.ones((3, 4))),
        ("weights.1", np.ones(16)),
        ("weights.2", np.full((5, 1), np.nan)),
        ("moment.1", np.ones(3)),
        ("moment.2", None),
        ("moment.2", -np.ones(21)),
        ("moment.1", np.full(21, 1e300)),
        ("history", np.ones((4, 2))),
        ("input.mean", np.ones(2)),
        ("input.mean", None),
        ("input.deviation", None),
        ("target.deviation", np.zeros(1)),
        ("train.x", np.ones((746, 2))),
        ("train.x", np.ones((746, 3), np.uint8)),
        ("train.y", None),
        ("test.y", np.ones((5, 1))),
    ],
)
def test_an_array_that_does_not_fit_is_refused(path, name, array):
    rewrite(path, arrays={name: array})
    assert_refused(path, "damaged")


def test_a_class_that_does_not_exist_is_refused(path, trained_xor):
    nnviz.save(trained_xor, path)
    rewrite(path, arrays={"test.y": np.full(250, 2)})
    assert_refused(path, "damaged")


@pytest.mark.parametrize(
    "fields",
    [
        {"version": 0},
        {"version": "1"},
        {"inputs": 4},
        {"layers": []},
        {"layers": [{"width": -1, "activation": "relu"}]},
        {"layers": [{"width": 1, "activation": "gelu"}]},
        {"softmax": True},
        {"seen": -1},
        {"settings": None},
        {"data": {}},
    ],
    ids=str,
)
def test_a_description_that_does_not_fit_is_refused(path, fields):
    rewrite(path, fields)
    assert_refused(path)


def test_a_newer_file_asks_for_an_update_whatever_else_it_holds(path):
    rewrite(path, {"version": 1000, "layers": "of another kind"})
    assert_refused(path, "newer version")


def test_a_folder_a_missing_file_and_another_zip_are_refused(tmp_path):
    with zipfile.ZipFile(tmp_path / "other.zip", "w") as archive:
        archive.writestr("notes.txt", "Hello")
    assert_refused(tmp_path)
    assert_refused(tmp_path / "missing.nnviz", "No such file")
    assert_refused(tmp_path / "other.zip", "not an nnviz project")


def test_a_file_that_unpacks_past_the_limit_is_refused(path, monkeypatch):
    monkeypatch.setattr(storage, "MAX_UNPACKED_BYTES", 1000)
    assert_refused(path, "limit")


@pytest.mark.parametrize("failing", [(zipfile.ZipFile, "writestr"), (os, "fsync")])
def test_a_failed_save_leaves_the_earlier_file_whole(path, trained_xor, monkeypatch, failing):
    def fail(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    before = path.read_bytes()
    monkeypatch.setattr(*failing, fail)
    with pytest.raises(InputError, match="can't be saved: No space left"):
        nnviz.save(trained_xor, path)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


@posix_only
def test_saving_through_a_link_keeps_the_link_and_the_permissions(path, trained_xor):
    link = path.with_name("link.nnviz")
    link.symlink_to(path)
    path.chmod(0o600)
    nnviz.save(trained_xor, link)
    assert link.is_symlink()
    assert nnviz.load(path).data.name == "xor"
    assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_read_only_file_is_not_replaced(path, trained_xor, monkeypatch):
    # A real mode wouldn't do, because it doesn't bind an administrator.
    monkeypatch.setattr(os, "access", lambda place, _: not path.samefile(place))
    with pytest.raises(InputError, match="read-only"):
        nnviz.save(trained_xor, path)


@posix_only
def test_saving_replaces_nothing_but_an_ordinary_file(tmp_path, trained_xor):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(InputError, match="can't be saved"):
        nnviz.save(trained_xor, tmp_path / "pipe")
    assert (tmp_path / "pipe").is_fifo()


@posix_only
@pytest.mark.parametrize("target", ["link", "missing/model.nnviz", "model.nnviz/model.nnviz"])
def test_a_link_that_leads_nowhere_is_refused_in_advance(path, target):
    path.with_name("link").symlink_to(target)
    with pytest.raises(InputError, match="can't be saved"):
        storage.check_writable(path.with_name("link"))


def test_a_kill_during_a_save_leaves_the_earlier_file_whole_and_the_next_clears_up(path):
    before = path.read_bytes()
    script = (
        "import nnviz, os, sys; os.fsync = lambda file: os._exit(9);"
        "nnviz.save(nnviz.load('wave'), sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-c", script, path], check=False).returncode == 9
    assert path.read_bytes() == before
    (draft,) = set(path.parent.iterdir()) - {path}
    if os.name != "posix":
        os.utime(draft, (0, 0))
    storage.write(path, b"later")
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize("is_old", [False, pytest.param(True, marks=posix_only)])
def test_a_save_spares_the_draft_of_one_that_is_under_way(tmp_path, is_old):
    with drafts.replacing(tmp_path / "slow", lambda: None) as file:
        storage.write(tmp_path / "quick", b"")
        file.write(b"all of it")
        file.flush()
        if is_old:
            os.utime(file.name, (0, 0))
        storage.write(tmp_path / "quick", b"")
    assert (tmp_path / "slow").read_bytes() == b"all of it"


@pytest.mark.parametrize("name", [f".{'a' * 32}.tmp", ".backup.tmp", ".nnviz-notes.tmp"])
def test_the_old_temporary_files_of_other_programs_stay(path, name):
    (other := path.with_name(name)).write_bytes(path.read_bytes()[:500])
    os.utime(other, (0, 0))
    storage.write(path, b"later")
    assert other.exists()


def test_a_file_of_version_1_opens_whole_and_trains_on():
    """It was saved after 3 epochs on the table beside it, with the settings below."""
    samples = Path(__file__).with_name("samples")
    stored = nnviz.load(samples / "version-1.nnviz")
    data = nnviz.load_data(samples / "version-1.csv")
    assert (stored.epoch, stored.settings.l2, len(stored.history.points)) == (3, 0.01, 4)
    assert (stored.data.input.encoding, stored.data.classes) == (
        data.input.encoding,
        ("high", "low", "mid"),
    )
    assert_array_equal(stored.data.train.x, data.train.x)
    fresh = nnviz.Project.create(
        data, [nnviz.Layer(3, "tanh")], learning_rate=0.05, degree=2, l2=0.01
    )
    assert_allclose(
        nnviz.train(stored, 2).network.theta, nnviz.train(fresh, 5).network.theta, atol=1e-4
    )


EVERY_KIND = (
    "conv:3:3:relu:stride=2:padding=1,batchnorm,maxpool:2,avgpool:2,dropout:0.25,4:identity,"
    "batchnorm:tanh"
)


def bars():
    """Noisy color pictures of 8 × 10 pixels, with a bright row or a bright column."""
    x = np.random.default_rng(0).integers(0, 100, (24, 8, 10, 3), np.uint8)
    x[::2, 3], x[1::2, :, 4] = 255, 255
    x, y = x.reshape(24, -1), np.arange(24) % 2
    splits = {"train": Split(x[:17], y[:17]), "test": Split(x[17:], y[17:])}
    data = Dataset("bars", Pictures(8, 10, 3), Classes(("row", "column")), **splits)
    return nnviz.Project.create(data, read_layers(EVERY_KIND), batch_size=8, optimizer="momentum")


def test_a_file_of_version_2_opens_whole_and_trains_on():
    """It is `bars` after 3 epochs."""
    stored = nnviz.load(Path(__file__).with_name("samples") / "version-2.nnviz")
    assert (stored.epoch, stored.architecture) == (3, bars().architecture)
    assert_array_equal(stored.data.train.x, bars().data.train.x)
    resumed, fresh = nnviz.train(stored, 2), nnviz.train(bars(), 5)
    x = stored.data.test.x
    assert_allclose(resumed.predict(x), fresh.predict(x), atol=1e-4)
    assert_allclose(resumed.network.statistics[1], fresh.network.statistics[1], atol=1e-4)


def test_a_file_of_version_3_opens_whole_and_trains_on():
    """It is this project after 3 epochs."""
    data = nnviz.load_data(Path(__file__).with_name("samples") / "version-1.csv")
    project = nnviz.Project.create(data, read_layers("4:identity,layernorm:elu,3:elu,layernorm"))
    stored = nnviz.load(Path(__file__).with_name("samples") / "version-3.nnviz")
    assert (stored.epoch, stored.architecture) == (3, project.architecture)
    resumed, fresh = nnviz.train(stored, 2), nnviz.train(project, 5)
    assert_allclose(resumed.network.theta, fresh.network.theta, atol=1e-4)


def test_a_file_says_that_it_is_of_version_3(path):
    with zipfile.ZipFile(path) as archive:
        assert json.loads(archive.read("project.json"))["version"] == 3


def compared():
    """Stopped early with its test figures hidden, and with an experiment."""
    data = nnviz.load_data(Path(__file__).with_name("samples") / "version-1.csv")
    project = nnviz.Project.create(data, learning_rate=0.3, patience=2, hide_test=True)
    experiment = conduct(Design({"optimizer": ["rmsprop", "adagrad"]}, 1, 2, 3).on(project), 1)
    return replace(nnviz.train(project, 50), experiments=(experiment,))


def test_a_file_of_version_2_with_validation_points_and_runs_opens_whole():
    stored, fresh = (
        nnviz.load(Path(__file__).with_name("samples") / "version-2-runs.nnviz"),
        compared(),
    )
    assert (stored.settings, stored.epoch) == (fresh.settings, fresh.epoch)
    assert_allclose(stored.history.best.last.theta, fresh.history.best.last.theta, atol=1e-3)
    for run, expected in zip(stored.experiments[0].runs, fresh.experiments[0].runs, strict=True):
        assert (run.settings, run.fold) == (expected.settings, expected.fold)
        assert_array_equal(run.project.data.validation.x, expected.project.data.validation.x)
        assert nnviz.evaluate(run.project).validation.loss == pytest.approx(
            expected.validation_loss, 1e-3
        )


def test_every_kind_trains_on_exactly_after_saving_or_rewinding(tmp_path):
    whole = nnviz.train(bars(), 4)
    nnviz.save(nnviz.train(bars(), 2), tmp_path / "half.nnviz")
    for half in (nnviz.load(tmp_path / "half.nnviz"), rewound(whole, 2)):
        network = nnviz.train(half, 2).network
        assert_array_equal(network.theta, whole.network.theta)
        for found, expected in zip(network.statistics, whole.network.statistics, strict=True):
            assert_array_equal(found, expected)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"inputs": [10, 8, 3]}, "don't match the data"),
        ({"inputs": 240}, "plain list"),
        ({"layers": [{"kind": "capsule"}]}, "no kind of layer named 'capsule'"),
        ({"layers": [{"kind": "conv", "filters": 3}]}, "kernel"),
    ],
)
def test_layers_that_make_no_sense_are_refused(tmp_path, change, cause):
    path = tmp_path / "bars.nnviz"
    nnviz.save(bars(), path)
    rewrite(path, change)
    assert_refused(path, cause)
