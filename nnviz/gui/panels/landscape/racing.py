"""A race of the optimizers: its button, its legend, and how far it has been played."""

from collections.abc import Callable
from html import escape

from PySide6.QtCore import QVariantAnimation

from nnviz.data.numerals import rate_text
from nnviz.document.project import Project
from nnviz.explain.analysis.landscape import Landscape, race_from_start, terrain
from nnviz.explain.analysis.race import Race
from nnviz.explain.numbers import loss_text
from nnviz.gui.panels.landscape.paths import racer_colors
from nnviz.gui.state.workspace import Workspace
from nnviz.gui.widgets.card import button
from nnviz.gui.widgets.prose import prose

MILLISECONDS = 4000


class Racing:
    def __init__(self, workspace: Workspace, changed: Callable[[], object]) -> None:
        self._workspace, self._changed = workspace, changed
        self._run: tuple[Project, Race] | None = None
        self._is_new = False
        self.button = button(
            "Race", self._toggle, "Run every optimizer from the same start", "link"
        )
        self.button.setCheckable(True)
        self.legend = prose("remark")
        self.motion = QVariantAnimation(
            self.button, startValue=0.0, endValue=1.0, duration=MILLISECONDS
        )

    @property
    def race(self) -> Race | None:
        """It lasts for as long as the weights and the landscape stay as they were."""
        if self._run:
            then, now = self._run[0], self._workspace.player.latest
            if (then.network, terrain(then)) == (now.network, terrain(now)):
                return self._run[1]
        self._run = None
        return None

    @property
    def share(self) -> float:
        is_playing = self.motion.state() == QVariantAnimation.State.Running
        return float(self.motion.currentValue()) if is_playing else 1

    def describe(self, landscape: Landscape | None) -> None:
        """Called with each landscape that is shown. The first one of a race starts it."""
        race = self.race
        self.button.setChecked(race is not None)
        self.legend.setVisible(bool(race and landscape and landscape.tracks))
        if not (race and landscape and landscape.tracks):
            return
        entries = (
            f"<span style='color: {color}'>●</span> "
            f"{escape(racer.label)}, γ {rate_text(racer.learning_rate)}: "
            f"<b>{'diverged' if racer.diverged else loss_text(track.last_loss)}</b>"
            for racer, track, color in zip(
                race.racers, landscape.tracks, racer_colors(), strict=True
            )
        )
        self.legend.setText(" ".join(f"<nobr>{entry}</nobr>&nbsp;&nbsp;" for entry in entries))
        if self._is_new:
            self._is_new = False
            self.motion.start()

    def _toggle(self) -> None:
        workspace, was_on = self._workspace, self.race is not None
        workspace.player.pause()
        project, self._run = workspace.player.latest, None
        self.button.setChecked(False)

        def done(race: Race) -> None:
            self._run, self._is_new = (project, race), True
            self._changed()

        if not was_on:
            workspace.wait_for("Racing", lambda job: race_from_start(project, job.report), done)
        self._changed()
