"""The marks of a class, with a row for each student."""

from collections.abc import Sequence

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem

from nnviz.course.marking.results import StudentMarks
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import named

FIRST_TASK = 3
"""The column, after the name, the total and the notes."""
WIDEST = 170


class MarksTable(QTableWidget):
    """Students are known by their index in the class, however the rows are sorted."""

    def __init__(self, students: Sequence[StudentMarks]) -> None:
        tasks = [f"{mark.name} ({mark.max_score:g})" for mark in students[0].tasks]
        headings = ["Student", f"Total ({students[0].max_score:g})", "Notes", *tasks]
        super().__init__(len(students), len(headings))
        named(self, "Marks").setHorizontalHeaderLabels(headings)
        self.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        self.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self.verticalHeader().hide()
        self._cells = [[QTableWidgetItem() for _ in headings] for _ in students]
        for index, student in enumerate(students):
            self.fill(index, student)
            for place, cell in enumerate(self._cells[index]):
                cell.setData(Qt.ItemDataRole.UserRole, index)
                self.setItem(index, place, cell)
        for place in range(len(headings)):
            self.resizeColumnToContents(place)
            self.setColumnWidth(place, min(self.columnWidth(place), WIDEST))
        self.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.setCurrentCell(0, 0)

    @property
    def student(self) -> int:
        return int(self.currentItem().data(Qt.ItemDataRole.UserRole))

    def onward(self) -> list[int]:
        """All students, from the row below the current one and around to it."""
        order = sorted(range(self.rowCount()), key=lambda index: self._cells[index][0].row())
        below = self.currentRow() + 1
        return order[below:] + order[:below]

    def choose(self, student: int) -> None:
        self.setCurrentItem(self._cells[student][0])

    def step(self, rows: int) -> None:
        if 0 <= self.currentRow() + rows < self.rowCount():
            self.setCurrentCell(self.currentRow() + rows, self.currentColumn())

    def fill(self, index: int, student: StudentMarks) -> None:
        scores = (mark.score for mark in student.tasks)
        values = student.submission.student, student.score, _notes(student), *scores
        for cell, value in zip(self._cells[index], values, strict=True):
            cell.setData(Qt.ItemDataRole.DisplayRole, value)
            if not isinstance(value, str):
                cell.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
        colors = theme.colors
        for cell, mark in zip(self._cells[index][FIRST_TASK:], student.tasks, strict=True):
            color = colors.success if mark.score == mark.max_score else colors.warning
            cell.setBackground(theme.solid(colors.page if mark.unread else color))


def _notes(student: StudentMarks) -> str:
    notes = {"late": student.submission.late, "remark": student.remarks, "unread": student.unread}
    return ", ".join(word for word, applies in notes.items() if applies)
