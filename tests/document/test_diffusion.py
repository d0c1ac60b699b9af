import json
from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz import cli
from nnviz.data.noising import draws
from nnviz.data.tables.writing import dataset_csv
from nnviz.document import diffusion, edits, surgery
from nnviz.document.layer_text import read_layers
from nnviz.explain.steps.walkthrough import Walkthrough, next_batch

SMALL = read_layers("16:sine,16:silu")


def small(data=None, **settings):
    data = data or nnviz.load_data("spiral", size=120)
    return nnviz.Project.create(data, SMALL, denoise=True, **{"batch_size": 16} | settings)


def table(path, count=400, seed=0):
    """One cloud around (1000, −5), with deviations of 50 and 0.1, and a gap."""
    x = np.random.default_rng(seed).normal([1000, -5], [50, 0.1], (count, 2))
    rows = [f"{a:.3f},{b:.5f},{'ab'[i % 2]}" for i, (a, b) in enumerate(x)]
    path.write_text("\n".join(["height,t,kind", *rows, ",-5.01234,a"]))
    return path


def test_the_schedule_mixes_a_point_and_its_noise():
    x, noise = np.array([[1.0, 2]]), np.array([[-3.0, 0.5]])
    alpha = np.cos(1.55 * 0.6**2) ** 2
    assert_allclose(diffusion.noised(x, 0.6, noise), alpha**0.5 * x + (1 - alpha) ** 0.5 * noise)
    assert_array_equal(diffusion.noised(x, 0, noise), x)


def test_times_are_even_and_independent_of_the_normal_noise():
    t, noise = draws(20_000, np.random.default_rng(0))
    assert_allclose(np.quantile(t, [0, 0.1, 0.5, 0.9, 1]), [0, 0.1, 0.5, 0.9, 1], atol=0.01)
    assert_allclose(np.cov([*noise.T, t]), np.diag([1, 1, 1 / 12]), atol=0.03)


def test_a_perfect_denoiser_leads_back_to_its_data(monkeypatch):
    """For points from N(m, s²), the expected noise is known in closed form."""

    def best(project, x, t):
        alpha = np.cos(1.55 * t**2) ** 2
        return (1 - alpha) ** 0.5 * (x - alpha**0.5 * m) / (alpha * s**2 + 1 - alpha)

    m, s = np.array([1, -0.5]), np.array([0.3, 0.6])
    monkeypatch.setattr(diffusion, "_noise_in", best)
    *_, last = diffusion.steps_back(small(), 5000)
    assert_allclose(last.points.mean(axis=0), m, atol=0.04)
    assert_allclose(last.points.std(axis=0), s, rtol=0.1)


def test_each_step_has_fresh_noise_and_step_through_shows_the_trainers():
    project, batches = small(batch_size="all"), []
    for _ in range(2):
        rows, seen = next_batch(project)
        walk = Walkthrough.of(project, project.data.train.picked(rows), seen)
        batches.append(walk.y)
        t = walk.x[:, 2]
        assert_allclose(
            walk.x[:, :2], diffusion.noised(project.data.train.clean[rows], t, walk.y), atol=1e-5
        )
        project = nnviz.train(project, 1)
        assert_allclose(walk.updated.network.theta, project.network.theta, atol=1e-6)
    assert not np.isin(batches[0], batches[1]).any()


@pytest.mark.parametrize("frozen", [0, 1])
def test_a_reopened_run_goes_on_exactly(tmp_path, frozen):
    data = nnviz.load_data(table(tmp_path / "cloud.csv", 60))
    start = edits.set_validation(small(data, frozen=frozen), 0.2)
    nnviz.save(half := nnviz.train(start, 2), tmp_path / "half.nnviz")
    again = nnviz.load(tmp_path / "half.nnviz")
    assert nnviz.evaluate(again) == nnviz.evaluate(half)
    assert_array_equal(nnviz.train(again, 2).network.theta, nnviz.train(start, 4).network.theta)
    assert_array_equal(nnviz.generate(again, 5), nnviz.generate(half, 5))


