"""Each of nnviz's own readers gets damaged input. It reads that or refuses it, and nothing else.

Damaged ONNX models are in test_onnx_import.py.
"""

import io
import json
import random
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

import nnviz
from nnviz.assets import asset
from nnviz.course.handout import handout
from nnviz.course.marking.marks import Marker
from nnviz.course.marking.reports import spreadsheet
from nnviz.course.reading import read_assignment
from nnviz.data.handwriting.stroke_files import read_drawings
from nnviz.data.pictures.pages import read_page
from nnviz.document.layer_text import read_layers
from tests.course.classroom import write, zipped

SAMPLES = Path(__file__).parent / "document/samples"
ROUNDS = 60
ODD = (
    *('""', "[]", "{}", "[[]]", "null", "true", "-1", "0", "1e400", "nan", "9" * 30, "0.5", "3"),
    *('"x"', '"../a"', "\n", "\0", ",", "'", '"', "é", "%", "$x", ""),
)
ROWS = "".join(f"{i},{i % 7}.5,{'abc'[i % 3]},{'no' if i % 2 else 'yes'}\n" for i in range(12))
ARFF = "@attribute a real\n@attribute b real\n@attribute c {a,b,c}\n@attribute y {no,yes}\n@data\n"
TABLES = {
    "plain.csv": "a,b,y\n" + "".join(f"{i},{i * i},{i % 5}.25\n" for i in range(12)),
    "titled.csv": "A title\n\na;b;c;y\n" + ROWS.replace(",", ";").replace(".", ","),
    "weka.arff": f"@relation r\n{ARFF}{ROWS}",
    "orange.tab": f"a,b,c,y\nc,c,d,d\n,,,class\n{ROWS}".replace(",", "\t"),
}


def in_bytes(whole, chance):
    at = chance.randrange(len(whole))
    rest = chance.choice([b"", whole[at + 1 :], whole[at + 1 :], whole[at + 40 :]])
    return whole[:at] + chance.randbytes(1) + rest


def in_words(whole, chance):
    """One value becomes an odd one or another of the file's, which gets past a check of syntax."""
    words = list(re.finditer(rb'"[^"\n]*"(?!:)|-?\d[\d.]*|\b(true|false|null)\b|\b[a-z]+$', whole))
    word, other = chance.choices(words, k=2)
    new = chance.choice([chance.choice(ODD).encode(), other[0]])
    return whole[: word.start()] + new + whole[word.end() :]


def in_text(whole, chance):
    return chance.choice([in_bytes, in_words, in_words])(whole, chance)


def in_zip(whole, chance):
    with zipfile.ZipFile(io.BytesIO(whole)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    texts = [name for name in members if name.endswith((".json", ".toml"))]
    name = chance.choice([None, chance.choice(list(members)), *texts * 5])
    if name is None:
        return in_bytes(whole, chance)
    return zipped(members | {name: (in_text if name in texts else in_bytes)(members[name], chance)})


def survive(whole, damage, path, read):
    chance, refusals = random.Random(path.name), 0
    path.write_bytes(whole)
    read(path)
    for _ in range(ROUNDS):
        path.write_bytes(damage(whole, chance))
        try:
            read(path)
        except nnviz.InputError:
            refusals += 1
    return refusals


@pytest.mark.parametrize("sample", sorted(SAMPLES.glob("*.nnviz")), ids=lambda path: path.stem)
def test_a_project(sample, tmp_path):
    def use(path):
        project = nnviz.load(path)
        nnviz.evaluate(project)
        nnviz.save(project, tmp_path / "again.nnviz")

    assert survive(sample.read_bytes(), in_zip, tmp_path / sample.name, use)


@pytest.mark.parametrize("name", TABLES)
def test_a_table(name, tmp_path):
    def use(path):
        assert np.isfinite(nnviz.load_data(path).train.x).all()

    assert survive(TABLES[name].encode(), in_text, tmp_path / name, use)


def test_a_file_of_strokes(tmp_path):
    line = json.dumps({"label": 7, "strokes": [[[0, 0], [9, 0.5], [4, 20]], [[2, 9], [8, 9]]]})
    whole = f"{line}\n{line}\n".encode()
    assert survive(whole, in_text, tmp_path / "a.jsonl", lambda path: list(read_drawings(path)))


@pytest.mark.parametrize("kind", ["png", "jpeg"])
def test_a_picture(kind, tmp_path):
    pixels = np.full((60, 90), 255, np.uint8)
    pixels[10:50, 20:24] = pixels[10:50, 60:64] = 0
    Image.fromarray(pixels).save(file := io.BytesIO(), kind)
    path = tmp_path / f"a.{kind}"
    assert survive(file.getvalue(), in_bytes, path, lambda path: read_page(path, path.name))


def test_a_list_of_layers(tmp_path):
    def use(path):
        nnviz.Architecture((12, 12, 1), read_layers(path.read_text("latin-1")))

    whole = b"conv:4:3:relu:stride=2:padding=1,batchnorm:relu,maxpool:2,dropout:0.5,8:tanh"
    assert survive(whole, in_text, tmp_path / "layers.txt", use)


@pytest.fixture(scope="module")
def example():
    return read_assignment(asset("assignment"))


@pytest.mark.parametrize("source", ["assignment/assignment.toml", "lessons/anatomy.toml"])
def test_an_assignment(source, tmp_path):
    write(tmp_path, {"unseen.csv": asset("assignment/unseen.csv").read_bytes()})
    assert survive(
        asset(source).read_bytes(), in_text, tmp_path / "assignment.toml", read_assignment
    )


def test_a_handout(example, tmp_path):
    def use(path):
        assignment = read_assignment(path)
        return [assignment.start(index) for index in range(len(assignment.tasks))]

    assert survive(handout(example), in_zip, tmp_path / "a.nnlesson", use)


def test_a_submission_costs_only_its_own_marks(example, tmp_path):
    whole = zipped(
        {path.name: path.read_bytes() for path in asset("assignment/solution").iterdir()}
    )
    chance = random.Random(0)
    write(
        tmp_path, {f"{n:02}.zip": in_zip(whole, chance) for n in range(ROUNDS)} | {"z.zip": whole}
    )
    sheets = Marker(example).mark_all(tmp_path)
    assert len(sheets) == ROUNDS + 1
    assert min(sheet.score for sheet in sheets) < sheets[-1].score == 10  # The other 2 are unread.
    assert spreadsheet(sheets)
