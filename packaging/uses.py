"""What is tried in both packages: each use that needs a library, a file or a font of its own."""

import csv
import gzip
import json
import re
import shutil
import subprocess
import time
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
from PIL import Image
from scipy.io import savemat
from tools import ROOT, call
from trial import (
    Environment,
    await_window,
    check,
    click,
    close_window,
    copy_all,
    has_window,
    keys_of_tab,
    press,
    screen,
    wait_until,
)

import nnviz

DATA = ROOT / "resources/data"
SPECIES = {"Adelie": "пингвин Адели", "Chinstrap": "антарктический", "Gentoo": "папуанский"}
HEADER = ["длина клюва", "высота клюва", "вид"]
MANUAL = "^Manual"
WRITE_FIELD = 1170, 150
"""Where in the window a language model takes the start of a text."""
HEAT_MAP = 30, 500, 410, 700
"""Where the Results tab has its confusion matrix, and the Why tab its explanation."""


class Installed(NamedTuple):
    system: str
    command: list[object]
    environment: Environment
    folder: Path
    """The command runs there, and may write there."""

    def start(self, *words: object) -> subprocess.Popen[bytes]:
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = list(map(str, [*self.command, *words]))
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, **pipes)

    def run(self, *words: object) -> str:
        return _output(self.start(*words))

    def report(self, *words: object) -> Any:
        return json.loads(self.run(*words, "--json"))

    @contextmanager
    def window(self, example: str) -> Iterator[Environment]:
        with self.start("--example", example) as process:
            try:
                wait_until("it starts", lambda: process.poll() or has_window(self.environment))
                if process.returncode:
                    _output(process)
                await_window(self.environment)
                yield self.environment
                close_window(self.environment, f"{self.system}-{example}.png")
                _output(process)
            finally:
                process.kill()

    def show(self, name: str, keys: str, has_heat_map: bool = False) -> None:
        """Only the picture that this leaves can tell whether it looks right."""
        before = np.asarray(screen(self.environment))
        press(self.environment, keys)
        claim = f"{keys} shows {name}"
        wait_until(claim, lambda: np.mean(before != screen(self.environment)) > 0.05)
        time.sleep(3)
        if has_heat_map:
            wait_until("it is computed", lambda: _share_of_blue(screen(self.environment)) > 0.01)
        screen(self.environment, f"{self.system}-{name}.png")


def _share_of_blue(picture: Image.Image) -> float:
    red, _, blue = np.asarray(picture.crop(HEAT_MAP), int).T
    return np.mean(blue - red > 50)


def _output(process: subprocess.Popen[bytes]) -> str:
    output, errors = (stream.decode() for stream in process.communicate())
    if process.returncode or "Traceback" in errors:
        check(f"{process.args} ends well, but it said:\n{errors}", False)
    print(errors, end="", flush=True)
    return output


def read_files(program: Installed) -> None:
    with (DATA / "penguins.csv").open(encoding="utf-8") as file:
        rows = [(*row[2:4], SPECIES[row[0]]) for row in [*csv.reader(file)][1:] if row[2] != "NA"]
    x, names = np.array([row[:2] for row in rows], float), sorted(SPECIES.values())
    arrays, folder = {"X": x, "y": [names.index(row[2]) for row in rows]}, program.folder
    with h5py.File(folder / "клюв.h5", "w") as file:
        for name, values in arrays.items():
            file.create_dataset(name, data=values, compression="gzip")
    savemat(folder / "клюв.mat", arrays, do_compression=True)
    np.savez_compressed(folder / "клюв.npz", **arrays)
    lines = (";".join(row).replace(".", ",") for row in [HEADER, *rows])
    (folder / "cp1251.csv").write_text("\r\n".join(lines), "cp1251")
    _write_ods(folder / "клюв.ods", [HEADER, *rows])
    with zipfile.ZipFile(folder / "week 2.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.write(folder / "cp1251.csv", "неделя/клюв.csv")

    expected = dict.fromkeys(["клюв.h5", "клюв.mat", "клюв.npz"], ("0", "1", "2"))
    expected |= dict.fromkeys(["клюв.ods", "cp1251.csv", "week 2.zip"], tuple(names))
    for name, classes in expected.items():
        report = program.report("train", "--data", name, "--epochs", 40, "--out", "read.nnviz")
        data = nnviz.load(folder / "read.nnviz").data
        is_whole = sum(map(len, data.splits.values())) == len(rows)
        is_learned = sorted(data.classes) == [*classes] and report["test_accuracy"] > 0.85
        check(f"it reads all of {name}, and learns its classes", is_whole and is_learned)


def _write_ods(path: Path, rows: list[Any]) -> None:
    cell = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
    table = "".join(
        f"<table:table-row>{''.join(map(cell.format, r))}</table:table-row>" for r in rows
    )
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text")
    )
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="a">{table}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )


def write_names(program: Installed) -> None:
    report = program.report("train", "--data", "names", "--epochs", 1, "--out", "names.nnviz")
    check("a transformer beats the letters' frequencies, at 2.8", report["test_loss"] < 2.5)
    names = program.report("generate", "names.nnviz", "--prompt", "em", "--count", 9)["samples"]
    is_sound = all(re.fullmatch("em[a-z]*", name) for name in names)
    check(f"it writes {', '.join(names)}", is_sound and len(set(names)) > 4)


