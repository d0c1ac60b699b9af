"""Recording the window as a GIF: it replays the run, or goes through the stages of one update."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QMainWindow, QProgressBar, QProgressDialog, QScrollArea

from nnviz.document.timeline import timeline
from nnviz.gui.dialogs.picture_size import ask_size_and_title
from nnviz.gui.files.exports import Exports
from nnviz.gui.files.plot_files import Pose, image_of, natural_size
from nnviz.gui.files.projects import Files
from nnviz.gui.state.derived import Derived
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.stepper import TRAVEL_MILLISECONDS
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.panel import Panel

MOST_FRAMES, WIDEST = 72, 1200
LARGEST = 1920
MOMENT, TRAVEL, STAGE, END = 100, 130, 1300, 2000
"""How many milliseconds each kind of frame lasts."""

Scene = tuple[Callable[[], object], int]
"""What brings the window into one frame's state, and how long that frame lasts."""


class Recorder:
    def __init__(self, window: QMainWindow, desk: Desk, files: Files, exports: Exports) -> None:
        self._window, self._workspace, self._stepper = window, desk.workspace, desk.stepper
        self._files, self._exports = files, exports

    def ask_panel(self, panel: Panel) -> None:
        self.ask_stages(panel) if self._workspace.mode is Mode.STEPS else self.ask_run(panel)

    def ask_run(self, panel: Panel | None = None) -> None:
        workspace = self._workspace
        workspace.player.pause()
        epochs = [moment.epoch for moment in timeline(workspace.player.latest)]
        if len(epochs) < 2:
            workspace.refuse("There is no run to record yet. Press Play to train.")
            return
        chosen = np.unique(np.linspace(0, len(epochs) - 1, MOST_FRAMES).round().astype(int))
        scenes: list[Scene] = [(partial(workspace.rewind, epochs[i]), MOMENT) for i in chosen]
        self._record("training", scenes, partial(workspace.rewind, workspace.project.epoch), panel)

    def ask_stages(self, panel: Panel | None = None) -> None:
        stepper = self._stepper
        if self._workspace.mode is not Mode.STEPS:
            self._workspace.set_mode(Mode.STEPS)
        self._workspace.player.pause()
        if stepper.is_playing:
            stepper.toggle_playing()
        self._record("stages", list(self._stages()), partial(stepper.go_to, stepper.index), panel)

    def _stages(self) -> Iterator[Scene]:
        stepper, page = self._stepper, self._window.findChild(QScrollArea, "stage")
        assert page
        bar = page.verticalScrollBar()

        def show(index: int, share: float) -> None:
            bar.setValue(0)
            stepper.go_to(index)
            stepper.pulse.stop()
            stepper.pulse.setCurrentTime(round(share * TRAVEL_MILLISECONDS))

        count = max(MOST_FRAMES // len(stepper.stages), 1)
        for index, stage in enumerate(stepper.stages):
            for k in range(count - 1 if stage.travels else 0):
                yield partial(show, index, (k + 0.5) / count), TRAVEL
            yield partial(show, index, 1 - 0.5 / count), STAGE
        yield lambda: bar.setValue(bar.maximum()), END  # In a small window it may not all fit.

    def _record(
        self, name: str, scenes: list[Scene], restore: Callable[[], object], panel: Panel | None
    ) -> None:
        """Without a panel, the whole window."""
        from nnviz.exports.gif import Frame, gif  # Its library would slow every start.

        view, title = self._window.centralWidget() or self._window, "Animation as GIF"
        pose = Pose(view.size() * min(WIDEST / view.width(), 1))
        if panel:
            proposal = natural_size(panel), panel.accessibleName()
            if (chosen := ask_size_and_title(view, title, *proposal, LARGEST)) is None:
                return
            pose = Pose(*chosen).with_whole_names(panel)
        size = pose.size
        if (path := self._exports.ask_path(title, name, ".gif")) is None:
            return
        self._workspace.note("")
        frames: list[Frame] = []
        dialog = QProgressDialog("Recording…", "Cancel", 0, len(scenes), view)
        # Set through the dialog, a value would run the event loop from inside the timer's slot.
        dialog.setBar(bar := QProgressBar(maximum=len(scenes), textVisible=False))
        timer = QTimer(dialog, interval=15)
        derived = self._window.findChildren(Derived) if self._workspace.mode is Mode.STEPS else []

        def go_on() -> None:
            if self._workspace.player.is_busy or any(each.is_busy for each in derived):
                return  # The figures of this frame are still being worked out.
            image = image_of(panel, pose) if panel else view.grab().toImage()
            image = image.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)
            is_last = len(frames) == len(scenes) - 1
            lasts = END if is_last else scenes[len(frames)][1]
            frames.append(Frame((size.width(), size.height()), _rgb(image), lasts))
            if is_last:
                timer.stop()
                dialog.accept()
            else:
                scenes[len(frames)][0]()
                bar.setValue(len(frames))

        timer.timeout.connect(go_on)
        scenes[0][0]()
        timer.start()
        dialog.exec()
        timer.stop()
        dialog.deleteLater()
        restore()
        if len(frames) == len(scenes):
            self._files.export(path, lambda job: gif(frames, job.report))
        else:
            self._workspace.note(f"Saving {path.name} was cancelled.")


def _rgb(image: QImage) -> bytes:
    image = image.convertToFormat(QImage.Format.Format_RGBX8888)
    return np.frombuffer(image.constBits(), np.uint8).reshape(-1, 4)[:, :3].tobytes()
