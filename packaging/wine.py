"""A Windows of its own under Wine, with stand-ins for what Windows 10 has and Wine 8 lacks."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

from tools import call, environment, need

ICU = 78
_CONVERTERS = (
    "open close reset getName getStandardName getMaxCharSize compareNames countAvailable "
    "getAvailableName toUnicode fromUnicode toUCountPending fromUCountPending setToUCallBack "
    "setFromUCallBack getToUCallBack getFromUCallBack cbToUWriteUChars cbFromUWriteUChars"
)
_PROFILES = "GetColorProfileFromHandle CloseColorProfile WcsCreateIccProfile OpenColorProfileW"
STAND_INS = {
    "icuuc": {f"ucnv_{n}": f"icuuc{ICU}.ucnv_{n}_{ICU}" for n in _CONVERTERS.split()},
    "bcryptprimitives": {"ProcessPrng": "advapi32.SystemFunction036"},
    "mscms": dict.fromkeys(_PROFILES.split(), "nothing"),
}


class Wine:
    def __init__(self, work: Path, desktop: dict[str, str]) -> None:
        need({"wine": "wine", "x86_64-w64-mingw32-ld": "binutils-mingw-w64-x86-64"})
        self.drive = work / "wine/drive_c"
        # These would name certificates by Linux paths. Wine offers the same ones as Windows does.
        own = {k: v for k, v in desktop.items() if not re.fullmatch("SSL_CERT_.*|.*_CA_BUNDLE", k)}
        self.environment = own | {
            "WINEPREFIX": str(work / "wine"),
            "WINEDEBUG": "-all",
            "LANG": "C.UTF-8",
            "PYTHONSAFEPATH": "1",
            "HF_HUB_DISABLE_SYMLINKS": "1",  # Wine says that it has made one, but makes none.
            # Wine's WMI ends the process that asks it for the version. Python can do without it.
            "WINEDLLOVERRIDES": "mscoree,mshtml,wbemprox,winemenubuilder.exe,winedbg.exe=d",
        }
        self.drive.mkdir(parents=True, exist_ok=True)
        self.call("wineboot", "-i")
        self.call("winecfg", "-v", "win10")
        call("wineserver", "--wait", env=self.environment)
        self._add_stand_ins(work)

    def _add_stand_ins(self, work: Path) -> None:
        system = self.drive / "windows/system32"
        environment(work / "dlls", "win-64", f"icu={ICU}", "ucrt")
        for name in (f"icuuc{ICU}", f"icudt{ICU}", "ucrtbase"):
            (system / f"{name}.dll").unlink(missing_ok=True)
            shutil.copy(work / f"dlls/Library/bin/{name}.dll", system)
        code = b".globl nothing\nnothing: xor %eax, %eax\nret\n"
        call("x86_64-w64-mingw32-as", "-o", work / "nothing.o", input=code)
        for name, exports in STAND_INS.items():
            lines = "".join(f"{export} = {target}\n" for export, target in exports.items())
            (listing := work / f"{name}.def").write_text(f"LIBRARY {name}.dll\nEXPORTS\n{lines}")
            options = "--shared", "-e", 0, "-o", system / f"{name}.dll"
            call("x86_64-w64-mingw32-ld", *options, listing, work / "nothing.o")
        for program in ("python.exe", "pythonw.exe"):
            for name in ("ucrtbase", "mscms"):
                key = rf"HKCU\Software\Wine\AppDefaults\{program}\DllOverrides"
                self.call("reg", "add", key, "/v", name, "/d", "native", "/f")

    def start(self, *words: object, folder: str = "") -> subprocess.Popen[bytes]:
        """Its Python can't use a Linux file or terminal as a stream, so it gets a pipe."""
        return subprocess.Popen(
            ["wine", *map(str, words)],
            env=self.environment,
            cwd=self.drive / folder,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def call(self, *words: object) -> str:
        process = self.start(*words)
        output = process.communicate()[0].decode(errors="replace")
        if process.returncode:
            sys.exit(f"{output}package: {words[0]} failed with status {process.returncode}.")
        return output

    def registry(self) -> str:
        """The user's part, as Wine saves it once all of its programs have ended."""
        call("wineserver", "--wait", env=self.environment)
        return (self.drive.parent / "user.reg").read_text()

    def stop(self) -> None:
        subprocess.run(["wineserver", "--kill"], env=self.environment)
