"""`nnviz train`."""

import argparse
from functools import partial

from nnviz.cli.flags import add_flags, data_of, new_project
from nnviz.cli.output import print_json, progress_bar, tell
from nnviz.cli.parsing import DIVERGED, Parser, add_pixels, load_model
from nnviz.data.dataset import NAMES
from nnviz.document import storage
from nnviz.document.diagnostics import Finding, diagnose
from nnviz.document.edits import change_settings, weights_only
from nnviz.document.evaluation import evaluate, is_estimated
from nnviz.document.layer_text import layers_text
from nnviz.document.project import Project
from nnviz.document.training import DivergedError, train
from nnviz.errors import InputError, counted, some
from nnviz.explain.numbers import baseline_text, quality_text


def parser() -> Parser:
    result = Parser(
        "nnviz train",
        _train,
        description="Train a network without a window. Every setting has a default.",
    )
    add_flags(result)
    add = result.add_argument
    add(
        "--from",
        dest="model",
        metavar="MODEL",
        help="start from this trained model, such as resnet18",
    )
    add(
        "--freeze",
        metavar="N",
        help="with --from, freeze layers 1 to N (default: all but the last)",
    )
    add_pixels(result)
    add("--out", metavar="FILE.nnviz", help="save the trained project")
    add("--weights-only", action="store_true", help="save no optimizer state or history")
    add("--hide-test", action="store_true", help="hide the test scores, here and in the window")
    add("--json", action="store_true", help="print the result as one JSON object")
    return result


def _train(arguments: argparse.Namespace) -> int | None:
    for flag in ("freeze", "pixels"):
        if arguments.model is None and getattr(arguments, flag) is not None:
            raise InputError(f"--{flag} is for a trained model, so it needs --from.")
    data = data_of(arguments)
    model = None if arguments.model is None else load_model(arguments)
    project, epochs = new_project(arguments, data, model)
    project = change_settings(project, hide_test=arguments.hide_test)
    tell(*project.data.notes)
    seconds: list[float] = []
    about = "≈ " if is_estimated(project, "train") else ""
    failure = None
    try:
        with progress_bar() as progress:

            def on_epoch(trained: Project, duration: float) -> None:
                seconds.append(duration)
                remark = f"epoch {len(seconds):,}, loss {about}{trained.history.points[-1, 1]:.4g}"
                progress(len(seconds) / epochs, remark)

            preparing = partial(progress, remark="through the frozen layers")
            project = train(project, epochs, on_epoch=on_epoch, progress=preparing)
    except DivergedError as error:
        tell(error)
        project, failure = error.project, Finding("divergence", str(error))
    try:
        _report(project, seconds, failure, arguments.json)
    finally:
        if arguments.out is not None:
            kept = weights_only(project) if arguments.weights_only else project
            storage.save(kept, arguments.out)
    return DIVERGED if failure else None


def _report(project: Project, seconds: list[float], failure: Finding | None, as_json: bool) -> None:
    scores, architecture = evaluate(project), project.architecture
    findings = [failure] if failure else diagnose(project, scores)
    shown = {origin: scores.of(origin) for origin in project.shown_splits}
    best_epoch, checked = _best_epoch(project), scores.of(project.checked_on)
    if not as_json and failure and not scores.finite:
        return  # Even the initial weights overflow, so there are no scores.
    if not as_json:
        is_text = project.data.input.is_text
        outline = layers_text(architecture.layers[:-1]) if is_text else architecture.outline
        print(
            f"{project.data.name}, {outline}, "
            f"{counted(architecture.parameters, 'parameter')}: "
            f"{counted(len(seconds), 'epoch')} in {sum(seconds):.2f} s"
        )
        if project.data.input.encoding:
            inputs = some(project.data.input.header, 20)
            print(f"{project.data.target.name} from {inputs}")
        width = max(map(len, shown))
        for name, score in shown.items():
            print(f"{name:<{width}} loss {score.loss:.4g}, {quality_text(score, project.data, 2)}")
        if checked.divergence is not None:
            print(
                f"Of the {NAMES[project.checked_on]} loss, {checked.divergence:.4g} is the KL "
                "divergence. The rest is the reconstruction loss."
            )
        print(f"On the {NAMES[project.checked_on]} points, {baseline_text(checked, 2)}.")
        if project.settings.balance:
            recall = f"{checked.balanced_accuracy:.2%}"
            print(
                f"The mean recall of the classes is {recall}. Balancing raises it, but can lower "
                "the accuracy."
            )
        if project.settings.patience and best_epoch and not failure:
            print(
                f"These are the weights of epoch {best_epoch:,}, whose validation loss was lowest."
            )
        for finding in [] if failure else findings:
            print(_in_words(finding))
        return
    of_codes = ("divergence", "bound") if architecture.sampling else ()
    figures = {
        f"{origin}_{figure}": getattr(shown[origin], figure) if origin in shown else None
        for figure in ("loss", project.data.target.measure, *of_codes)
        for origin in NAMES
    }
    result = {
        "status": "diverged" if failure else "finished",
        "parameters": architecture.parameters,
        "epochs": len(seconds),
        "best_epoch": best_epoch,
        "target": project.data.target.name,
        **figures,
        f"baseline_{project.data.target.measure}": checked.baseline,
        **({} if checked.baseline_loss is None else {"baseline_loss": checked.baseline_loss}),
        "epoch_seconds": seconds,
        "diagnostics": [{"name": each.name, "message": _in_words(each)} for each in findings],
    }
    print_json(result)


def _in_words(finding: Finding) -> str:
    offer = finding.offer
    return f"{finding.message} {offer.label} with {offer.flag}." if offer else finding.message


def _best_epoch(project: Project) -> int | None:
    if project.history.best:
        return round(project.history.best.epoch)
    epochs, losses = project.history.curve("validation")
    return round(epochs[1 + losses[1:].argmin()]) if len(epochs) > 1 else None
