"""`nnviz generate`."""

import argparse
from functools import partial

from nnviz.cli.flags import Flags, given_flags
from nnviz.cli.output import print_json, progress_bar
from nnviz.cli.parsing import Parser, add_model, load_model
from nnviz.data.numerals import read_number, read_whole_number
from nnviz.document import storage
from nnviz.document.generating import LINES, PICTURES, PROSE_LENGTH, ROWS, generate
from nnviz.exports.samples import samples_file

FLAGS: Flags = {
    "count": partial(read_whole_number, what="The number of samples"),
    "prompt": str,
    "temperature": partial(read_number, what="The temperature"),
    "seed": partial(read_whole_number, what="The seed"),
    "length": partial(read_whole_number, what="The length"),
}


def parser() -> Parser:
    result = Parser("nnviz generate", _generate, description="Make new text, pictures or points.")
    add_model(result)
    add = result.add_argument
    add(
        "--count",
        metavar="N",
        help=f"how many (default: {LINES} lines, 1 of prose, {PICTURES} pictures, {ROWS:,} rows)",
    )
    add("--prompt", metavar="TEXT", help="what each text begins with")
    add(
        "--temperature",
        metavar="T",
        help="0 always picks the most likely character; higher is more random (default: 1)",
    )
    add("--seed", metavar="S", help="another seed gives other samples (default: 0)")
    add(
        "--length",
        metavar="N",
        help=f"the most characters to add (default: a whole line, or {PROSE_LENGTH} of prose)",
    )
    add("--out", metavar="FILE", help="save them as text, a CSV, or a PNG sheet of pictures")
    add("--json", action="store_true", help="print them as one JSON object")
    return result


def _generate(arguments: argparse.Namespace) -> None:
    project = load_model(arguments)
    with progress_bar() as progress:
        samples = generate(project, **given_flags(FLAGS, arguments), progress=progress)
    is_saved = False
    try:
        if arguments.out is not None:
            storage.write(arguments.out, samples_file(project, samples, arguments.out))
            is_saved = True
    finally:
        if arguments.json:
            print_json({"samples": samples if isinstance(samples, list) else samples.tolist()})
        elif not is_saved:
            print(samples_file(project, samples).decode("utf-8-sig"), end="")
