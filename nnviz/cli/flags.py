"""The flags that describe a run, and the project that they give."""

import argparse
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import Any

from nnviz.cli.output import progress_bar, tell
from nnviz.cli.parsing import Parser, add_reading
from nnviz.data.dataset import Dataset
from nnviz.data.denoising import denoising
from nnviz.data.numerals import read_batch_size, read_learning_rate, read_number, read_whole_number
from nnviz.data.sources import NAMES, load_data
from nnviz.document.edits import with_settings
from nnviz.document.experiments.variables import VARIABLES
from nnviz.document.layer_text import FORMS, read_layers
from nnviz.document.project import ONE_TARGET, Project, for_denoising, for_stopping_early
from nnviz.document.transfer import transfer
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.initializers import INITIALIZATIONS
from nnviz.engine.losses import LOSSES
from nnviz.engine.optimizers import OPTIMIZERS
from nnviz.engine.schedules import SCHEDULES
from nnviz.engine.settings import MAX_COUNT
from nnviz.errors import InputError, listing, look_up, plain_name, whole_number

Flags = Mapping[str, Callable[[str], Any]]
"""By its name, how each flag's text is read. One that is left out keeps the library's default."""
OF_THE_DATA: Flags = {
    **dict.fromkeys(("data", "target", "group", "test_data", "read_as"), str),
    "generated": partial(read_whole_number, what="The number of generated digits"),
    "size": partial(read_whole_number, what="The number of points"),
    "context": partial(read_whole_number, what="The context"),
    "noise": partial(read_number, what="The noise"),
    "test_fraction": partial(read_number, what="The test fraction"),
    "validation_fraction": partial(read_number, what="The validation fraction"),
    "data_seed": partial(read_whole_number, what="The data's seed"),
}
OF_THE_TRAINING: Flags = {
    **dict.fromkeys(("optimizer", "loss", "init", "schedule"), plain_name),
    "hidden": read_layers,
    "balance": VARIABLES["balance"].value,
    "augment": VARIABLES["augment"].value,
    "patience": lambda text: VARIABLES["patience"].read(text, "The patience"),
    "stop_loss": lambda text: VARIABLES["stop_loss"].read(text, "The loss to stop at"),
    "lr": read_learning_rate,
    "batch_size": lambda text: "all" if (size := read_batch_size(text)) is None else size,
    "epochs": partial(read_whole_number, what="The number of epochs"),
    "degree": partial(read_whole_number, what="The polynomial degree"),
    "seed": partial(read_whole_number, what="The seed"),
    "schedule_epochs": partial(read_whole_number, what="The schedule's span"),
    "l1": partial(read_number, what="The L1 penalty"),
    "l2": partial(read_number, what="The L2 penalty"),
}
_KEYWORDS = {"data": "source", "data_seed": "seed", "lr": "learning_rate", "init": "initialization"}


