"""The Sample layer, and an autoencoder that has one."""

import csv
import json

import numpy as np
import pytest
from PIL import Image

import nnviz
from nnviz import Architecture, InputError, Layer, Network, Project, Sample
from nnviz.cli import main
from nnviz.document.layer_text import read_layers
from nnviz.engine import trainer
from nnviz.engine.gradient_check import finite_difference
from nnviz.explain.analysis.landscape import SampledObjective

X = np.random.default_rng(0).random((7, 6))
NETWORK = Network.initialize(
    Architecture(6, [Layer(5, "tanh"), Sample(3), Layer(4, "tanh"), Layer(6, "sigmoid")])
)


def created(data, hidden, **settings):
    return Project.create(data, read_layers(hidden), reconstruct=True, **settings)


@pytest.fixture(scope="module")
def vae():
    pictures = np.random.default_rng(0).integers(0, 256, (60, 5, 4), np.uint8)
    data = nnviz.load_data((pictures, np.arange(60) % 2))
    return nnviz.train(created(data, "8:tanh,sample:3,8:tanh", batch_size=16), 3)


@pytest.mark.parametrize("training", [True, False])
def test_the_trace_agrees_with_pytorch_on_the_same_draws(torch, training):
    Normal, kl_divergence = torch.distributions.Normal, torch.distributions.kl_divergence
    cross_entropy = torch.nn.functional.binary_cross_entropy_with_logits
    trace = NETWORK.trace(X, X, "cross_entropy", training=training, seed=3, step=5)
    cloud, x = trace.clouds[2], torch.tensor(X)
    W = [torch.tensor(each, requires_grad=True) for each in NETWORK.weights]

    def z(b, a):
        return a @ W[b - 1][1:] + W[b - 1][0]

    mu, log_variance = z(2, z(1, x).tanh()).chunk(2, dim=1)
    sigma = (log_variance / 2).exp()
    logits = z(4, z(3, mu + sigma * torch.tensor(cloud.noise)).tanh())
    divergence = kl_divergence(Normal(mu, sigma), Normal(0, 1)).sum() / len(X)
    loss = cross_entropy(logits, x, reduction="sum") / len(X) + divergence
    loss.backward()
    assert cloud.noise.all() if training else not cloud.noise.any()
    assert (trace.loss, trace.divergence) == pytest.approx((loss.item(), divergence.item()), 1e-10)
    for gradient, expected in zip(trace.gradients, W, strict=True):
        np.testing.assert_allclose(gradient, expected.grad, atol=1e-10)


@pytest.mark.parametrize(("b", "cell"), [(1, (2, 1)), (2, (1, 0)), (2, (0, 4)), (3, (1, 1))])
def test_the_gradient_check_draws_the_same_code(b, cell):
    trace = NETWORK.trace(X, X, "cross_entropy", training=True, seed=3, step=5)
    measured = finite_difference(NETWORK, X, X, "cross_entropy", b, cell, training=(3, 5))
    assert measured.slope == pytest.approx(trace.gradients[b - 1][cell], abs=1e-8)


def test_the_slope_of_an_output_has_no_divergence_in_it():
    project = created(nnviz.load_data("circle"), "4:tanh,sample:2,4:tanh")
    x = np.array([0.3, -0.7])
    above, below = (project.predict(x + step * np.eye(2))[:, 0] for step in (1e-5, -1e-5))
    expected = (above - below) / 2e-5
    found = nnviz.why(project, x, "gradient", 0)
    np.testing.assert_allclose(found, expected, atol=1e-6)


def test_a_step_of_training_follows_the_trace_also_in_chunks(vae, monkeypatch):
    start = nnviz.with_settings(vae, optimizer="sgd", learning_rate=0.1, batch_size="all")
    x, y = start.sample(100)
    trace = start.network.trace(x, y, "cross_entropy", training=True, step=start.checkpoint.step)
    expected = start.network.theta - 0.1 * np.concatenate(trace.gradients, axis=None)
    np.testing.assert_allclose(nnviz.train(start, 1).network.theta, expected, atol=1e-6)
    monkeypatch.setattr(trainer, "chunk_size", lambda _: 5)
    monkeypatch.setattr(trainer, "chunks", lambda _, n: [slice(i, i + 5) for i in range(0, n, 5)])
    np.testing.assert_allclose(nnviz.train(start, 1).network.theta, expected, atol=1e-6)


def test_a_saved_run_goes_on_exactly_and_keeps_both_parts(vae, tmp_path):
    nnviz.save(vae, tmp_path / "vae.nnviz")
    loaded = nnviz.load(tmp_path / "vae.nnviz")
    assert np.array_equal(nnviz.train(loaded, 1).network.theta, nnviz.train(vae, 1).network.theta)
    epochs, misfits, divergences = loaded.history.parts("test")
    score = nnviz.evaluate(vae).test
    assert epochs[-1] == 3
    assert (misfits[-1] + divergences[-1], divergences[-1]) == pytest.approx(
        (score.loss, score.divergence)
    )


