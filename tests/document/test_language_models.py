import json
from collections import Counter
from math import log

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import nnviz
from nnviz import InputError, Project
from nnviz.cli import main
from nnviz.data.text_data import dataset_of, from_lines, from_prose
from nnviz.document.dead import dead_neurons
from nnviz.document.diagnostics import diagnose
from nnviz.document.experiments.variables import variable, variables_of, varied
from nnviz.document.layer_text import layers_text, read_layers

SMALL = "embed:8,position,transformer:2,layernorm"
MODELS = ["embed:8", "embed:4,context:3,16:tanh", "embed:4,rnn:8", SMALL]


def words(count, letters="abcd", longest=6, seed=0):
    random = np.random.default_rng(seed)
    sizes = random.integers(1, longest + 1, count)
    return list(dict.fromkeys("".join(random.choice(list(letters), size)) for size in sizes))


def on_lines(lines, hidden=SMALL, **settings):
    data = dataset_of("list", from_lines(lines, 0.2))
    return Project.create(data, read_layers(hidden), **settings)


def prose(seed=0, context=8):
    return dataset_of("tale", from_prose(" ".join(words(900, seed=seed)), 0.2, context))


def lines_of(project, split):
    return project.data.input.texts(split.stored, split.y)


def with_pairs(table):
    """A bigram on the line's end, a and b, whose row t has the probabilities after token t."""
    project = on_lines(words(60, "ab"), "embed:3")
    return nnviz.with_weights(project, [np.eye(3), np.vstack([np.zeros(3), np.log(table)])])


@pytest.fixture(scope="module")
def pairs():
    return with_pairs([[0.1, 0.6, 0.3], [0.2, 0.1, 0.7], [0.5, 0.25, 0.25]])


@pytest.fixture(scope="module")
def trained():
    return nnviz.train(on_lines(words(300)), 2)


@pytest.fixture(scope="module")
def sums():
    lines = [f"{a}{b}={a + b}" for a in range(10) for b in range(10)]
    return nnviz.train(on_lines(lines, "embed:8,context:4,32:tanh"), 60)


def test_the_loss_is_the_mean_over_the_characters_and_the_ends_of_lines(pairs):
    p = {"^a": 0.6, "^b": 0.3, "a$": 0.2, "aa": 0.1, "ab": 0.7, "b$": 0.5, "ba": 0.25, "bb": 0.25}
    lines = [f"^{line}$" for line in lines_of(pairs, pairs.data.test)]
    steps = [line[i : i + 2] for line in lines for i in range(len(line) - 1)]
    score = nnviz.evaluate(pairs).test
    assert score.loss == pytest.approx(np.mean([-log(p[step]) for step in steps]), rel=1e-5)
    assert score.accuracy == pytest.approx(np.mean([s in ("^a", "ab", "b$") for s in steps]))
    first = [lines[0][i : i + 2] for i in range(len(lines[0]) - 1)]
    assert score.errors[0] == pytest.approx(np.mean([-log(p[step]) for step in first]), rel=1e-5)


def test_the_baseline_knows_how_common_each_training_character_is(pairs):
    known, asked = ("$".join(lines_of(pairs, s)) + "$" for s in pairs.data.splits.values())
    counts = Counter(known + "ab$")
    expected = np.mean([-log(counts[each] / counts.total()) for each in asked])
    score = nnviz.evaluate(pairs).test
    assert score.baseline_loss == pytest.approx(expected)
    assert score.baseline == pytest.approx(asked.count(max(counts, key=counts.get)) / len(asked))


def test_accuracy_on_questions_counts_the_whole_answers_that_it_writes(sums):
    lines = lines_of(sums, sums.data.train)
    written = [nnviz.generate(sums, 1, prompt=line[:2], temperature=0)[0] for line in lines]
    score = nnviz.evaluate(sums).train
    assert 0.1 < score.accuracy < 1
    assert score.accuracy == pytest.approx(np.mean(np.array(written) == lines))
    assert score.baseline == max(Counter(line[3:] for line in lines).values()) / len(lines)


def test_without_a_prompt_it_answers_test_questions(sums):
    questions = {line[:3] for line in lines_of(sums, sums.data.test)}
    assert {line[:3] for line in nnviz.generate(sums, 20)} <= questions


@pytest.mark.parametrize("temperature", [1, 0.5, 2])
def test_characters_are_drawn_by_their_tempered_probabilities(pairs, temperature):
    expected = np.array([0.2, 0.1, 0.7]) ** (1 / temperature)
    expected /= expected.sum()
    assert_allclose(nnviz.next_probabilities(pairs, "ba", temperature), expected, rtol=1e-5)
    found = Counter(nnviz.generate(pairs, 4000, prompt="ba", temperature=temperature, length=1))
    assert_allclose([found[each] / 4000 for each in ("ba", "baa", "bab")], expected, atol=0.025)