def train_from_another_model(program: Installed) -> None:
    names = gzip.decompress((DATA / "names.txt.gz").read_bytes()).decode().split()
    towns = "".join(f"{name}ville\n" for name in names[:2000] if len(name) < 9)
    (program.folder / "towns.txt").write_text(towns, "utf-8")
    options = "--data", "towns.txt", "--freeze", 0, "--epochs", 3, "--out", "towns.nnviz"
    program.run("train", "--from", "names-trained", *options)
    made = program.report("generate", "towns.nnviz", "--count", 20)["samples"]
    check("a model of names adapts to towns", sum(town.endswith("ville") for town in made) > 10)


def draw_digits(program: Installed) -> None:
    layers = "--hidden", "100:relu,sample:10,100:relu"
    options = "--reconstruct", *layers, "--epochs", 2, "--out", "vae.nnviz"
    program.run("train", "--data", "mnist", *options)
    program.run("generate", "vae.nnviz", "--count", 64, "--out", "digits.png")
    sheet = shutil.copy(program.folder / "digits.png", ROOT / f"build/{program.system}-vae.png")
    gray = np.asarray(Image.open(sheet).convert("L"))
    ink = np.mean(np.abs(gray - np.median(gray)) > 127)
    check(f"a VAE's sheet has {ink:.0%} of ink, where MNIST has 13%", 0.04 < ink < 0.3)


def diffuse(program: Installed) -> None:
    program.run("train", "--data", "spiral", "--denoise", "--epochs", 200, "--out", "noise.nnviz")
    made = np.array(program.report("generate", "noise.nnviz", "--count", 500)["samples"])
    real = nnviz.load_data("spiral", size=5000).train.stored
    blob = np.random.default_rng(0).normal(real.mean(0), real.std(0), made.shape)
    near, far = (np.linalg.norm(x[:, None] - real, axis=2).min(1).mean() for x in (made, blob))
    check(f"diffusion's points lie {near:.3f} from the spiral, a blob's {far:.3f}", near < far / 2)


def export_skips(program: Installed) -> None:
    layers = "--hidden", "8:relu,8:relu,8:relu,add:2:relu"
    program.run("train", "--data", "circle", *layers, "--epochs", 60, "--out", "skips.nnviz")
    program.run("export", "skips.nnviz", "--format", "onnx", "--out", "skips.onnx")
    (program.folder / "points.csv").write_text("x1,x2\n0,0\n0.4,0.3\n2,-1.5\n", "utf-8")
    reports = (program.report("predict", f"skips.{end}", "points.csv") for end in ("nnviz", "onnx"))
    own, reopened = ([row["probabilities"] for row in each["predictions"]] for each in reports)
    check("skips come back from ONNX", len(own) == 3 and np.allclose(own, reopened, atol=1e-5))


def name_a_photo(program: Installed) -> None:
    shutil.copy(DATA / "cat.jpg", program.folder)
    (answer,) = program.report("predict", "resnet18", "cat.jpg")["predictions"]
    label = answer["label"]
    check(f"ResNet-18 is downloaded, and sees: {label}", label == "tabby" or label.endswith(" cat"))


def mark(program: Installed) -> None:
    assignment = shutil.copytree(ROOT / "resources/assignment", program.folder / "week 2")
    text = (assignment / "assignment.toml").read_text("utf-8")
    without_written_answer = text.rpartition("[[task]]")[0]  # That would hold the mark back.
    (assignment / "assignment.toml").write_text(without_written_answer, "utf-8")
    with zipfile.ZipFile(program.folder / "hand-ins.zip", "w") as archive:
        for file in assignment.glob("solution/*"):
            archive.write(file, f"Zoë Example/{file.name}")
    gradebook = "Name;Week 2\r\nZoë Example;{}\r\nAnn Absent;\r\n"
    (program.folder / "grades.csv").write_bytes(gradebook.format("").encode("cp1252"))
    options = "--gradebook", "grades.csv", "--column", "Week 2", "--out", "filled.csv"
    program.run("mark", "week 2", "hand-ins.zip", *options, "--feedback", "feedback.zip")
    filled = (program.folder / "filled.csv").read_bytes()
    check("only the mark enters the gradebook", filled == gradebook.format(10).encode("cp1252"))


def judge_digits(program: Installed) -> None:
    with program.window("digits") as desktop:
        for tab in ("Results", "Why"):
            program.show(tab.lower(), keys_of_tab(tab), has_heat_map=True)
        program.show("lessons", "F1")
        program.show("manual", "shift+F1")
        call("xdotool", "type", "--delay", 100, "vowels", env=desktop)
        press(desktop, "Return", 5)
        click(desktop, 280, 300, MANUAL)
        wait_until("the manual finds a page", lambda: "vowels gather" in copy_all(desktop))
        click(desktop, 280, 500, MANUAL)
        time.sleep(2)
        screen(desktop, f"{program.system}-search.png")
        press(desktop, "ctrl+w")
        wait_until("the manual closes", lambda: not has_window(desktop, MANUAL))


def write_in_the_window(program: Installed) -> None:
    with program.window("names-trained") as desktop:
        click(desktop, *WRITE_FIELD)
        call("xdotool", "type", "--delay", 300, "chr", env=desktop)
        press(desktop, "Return", 5)
        wait_until("Write finishes a name", lambda: re.fullmatch("chr[a-z]+", copy_all(desktop)))


USES = (
    *(read_files, write_names, train_from_another_model, draw_digits, diffuse, export_skips),
    *(name_a_photo, mark, judge_digits, write_in_the_window),
)


def use_everything(program: Installed) -> None:
    (ROOT / "build").mkdir(exist_ok=True)
    for use in USES:
        use(program)
