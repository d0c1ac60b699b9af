"""The flags that describe a run, and the project that they give."""

import argparse
from collections.abc import Callable
from typing import TypeVar

from nnviz.cli.parsing import Parser, add_reading, progress_bar
from nnviz.data.dataset import Dataset
from nnviz.data.numerals import read_batch_size, read_learning_rate, read_number, read_whole_number
from nnviz.data.sources import NAMES, load_data
from nnviz.document.defaults import defaults_for
from nnviz.document.layer_text import FORMS, read_layers
from nnviz.document.project import Project, for_stopping_early
from nnviz.engine.activations import ACTIVATIONS
from nnviz.engine.initializers import INITIALIZATIONS
from nnviz.engine.losses import LOSSES
from nnviz.engine.optimizers import OPTIMIZERS
from nnviz.engine.schedules import SCHEDULES
from nnviz.engine.settings import MAX_COUNT
from nnviz.errors import InputError, listing, plain_name, whole_number

T = TypeVar("T")
OF_THE_DATA = (
    *("data", "target", "size", "noise", "test_fraction", "validation_fraction", "test_data"),
    *("data_seed", "generated", "reconstruct", "encoding", "tidy"),
)
"""All that `data_of` reads."""


def add_flags(parser: Parser) -> None:
    add = parser.add_argument
    add("--data", required=True, help=f"a table, a folder of pictures, or {listing(NAMES)}")
    add_reading(parser)
    add("--target", metavar="COLUMN", help="the column to predict, by name or number")
    add(
        "--hidden",
        metavar="LAYERS",
        help=f"none, or layers between commas, each like {listing(FORMS)}; "
        f"the activations are {', '.join(ACTIVATIONS)}",
    )
    optimizers = f"{listing(OPTIMIZERS)} (default: adam)"
    add("--optimizer", default="adam", type=plain_name, help=optimizers)
    add("--lr", metavar="G", help="the learning rate")
    add("--batch-size", metavar="N|all", help="points in each step")
    add("--epochs", metavar="N", help="passes through the training points")
    add("--loss", metavar="NAME", type=plain_name, help=listing(LOSSES))
    add("--degree", metavar="P", default="1", help="use polynomial features up to this degree")
    add("--seed", metavar="N", default="0", help="for the first weights and the batches' order")
    add("--init", metavar="NAME", default="suited", type=plain_name, help=listing(INITIALIZATIONS))
    add("--schedule", metavar="NAME", default="constant", type=plain_name, help=listing(SCHEDULES))
    add("--schedule-epochs", metavar="N", help="the schedule's span (default: all the epochs)")
    add("--l1", metavar="L", default="0", help="add L times the sum of |w| to the loss")
    add("--l2", metavar="L", default="0", help="add L times the sum of w squared to the loss")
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
        default=False,
        choices=["photos"],
        help="while training, shift and flip color pictures, and distort gray ones as drawings; "
        "with the word photos, gray ones are shifted and flipped too",
    )
    add("--generated", metavar="N", default="0", help="add N generated digits to mnist")
    add("--size", metavar="N", help="points in a generated set, or training digits of mnist")
    add("--noise", metavar="S", help="standard deviation of the noise in a generated set")
    add("--test-fraction", metavar="F", help="share of the points that is held out")
    add("--validation-fraction", metavar="F", help="share of the training points to choose on")
    add("--test-data", metavar="DATA", help="a second table or folder, with the test points")
    add("--reconstruct", action="store_true", help="make the input the target: an autoencoder")
    add("--data-seed", metavar="N", help="for the points and the split")


def _read(reader: Callable[[str, str], T], text: str | None, what: str) -> T | None:
    return None if text is None else reader(text, what)


def data_of(arguments: argparse.Namespace) -> Dataset:
    with progress_bar() as progress:
        data = load_data(
            arguments.data,
            target=arguments.target,
            progress=progress,
            size=_read(read_whole_number, arguments.size, "The number of points"),
            noise=_read(read_number, arguments.noise, "The noise"),
            test_fraction=_read(read_number, arguments.test_fraction, "The test fraction"),
            validation_fraction=_read(
                read_number, arguments.validation_fraction, "The validation fraction"
            ),
            test_data=arguments.test_data,
            encoding=arguments.encoding,
            tidy=arguments.tidy,
            seed=_read(read_whole_number, arguments.data_seed, "The data's seed"),
            generated=read_whole_number(arguments.generated, "The number of generated digits"),
        )
    return data.reconstructing(arguments.reconstruct)


def new_project(arguments: argparse.Namespace, data: Dataset) -> tuple[Project, int]:
    """Also returns the number of epochs to train it for."""
    patience = _read(read_whole_number, arguments.patience, "The patience")
    if patience and arguments.validation_fraction and not data.validation:
        raise InputError("--patience needs validation points, so their fraction can't be 0.")
    data = data if patience is None else for_stopping_early(data)
    batch_size = arguments.batch_size
    if batch_size is not None and (batch_size := read_batch_size(batch_size)) is None:
        batch_size = "all"
    epochs = _read(read_whole_number, arguments.epochs, "The number of epochs")
    if epochs is None:
        epochs = defaults_for(data).epochs
    whole_number(epochs, "The number of epochs", 0)
    span = _read(read_whole_number, arguments.schedule_epochs, "The schedule's span")
    project = Project.create(
        data,
        None if arguments.hidden is None else read_layers(arguments.hidden),
        optimizer=arguments.optimizer,
        learning_rate=None if arguments.lr is None else read_learning_rate(arguments.lr),
        batch_size=batch_size,
        loss=arguments.loss,
        degree=read_whole_number(arguments.degree, "The polynomial degree"),
        seed=read_whole_number(arguments.seed, "The seed"),
        initialization=arguments.init,
        augment=arguments.augment,
        schedule=arguments.schedule,
        schedule_epochs=min(max(epochs, 1), MAX_COUNT) if span is None else span,
        l1=read_number(arguments.l1, "The L1 penalty"),
        l2=read_number(arguments.l2, "The L2 penalty"),
        stop_loss=_read(read_number, arguments.stop_loss, "The loss to stop at"),
        patience=patience,
    )
    return project, epochs
