"""Holds the window to its word on every write: whole, or reported as failed or cancelled."""

from collections import Counter


class Ledger:
    """It goes by what the user is told and by what is on disk, and knows nothing of the queue."""

    def __init__(self, workspace, folder):
        self.outcomes, self.faults = Counter(), []
        self._open, self._on_disk = [], {path: path.read_bytes() for path in folder.glob("*.*")}
        workspace.noted.connect(self._hear)
        workspace.warned.connect(self._hear)

    def expect(self, path, is_whole):
        """`is_whole` is given the path once the window says that the file is saved."""
        self._open.append((path, is_whole))

    def close(self):
        """Returns all that went wrong."""
        self.faults += [f"Nothing was said of {path.name}." for path, _ in self._open]
        for path in self._on_disk:
            self._check_unchanged(path)
        return self.faults

    def _hear(self, text):
        for path, is_whole in self._open:
            if outcome := _outcome(text, path.name):
                self._open.remove((path, is_whole))
                self.outcomes[outcome] += 1
                if outcome == "failed":
                    self._check_unchanged(path)
                elif outcome == "cancelled":  # An earlier write of that file may be under way.
                    self._on_disk.setdefault(path, None)
                elif is_whole(path):
                    self._on_disk[path] = path.read_bytes()
                else:
                    self.faults.append(f"{path.name} is not what was asked for.")
                return

    def _check_unchanged(self, path):
        if (path.read_bytes() if path.exists() else None) != self._on_disk.get(path):
            self.faults.append(f"{path.name} was changed by a write that didn't succeed.")


def _outcome(text, name):
    signs = {
        "saved": [f"Saved {name}."],
        "cancelled": [f"Saving {name} was cancelled."],
        "failed": [f"Saving {name} failed.", f"{name} can't be saved"],
    }
    return next((each for each in signs if any(sign in text for sign in signs[each])), None)
