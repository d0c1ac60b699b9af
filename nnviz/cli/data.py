"""`nnviz data`."""

import argparse
from dataclasses import replace
from pathlib import Path

from nnviz.cli.output import print_json, progress_bar, tell
from nnviz.cli.parsing import Parser, add_reading
from nnviz.data.contents import opened
from nnviz.data.dataset import NAMES, DataOptions, Dataset, in_natural_order
from nnviz.data.groups import kept_together
from nnviz.data.sources import data_in, load_data, text_kind
from nnviz.data.tables.table import Column
from nnviz.errors import counted, some


def parser() -> Parser:
    result = Parser("nnviz data", _show, description="Show how data is read.")
    result.add_argument(
        "file",
        metavar="FILE",
        type=Path,
        help="a table, a text, a file of arrays, a folder or a zip",
    )
    add_reading(result)
    result.add_argument("--json", action="store_true", help="print it as one JSON object")
    return result


def _show(arguments: argparse.Namespace) -> None:
    from nnviz.data.tables.plan import class_sizes_text, propose
    from nnviz.data.tables.reading import read_table

    with progress_bar() as bar, opened(arguments.file, bar) as (found, progress):
        kind = text_kind(found, arguments.read_as, arguments.encoding)
        if kind == "table":
            reading = {"encoding": arguments.encoding, "tidy": arguments.tidy}
            table = read_table(found.path, progress=progress, **reading)
        elif kind:
            data = load_data(found.path, read_as=kind, encoding=arguments.encoding)
        else:
            data = kept_together(data_in(found, DataOptions(), True, progress))
    if kind != "table":
        _show_points(data, arguments.json)
        return
    if found.path != arguments.file:
        table = replace(table, notes=(f"The table is {found.path.name}.", *table.notes))
    tell(*table.notes)
    if arguments.json:
        columns = [
            {"name": each.name, "kind": each.kind, "missing": each.missing}
            | ({"mean": each.mean} if each.kind == "number" else {})
            | ({"labels": _labels(each)} if each.kind == "category" else {})
            for each in table.columns
        ]
        print_json({"rows": table.rows, "columns": columns, "notes": table.notes})
        return
    print(f"{counted(table.rows, 'row')}, {counted(len(table.columns), 'column')}")
    width = max(len(each.name) for each in table.columns)
    plan = propose(table)
    for each in table.columns:
        labels = list(map(repr, _labels(each)))
        reason = each.identifier or "it holds IDs"
        role = "" if each.name in plan.inputs else f"not an input: {reason}"
        facts = (
            each.kind,
            f"mean {each.mean:.6g}" if each.mean is not None else "",
            f"with the labels {some(labels, 12)}" if labels else "",
            f"{each.missing:,} missing" if each.missing else "",
            "the proposed target" if each.name == plan.target else role,
            "and rows with the same value stay together" if each.name == plan.group else "",
        )
        print(f"{each.name:<{width}}  {', '.join(filter(None, facts))}")
    if sizes := class_sizes_text(table, plan):
        print(sizes)


def _show_points(data: Dataset, as_json: bool) -> None:
    sizes = {origin: len(split) for origin, split in data.splits.items()}
    rows = sum(sizes.values())
    tell(*data.notes)
    if as_json:
        facts = {"shape": list(data.input.shape), "classes": data.classes, "splits": sizes}
        print_json({"rows": rows, **facts, "notes": data.notes})
        return
    parts = ", ".join(f"{size:,} {NAMES[origin]}" for origin, size in sizes.items())
    classes = f"the classes {some(data.classes, 12)}" if data.classes else ""
    classes = str(data.target) if data.input.is_text else classes
    print(f"{counted(rows, 'point')}: {parts}")
    print(f"inputs  {data.input}\ntarget  {classes or counted(data.outputs, 'number')}")
    if data.classes:
        print(data.class_sizes_text)


def _labels(column: Column) -> tuple[str, ...]:
    return in_natural_order(column.labels()) if column.kind == "category" else ()