@pytest.mark.parametrize("temperature", [0, 1e-320])
def test_at_temperature_0_it_takes_the_likeliest(pairs, temperature):
    assert nnviz.generate(pairs, 2, temperature=temperature, seed=5) == ["ab", "ab"]


def test_a_seed_gives_the_same_samples_however_many_follow(trained):
    assert nnviz.generate(trained, 5, seed=1) == nnviz.generate(trained, 100, seed=1)[:5]
    assert nnviz.generate(trained, 5, seed=1) != nnviz.generate(trained, 5, seed=2)


def test_of_a_long_prompt_it_reads_the_end():
    project, prompt = Project.create(prose(), read_layers(SMALL)), "abcd dcba " * 9
    long, short = (nnviz.generate(project, prompt=p, length=20)[0] for p in (prompt, prompt[-8:]))
    assert long == prompt + short[8:]
    assert len(long) == len(prompt) + 20


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"prompt": "aZ"}, "'Z'"),
        ({"prompt": "a\nb"}, "line break"),
        ({"prompt": 3}, "must be text"),
        ({"temperature": -1}, "temperature"),
        ({"temperature": np.nan}, "temperature"),
        ({"count": 0}, "number of samples"),
        ({"length": 10**9}, "limit"),
        ({"seed": -1}, "seed"),
    ],
)
def test_what_cannot_be_written_gets_a_message(pairs, given, message):
    with pytest.raises(InputError, match=message):
        nnviz.generate(pairs, **given)


def test_a_network_that_cannot_generate_names_one_that_can():
    with pytest.raises(InputError, match="names-trained"):
        nnviz.generate(nnviz.load("xor"))


@pytest.mark.parametrize("hidden", MODELS)
def test_training_goes_on_from_a_file_as_if_it_had_not_stopped(hidden, tmp_path):
    start = on_lines(words(200), hidden)
    nnviz.save(nnviz.train(start, 1), tmp_path / "half.nnviz")
    resumed, whole = nnviz.train(nnviz.load(tmp_path / "half.nnviz"), 2), nnviz.train(start, 3)
    assert_array_equal(resumed.network.theta, whole.network.theta)
    losses = whole.history.curve("train")[1]
    assert losses[-1] < losses[0]


def findings(project):
    return [each.name for each in diagnose(project, nnviz.evaluate(project))]


@pytest.mark.parametrize("hidden", MODELS)
def test_a_healthy_run_gets_no_findings(hidden):
    lines = [f"{word}x{word[0]}".replace("a", "aee").replace("b", "bff") for word in words(200)]
    assert findings(nnviz.train(on_lines(lines, hidden))) == []


def test_unhealthy_runs_are_told_why(sums):
    blind = Project.create(sums.data, read_layers("embed:8"))
    assert findings(blind) == ["no_memory"]
    assert findings(nnviz.train(on_lines(words(200), learning_rate=1e-7))) == ["guessing"]
    roomy = on_lines(words(60, "abcdefgh"), "embed:8,context:4,64:relu")
    assert "overfitting" in findings(nnviz.train(roomy, 40))


def test_a_neuron_is_dead_if_it_is_off_at_every_position():
    project = on_lines(words(100), "embed:4,6:relu")
    weights = [W.copy() for W in project.network.weights]
    weights[0][:] = 0
    weights[0][3, 0], weights[1][1], weights[1][0] = 1, [1, 1, -1, 1, 1, 1], -0.5
    assert dead_neurons(nnviz.with_weights(project, weights)) == {(2, 3)}


@pytest.mark.parametrize(
    ("hidden", "values", "expected"),
    [
        (SMALL, {"width": 16}, "embed:16,position,transformer:2,layernorm"),
        (SMALL, {"depth": 2}, "embed:8,position,transformer:2,transformer:2,layernorm"),
        (SMALL, {"depth": 0}, "embed:8,position,layernorm"),
        ("embed:4,rnn:8", {"width": 5, "depth": 2}, "embed:4,rnn:5,rnn:5"),
        ("embed:4", {"width": 5}, "embed:5"),
    ],
)
def test_an_experiment_varies_a_language_model_as_a_whole(hidden, values, expected):
    project = varied(on_lines(words(50), hidden), 1, values)[0]
    assert layers_text(project.architecture.layers[:-1]) == expected


@pytest.mark.parametrize("hidden", MODELS)
def test_all_that_an_experiment_offers_can_be_varied(hidden):
    project = on_lines(words(50), hidden)
    for name in variables_of(project):
        for value in variable(name).usual(project).split():
            assert varied(project, 1, {name: value})[0].data is project.data
    assert varied(project, 7, {"schedule": "cosine"})[0].settings.schedule_epochs == 7


