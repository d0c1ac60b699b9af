"""What the commands share: exit statuses, and reading their arguments."""

import argparse
import re
from collections.abc import Callable
from typing import Any, NoReturn

from nnviz.cli.output import progress_bar, tell
from nnviz.data.preprocessing import PIXEL_RANGES
from nnviz.data.text_files import READINGS
from nnviz.document.examples import load
from nnviz.document.imported.pixels import notes_on_pixels
from nnviz.document.project import Project
from nnviz.errors import InputError, listing, plain_name

BAD_INPUT, DIVERGED, INTERRUPTED, UNREAD = 2, 3, 130, 141
Run = Callable[[argparse.Namespace], int | None]
"""Carries a command out. Only one that fails returns a status."""


class Parser(argparse.ArgumentParser):
    def __init__(self, prog: str, run: Run, **options: Any) -> None:
        # An abbreviation that works today would break when a later flag shares its start.
        super().__init__(prog, allow_abbrev=False, **options)
        self.set_defaults(run=run)

    def read(self, words: list[str]) -> argparse.Namespace:
        joined: list[str] = []
        for word in words:
            if joined and re.fullmatch(r"--[\w-]+", joined[-1]) and re.match(r"-([\d.]|inf)", word):
                joined[-1] += f"={word}"  # Or the value in `--lr -1e-3` is taken for a flag.
            else:
                joined.append(word)
        return self.parse_args(joined)

    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message[0].upper()}{message[1:].rstrip('.')}. See {self.prog} --help.")


def add_model(parser: Parser) -> None:
    parser.add_argument(
        "model", metavar="MODEL", help="a project, an ONNX model or an example's name"
    )
    add_pixels(parser)


def add_pixels(parser: Parser) -> None:
    about = f"the pixels that an imported model expects: {listing(PIXEL_RANGES)}"
    parser.add_argument("--pixels", metavar="RANGE", help=f"{about} (default: found by nnviz)")


def load_model(arguments: argparse.Namespace) -> Project:
    with progress_bar() as progress:
        project = load(arguments.model, arguments.pixels, progress=progress)
    tell(*notes_on_pixels(project))
    return project


def add_reading(parser: Parser, tidies: bool = True) -> None:
    parser.add_argument(
        "--encoding", metavar="NAME", help="the file's text encoding, such as cp1251"
    )
    if tidies:
        parser.add_argument(
            "--as",
            dest="read_as",
            metavar="KIND",
            help=f"what a text file holds: {listing(READINGS)} (default: found by nnviz)",
        )
        parser.add_argument(
            "--tidy",
            action=argparse.BooleanOptionalAction,
            default=True,
            help=(
                'treat placeholders such as -999 as missing, and read the labels "yes." and '
                '"yes" as the same'
            ),
        )


def add_notation(parser: Parser) -> None:
    parser.add_argument(
        "--notation",
        default="augmented",
        type=plain_name,
        help="augmented (the biases are row 0 of W; the default) or separate (W and b)",
    )
