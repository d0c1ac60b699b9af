"""Collects the license of everything that a package holds. One that is missing stops the build."""

import re
import shutil
import sys
from collections.abc import Iterator
from importlib.metadata import distributions
from pathlib import Path
from typing import Any, NamedTuple

import ziafont
from tools import ROOT

_DEBIAN = Path("/usr/share")
_GPL, _LGPL = _DEBIAN / "common-licenses/GPL-3", _DEBIAN / "common-licenses/LGPL-3"
_GCC = [_DEBIAN / "doc/libgcc-s1/copyright", _GPL]
TEXTS_FROM_ELSEWHERE = {
    "PySide6_Essentials": [_LGPL, _GPL],
    "shiboken6": [_LGPL, _GPL],
    "libgcc": _GCC,
    "libstdcxx": _GCC,
    "libfreetype6": [_DEBIAN / "doc/libfreetype6/copyright"],
    "NSIS": [_DEBIAN / "doc/nsis-common/copyright"],
}
"""For those that come without theirs."""
INTRODUCTION = """\
nnviz comes with the works below. Each has a folder here with its license, and an address
that leads to its source. Parts that nnviz does not use are left out; nothing else was changed.

Qt and PySide6 are used under the LGPL, version 3. They are separate libraries in the folder
"runtime", where you may replace them. Qt lists the code of others that it contains at
https://doc.qt.io/qt-6/licenses-used-in-qt.html

"""


class Work(NamedTuple):
    name: str
    version: str
    address: str
    texts: list[Path]


def of_conda(records: list[dict[str, Any]], files: set[str]) -> Iterator[Work]:
    """The packages that any of these files, by name, comes from."""
    for record in records:
        if files & {Path(file).name for file in record["files"]}:
            texts = Path(record["extracted_package_dir"], "info/licenses").rglob("*")
            address = f"https://anaconda.org/conda-forge/{record['name']}"
            yield Work(record["name"], record["version"], address, [*filter(Path.is_file, texts)])


def of_wheels(site: Path) -> Iterator[Work]:
    for each in distributions(path=[str(site)]):
        named = [site / file for file in each.files or ()]
        texts = [f for f in named if re.match("(?i)licen[cs]e|copying|notice|credits", f.name)]
        texts += [f for f in named if "licenses" in f.relative_to(site).parts and f not in texts]
        if not texts and each.metadata.get("License") == "MIT":
            terms = _terms(ROOT / "LICENSE", "Permission is hereby granted")
            texts = [site / f"{each.name}.license.txt"]
            texts[0].write_text(f"Copyright {each.metadata['Author']}\n\n{terms}", "utf-8")
        is_own = each.name == "nnviz-desktop"
        address = "" if is_own else f"https://pypi.org/project/{each.name}/{each.version}/"
        yield Work(each.name, each.version, address, [*filter(Path.is_file, texts)])
    for font in sorted(site.glob("zia*/fonts/*.ttf")):
        names, text = ziafont.Font(font).info.names, font.with_suffix(".license.txt")
        terms = names.license
        if "Open Font License" in terms:
            terms = _terms(ROOT / "resources/fonts/LICENSE.txt", "This Font Software is licensed")
        text.write_text(f"{names.copyright}\n\n{terms}\n", "utf-8")
        yield Work(font.stem, "", names.LicenseURL, [text])


def _terms(file: Path, beginning: str) -> str:
    """A license's text, without the holder whom this copy of it names."""
    text = file.read_text("utf-8")
    return text[text.index(beginning) :]


def write(folder: Path, works: list[Work]) -> None:
    lines = []
    for name, version, address, texts in sorted(works, key=lambda work: work.name.lower()):
        texts = [*texts, *TEXTS_FROM_ELSEWHERE.get(name, [])]
        if not (texts and all(map(Path.is_file, texts))):
            sys.exit(f"package: No license of {name} was found. Name it in packaging/licenses.py.")
        (folder / name).mkdir(parents=True)
        for number, text in enumerate(texts, 1):
            shutil.copyfile(text, folder / name / f"{number}-{text.name.removesuffix('.txt')}.txt")
        lines.append(f"{name:<23} {version:<17} {address}".rstrip() + "\n")
    (folder / "README.txt").write_text(INTRODUCTION + "".join(lines), "utf-8")
