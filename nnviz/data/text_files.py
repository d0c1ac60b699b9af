"""The text in a user's file."""

from pathlib import Path

from nnviz.errors import InputError, listing

_TOLD_APART = (
    *("utf-8", "cp1252", "cp1250", "cp1251", "cp1253", "cp1254", "cp1255", "cp1256"),
    *("cp932", "gb18030", "cp949", "utf-16", "utf-16-le", "utf-16-be"),
)
"""Those that spreadsheets save. With rarer ones to choose from, more of these are misread."""
ENCODINGS = (*_TOLD_APART, "cp1257", "big5", "cp850", "koi8-r", "mac-roman")


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        if path.stat().st_size > limit:
            raise InputError(f"{path} is past the limit of {limit >> 20} MiB.")
        if not path.is_file():
            raise InputError(f"{path} is not an ordinary file.")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from None


def encoding_of(contents: bytes) -> str | None:
    """None unless it is text."""
    import chardet  # It would slow every start.

    name = chardet.detect(
        contents,
        max_bytes=len(contents) + 1,
        include_encodings=("ascii", "utf-8-sig", *_TOLD_APART),
        compat_names=False,
        no_match_encoding=None,
    )["encoding"]
    return "utf-8" if name in ("ascii", "utf-8-sig") else name


def decoded(contents: bytes, encoding: str | None = None) -> str | None:
    """None unless it is text. Every line then ends in a plain line feed."""
    encoding = encoding_of(contents) if encoding is None else encoding
    if encoding is None:
        return None
    text = _text_in(contents, encoding)
    if text.count("\0") > len(text) / 100:  # Databases leave a few in their exports.
        return None
    return text.lstrip("\ufeff").replace("\0", "").replace("\r\n", "\n").replace("\r", "\n")


def _text_in(contents: bytes, encoding: str) -> str:
    try:
        return contents.decode(encoding)
    except UnicodeError:
        raise InputError(f"The file's encoding is not {encoding}. Name another.") from None
    except (LookupError, ValueError):
        raise InputError(
            f"There is no encoding named {encoding!r}. Try {listing(ENCODINGS[:3])}."
        ) from None
