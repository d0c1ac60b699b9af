"""The text in a user's file."""

import re
from pathlib import Path

from charset_normalizer import from_bytes

from nnviz.errors import InputError

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "utf_16_le"]


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path} is past the limit of {limit >> 20} MiB.")
        if not path.is_file():
            raise InputError(f"{path} is not an ordinary file.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from None


def decoded(contents: bytes) -> str | None:
    """None unless it is text. Every line then ends in a plain line feed."""
    # The library ranks by how much a text looks like prose, which numbers and signs never do.
    matches = from_bytes(contents, cp_isolation=_ENCODINGS, threshold=100)
    fitting = (match for match in matches if "\0" not in str(match))
    match = min(fitting, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    return None if match is None else re.sub("\r\n?", "\n", str(match).lstrip("\ufeff"))
