import json

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from PIL import ExifTags, Image
from safetensors.numpy import load_file

import nnviz
from nnviz import cli
from nnviz.assets import asset
from nnviz.data.builtin.hub import model_files
from nnviz.document.prediction import picture_for
from nnviz.document.resnet import RESNET

SAMPLE = "data/coffee.jpg"


def reference(torch, pictures):
    F = torch.nn.functional
    file = model_files(RESNET, lambda share: None)["model.safetensors"]
    t = {name: torch.tensor(values) for name, values in load_file(file).items()}

    def convolve(x, name, stride=1):
        kernels = t[f"{name}.convolution.weight"]
        x = F.conv2d(x, kernels, stride=stride, padding=kernels.shape[-1] // 2)
        parts = "running_mean", "running_var", "weight", "bias"
        return F.batch_norm(x, *(t[f"{name}.normalization.{part}"] for part in parts))

    x = torch.tensor(pictures.reshape(-1, 224, 224, 3))
    x = (x - torch.tensor([0.485, 0.456, 0.406])) / torch.tensor([0.229, 0.224, 0.225])
    x = convolve(x.permute(0, 3, 1, 2), "resnet.embedder.embedder", 2)
    x = F.max_pool2d(F.relu(x), 3, 2, 1)
    for stage, block in np.ndindex(4, 2):
        name = f"resnet.encoder.stages.{stage}.layers.{block}"
        stride = 2 if stage and not block else 1
        inner = convolve(F.relu(convolve(x, f"{name}.layer.0", stride)), f"{name}.layer.1")
        x = F.relu(inner + (convolve(x, f"{name}.shortcut", 2) if stride == 2 else x))
    scores = F.linear(x.mean((2, 3)), t["classifier.1.weight"], t["classifier.1.bias"])
    return F.softmax(scores, 1).numpy()


def test_its_probabilities_are_pytorchs_also_where_the_border_decides(resnet, torch):
    frame = np.pad(np.zeros((218, 218, 3)), [(3, 3), (3, 3), (0, 0)], constant_values=1)
    noise = np.random.default_rng(0).random(frame.size)
    x = np.vstack([resnet.data.test.x, frame.ravel(), noise]).astype(np.float32)
    found, expected = resnet.predict(x), reference(torch, x)
    assert_allclose(found, expected, atol=1e-5)
    assert_allclose(np.log(found), np.log(expected), atol=1e-3)


def test_each_of_its_classes_has_a_name_of_its_own(resnet):
    assert len(set(resnet.data.classes)) == 1000
    assert [resnet.data.classes[i] for i in (0, 134, 517)] == ["tench", "crane", "crane (2)"]


def test_a_photo_gives_its_middle_as_the_models_own_preparation_does(resnet):
    with Image.open(asset(SAMPLE)) as photo:
        usual = photo.resize((384, 256), Image.Resampling.BICUBIC).crop((80, 16, 304, 240))
    found = 255 * picture_for(resnet, asset(SAMPLE), "coffee")
    assert_allclose(found, np.asarray(usual).reshape(1, -1), atol=1.01)


def test_predict_names_a_large_photo_that_was_taken_sideways(resnet, tmp_path, capsys):
    tags = Image.Exif()
    tags[ExifTags.Base.Orientation] = 6
    with Image.open(asset(SAMPLE)) as photo:
        photo.resize((3000, 2000)).rotate(90, expand=True).save(tmp_path / "a.jpg", exif=tags)
    difference = picture_for(resnet, tmp_path / "a.jpg", "a") - resnet.data.test.x[0]
    assert np.abs(difference).mean() < 0.02
    assert cli.main(["predict", "resnet18", str(tmp_path / "a.jpg"), "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["predictions"][0]["label"] == "espresso"


def test_a_saved_copy_still_crops_and_has_no_accuracy(resnet, tmp_path):
    nnviz.save(resnet, tmp_path / "copy.nnviz")
    copy = nnviz.load(tmp_path / "copy.nnviz")
    assert_array_equal(*(picture_for(each, asset(SAMPLE), "it") for each in (copy, resnet)))
    with pytest.raises(nnviz.InputError, match="data"):
        nnviz.evaluate(copy)
