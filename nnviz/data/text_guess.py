"""Whether a text file holds a table, a list of lines or prose."""

import re
from collections import Counter
from contextlib import suppress
from itertools import islice
from pathlib import Path
from unicodedata import east_asian_width

from nnviz.data.contents import TABLES
from nnviz.data.inputs import ASKS
from nnviz.data.tables.declarations import is_arff
from nnviz.data.tables.delimiters import SPACES, readings
from nnviz.data.tables.spelling import is_gap, is_value
from nnviz.data.text_data import LONGEST
from nnviz.data.text_files import MARKUP, READINGS, decoded, read_bytes
from nnviz.errors import InputError, look_up, plain_name

HEAD_BYTES, SAMPLE_ROWS, SHORT_LINE = 2**18, 200, 40


def reading_of(path: Path, read_as: str | None = None, encoding: str | None = None) -> str:
    """What is no plain text counts as a table, whose reader opens it or says why it can't."""
    if read_as is not None:
        look_up(READINGS, name := plain_name(str(read_as)), "reading")
        return name
    if path.suffix.lower() in TABLES:
        return "table"
    head = read_bytes(path, HEAD_BYTES, cuts=True)
    text = decoded(head, encoding, errors="replace").text
    if text is None or MARKUP.match(text) or is_arff(text):
        return "table"
    lines = [line for each in text.split("\n") if (line := each.strip())]
    if len(lines) < 2:
        return "prose"
    lines = lines[:-1] if len(head) == HEAD_BYTES else lines
    if all(line.count(ASKS) == 1 and len(line) < LONGEST for line in lines):
        return "lines"
    if path.suffix.lower() != ".md" and _is_table(text):
        return "table"
    sample = lines[:: len(lines) // 1000 + 1]
    is_list = sum(map(_is_short, sample)) >= 0.95 * len(sample)
    return "lines" if is_list and sum(map(len, lines)) <= SHORT_LINE * len(lines) else "prose"


def _is_short(line: str) -> bool:
    """A Chinese character says about as much as two letters."""
    wide = sum(east_asian_width(each) == "W" for each in line[:SHORT_LINE])
    return len(line) + wide <= SHORT_LINE


def _is_table(text: str) -> bool:
    """Its rows are equally wide. Prose has commas and spaces too, so those need more proof."""
    delimiter, found = next(readings(text))
    rows = []
    with suppress(InputError):  # Prose may leave a quotation mark open.
        for _, cells in islice((row for row in found if any(map(str.strip, row[1]))), SAMPLE_ROWS):
            rows.append([cell.strip() for cell in cells])
    rows = rows[len(rows) // 4 + 1 :]  # Without a title and the header.
    full = [row for row in rows if sum(map(bool, row)) > 1]
    if 2 * len(full) <= len(rows):
        return False
    if _are_values([cell for row in full for cell in row[:50]], 0.5):
        return True
    width = Counter(map(len, full)).most_common(1)[0][0]
    even = [row for row in full if len(row) == width]
    if len(even) < 0.8 * len(rows):
        return False
    if delimiter not in (",", SPACES) or (delimiter == "," and not re.search(r", \w", text)):
        return True
    columns = list(islice(zip(*even, strict=True), 50))
    has_labels = any(1 < len(set(column)) <= min(len(even) / 3, 10) for column in columns)
    is_phrases = delimiter == SPACES and "  " not in text and len(even) < len(rows)
    return (has_labels and not is_phrases) or any(_are_values([*each], 0.8) for each in columns)


def _are_values(cells: list[str], share: float) -> bool:
    filled = [cell for cell in cells if not is_gap(cell)]
    return sum(map(is_value, filled)) > share * len(filled)