def test_a_table_is_learned_in_its_own_units(tmp_path, capsys):
    model, out = str(tmp_path / "cloud.nnviz"), tmp_path / "made.csv"
    source = str(table(tmp_path / "cloud.csv"))
    words = ["train", "--data", source, "--denoise", "--epochs", "500"]
    assert cli.main([*words, "--out", model, "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert report["test_rmse"] < 0.9 * report["baseline_rmse"]
    assert report["baseline_rmse"] == pytest.approx(1, abs=0.15)
    assert cli.main(["generate", model, "--out", str(out)]) == 0
    assert out.read_text("utf-8-sig").splitlines()[0] == "height,t"
    made = (np.loadtxt(out, delimiter=",", skiprows=1) - [1000, -5]) / [50, 0.1]
    assert_allclose([made.mean(axis=0), made.std(axis=0)], [[0, 0], [1, 1]], atol=0.25)


def test_points_that_it_has_trained_on_do_not_test_it(tmp_path):
    project = small(nnviz.load_data(path := table(tmp_path / "cloud.csv", 50)))
    assert nnviz.evaluate(project, path).left_out == len(project.data.train)
    assert nnviz.evaluate(project, table(tmp_path / "new.csv", 30, seed=1)).points >= 30


def test_both_columns_of_a_table_of_two_are_the_shape(tmp_path):
    x, path = np.random.default_rng(0).normal(size=(60, 2)).round(4), tmp_path / "plane.csv"
    np.savetxt(path, x, "%.4f", ",", header="east,north", comments="")
    nnviz.save(small(data := nnviz.load_data(path)), tmp_path / "plane.nnviz")
    project = nnviz.load(tmp_path / "plane.nnviz")
    assert project.data.input_names == ("east", "north", "t")
    assert_array_equal(project.data.train.clean, np.hstack([data.train.x, data.train.y]))
    assert nnviz.evaluate(project, path).left_out == len(data.train)
    assert dataset_csv(project.data) == dataset_csv(data)
    assert_array_equal(edits.set_denoising(project, False).data.train.x, data.train.x)


def test_the_first_layer_stays_wide_through_edits():
    trained = nnviz.train(small(), 1)
    wider = surgery.set_width(trained, 1, 200)
    for project in wider, edits.reset(wider), surgery.set_width(small(), 1, 200):
        first, second, _ = project.network.weights
        assert first[1:].std() == pytest.approx(2, rel=0.15)
        assert second[1:].std() < 0.5


def test_denoising_is_switched_on_and_off():
    start = nnviz.Project.create(nnviz.load_data("circle", size=80, validation_fraction=0.2))
    on = edits.set_denoising(start, True)
    assert (on.architecture.widths[0], on.architecture.outputs) == (3, 2)
    off = edits.set_denoising(on, False)
    assert (off.architecture, off.settings) == (start.architecture, start.settings)
    for origin, split in start.data.splits.items():
        assert_array_equal(off.data.splits[origin].x, split.x)
        assert_array_equal(off.data.splits[origin].y, split.y)


def test_only_a_generated_set_of_the_usual_size_grows():
    usual = nnviz.load_data("spiral")
    assert len(small(usual).data.train) == 2500
    assert len(small(nnviz.load_data("spiral", size=600)).data.train) == 300
    assert len(small(replace(usual, name="painted")).data.train) == 250


def test_it_can_go_on_with_another_shape():
    trained, circle = nnviz.train(small(), 1), nnviz.load_data("circle", size=40)
    for project in nnviz.with_data(trained, circle), nnviz.transfer(trained, circle):
        assert_array_equal(project.network.theta, trained.network.theta)
        assert_array_equal(project.data.train.clean, circle.train.x)


@pytest.mark.parametrize("name", ["wave", "penguins", "sort", "cat-sketches"])
def test_other_data_is_refused(name, capsys):
    assert cli.main(["train", "--data", name, "--denoise"]) == 2
    assert "two numbers" in capsys.readouterr().err
