"""The columns that say whom a row is about, where one person may have several rows."""

import re
from hashlib import blake2b

import numpy as np

from nnviz.data.tables.encoding import category_codes
from nnviz.data.tables.spelling import label_key
from nnviz.data.tables.table import Column, Table, count_labels
from nnviz.engine.arrays import Indices

FEWEST_PEOPLE, FEWEST_OTHERS = 5, 11
"""An ID with fewer values is the code of a category, such as a site or a treatment."""

_WHO = (
    "patient|subject|subj|participant|respondent|person|individual|user|customer|client|student|"
    "employee|player|speaker|writer|donor|animal"
)
_PERSON = re.compile(
    rf"(?i:({_WHO})[\s_.-]*(id|no|nr|nbr|num|number|code|name|#)?\.?|[psu]?id|mrn)"
)
_ID = re.compile(
    r"(?i:.*[\s_.-](id|uuid|guid)|id[\s_.-].*|uuid|guid|(full[\s_.-]?)?name)|.*[a-z](Id|ID)"
)


def is_id(column: Column) -> bool:
    """By its name."""
    return bool(_PERSON.fullmatch(column.name) or _ID.fullmatch(column.name))


def repeating_ids(table: Table, target: Column, has_classes: bool) -> list[Column]:
    """Those that name a person come first, and then those with the most values."""
    ranks = {}
    for column in table.columns:
        if column is target or not is_id(column):
            continue
        is_person = bool(_PERSON.fullmatch(column.name))
        numbers, values = column.numbers, int(groups_of(column).max()) + 1
        if numbers is not None and (numbers % 1 > 0).any():
            continue
        # A few words under "subject" are more likely math and history than people.
        is_coded = numbers is not None or any(map(str.isdigit, column.blocks[0]))
        fewest = FEWEST_PEOPLE if is_person and is_coded else FEWEST_OTHERS
        repeats = fewest <= values < table.rows - column.missing
        # With as few values as there are classes, it is the class's own code.
        if repeats and not (has_classes and values <= groups_of(target).max() + 1):
            ranks[column] = not is_person, -values
    return sorted(ranks, key=lambda column: ranks[column])


def ids_of(column: Column) -> Indices:
    """Like `groups_of`, but a value has the same number in any table with this column."""
    codes, first, which = np.unique(groups_of(column), return_index=True, return_inverse=True)
    values = list(column.cells() if column.numbers is None else map(str, column.numbers.tolist()))
    keys = (f"{label_key(column.name)}\n{label_key(values[i]).removesuffix('.0')}" for i in first)
    digests = b"".join(
        blake2b(key.encode(errors="replace"), digest_size=8).digest() for key in keys
    )
    return np.where(codes < 0, -1, np.abs(np.frombuffer(digests, "<i8")))[which]


def groups_of(column: Column) -> Indices:
    """Each row's value, numbered from 0; or a negative number for a gap."""
    if column.numbers is None:
        return category_codes(column, list(count_labels(column.blocks)))
    codes = np.unique(column.numbers, return_inverse=True)[1]
    return np.where(np.isnan(column.numbers), -1, codes)
