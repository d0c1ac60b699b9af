"""The table of an experiment: a row for each combination of settings, which unfolds to its runs."""

from collections.abc import Sequence
from math import inf
from typing import Any

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QColor, QFontMetrics, QIcon, QPixmap, QResizeEvent
from PySide6.QtWidgets import QTreeWidget, QTreeWidgetItem

from nnviz.data.numerals import is_numeral, read_number
from nnviz.data.tables.writing import csv_bytes
from nnviz.document.experiments.results import Experiment, Group, Run
from nnviz.document.experiments.variables import label_of, text_of
from nnviz.document.project import Project
from nnviz.explain.analysis import comparisons, summary
from nnviz.explain.analysis.listings import Listing
from nnviz.exports.latex_table import tabular
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.lab import is_open
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import Choice, button, label, named
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.panel import Panel, Place, Side

EMPTY = "Choose a setting to vary, and press Run."
COLUMN_GAP = 30


class Row(QTreeWidgetItem):
    """Of a group, or of one run as a group by itself."""

    group: Group[Project] | None = None
    look: object = None
    runs: Sequence["Row"] = ()
    _keys: Sequence[Any] = ()

    def show_group(self, group: Group[Project], experiment: Experiment[Project]) -> None:
        self.group, figures = group, summary.figures_of(experiment)
        texts = summary.row_of(group, figures)
        count = len(group.settings)
        if self.parent():
            (run,) = group.runs
            texts[: count + 1] = *[""] * count, comparisons.run_name(run, experiment)
            texts[count + 1] = texts[count + 1] or run.status
        for column, text in enumerate(texts):
            if text != self.text(column):
                self.setText(column, text)
        self._keys = [
            *map(_sort_key, map(text_of, group.settings.values())),
            (group.count("diverged"), group.runs[0].seed, group.runs[0].fold),
            *(group.spreads.get(name, [inf])[0] for name in figures),
        ]

    def __lt__(self, other: Any) -> bool:
        column = self.treeWidget().sortColumn()
        return bool(self._keys[column : column + 1] < other._keys[column : column + 1])


