"""The command line."""

import argparse
import json
import os
import sys
from collections.abc import Sequence
from pathlib import Path

from nnviz.assets import version
from nnviz.cli import data, evaluate, export, generate, predict, sweep, train
from nnviz.cli.output import printing_last, progress_bar, tell
from nnviz.cli.parsing import (
    BAD_INPUT,
    INTERRUPTED,
    UNREAD,
    Parser,
    add_model,
    add_notation,
    add_pixels,
    load_model,
)
from nnviz.document.examples import EXAMPLES, FIRST_EXAMPLE, load, open_example
from nnviz.document.storage import check_writable, is_imported, is_project
from nnviz.document.training import one_blas_thread
from nnviz.errors import InputError, listing, look_up
from nnviz.explain.formulas.description import describe, description_text
from nnviz.explain.formulas.notation import NOTATIONS


def main(argv: Sequence[str] | None = None) -> int:
    words = list(sys.argv[1:] if argv is None else argv)
    parser = _COMMANDS[words.pop(0)] if words and words[0] in _COMMANDS else _window_parser
    try:
        with printing_last(), one_blas_thread():
            arguments = parser().read(words)
            if getattr(arguments, "out", None) is not None:
                check_writable(arguments.out)
            return arguments.run(arguments) or 0
    except InputError as error:
        tell(error)
        return BAD_INPUT
    except KeyboardInterrupt:
        tell("Interrupted.")
        return INTERRUPTED
    except BrokenPipeError:
        return UNREAD


def _window_parser() -> Parser:
    parser = Parser(
        "nnviz",
        _open_window,
        description="Open the window, to build a neural network and watch it learn.",
        epilog=f"Without a window: {listing(f'nnviz {name}' for name in _COMMANDS)}. "
        "Each has its own --help.",
    )
    start = parser.add_mutually_exclusive_group()
    start.add_argument(
        "file", nargs="?", metavar="FILE", help="a project, a model, a handout, a table or a folder"
    )
    start.add_argument("--example", metavar="NAME", help=listing(EXAMPLES))
    add_pixels(parser)
    about = "if FILE can't be opened, say so in the window"
    parser.add_argument("--from-desktop", action="store_true", help=about)
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    return parser


def _open_window(arguments: argparse.Namespace) -> None:
    from nnviz.gui import open_window

    if arguments.version:
        print(version())
    elif arguments.file is None:
        name = FIRST_EXAMPLE if arguments.example is None else arguments.example
        with progress_bar() as progress:
            project = open_example(name, progress)
        open_window(project)
    elif os.path.lexists(arguments.file) and not is_project(Path(arguments.file)):
        open_window(open_example(FIRST_EXAMPLE), data=Path(arguments.file))
    else:
        path = Path(arguments.file)
        try:
            with progress_bar() as progress:
                project = load(arguments.file, arguments.pixels, progress=progress)
        except InputError:
            if not arguments.from_desktop:
                raise
            open_window(open_example(FIRST_EXAMPLE), data=path)
        else:
            open_window(project, path if path.is_file() and not is_imported(path) else None)


def _examples_parser() -> Parser:
    return Parser("nnviz examples", _list_examples, description="List the examples.")


def _list_examples(arguments: argparse.Namespace) -> None:
    for name, example in EXAMPLES.items():
        print(f"{name:<15}{example.title}: {example.about[0].lower()}{example.about[1:]}.")


def _describe_parser() -> Parser:
    parser = Parser("nnviz describe", _describe, description="Print a network's definition.")
    add_model(parser)
    add_notation(parser)
    parser.add_argument("--json", action="store_true", help="print it as one JSON object")
    return parser


def _describe(arguments: argparse.Namespace) -> None:
    kind = look_up(NOTATIONS, arguments.notation, "notation")
    project = load_model(arguments)
    notation = kind(project.architecture, project.preprocessing.degree)
    print(json.dumps(describe(notation)) if arguments.json else description_text(notation))


def _handout_parser() -> Parser:
    from nnviz.cli.teaching import handout_parser  # It would slow every start.

    return handout_parser()


def _mark_parser() -> Parser:
    from nnviz.cli.teaching import mark_parser  # It would slow every start.

    return mark_parser()


_COMMANDS = {
    "train": train.parser,
    "sweep": sweep.parser,
    "predict": predict.parser,
    "generate": generate.parser,
    "evaluate": evaluate.parser,
    "data": data.parser,
    "describe": _describe_parser,
    "export": export.parser,
    "handout": _handout_parser,
    "mark": _mark_parser,
    "examples": _examples_parser,
}
