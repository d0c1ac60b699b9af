"""Checking a MATLAB file of version 5 to 7, since SciPy crashes on a damaged tag."""

import struct
import zlib
from collections.abc import Iterator
from math import prod
from pathlib import Path

_COMPRESSED, _COMPLEX, _CHAR, _NUMERIC = 15, 0x800, 4, range(6, 16)
_DATA_TYPES = (1, 2, 3, 4, 5, 6, 7, 9, 12, 13, 16, 17, 18)
_HEAD = 4096
"""Enough bytes for the tags that come before an array's values."""


def item_sizes(path: Path) -> Iterator[int | None]:
    """For each variable, the bytes that it stores for a value, or None if it is no plain array."""
    with path.open("rb") as file:
        order = "<" if file.read(128).endswith(b"IM") else ">"
        while tag := file.read(8):
            kind, length = struct.unpack(f"{order}II", tag)
            end, head = file.tell() + length, file.read(min(length, _HEAD))
            if kind == _COMPRESSED:
                head = zlib.decompressobj().decompress(head, _HEAD)[8:]
            yield _item_size(head, order)
            file.seek(end)


def _item_size(head: bytes, order: str) -> int | None:
    [flags] = struct.unpack_from(f"{order}I", head, 8)
    if flags & _COMPLEX or flags & 0xFF not in (_CHAR, *_NUMERIC):
        return None
    start, elements = 16, []
    for _ in "shape", "name", "values":
        kind, length = struct.unpack_from(f"{order}II", head, start)
        if kind >> 16:  # Up to four bytes share the tag.
            elements.append((kind & 0xFFFF, kind >> 16, start + 4))
            start += 8
        else:
            elements.append((kind, length, start + 8))
            start += 8 + (length + 7) // 8 * 8
    (_, shape_length, shape_start), _, (kind, length, _) = elements
    count = prod(struct.unpack_from(f"{order}{shape_length // 4}i", head, shape_start))
    if kind not in _DATA_TYPES or length > 8 * count:
        raise ValueError
    return 4 if flags & 0xFF == _CHAR else -(-length // max(count, 1))