class RunsPanel(Panel):
    name = "Runs"
    places = (Place(Mode.EXPERIMENTS, Side.BELOW),)
    rest = 0.3

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        lab = self._lab = desk.lab
        self.rows: list[Row] = []
        self.choice = Choice("Which experiment is shown", lab.choose)
        self.csv = button("CSV", self._save_csv, "Save this table for a spreadsheet", "link")
        self.latex = button(
            "LaTeX", self._save_latex, "Save this table for a LaTeX document", "link"
        )
        self.delete = button("Delete", lab.delete, "Delete this experiment and its runs", "link")
        self.header.insertWidget(1, self.choice)
        self.header.add(self.csv, self.latex, self.delete)
        tip = "Mean ± standard deviation. Click a row to open its run on the canvas."
        self.table = named(QTreeWidget(), "The runs", tip)
        self.table.setUniformRowHeights(True)
        self.table.setIndentation(14)
        self.table.header().setStretchLastSection(False)
        self.table.setIconSize(QSize(10, 10))
        self.table.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.table.header().setResizeContentsPrecision(40)
        self.table.itemClicked.connect(self._open)
        self.table.itemExpanded.connect(self._fit_columns)
        self.table.itemActivated.connect(self._open)
        self.verdict = label("", "remark", shrinks=True)
        tip = "Score the best row on the test set. Do this once, after all your choices."
        self.test = button("Test the best", lab.test_best, tip, "small")
        self.body.add((self.table, 1), row((self.verdict, 1), self.test))

    def refresh(self) -> None:
        lab, project, experiment = self._lab, self.workspace.project, self._lab.experiment
        is_kept = experiment is not None and not lab.is_running
        presents, room = self.desk.outlook.is_presenting, self.width() / self.factor
        state = project.experiments, is_kept and experiment, lab.tested
        if self.shown.differs("controls", state, presents, room):
            self.choice.setVisible(is_kept)
            for control in (self.csv, self.latex, self.delete):
                control.setVisible(is_kept and not presents)
            self.test.setVisible(
                bool(is_kept and experiment and experiment.best and not lab.tested)
            )
            if is_kept:
                titles = enumerate(map(summary.title_of, project.experiments), 1)
                most, cut = int(room) - (130 if presents else 280), Qt.TextElideMode.ElideRight
                metrics = QFontMetrics(theme.font(theme.TYPE))
                names = (metrics.elidedText(f"{i}. {title}", cut, most) for i, title in titles)
                self.choice.offer(zip(project.experiments, names, strict=True), experiment)
        self.verdict.setText("" if lab.is_running else self._verdict(experiment))
        if self.shown.differs("rows", experiment):
            self._fill(experiment)
        if self.shown.differs("open", experiment, project.checkpoint):
            self._mark_open_run(project)

    def listing(self) -> Listing | None:
        """Unlike the table itself, with a row for each run."""
        return summary.of_runs(self._lab.experiment) if self._lab.experiment else None

    def _verdict(self, experiment: Experiment[Project] | None) -> str:
        if experiment is None:
            return EMPTY
        if experiment.best and not (experiment.names or self._lab.tested):
            return ""
        return summary.outcome(experiment, self._lab.tested)

    def _fill(self, experiment: Experiment[Project] | None) -> None:
        groups, table = experiment.groups if experiment else (), self.table
        table.setSortingEnabled(False)
        sizes = [(group.settings, len(group.runs)) for group in groups]
        if self.shown.differs("layout", sizes, experiment and summary.data_of(experiment)):
            self._lay_out(experiment)
        if experiment is None:
            return
        colors = dict(zip(comparisons.charted(experiment), theme.colors.series, strict=False))
        for group, own in zip(groups, self.rows, strict=True):
            if own.group is not group:
                own.show_group(group, experiment)
                for run, child in zip(group.runs, own.runs, strict=True):
                    if child.group is None or _first(child) is not run:
                        child.show_group(Group((run,)), experiment)
            color = colors.get(group) if len(groups) > 1 else None
            if own.look != (look := (color, group is experiment.best)):
                own.look = look
                own.setIcon(0, _swatch(color) if color else QIcon())
                font = table.font()
                font.setBold(look[1])
                for column in range(table.columnCount()):
                    own.setFont(column, font)
        table.setSortingEnabled(True)
        self._fit_columns()

    def _fit_columns(self) -> None:
        """The gaps shrink before the last column leaves the view."""
        table, metrics = self.table, self.table.header().fontMetrics()
        titles = [table.headerItem().text(i) for i in range(table.columnCount())]
        widths = [
            max(table.sizeHintForColumn(i), metrics.size(0, title).width() + 12)
            for i, title in enumerate(titles)
        ]
        spare = table.viewport().width() - sum(widths)
        gap = min(max(spare // len(widths), 0), COLUMN_GAP)
        for column, width in enumerate(widths):
            table.header().resizeSection(column, width + gap)
            # A hall can't scroll to the validation figures, which matter more.
            gives_way = spare < 0 and self.desk.outlook.is_presenting
            table.setColumnHidden(
                column, gives_way and titles[column] in ("Runs", "Training\nloss")
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        self.refresh_if_visible()
        self._fit_columns()

    def _lay_out(self, experiment: Experiment[Project] | None) -> None:
        table, groups = self.table, experiment.groups if experiment else ()
        table.clear()
        table.setHeaderHidden(experiment is None)
        self.rows = [Row(table) for _ in groups]
        for own, group in zip(self.rows, groups, strict=True):
            own.runs = [Row(own) for _ in group.runs]
        if experiment:
            titles = (summary.TITLES[name] for name in summary.figures_of(experiment))
            table.setColumnCount(len(experiment.names) + 4)
            names = [*map(label_of, experiment.names), "Runs", *titles]
            table.setHeaderLabels([name.replace(" ", "\n", 1) for name in names])
            table.header().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
            self.rows[0].setExpanded(len(groups) == 1)

    def _mark_open_run(self, project: Project) -> None:
        self.table.clearSelection()
        for own in self.rows:
            for child in own.runs:
                if is_open(_first(child), project):
                    (child if own.isExpanded() else own).setSelected(True)

    def _open(self, item: Any) -> None:
        self._lab.open(_first(item))

    def _save_csv(self) -> None:
        if experiment := self._lab.experiment:
            self.wants_saved.emit("table", ".csv", csv_bytes(*summary.of_groups(experiment)))

    def _save_latex(self) -> None:
        if experiment := self._lab.experiment:
            self.wants_saved.emit("table", ".tex", tabular(experiment).encode())


def _swatch(color: str) -> QIcon:
    """Qt would tint it in a selected row."""
    square = QPixmap(10, 10)
    square.fill(QColor(color))
    icon = QIcon(square)
    icon.addPixmap(square, QIcon.Mode.Selected)
    return icon


def _first(item: Row) -> Run[Project]:
    assert item.group
    return item.group.runs[0]


def _sort_key(text: str) -> tuple[float, str]:
    return (read_number(text, "A value") if is_numeral(text) else inf), text
