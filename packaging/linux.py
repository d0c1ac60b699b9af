"""One folder that runs from anywhere, and needs only glibc and a display."""

import os
import shutil
from pathlib import Path

import licenses
import runtime
from tools import ARCHIVE, FILES, PYTHON, ROOT, VERSION, call, environment, need

FOR_QT = (
    *("dbus", "fontconfig", "libegl", "libgl", "libglib", "libxkbcommon", "wayland", "zstd"),
    *("xcb-util-cursor", "xcb-util-keysyms", "xcb-util-wm", "xorg-libx11"),
)
FOR_LICENSES = {"icu": "libicuuc.so", "libaec": "libaec.so"}
"""Qt and h5py bring their own copies of these, but not the licenses."""
RELOCATION = "--relocate-prefix=/usr"
"""OpenSSL trusts the certificates and settings under its prefix, so only root may write there."""
PLATFORMS = ["manylinux2014_x86_64", *(f"manylinux_2_{n}_x86_64" for n in range(17, 35))]


def build(work: Path) -> Path:
    need({"objdump": "binutils", "xz": "xz-utils"})
    source, top = work / "python", work / f"nnviz-{VERSION}"
    packages = f"python={PYTHON}", "pip", *FOR_QT, *FOR_LICENSES
    records = environment(source, "linux-64", RELOCATION, *packages)
    shutil.copytree(FILES / "linux", top)
    shutil.copy(ROOT / "resources/icons/nnviz.svg", top)
    lib, python = top / "runtime/lib", top / "runtime/bin/python"
    site, qt = lib / "site-packages", lib / "site-packages/PySide6/Qt/lib"
    runtime.copy_standard(source / f"lib/python{PYTHON}", lib / f"python{PYTHON}")
    python.parent.mkdir()
    shutil.copy(source / "bin/python", python)
    paths = f"python{PYTHON}", f"python{PYTHON}/lib-dynload", "site-packages"
    python.with_name("python._pth").write_text("".join(f"../lib/{path}\n" for path in paths))
    runtime.install(source / "bin/python", site, PLATFORMS)

    own, offered = set(qt.iterdir()), set(source.glob("lib/*.so*"))
    used = runtime.needed([python, *lib.rglob("*.so")], own | offered)
    for library in own - used:
        library.unlink()
    for library in used - own:
        shutil.copy(library, lib)
        (qt / library.name).symlink_to(os.path.relpath(lib / library.name, qt))  # Qt looks here.
    call("strip", python, *lib.glob("*.so*"), *lib.glob("python*/lib-dynload/*.so"))

    names = {*FOR_LICENSES.values(), f"python{PYTHON}", *(library.name for library in used - own)}
    licenses.write(
        top / "licenses", [*licenses.of_conda(records, names), *licenses.of_wheels(site)]
    )
    runtime.compile_all(source / "bin/python", lib)
    call("tar", "--owner=0", "--group=0", "-I", "xz -T0", "-cf", ARCHIVE, "-C", work, top.name)
    return ARCHIVE
