"""`nnviz export`."""

import argparse

from nnviz.cli.parsing import Parser, add_model, add_notation, load_model
from nnviz.errors import listing, plain_name
from nnviz.exports.formats import FORMATS, export


def parser() -> Parser:
    result = Parser("nnviz export", _export, description="Write a model, a diagram or equations.")
    add_model(result)
    result.add_argument("--format", required=True, type=plain_name, help=listing(FORMATS))
    result.add_argument("--out", required=True, metavar="FILE")
    add_notation(result)
    result.add_argument(
        "--no-weights", action="store_true", help="draw all edges the same, whatever their weights"
    )
    result.add_argument("--no-labels", action="store_true", help="draw no names and no numbers")
    result.add_argument("--symbols", action="store_true", help="name the weights on their edges")
    result.add_argument(
        "--decimals",
        type=int,
        metavar="N",
        help="decimal places to show (default: significant digits)",
    )
    result.add_argument("--title", default="", help="write this above the diagram")
    return result


def _export(arguments: argparse.Namespace) -> None:
    export(
        load_model(arguments),
        arguments.out,
        arguments.format,
        notation=arguments.notation,
        weights=not arguments.no_weights,
        labels=not arguments.no_labels,
        symbols=arguments.symbols,
        decimals=arguments.decimals,
        title=arguments.title,
    )
