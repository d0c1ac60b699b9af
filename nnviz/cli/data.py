"""`nnviz data`."""

import argparse
from pathlib import Path

from nnviz.cli.output import print_json, progress_bar, tell
from nnviz.cli.parsing import Parser, add_reading
from nnviz.data.dataset import in_natural_order
from nnviz.data.tables.table import Column
from nnviz.errors import counted, some


def parser() -> Parser:
    result = Parser("nnviz data", _show, description="Show how a table is read.")
    result.add_argument(
        "file", metavar="FILE", type=Path, help="a CSV, TSV, text, ARFF or .xlsx file"
    )
    add_reading(result)
    result.add_argument("--json", action="store_true", help="print it as one JSON object")
    return result


def _show(arguments: argparse.Namespace) -> None:
    from nnviz.data.tables.plan import propose
    from nnviz.data.tables.reading import read_table

    with progress_bar() as progress:
        table = read_table(
            arguments.file, encoding=arguments.encoding, tidy=arguments.tidy, progress=progress
        )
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
        role = "" if each.name in plan.inputs else f"not an input: {each.identifier}"
        facts = (
            each.kind,
            f"mean {each.mean:.6g}" if each.mean is not None else "",
            f"with the labels {some(labels, 12)}" if labels else "",
            f"{each.missing:,} missing" if each.missing else "",
            "the proposed target" if each.name == plan.target else role,
        )
        print(f"{each.name:<{width}}  {', '.join(filter(None, facts))}")


def _labels(column: Column) -> tuple[str, ...]:
    return in_natural_order(column.labels()) if column.kind == "category" else ()
