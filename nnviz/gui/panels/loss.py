"""The loss, the accuracy or the RMSE over the epochs, and the way back in time."""

from collections.abc import Collection
from functools import partial

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtWidgets import QSlider

from nnviz.data.dataset import Origin
from nnviz.document import edits
from nnviz.document.evaluation import Score, Scores
from nnviz.document.history import Mark
from nnviz.document.project import Project
from nnviz.document.timeline import timeline
from nnviz.explain.analysis import listings
from nnviz.explain.analysis.charts import (
    Chart,
    Series,
    earlier_series,
    figure_name,
    part_series,
    run_series,
    spans_decades,
)
from nnviz.explain.numbers import loss_text, number_text
from nnviz.explain.symbols.terms import Formula, words
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import KeptChoice, button, label, named
from nnviz.gui.widgets.chart_plot import ChartPlot
from nnviz.gui.widgets.layouts import holder, row
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.panel import Panel, Place, Side
from nnviz.gui.widgets.plot_items import Caption, Curve


class LossPlot(ChartPlot):
    def __init__(self) -> None:
        super().__init__()
        self._marks: tuple[Mark, ...] = ()
        self.marks = Curve(self.box, theme.colors.faint, 1, joined=False)
        self.now = Curve(self.box, theme.colors.positive, 2)

    def show_times(self, marks: tuple[Mark, ...], now: float | None) -> None:
        self._marks, (low, high) = marks, self.box.viewRange()[1]
        if self._shown.differs("times", marks, now, low, high):
            dashes = np.linspace(low, high, 40)
            epochs = np.array([mark.epoch for mark in marks])
            self.marks.show_points(epochs.repeat(len(dashes)), np.tile(dashes, len(marks)))
            self.now.show_points(*(([], []) if now is None else ([now, now], [low, high])))

    def note_at(self, pointer: QPointF) -> Formula:
        near = [m for m in self._marks if abs(self.to_widget(m.epoch, 0).x() - pointer.x()) < 6]
        return (words(f" · {near[-1].label}"),) if near else ()


class LossPanel(Panel):
    name = "Loss"
    places = (
        Place(Mode.TRAIN, Side.RIGHT, 9),
        Place(Mode.LANDSCAPE, Side.BELOW, room=600),
        Place(Mode.SPACE, Side.BELOW, room=500),
        Place(Mode.RESULTS, Side.LEFT, suits=lambda data: data.input.is_text),
    )

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        workspace = desk.workspace
        self.plot = LossPlot()
        self.figure = KeptChoice("What the curves show", None, self.refresh)
        self.figure.setProperty("role", "title")
        self.header.insertWidget(0, self.figure)
        self.title.hide()
        self.readout.hide()
        self.header.setSpacing(0)  # Three losses need all the room.
        self.hint = self.plot.place(Caption(0, 0, 16, theme.colors.muted))
        self.remark.setToolTip("≈ marks an estimate, from a sample of the points")
        tip = "Drag to go back to an earlier epoch. Play continues from there."
        self.slider = named(QSlider(Qt.Orientation.Horizontal), "Rewind", tip)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        (policy := self.slider.sizePolicy()).setRetainSizeWhenHidden(True)
        self.slider.setSizePolicy(policy)
        self.slider.valueChanged.connect(self._slide)
        tip = "Show the test results. Do this only after you have chosen all settings."
        self.reveal = button("Reveal test", self._reveal, tip, "link")
        compare = partial(workspace.set_mode, Mode.EXPERIMENTS)
        self.compare = button("Compare…", compare, "Try other settings and seeds (Ctrl+8)", "link")
        self._wants_log: bool | None = None
        tip = "Use a logarithmic scale. It turns on when the loss has changed tenfold."
        self.log = button("Log", lambda: self._choose_scale(self.log.isChecked()), tip, "link")
        workspace.leaving.connect(self._forget_choices)
        self.log.setCheckable(True)
        self._caption = label("Rewind", "remark")
        self._caption.setBuddy(self.slider)
        controls = row(self._caption, self.slider, self.reveal, self.compare, self.log, spacing=6)
        self._controls = holder(controls)
        fix_size(self._controls, height=26)  # So that the plot stays put when they appear.
        self.body.add((self.plot, 1), self._controls)
        self.body.setContentsMargins(13, 7, 13, 1)
        self.plot.resized.connect(self.refresh_if_visible)
        for signal in (self.plot.pressed, self.plot.dragged):
            signal.connect(lambda at: workspace.rewind(self.plot.to_data(at)[0]))

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        """Beside both the pad and the reconstructions it has no room."""
        data = desk.workspace.project.data
        has_both = data.input.is_handwriting and data.target.reconstructs
        return not (has_both and desk.workspace.mode is Mode.SPACE)

    def refresh(self) -> None:
        workspace = self.workspace
        scores, latest = workspace.player.scores, workspace.player.latest
        self._controls.setHidden(self.desk.outlook.is_presenting)  # The curve can be dragged.
        measure = "Accuracy" if latest.data.has_accuracy else "RMSE"
        parts = {"parts": "Loss in parts"} if latest.architecture.sampling else {}
        figure = self.figure.among({**parts, "loss": "Loss", "quality": measure})
        quality, in_parts = figure == "quality", figure == "parts"
        if scores and in_parts:
            self.remark.setText(_parts_text(scores))
        else:
            self.remark.setText(_figures_text(scores, workspace.project, quality) if scores else "")
        is_good = scores and _is_beyond_luck(scores.train, latest)
        advice = (
            "This network is already trained" if is_good or latest.epoch else "Press Play to train"
        )
        waiting = "No data yet" if latest.data.is_stand_in else "Measuring…"
        if quality and latest.epoch:
            advice = "Train further to see this curve"
        self.hint.saying((words(advice if scores else waiting),))
        now = None if latest is workspace.project else workspace.project.epoch
        curves = latest.history, latest.settings, workspace.player.scored, scores, figure
        if self.shown.differs("curves", *curves, now, self._wants_log, self.plot.size()):
            self._draw(quality, in_parts)
            self.plot.show_times(latest.history.marks, now)
            moments = len(timeline(latest))
            self.slider.blockSignals(True)
            self.slider.setMaximum(moments - 1)
            for control in (self._caption, self.slider):
                control.setVisible(moments > 1)
            has_curve = moments > 1 or len(latest.history.points) > 1  # A file has no moments.
            self.log.setVisible(has_curve and not (quality and latest.data.has_accuracy))
            has_room = not latest.settings.hide_test  # Or "Reveal test" stands there.
            self.compare.setVisible(has_curve and has_room and latest.data.can_be_split)
            self.slider.setValue((moments if now is None else len(timeline(workspace.project))) - 1)
            self.slider.blockSignals(False)

    def listing(self) -> listings.Listing | None:
        return listings.of_epochs(self.workspace.player.latest)

    def _reveal(self) -> None:
        reveal = partial(edits.change_settings, hide_test=False)
        self.workspace.edit("Reveal the test figures", reveal, marked=False)

    def _forget_choices(self) -> None:
        self._wants_log, self.figure.value = None, None

    def _choose_scale(self, log: bool) -> None:
        self._wants_log = log
        self.refresh()

    def _draw(self, quality: bool, in_parts: bool) -> None:
        player, origins = self.workspace.player, self.workspace.project.shown_splits
        latest = player.latest
        at_rest = player.scores if player.scored is latest else None
        if in_parts:
            series = part_series(latest, at_rest)
            colors = [theme.colors.ink, theme.colors.negative]
        else:
            series, colors = _lines(latest, origins, at_rest, quality)
        if latest is not player.project:  # Names the upright line, where the heading's losses are.
            name = f"epoch {number_text(player.project.epoch, 4)}"
            series.append(Series((words(name),), np.zeros(0), np.zeros(0)))
            colors.append(theme.colors.positive)
        log = spans_decades(series) if self._wants_log is None else self._wants_log
        is_share = quality and latest.data.has_accuracy
        self.log.setChecked(log)
        name = figure_name(latest, quality)
        chart = Chart("epoch", name, series, log and not is_share, from_zero=not is_share)
        self.plot.show_chart(chart, colors)
        has_batches = not (quality or in_parts) and len(latest.history.batches) > 1
        self.hint.setVisible(len(series[0].x) < 2 and not has_batches)
        self.hint.setPos(self.plot.width() / 2 + 20, self.plot.height() / 2 - 8)
        self.reveal.setVisible(latest.settings.hide_test)

    def _slide(self, index: int) -> None:
        moments = timeline(self.workspace.player.latest)
        self.workspace.rewind(moments[min(index, len(moments) - 1)].epoch)


