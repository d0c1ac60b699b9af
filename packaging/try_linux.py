"""Runs the Linux package in a bare Debian root, as a plain user. Setting that up takes root."""

import json
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from package import package
from tools import ARCHIVE, VERSION, call, need
from trial import check, desktop, train_in_the_window
from uses import Installed, use_everything

import nnviz

NOBODY = 65534


def share_network(root: Path) -> list[str]:
    """Lets the root download as this computer does, and gives the variables for that."""
    for file in ("etc/hosts", "etc/resolv.conf", "etc/ssl/certs/ca-certificates.crt"):
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(Path("/", file), root / file)
    return [
        f"{name}={value}"
        for name, value in os.environ.items()
        if name.startswith("HF_HUB_") or name.lower().endswith("_proxy")
    ]


def try_in(root: Path) -> None:
    need({"debootstrap": "debootstrap"})
    call("debootstrap", "--variant=minbase", "bookworm", root)
    names = "python*", "libQt*", "libX11*", "libxcb*", "libGL*", "libfontconfig*"
    found = [file for name in names for file in root.glob(f"usr/[bl]i[nb]/**/{name}")]
    check("the root has no Python and no libraries of Qt or X", not found)
    root.chmod(0o755)
    (place := root / "opt/a földer").mkdir()
    call("tar", "-xf", ARCHIVE, "-C", place)
    check("the archive holds one folder", [p.name for p in place.iterdir()] == [f"nnviz-{VERSION}"])
    (home := root / "home/student").mkdir()
    nnviz.save(nnviz.load("circle"), home / "circle.nnviz")
    call("chown", "-R", NOBODY, home)

    with desktop() as environment:
        inside = ["chroot", f"--userspec={NOBODY}", root, "env", "-i", "-C", "/home/student"]
        inside += ["HOME=/home/student", "LANG=C.UTF-8", f"DISPLAY={environment['DISPLAY']}"]
        inside += share_network(root)
        call(*inside, f"/opt/{place.name}/nnviz-{VERSION}/add-to-menu")
        check("it is in the menu", (home / ".local/share/applications/nnviz.desktop").is_file())
        command = [*inside, ".local/bin/nnviz"]
        report = call(*command, "train", "--data", "mnist", "--epochs", 1, "--json")
        check("the command line trains", json.loads(report)["test_accuracy"] > 0.9)
        for kind in ("onnx", "png"):
            call(*command, "export", "digits-conv", "--format", kind, "--out", f"a.{kind}")
        check("it reads its own ONNX model", call(*command, "describe", "a.onnx"))
        with subprocess.Popen([*command, "--from-desktop", "circle.nnviz"]) as window:
            try:
                train_in_the_window(environment, home / "circle.nnviz", "linux.png")
                check("it ends well", window.wait(30) == 0)
            finally:
                window.kill()
        use_everything(Installed("linux", command, environment, home))


if __name__ == "__main__":
    if not ARCHIVE.exists():
        package("linux")
    with tempfile.TemporaryDirectory(prefix="nnviz-") as folder:
        try_in(Path(folder))
