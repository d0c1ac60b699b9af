"""`nnviz generate`."""

import argparse
from functools import partial

from nnviz.cli.flags import Flags, given_flags
from nnviz.cli.output import print_json, progress_bar
from nnviz.cli.parsing import Parser, add_model, load_model
from nnviz.data.numerals import read_number, read_whole_number
from nnviz.document import storage
from nnviz.document.generating import LINES, PROSE_LENGTH, generate

FLAGS: Flags = {
    "count": partial(read_whole_number, what="The number of samples"),
    "prompt": str,
    "temperature": partial(read_number, what="The temperature"),
    "seed": partial(read_whole_number, what="The seed"),
    "length": partial(read_whole_number, what="The length"),
}


def parser() -> Parser:
    result = Parser("nnviz generate", _generate, description="Let a language model write.")
    add_model(result)
    add = result.add_argument
    add("--count", metavar="N", help=f"how many samples (default: {LINES} lines, or 1 of prose)")
    add("--prompt", metavar="TEXT", help="what each sample begins with")
    add(
        "--temperature",
        metavar="T",
        help="0 always takes the likeliest character, and more takes more risks (default: 1)",
    )
    add("--seed", metavar="S", help="another seed gives other samples (default: 0)")
    add(
        "--length",
        metavar="N",
        help=f"the most characters to add (default: a whole line, or {PROSE_LENGTH} of prose)",
    )
    add("--out", metavar="FILE", help="save the samples as text")
    add("--json", action="store_true", help="print them as one JSON object")
    return result


def _generate(arguments: argparse.Namespace) -> None:
    project = load_model(arguments)
    with progress_bar() as progress:
        samples = generate(project, **given_flags(FLAGS, arguments), progress=progress)
    text, is_saved = ("\n\n" if project.data.input.is_prose else "\n").join(samples), False
    try:
        if arguments.out is not None:
            storage.write(arguments.out, f"{text}\n".encode(errors="replace"))
            is_saved = True
    finally:
        if arguments.json:
            print_json({"samples": samples})
        elif not is_saved:
            print(text)