def _lines(
    latest: Project, origins: Collection[Origin], at_rest: Scores | None, quality: bool
) -> tuple[list[Series], list[str]]:
    """With their colors."""
    series = [run_series(latest, origin, at_rest, quality) for origin in origins]
    colors = [theme.colors.of_split(origin) for origin in origins]
    if len(batches := latest.history.batches[: 0 if quality else None]):
        # With all the points in a batch, and no dropout, this lies under the training loss.
        drops = latest.architecture.drops
        name = "each batch, with dropout" if drops else "each batch"
        legend = (words(name),) if latest.settings.batch_size or drops else ()
        series.append(Series(legend, batches[:, 0], batches[:, 1], faint=True))
        colors.append(theme.colors.faint)
    if earlier := earlier_series(latest, quality):
        series.append(earlier)
        colors.append(theme.colors.muted)
    return series, colors


def _is_beyond_luck(score: Score, project: Project) -> bool:
    """A trained example is at epoch 0 too. On text, guessing has a loss of ln(characters)."""
    data = project.data
    if data.input.is_text:
        return bool(score.loss < 0.7 * np.log(data.outputs))
    return bool(data.input.image_shape and (score.accuracy or 0) > 0.97)


def _parts_text(scores: Scores) -> str:
    if (divergence := scores.train.divergence) is None:
        return ""
    parts = (number_text(part, 3) for part in (scores.train.loss - divergence, divergence))
    return f"train {'≈ ' if scores.sampled else ''}{' + '.join(parts)}"


def _figures_text(scores: Scores, project: Project, quality: bool) -> str:
    def text(score: Score) -> str:
        if not quality:  # Three losses only fit with fewer digits.
            is_tight = len(project.shown_splits) > 2 and 0.1 <= score.loss < 1000
            return f"{score.loss:.2f}" if is_tight else loss_text(score.loss)
        return f"{score.quality:.1%}" if project.data.has_accuracy else number_text(score.quality)

    texts = {origin: text(scores.of(origin)) for origin in project.shown_splits}
    if project.data.is_typed:
        return texts["train"]
    about = "≈ " if scores.sampled else ""
    if len(texts) < 3:
        return " · ".join(f"{origin} {about}{each}" for origin, each in texts.items())
    both = f"{about}train {texts['train']} · val. {texts['validation']}"
    return both if quality else f"{both} · test {texts['test']}"  # A longer title leaves no room.
