"""`nnviz predict`."""

import argparse
import csv
import io
import json
from collections.abc import Iterator
from pathlib import Path

from nnviz.cli.parsing import DONE, Parser
from nnviz.data.strokes import picture_of
from nnviz.document import storage
from nnviz.document.examples import load
from nnviz.document.prediction import Prediction, check_reads_digits, classify
from nnviz.engine.arrays import Matrix


def parser() -> Parser:
    result = Parser("nnviz predict", _predict, description="Classify pictures and pen strokes.")
    result.add_argument("model", metavar="MODEL", help="a project file or an example's name")
    result.add_argument(
        "inputs",
        metavar="INPUT",
        nargs="+",
        type=Path,
        help='a picture of a digit, or a .jsonl file with a list of "strokes" on each line',
    )
    result.add_argument("--out", metavar="FILE.csv", help="save the predictions as a table")
    result.add_argument("--json", action="store_true", help="print them as one JSON object")
    return result


def _predict(arguments: argparse.Namespace) -> int:
    from tqdm import tqdm

    project = load(arguments.model)
    check_reads_digits(project)
    if arguments.out is not None:
        storage.check_writable(arguments.out)
    names: list[str] = []
    predictions: list[Prediction] = []
    for path in arguments.inputs:
        found = list(
            tqdm(classify(project, _pictures(path)), unit="digit", leave=False, disable=None)
        )
        names += (
            [f"{path}:{i + 1}" for i in range(len(found))] if _holds_strokes(path) else [str(path)]
        )
        predictions += found
    if arguments.out is not None:
        with storage.replacing(arguments.out) as file:
            file.write(_table(names, predictions, project.data.classes).encode())
    if arguments.json:
        print(json.dumps({"predictions": predictions}, allow_nan=False))
    elif arguments.out is None:
        for name, each in zip(names, predictions, strict=True):
            sure = f" ({max(each['probabilities'] or [0]):.0%})" * project.architecture.softmax
            print(f"{name}: {'blank' if each['label'] is None else each['label'] + sure}")
    return DONE


def _holds_strokes(path: Path) -> bool:
    return path.suffix.lower() in (".jsonl", ".ndjson", ".json")


def _pictures(path: Path) -> Iterator[Matrix | None]:
    # These readers bring libraries that no other command needs.
    from nnviz.data.pictures import read_digit
    from nnviz.data.stroke_files import read_drawings

    if _holds_strokes(path):
        yield from map(picture_of, read_drawings(path))
    else:
        yield read_digit(path, str(path))


def _table(names: list[str], predictions: list[Prediction], classes: tuple[str, ...]) -> str:
    rows = [["input", "label", *(f"p({name})" for name in classes)]]
    for name, each in zip(names, predictions, strict=True):
        shares = [f"{p:.6g}" for p in each["probabilities"] or ()] or [""] * len(classes)
        rows.append([_as_text(name), _as_text(each["label"] or ""), *shares])
    text = io.StringIO()
    csv.writer(text).writerows(rows)
    return text.getvalue()


def _as_text(cell: str) -> str:
    """A spreadsheet would take a cell that starts with one of these signs for a formula."""
    return f"'{cell}" if cell.lstrip().startswith(("=", "+", "-", "@")) else cell
