import os
import tempfile

# Recent files and autosaves must not reach the real user's folders.
HOME = tempfile.TemporaryDirectory(prefix="nnviz-tests-")
os.environ.update({f"XDG_{kind}_HOME": HOME.name for kind in ("CONFIG", "STATE")})
os.environ["OPENBLAS_NUM_THREADS"] = "1"  # The tests themselves fill the cores.
