"""`nnviz predict`."""

import argparse
from pathlib import Path

from nnviz.cli.output import print_json, progress_bar, tell
from nnviz.cli.parsing import Parser, add_model, add_reading, load_model
from nnviz.document import storage
from nnviz.document.prediction import Answers, answer_file, as_csv, files_in
from nnviz.explain.numbers import prediction_text


def parser() -> Parser:
    result = Parser("nnviz predict", _predict, description="Predict new cases.")
    add_model(result)
    result.add_argument(
        "inputs",
        metavar="INPUT",
        nargs="+",
        type=Path,
        help="a table, a picture, arrays, a folder or zip of them, "
        'or a .jsonl file with "strokes" on each line',
    )
    add_reading(result, tidies=False)
    result.add_argument("--out", metavar="FILE.csv", help="save the predictions as a table")
    result.add_argument("--json", action="store_true", help="print them as one JSON object")
    return result


def _predict(arguments: argparse.Namespace) -> None:
    project = load_model(arguments)
    with progress_bar() as progress:
        paths = [path for given in arguments.inputs for path in files_in(project, given)]
        files: list[Answers] = []

        def show(share: float) -> None:
            progress((len(files) + share) / len(paths))

        for path in paths:
            show(0)
            files.append(answer_file(project, path, show, arguments.encoding))
    notes = [note for answers in files for note in answers.notes]
    tell(*notes)
    is_saved = False
    try:
        if arguments.out is not None:
            storage.write(arguments.out, as_csv(project, files))
            is_saved = True
    finally:
        if arguments.json:
            predictions = [each for answers in files for each in answers.predictions]
            print_json({"predictions": predictions, "notes": notes})
        elif not is_saved:
            for answers in files:
                for name, each in zip(answers.names, answers.predictions, strict=True):
                    print(f"{name}: {prediction_text(each, project)}")
