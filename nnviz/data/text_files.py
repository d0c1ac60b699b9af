"""The text in a user's file."""

from pathlib import Path

from nnviz.errors import InputError, listing

_ENCODINGS = ["utf_8", "utf_16", "cp1252", "utf_16_le"]
ENCODINGS = (
    "utf-8",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1255",
    "cp1256",
    "cp1257",
    "cp850",
    "koi8-r",
    "mac-roman",
    "shift-jis",
    "gbk",
    "big5",
    "euc-kr",
    "utf-16-be",
)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path} is past the limit of {limit >> 20} MiB.")
        if not path.is_file():
            raise InputError(f"{path} is not an ordinary file.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from None


def decoded(contents: bytes, encoding: str | None = None) -> str | None:
    """None unless it is text. Every line then ends in a plain line feed."""
    text = _usual_text(contents) if encoding is None else _text_in(contents, encoding)
    return text and text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def _text_in(contents: bytes, encoding: str) -> str:
    try:
        return contents.decode(encoding)
    except UnicodeError:
        raise InputError(f"The file's encoding is not {encoding}. Name another.") from None
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding named {encoding!r}. Try {listing(ENCODINGS[:3])}."
        ) from None


def _usual_text(contents: bytes) -> str | None:
    # The library ranks by how much a text looks like prose, which numbers and signs never do.
    from charset_normalizer import from_bytes  # It would slow every start.

    matches = from_bytes(contents, cp_isolation=_ENCODINGS, threshold=100)
    fitting = (match for match in matches if "\0" not in str(match))
    match = min(fitting, key=lambda match: _ENCODINGS.index(match.encoding), default=None)
    return None if match is None else str(match)
