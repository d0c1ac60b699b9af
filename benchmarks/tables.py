"""Time and memory to read a table and make a data set of it, at two sizes a factor of ten apart.

python -m benchmarks.tables
"""

import resource
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from time import perf_counter

import numpy as np

import nnviz

COLUMNS = 20
STYLES = {
    "plain": (",", "{:.4f}".format),
    "decimal commas": (";", lambda x: f"{x:.4f}".replace(".", ",")),
    "dollars with thousands": ("\t", lambda x: f"${5000 * abs(x):,.2f}"),
}


def write(path, rows, style):
    """18 columns of numbers with a few gaps, one of categories, and the class."""
    delimiter, spell = STYLES[style]
    random = np.random.default_rng(0)
    with path.open("w") as file:
        print(*(f"c{j}" for j in range(COLUMNS)), sep=delimiter, file=file)
        for i in range(rows):
            cells = ["NA" if x > 2.5 else spell(x) for x in random.normal(size=18).tolist()]
            print(delimiter.join([*cells, "abc"[i % 3], ("no", "yes")[i % 2]]), file=file)


def peak_megabytes():
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak / (2**20 if sys.platform == "darwin" else 2**10)


def measure(path):
    before, start = peak_megabytes(), perf_counter()
    data = nnviz.load_data(path)
    return len(data.train) + len(data.test), perf_counter() - start, peak_megabytes() - before


def main():
    cases = [(100_000, style) for style in STYLES] + [(1_000_000, "plain")]
    with tempfile.TemporaryDirectory() as folder:
        for rows, style in cases:
            write(path := Path(folder, "table.csv"), rows, style)
            with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
                read, seconds, megabytes = fresh.submit(measure, path).result()
            print(f"{read:>9,} × {COLUMNS}, {style:<24}{seconds:6.2f} s {megabytes:6.0f} MB")


if __name__ == "__main__":
    main()
