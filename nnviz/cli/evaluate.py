"""`nnviz evaluate`."""

import argparse

from nnviz.cli.output import print_json, progress_bar, tell
from nnviz.cli.parsing import Parser, add_model, add_reading, load_model
from nnviz.document.evaluation import check_has_data
from nnviz.document.scoring import points_for, score_of
from nnviz.errors import counted
from nnviz.explain.numbers import quality_text


def parser() -> Parser:
    result = Parser("nnviz evaluate", _evaluate, description="Score a network.")
    add_model(result)
    result.add_argument("--data", help="score on all its rows (default: the project's test points)")
    result.add_argument("--target", metavar="COLUMN", help="its column of right answers")
    add_reading(result, tidies=False)
    result.add_argument("--json", action="store_true", help="print it as one JSON object")
    return result


def _evaluate(arguments: argparse.Namespace) -> None:
    project = load_model(arguments)
    if arguments.data is None:
        check_has_data(project)
        score = score_of(project, project.data.test)
    else:
        with progress_bar() as progress:
            reading = arguments.target, arguments.encoding, progress
            project, points, notes = points_for(project, arguments.data, *reading)
            score = score_of(project, points)
        tell(*notes)
    if arguments.json:
        measure = project.data.target.measure
        print_json({"points": score.points, "loss": score.loss, measure: score.quality})
    else:
        quality = quality_text(score, project.data, 2)
        print(f"{counted(score.points, 'point')}: loss {score.loss:.4g}, {quality}")
