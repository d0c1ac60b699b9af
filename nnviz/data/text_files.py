"""The text in a user's file."""

import re
from io import BytesIO
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import chardetng_py
import webencodings

from nnviz.errors import InputError, listing

ENCODINGS = {
    **{"utf-8": "Unicode", "cp1252": "Western", "cp1250": "Central European", "cp1251": "Cyrillic"},
    **{"cp1253": "Greek", "cp1254": "Turkish", "cp1255": "Hebrew", "cp1256": "Arabic"},
    **{"cp1257": "Baltic", "cp932": "Japanese", "cp949": "Korean", "gb18030": "Chinese"},
    **{"big5hkscs": "Chinese", "utf-16-le": "Unicode", "cp850": "DOS", "mac-roman": "old Mac"},
}
READINGS = {"table": "a table", "lines": "a list of lines", "prose": "prose"}
MARKUP = re.compile(r'\s{0,500}(<(\?xml|!doctype|html)|%PDF|\{\\rtf|\[?\s{0,500}\{\s*")', re.I)
TELLING_LINES = 2000
"""The library takes 0.1 s for each megabyte."""
WESTERN = b"edu"
"""The library takes its expectation from a web domain. With none, £ and m³ are read as Polish."""


class Decoded(NamedTuple):
    text: str | None
    """None unless the file holds text. Every line ends in a plain line feed."""
    encoding: str


def read_bytes(path: Path, limit: int, cuts: bool = False) -> bytes:
    """With `cuts`, a longer file gives its beginning."""
    try:
        if not cuts and path.stat().st_size > limit:
            raise InputError(f"{path} is past the limit of {limit >> 20} MiB.")
        if not path.is_file():
            raise InputError(f"{path} is not an ordinary file.")
        with path.open("rb") as file:
            return file.read(limit if cuts else -1)
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from None


def decoded(contents: bytes, encoding: str | None = None, errors: str = "strict") -> Decoded:
    try:
        text, encoding = (
            _guessed(contents)
            if encoding is None
            else (contents.decode(encoding, errors), encoding)
        )
    except UnicodeError:
        raise InputError(
            f"The file's encoding is not {encoding}. Choose another encoding."
        ) from None
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding named {encoding!r}. Try {listing([*ENCODINGS][:3])}."
        ) from None
    if text.count("\0") > len(text) / 100:  # Databases leave a few in their exports.
        return Decoded(None, encoding)
    if len(re.findall(r"[\x01-\x08\x0e-\x19]", text[:5000])) > 5:
        return Decoded(None, encoding)
    text = text.lstrip("\ufeff").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")
    return Decoded(text, encoding)


def encoding_text(encoding: str) -> str:
    return f"{encoding} ({ENCODINGS[encoding]})" if encoding in ENCODINGS else encoding


def _guessed(contents: bytes) -> tuple[str, str]:
    """As a web browser reads it, going by each word with special letters once."""
    lines = islice((line for line in BytesIO(contents) if not line.isascii()), TELLING_LINES)
    words = dict.fromkeys(re.split(rb"[\s\d,;]", b"".join(lines)))
    name = chardetng_py.detect(b" ".join(words), allow_utf8=True, tld=WESTERN)
    text, taken = webencodings.decode(contents, name)
    return text, taken.codec_info.name
