"""`nnviz evaluate`."""

import argparse
from dataclasses import asdict

from nnviz.cli.output import print_json, progress_bar, tell
from nnviz.cli.parsing import Parser, add_model, add_reading, load_model
from nnviz.data.dataset import Provenance
from nnviz.document.evaluation import Score, check_has_data
from nnviz.document.scoring import score_of, score_on
from nnviz.errors import InputError, counted
from nnviz.explain.numbers import baseline_text, quality_text


def parser() -> Parser:
    result = Parser("nnviz evaluate", _evaluate, description="Score a network.")
    add_model(result)
    result.add_argument("--data", help="score on these points (default: the project's test set)")
    result.add_argument(
        "--all-rows", action="store_true", help="also score rows that the network was trained on"
    )
    result.add_argument("--target", metavar="COLUMN", help="the column with the right answers")
    add_reading(result, tidies=False)
    result.add_argument("--json", action="store_true", help="print it as one JSON object")
    return result


def _evaluate(arguments: argparse.Namespace) -> None:
    if arguments.all_rows and arguments.data is None:
        raise InputError("--all-rows needs --data.")
    project = load_model(arguments)
    left_out, notes = 0, tuple[str, ...]()
    if arguments.data is None:
        check_has_data(project)
        if project.data.provenance is Provenance.FEW:
            raise InputError(
                "The network was trained on all its drawings, so it has no test set. Give new "
                "drawings with --data."
            )
        score = score_of(project, project.data.test)
    else:
        with progress_bar() as progress:
            reading = {"target": arguments.target, "encoding": arguments.encoding}
            found = score_on(
                project, arguments.data, arguments.all_rows, progress=progress, **reading
            )
        score, left_out, notes = found, found.left_out, found.notes
        tell(*notes)
    if arguments.json:
        print_json(_figures(score) | {"left_out": left_out, "notes": notes})
        return
    quality = quality_text(score, project.data, 2)
    print(f"{counted(score.points, 'point')}: loss {score.loss:.4g}, {quality}")
    print(f"For comparison, {baseline_text(score, 2)}.")
    if score.classes:
        _print_classes(score)


def _figures(score: Score) -> dict[str, object]:
    measure = score.data.target.measure
    figures: dict[str, object] = {
        "points": score.points,
        "loss": score.loss,
        measure: score.quality,
        f"baseline_{measure}": score.baseline,
    }
    if score.baseline_loss is not None:
        figures["baseline_loss"] = score.baseline_loss
    if score.bound is not None:
        figures |= {"divergence": score.divergence, "bound": score.bound}
    if score.classes:
        figures["classes"] = [asdict(each) for each in score.classes]
    if len(score.classes) == 2:
        figures["auc"] = score.auc
    return figures


def _print_classes(score: Score) -> None:
    width = max(len("class"), *map(len, score.data.classes))
    print(f"{'class':<{width}}   points  precision  recall      F1")
    for each in score.classes:
        shares = f"{each.precision:>9.1%}  {each.recall:>6.1%}  {each.f1:>6.1%}"
        print(f"{each.name:<{width}}  {each.points:>7,}  {shares}")
    if score.auc is not None:
        print(f"The area under the ROC curve (AUC) is {score.auc:.3f}.")
