"""`nnviz sweep`."""

import argparse
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from nnviz.cli.flags import OF_THE_DATA, OF_THE_TRAINING, add_flags, data_of, new_project
from nnviz.cli.output import print_json, progress_bar, tell
from nnviz.cli.parsing import Parser
from nnviz.data.dataset import Dataset
from nnviz.data.numerals import is_numeral, read_whole_number
from nnviz.data.splitting import ready_for_choosing
from nnviz.data.tables.writing import csv_bytes
from nnviz.document import storage
from nnviz.document.experiments.design import Design, Start
from nnviz.document.experiments.results import Experiment
from nnviz.document.experiments.running import conduct
from nnviz.document.experiments.sweep import Sweep, checked_jobs, summed_up
from nnviz.document.experiments.variables import is_variable, varied
from nnviz.document.project import Project
from nnviz.errors import InputError, listing, plain_name
from nnviz.explain.analysis import summary
from nnviz.exports.latex_table import tabular

FLAGS = (*OF_THE_DATA, *OF_THE_TRAINING)
SHAPES = ("width", "depth", "activation", "dropout", "points")


def parser() -> Parser:
    result = Parser(
        "nnviz sweep",
        _sweep,
        description=(
            "Train with every combination of some settings, and choose the best on the "
            "validation set."
        ),
    )
    add_flags(result)
    add = result.add_argument
    add(
        "--vary",
        nargs="+",
        action="append",
        default=[],
        metavar=("NAME", "VALUE"),
        help=f"one of the flags above without its dashes, or {listing(SHAPES)}; then its values",
    )
    add(
        "--seeds", metavar="N", default="1", help="repeat each run with N seeds, starting at --seed"
    )
    add("--folds", metavar="K", help="cross-validate on K folds")
    add("--jobs", metavar="N", default="-1", help="runs at a time (default: one for each core)")
    add("--out", metavar="FILE.csv", help="save a row for each run; FILE.tex gets the summary")
    add("--json", action="store_true", help="print the result as one JSON object")
    return result


def _sweep(arguments: argparse.Namespace) -> None:
    folds, out = arguments.folds, arguments.out
    design = Design(
        _varying(arguments.vary),
        read_whole_number(arguments.seeds, "The number of seeds"),
        None if folds is None else read_whole_number(folds, "The number of folds"),
    )
    jobs = checked_jobs(read_whole_number(arguments.jobs, "The number of jobs"))
    if (ending := Path(out or "").suffix.lower()) not in (".csv", ".tex", ".txt", ""):
        raise InputError(f"--out saves a table, whose name ends in .csv or .tex, not {out}.")
    experiment = design.laid_out(_start(arguments))
    tell(*summary.data_of(experiment).notes)
    with progress_bar() as progress:
        experiment = conduct(
            experiment,
            1 if len(experiment.runs) == 1 else jobs,
            lambda now: progress(sum(run.is_over for run in now.runs) / len(now.runs)),
        )
    try:
        (_print_json if arguments.json else _print_table)(experiment, summed_up(experiment))
    finally:
        if ending == ".tex":
            storage.write(out, tabular(experiment).encode())
        elif out:
            storage.write(out, csv_bytes(*summary.of_runs(experiment)))


def _varying(lists: list[list[str]]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for name, *values in lists:
        is_text = _key(name) in ("hidden", "data", "test_data", "target")
        if "=" in name or any("," in v and not (is_text or is_numeral(v)) for v in values):
            raise InputError(
                "Put spaces between the name and each value, as in --vary lr 0.01 0.1."
            )
        if _key(name) not in FLAGS and not is_variable(_key(name)):
            names = [flag.replace("_", "-") for flag in FLAGS]
            raise InputError(f"{name!r} can't be varied. Choose {listing([*names, *SHAPES])}.")
        if _key(name) in map(_key, found):
            raise InputError(f"{name} is varied twice. Give all its values after one --vary.")
        found[_key(name) if _key(name) in SHAPES else name] = values
    return found


def _key(name: str) -> str:
    return {"learning_rate": "lr", "initialization": "init"}.get(plain_name(name), plain_name(name))


def _start(arguments: argparse.Namespace) -> Start:
    loaded: dict[tuple[Any, ...], Dataset] = {}

    def start(settings: Mapping[str, Any]) -> tuple[Project, int]:
        given = {_key(name): value for name, value in settings.items()}
        own = {name: given.pop(name) for name in FLAGS if name in given}
        run = argparse.Namespace(**vars(arguments) | own)
        key = tuple(getattr(run, name) for name in OF_THE_DATA)
        if key not in loaded:
            loaded[key] = ready_for_choosing(data_of(run))
        return varied(*new_project(run, loaded[key]), given)

    return start


def _print_table(experiment: Experiment[Project], result: Sweep) -> None:
    header, rows = summary.written_out(experiment)
    widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
    for row in (header, *rows):
        print("  ".join(map(str.ljust, row, widths)).rstrip())
    print(summary.outcome(experiment, result.best))


def _print_json(experiment: Experiment[Project], result: Sweep) -> None:
    keys = ["settings", "seed", "fold", "status", *summary.figures_of(experiment)]
    runs = [{key: getattr(run, key) for key in keys} for run in result.runs]
    best = result.best and {key: v for key, v in result.best._asdict().items() if v is not None}
    print_json({"runs": runs, "best": best})
