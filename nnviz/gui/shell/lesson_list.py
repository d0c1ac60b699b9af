"""The built-in lessons by weeks, of which one is unfolded."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QPushButton, QWidget

from nnviz.course.lessons import NAMES, WEEKS, lesson
from nnviz.gui.state.tutor import Tutor
from nnviz.gui.widgets.card import button, label
from nnviz.gui.widgets.layouts import column, holder, row
from nnviz.gui.widgets.prose import prose

INTRO = "A first course, week by week. Each lesson takes a few minutes."


class LessonList(QWidget):
    def __init__(self, tutor: Tutor, open_handout: Callable[[], object]) -> None:
        super().__init__()
        self._tutor = tutor
        self.entries = {
            name: button("", partial(self._begin, name), "Start this lesson", "lesson")
            for name in NAMES
        }
        self.weeks: dict[str, QPushButton] = {}
        self._counts = {title: label("", "remark") for title in WEEKS}
        self._folds: dict[str, QWidget] = {}
        layout = column(prose("remark", INTRO), spacing=0, margins=(0, 2, 0, 0))
        layout.addSpacing(6)
        for number, (title, names) in enumerate(WEEKS.items(), 1):
            unfold = partial(self._unfold, title)
            week = self.weeks[title] = button(f"Week {number}: {title}", unfold, "", "week")
            week.setCheckable(True)
            self._counts[title].setAttribute(Qt.WidgetAttribute.WA_TransparentForMouseEvents)
            week.setLayout(row(None, self._counts[title], margins=(0, 0, 6, 0)))
            entries = column(*(self.entries[name] for name in names), spacing=2)
            self._folds[title] = holder(entries, (0, 2, 0, 4))
            layout.add(week, self._folds[title])
        self.handout = button("Open a handout…", open_handout, "One that your teacher made", "link")
        layout.add(None, self.handout)
        self.setLayout(layout)

    def show_progress(self, last: str) -> None:
        """Unfolds the week of the next unfinished lesson, looking on from the `last` one begun."""
        finished = self._tutor.finished
        for name, entry in self.entries.items():
            entry.setText(lesson(name).title + (" ✓" if name in finished else ""))
        for title, names in WEEKS.items():
            done = sum(name in finished for name in names)
            count = f"{done} of {len(names)}" if done else ""
            self._counts[title].setText("✓" if done == len(names) else count)
        waiting = (name for name in NAMES[NAMES.index(last) :] if name not in finished)
        due = next(waiting, last)
        self._unfold(next(title for title, names in WEEKS.items() if due in names))

    def _unfold(self, chosen: str) -> None:
        for title, week in self.weeks.items():
            week.setChecked(title == chosen)
            self._folds[title].setVisible(title == chosen)

    def _begin(self, name: str) -> None:
        self._tutor.begin(lesson(name))