def add_flags(parser: Parser) -> None:
    add = parser.add_argument
    add(
        "--data",
        required=True,
        help=f"a table, a text, arrays, a folder, a zip, or {listing(NAMES)}",
    )
    add_reading(parser)
    add("--target", metavar="COLUMN", help="the column to predict, by name or number")
    add(
        "--group",
        metavar="COLUMN",
        help=(
            "keep rows with the same value in this column together in the training, validation "
            "or test set; none turns this off (default: a column of repeating IDs, and copies of "
            "a row)"
        ),
    )
    add(
        "--hidden",
        metavar="LAYERS",
        help=(
            f"the hidden layers: none, or a list with commas of layers like {listing(FORMS)}; the "
            f"activations are {', '.join(ACTIVATIONS)}"
        ),
    )
    add("--optimizer", help=f"{listing(OPTIMIZERS)} (default: adam)")
    add("--lr", metavar="G", help="the learning rate")
    add("--batch-size", metavar="N|all", help="training points in each batch")
    add("--epochs", metavar="N", help="passes through the training set")
    add("--loss", metavar="NAME", help=listing(LOSSES))
    add("--balance", action="store_true", help="weigh all classes equally in the loss")
    add("--degree", metavar="P", help="use polynomial features up to this degree")
    add(
        "--seed",
        metavar="N",
        help="random seed for the initial weights and the order of the batches",
    )
    add("--init", metavar="NAME", help=listing(INITIALIZATIONS))
    add("--schedule", metavar="NAME", help=listing(SCHEDULES))
    add(
        "--schedule-epochs",
        metavar="N",
        help="the schedule's length in epochs (default: all the epochs)",
    )
    add("--l1", metavar="L", help="add L times the sum of |w| to the loss")
    add("--l2", metavar="L", help="add L times the sum of w squared to the loss")
    add("--stop-loss", metavar="L", help="stop once the training loss is this low")
    add(
        "--patience",
        metavar="N",
        help="stop after N epochs without a lower validation loss, and keep the best weights",
    )
    add(
        "--augment",
        nargs="?",
        const=True,
        choices=["photos"],
        help=(
            "data augmentation: shift and flip color pictures, and distort gray ones; --augment "
            "photos shifts and flips gray ones too"
        ),
    )
    add("--generated", metavar="N", help="add N generated digits to mnist")
    add("--size", metavar="N", help="points in a generated set, or training digits of mnist")
    add("--context", metavar="N", help="characters in a window of prose (default: 64)")
    add("--noise", metavar="S", help="standard deviation of the noise in a generated set")
    add("--test-fraction", metavar="F", help="fraction of the data to use as the test set")
    add(
        "--validation-fraction",
        metavar="F",
        help="fraction of the training set to use as the validation set",
    )
    add("--test-data", metavar="DATA", help="a second file or folder to use as the test set")
    add("--reconstruct", action="store_true", help="make the input the target: an autoencoder")
    add("--denoise", action="store_true", help="train a diffusion model on data with two inputs")
    add("--data-seed", metavar="N", help="random seed for generating and splitting the data")


def given_flags(flags: Flags, arguments: argparse.Namespace) -> dict[str, Any]:
    return {
        _KEYWORDS.get(name, name): read(text)
        for name, read in flags.items()
        if (text := getattr(arguments, name)) is not None
    }


def data_of(arguments: argparse.Namespace) -> Dataset:
    with progress_bar() as progress:
        reading = {"encoding": arguments.encoding, "tidy": arguments.tidy, "progress": progress}
        data = load_data(**given_flags(OF_THE_DATA, arguments), **reading)
    if arguments.reconstruct and arguments.denoise:
        raise InputError(ONE_TARGET)
    if arguments.denoise:
        return denoising(data) if arguments.size else for_denoising(data)
    return data.reconstructing(arguments.reconstruct)


def new_project(
    arguments: argparse.Namespace, data: Dataset, model: Project | None = None
) -> tuple[Project, int]:
    """Also returns the number of epochs to train it for. It starts from any `model`."""
    given = given_flags(OF_THE_TRAINING, arguments)
    if given.get("patience") and arguments.validation_fraction and not data.validation:
        raise InputError("--patience needs a validation set, so --validation-fraction can't be 0.")
    data = data if given.get("patience") is None else for_stopping_early(data)
    epochs = given.pop("epochs", None)
    project = (
        Project.create(data, **given) if model is None else _from(model, data, arguments, given)
    )
    epochs = project.defaults.epochs if epochs is None else epochs
    epochs = whole_number(epochs, "The number of epochs", 0)
    if "schedule" not in given and project.defaults.schedule and not data.target.denoises:
        return project, epochs
    span = given.get("schedule_epochs", min(max(epochs, 1), MAX_COUNT))
    return replace(project, settings=replace(project.settings, schedule_epochs=span)), epochs


def _from(
    model: Project, data: Dataset, arguments: argparse.Namespace, given: dict[str, Any]
) -> Project:
    for flag in ("hidden", "degree", "init", "reconstruct", "denoise"):
        if getattr(arguments, flag) not in (None, False):
            raise InputError(f"--from takes the model's layers and weights, so leave out --{flag}.")
    frozen = given_flags({"freeze": partial(read_whole_number, what="--freeze")}, arguments).get(
        "freeze"
    )
    with progress_bar() as progress:
        project = transfer(model, data, frozen=frozen, progress=progress)
    rate = look_up(project.defaults.learning_rates, given.get("optimizer", "adam"), "optimizer")
    tell(project.note)
    return with_settings(project, **{"learning_rate": rate} | given)