def test_a_sweep_reports_the_test_accuracy_of_its_choice():
    result = nnviz.sweep(
        on_lines(words(200), "embed:4"), 3, {"learning_rate": [1e-6, 0.05]}, jobs=1
    )
    assert result.best.settings == {"learning_rate": 0.05}
    assert result.best.test_accuracy == nnviz.evaluate(result.runs[1].project).test.accuracy


def test_new_characters_and_longer_lines_keep_what_was_learned(trained):
    data = dataset_of("more", from_lines(words(300, "Abcde", longest=9, seed=1), 0.2))
    new = nnviz.transfer(trained, data)
    before, after = (nnviz.next_probabilities(each, "dbc") for each in (trained, new))
    assert new.data.input.alphabet == "\nAbcde"
    assert_allclose(after[2:5] / after[0], before[2:5] / before[0], rtol=1e-4)
    assert new.settings.frozen == 0
    assert "2 new characters" in new.note


@pytest.mark.parametrize("frozen", [None, 1, 4])
def test_lines_that_it_has_learned_do_not_test_it_after_a_transfer(trained, frozen):
    data = dataset_of("more", from_lines(words(300, seed=1), 0.2))
    new = nnviz.train(nnviz.transfer(trained, data, frozen=frozen), 1)
    old = set(lines_of(trained, trained.data.train))
    assert set(lines_of(new, new.data.test)) == set(lines_of(new, data.test)) - old
    assert_array_equal(new.network.weights[0], trained.network.weights[0])
    unfrozen = nnviz.evaluate(nnviz.with_settings(new, frozen=0))
    assert nnviz.evaluate(new).test.loss == pytest.approx(unfrozen.test.loss, rel=1e-5)


def test_other_text_is_scored_without_what_was_trained_on(trained):
    lines = words(200, "bcd", longest=4, seed=2)
    score = nnviz.evaluate(trained, dataset_of("more", from_lines(lines, 0.2)))
    new = set(lines) - set(lines_of(trained, trained.data.train))
    assert set(lines_of(trained, score.split)) == new
    assert score.left_out == len(lines) - len(new)


def test_prose_in_other_windows_is_still_known():
    project = Project.create(prose(), read_layers("embed:4"))
    assert nnviz.evaluate(project, prose(seed=1, context=5)).left_out == 0
    again = nnviz.evaluate(project, prose(context=5))
    assert 0 <= again.points - len(project.data.test) <= 6


def test_the_commands_write_and_predict(pairs, sums, tmp_path, capsys, monkeypatch):
    def run(*words):
        assert main([*words, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    monkeypatch.chdir(tmp_path)
    nnviz.save(pairs, "pairs.nnviz")
    nnviz.save(sums, "sums.nnviz")
    flags = [
        "--count",
        "3",
        "--prompt",
        "b",
        "--seed",
        "4",
        "--temperature",
        "2",
        "--out",
        "new.txt",
    ]
    samples = run("generate", "pairs.nnviz", *flags)["samples"]
    assert samples == nnviz.generate(pairs, 3, prompt="b", seed=4, temperature=2)
    assert (tmp_path / "new.txt").read_text().split() == samples

    (tmp_path / "begun.txt").write_bytes(b"\xef\xbb\xbfbba \r\n\r\nb\r\n")
    first, second = run("predict", "pairs.nnviz", "begun.txt", "--out", "p.csv")["predictions"]
    assert (first["label"], second["label"]) == ("b", "\n")
    assert_allclose(first["probabilities"], [0.2, 0.1, 0.7], rtol=1e-5)
    assert main(["predict", "sums.nnviz", "begun.txt"]) == 2
    assert "begun.txt:1" in capsys.readouterr().err

    (tmp_path / "asked.txt").write_text("12\n12=\n12=99\n")
    found = run("predict", "sums.nnviz", "asked.txt", "--out", "p.csv")["predictions"]
    answer = nnviz.generate(sums, 1, prompt="12=", temperature=0)[0][3:]
    assert [each["label"] for each in found] == [answer] * 3


def test_another_schedule_gets_a_span_of_its_own_unless_one_was_typed():
    project = nnviz.load("names-trained")
    cosine = nnviz.with_settings(project, schedule="cosine")
    assert cosine.settings.schedule_epochs > project.epoch + 1
    assert cosine.learning_rate > 0
    assert nnviz.with_settings(cosine, schedule="inverse").settings == project.settings
    typed = nnviz.with_settings(project, schedule_epochs=77)
    assert nnviz.with_settings(typed, schedule="cosine").settings.schedule_epochs == 77