@pytest.mark.parametrize("frozen", [0, 2])
def test_scores_and_the_landscape_measure_what_training_lowers(vae, frozen):
    x, y = vae.sample(100)
    drawn = vae.network.trace(x, y, "cross_entropy", training=True)
    project = nnviz.with_settings(vae, frozen=frozen)
    score = nnviz.evaluate(project).train
    assert (score.loss, score.bound, score.divergence) == pytest.approx(
        (drawn.loss, drawn.loss, drawn.divergence), 1e-5
    )
    assert SampledObjective(project, lambda: None)(vae.network.theta) == pytest.approx(
        drawn.loss, 1e-5
    )
    assert score.rmse == pytest.approx(np.sqrt(np.mean((vae.predict(x) - y) ** 2)), 1e-5)
    assert nnviz.train(project, 1).epoch == 4


def test_the_bound_of_a_squared_loss_is_that_of_a_normal_density(torch):
    score = nnviz.evaluate(created(nnviz.load_data("circle"), "sample:1")).test
    assert score.bound - score.loss == pytest.approx(
        -2 * torch.distributions.Normal(0, 0.5**0.5).log_prob(torch.zeros(1)).item(), 1e-5
    )


def test_new_pictures_are_decoded_draws(vae):
    W3, W4 = vae.network.weights[2:]
    a = np.tanh(np.random.default_rng(4).standard_normal((5, 3)) @ W3[1:] + W3[0])
    expected = 1 / (1 + np.exp(-(a @ W4[1:] + W4[0])))
    np.testing.assert_allclose(nnviz.generate(vae, 5, seed=4), expected, atol=1e-6)
    assert not np.ptp(nnviz.generate(vae, 2, temperature=0), axis=0).any()


def test_the_command_saves_a_sheet_or_a_table(vae, tmp_path, capsys):
    nnviz.save(vae, model := tmp_path / "vae.nnviz")
    for name in ("new.PNG", "new.csv"):
        assert not main(
            ["generate", str(model), "--count", "5", "--json", "--out", str(tmp_path / name)]
        )
        rows = np.array(json.loads(capsys.readouterr().out)["samples"])
    assert np.array_equal(rows, nnviz.generate(vae, 5))
    assert np.array_equal(np.loadtxt(tmp_path / "new.csv", delimiter=",", skiprows=1), rows)
    sheet = np.asarray(Image.open(tmp_path / "new.PNG"))
    np.testing.assert_allclose(sheet[7:12, 6:10].ravel() / 255, rows[4], atol=0.002)


def test_new_rows_of_a_table_are_in_its_units_and_categories(tmp_path, capsys):
    lines = [f"{5000 + 7 * i},{('red', 'green', 'blue')[i % 3]},{i % 2}" for i in range(60)]
    (table := tmp_path / "things.csv").write_text("\n".join(["mass,color,y", *lines]))
    model = str(tmp_path / "things.nnviz")
    assert not main(
        [
            "train",
            "--data",
            str(table),
            "--reconstruct",
            "--hidden",
            "sample:2",
            "--epochs",
            "2",
            "--json",
            "--out",
            model,
        ]
    )
    report = json.loads(capsys.readouterr().out)
    assert report["test_bound"] == nnviz.evaluate(nnviz.load(model)).test.bound
    assert not main(["generate", model, "--count", "20"])
    rows = list(csv.DictReader(capsys.readouterr().out.splitlines()))
    assert len(rows) == 20
    assert all(4000 < float(row["mass"]) < 6500 for row in rows)
    assert {row["color"] for row in rows} <= {"red", "green", "blue"}
    assert main(["generate", model, "--out", str(tmp_path / "new.png")])
    assert "makes no pictures" in capsys.readouterr().err


def test_what_cannot_generate_is_told_what_can(vae):
    circle = nnviz.load_data("circle")
    for project in (created(circle, "1:identity"), Project.create(circle, [Sample(2)])):
        with pytest.raises(InputError, match=r"can't generate.*text.*variational.*diffusion"):
            nnviz.generate(project)
    with pytest.raises(InputError, match="skip connection jumps over"):
        nnviz.generate(created(circle, "2:tanh,sample:2,add:1"))
    with pytest.raises(InputError, match="no prompt"):
        nnviz.generate(vae, prompt="a")


def test_too_large_an_initialization_is_blamed_and_not_the_learning_rate():
    project = created(nnviz.load_data("penguins"), "8:relu,sample:2,8:relu", initialization="large")
    with pytest.raises(nnviz.DivergedError, match="initial weights are too large for a Sample"):
        nnviz.train(nnviz.with_settings(project, learning_rate=1e-9), 1)
