"""The marks of a class. A click on one opens that student's network."""

from collections.abc import Callable, Sequence
from statistics import mean

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QTableWidget, QTableWidgetItem, QWidget

from nnviz.course.marking.results import StudentMarks
from nnviz.errors import counted
from nnviz.gui.dialogs.frames import Dialog
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import button, label, named, paragraph
from nnviz.gui.widgets.layouts import column, row

FIRST_TASK = 2
"""The column, after the name and the total."""


class Marks(Dialog):
    def __init__(
        self,
        parent: QWidget,
        title: str,
        students: Sequence[StudentMarks],
        open_network: Callable[[StudentMarks, str], object],
        save: Callable[[QWidget], object],
    ) -> None:
        super().__init__(parent, f"Marks: {title}")
        self._students, self._open_network = students, open_network
        marks = students[0].tasks
        most = sum(mark.max_score for mark in marks)
        names = [f"{mark.name} ({mark.max_score:g})" for mark in marks]
        self.table = table = named(
            QTableWidget(len(students), FIRST_TASK + len(marks) + 1), "Marks"
        )
        table.setHorizontalHeaderLabels(["Student", f"Total ({most:g})", *names, "Remark"])
        table.setEditTriggers(QTableWidget.EditTrigger.NoEditTriggers)
        table.setSelectionMode(QTableWidget.SelectionMode.SingleSelection)
        table.verticalHeader().hide()
        for index, student in enumerate(students):
            self._fill(index, student)
        for index in range(table.columnCount() - 1):
            table.resizeColumnToContents(index)
        table.horizontalHeader().setStretchLastSection(True)
        table.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        table.setSortingEnabled(True)
        table.itemClicked.connect(self._open)
        table.itemActivated.connect(self._open)
        self.feedback = paragraph(4)
        self.feedback.setText("Click a mark to read its feedback, and to open the network.")
        average = f"{counted(len(students), 'student')}, mean {mean(s.score for s in students):.3g}"
        self.save = button("Save as CSV…", lambda: save(self), "With the feedback", "primary")
        foot = row(label(average, "remark"), None, self.save, button("Close", self.accept))
        self.setLayout(column((table, 1), self.feedback, foot))
        self.resize(640, min(200 + 30 * len(students), parent.height() // 2))
        corner = parent.mapToGlobal(parent.rect().bottomLeft())
        self.move(corner.x() + 10, corner.y() - self.height() - 40)  # The network stays in sight.
        self.show()
        self.activateWindow()

    def _fill(self, index: int, student: StudentMarks) -> None:
        scores = (mark.score for mark in student.tasks)
        values = student.submission.student, student.score, *scores, " ".join(student.remarks)
        for place, value in enumerate(values):
            item = QTableWidgetItem()
            item.setData(Qt.ItemDataRole.DisplayRole, value)
            item.setData(Qt.ItemDataRole.UserRole, index)
            if not isinstance(value, str):
                item.setTextAlignment(Qt.AlignmentFlag.AlignCenter)
            self.table.setItem(index, place, item)
            if 0 <= (task := place - FIRST_TASK) < len(student.tasks):
                is_full = student.tasks[task].score == student.tasks[task].max_score
                color = theme.colors.success if is_full else theme.colors.warning
                item.setBackground(theme.solid(color))

    def _open(self, item: QTableWidgetItem) -> None:
        student, task = (
            self._students[item.data(Qt.ItemDataRole.UserRole)],
            item.column() - FIRST_TASK,
        )
        marks = student.tasks[task : task + 1] if 0 <= task < len(student.tasks) else student.tasks
        said = (f"{mark.name}: {mark.feedback}" for mark in marks)
        self.feedback.setText(" ".join(filter(None, [" ".join(student.remarks), *said])))
        if mark := next((mark for mark in marks if mark.has_network), None):
            self._open_network(student, mark.name)
