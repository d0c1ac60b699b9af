"""The window's actions, with their shortcuts and the menus that list them."""

from functools import partial

from PySide6.QtCore import QMimeData, Qt
from PySide6.QtGui import QActionGroup, QKeySequence
from PySide6.QtWidgets import QApplication, QMainWindow, QMenu

from nnviz.assets import asset
from nnviz.course.lessons import WEEKS, lesson
from nnviz.data.builtin.downloads import DOWNLOADS
from nnviz.document import edits
from nnviz.document.examples import EXAMPLES
from nnviz.explain.formulas.notation import Notation, SeparateNotation
from nnviz.exports.formats import FORMATS, Style
from nnviz.gui.canvas.canvas import Canvas
from nnviz.gui.dialogs import about
from nnviz.gui.files.exports import Exports
from nnviz.gui.files.own_data import OwnData, predict
from nnviz.gui.files.picture_input import PictureInput, holds_picture
from nnviz.gui.files.projects import Files, recent_files
from nnviz.gui.files.recording import Recorder
from nnviz.gui.files.teaching import Teaching
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import MenuKeys, add_action, add_choice

ZOOM_STEP = 1.25
Standard = QKeySequence.StandardKey


class Commands:
    def __init__(
        self,
        window: QMainWindow,
        desk: Desk,
        canvas: Canvas,
        files: Files,
        exports: Exports,
        teaching: Teaching,
    ) -> None:
        self._window, self._desk, self._workspace = window, desk, desk.workspace
        self._canvas, self._files, self._exports = canvas, files, exports
        self.recorder = Recorder(window, desk, files, exports)
        bar = window.menuBar()
        self._fill_file(bar.addMenu("&File"))
        self._fill_edit(edit := bar.addMenu("&Edit"))
        self.own_data = bar.addMenu("&Data")
        self._fill_data(self.own_data)
        self._fill_view(bar.addMenu("&View"))
        self._fill_train(train := bar.addMenu("&Train"))
        self._fill_lessons(bar.addMenu("&Lessons"), teaching)
        self._fill_help(bar.addMenu("&Help"))
        menus = (menu.menuAction() for menu in (edit, self.own_data, train, self.export))
        self._of_the_project = (*menus, self.save, self.save_as)
        keys = MenuKeys(bar)
        for menu in (bar, *bar.findChildren(QMenu)):  # A menu hands the bar the keys it lacks.
            menu.installEventFilter(keys)
        desk.changed.connect(self._refresh)
        self._refresh()

    def _fill_file(self, menu: QMenu) -> None:
        window, files = self._window, self._files
        add_action(menu, "&New blank project", partial(files.open_example, "empty"), "Ctrl+N")
        self.open = add_action(menu, "&Open…", files.ask_open, "Ctrl+O")
        self.recent = menu.addMenu("Open &recent")
        self.recent.aboutToShow.connect(self._list_recent)
        self.examples = menu.addMenu("Open an &example")
        for name, example in EXAMPLES.items():
            action = add_action(self.examples, example.title, partial(files.open_example, name))
            action.setToolTip(example.about)
        menu.addSeparator()
        self.save = add_action(menu, "&Save", files.save, "Ctrl+S")
        self.save_as = add_action(menu, "Save &as…", files.ask_save, "Ctrl+Shift+S")
        self.export = menu.addMenu("E&xport")
        self._fill_export(self.export)
        menu.addSeparator()
        add_action(menu, "&Quit", window.close, "Ctrl+Q", Standard.Close)

    def _fill_export(self, menu: QMenu) -> None:
        exports, recorder = self._exports, self.recorder
        for name, kind in FORMATS.items():
            add_action(menu, f"{kind.label}…", partial(exports.ask_network, name))
        add_action(menu, "&Copy the equations as LaTeX", exports.copy_equations, "Ctrl+Shift+C")
        menu.addSeparator()
        parts = {"weights": "&weights", "labels": "&labels", "symbols": "s&ymbols on the edges"}
        for part, text in parts.items():
            action = menu.addAction(f"Diagrams with {text}")
            action.setCheckable(True)
            action.setChecked(getattr(Style, part))
            action.toggled.connect(lambda on, part=part: exports.restyle(**{part: on}))
        add_action(menu, "&Title of diagrams…", exports.ask_diagram_title)
        menu.addSeparator()
        add_action(menu, "Training &run as GIF…", recorder.ask_run)
        add_action(menu, "&Step-through as GIF…", recorder.ask_stages)

    def _fill_edit(self, menu: QMenu) -> None:
        workspace, canvas = self._workspace, self._canvas
        pictures = PictureInput(self._window, workspace)
        self.undo = add_action(menu, "Undo", workspace.undo, "Ctrl+Z")
        self.redo = add_action(menu, "Redo", workspace.redo, "Ctrl+Shift+Z", "Ctrl+Y")

        for group in canvas.edits.groups:
            menu.addSeparator()
            menu.addActions(group)

        def paste() -> None:
            data = QApplication.clipboard().mimeData() or QMimeData()
            pictures.take(data) if holds_picture(data) else canvas.edits.paste.trigger()

        add_action(menu, "Paste a picture or a matrix", paste, "Ctrl+V")

    def _fill_data(self, menu: QMenu) -> None:
        window, workspace = self._window, self._workspace
        own_data = OwnData(window, workspace, self._files)
        add_action(menu, "Open a &data file…", own_data.ask_table, "Ctrl+D")
        add_action(menu, "Open a &folder of pictures…", own_data.ask_folder)
        add_action(menu, "T&est on another file…", own_data.ask_test_data)
        add_action(menu, "Test on an&other folder…", own_data.ask_test_folder)
        add_action(menu, "Pa&int new data", own_data.paint)
        menu.addSeparator()
        for name, each in DOWNLOADS.items():
            text = f"Download {each.title} ({each.megabytes} MB)"
            add_action(menu, text, partial(own_data.download, name))
        menu.addSeparator()
        add_action(menu, "&Predict new cases…", partial(predict, window, workspace), "Ctrl+P")
        add_action(menu, "&Save the data as CSV…", own_data.ask_save_csv)

    def _fill_view(self, menu: QMenu) -> None:
        workspace, canvas = self._workspace, self._canvas
        for number, mode in enumerate(Mode, 1):
            add_action(menu, mode.value, partial(workspace.set_mode, mode), f"Ctrl+{number}")
        menu.addSeparator()
        add_action(menu, "Switch the &notation for biases", self._switch_notation, "Ctrl+T")
        add_action(menu, "Go to the &canvas", canvas.setFocus, "F6")
        menu.addSeparator()
        add_action(menu, "Zoom &in", partial(canvas.zoom_by, ZOOM_STEP), "Ctrl++", "Ctrl+=")
        add_action(menu, "Zoom &out", partial(canvas.zoom_by, 1 / ZOOM_STEP), "Ctrl+-")
        add_action(menu, "&Fit to the window", canvas.fit, "Ctrl+0")

        menu.addSeparator()
        self._fill_appearance(menu.addMenu("&Appearance"))
        self.present = add_action(menu, "&Present", self._present, "F5", "F11", Standard.FullScreen)
        self.present.setCheckable(True)

    def _fill_appearance(self, menu: QMenu) -> None:
        group = QActionGroup(menu)
        for name in theme.APPEARANCES:
            choose = partial(theme.choose, name)
            group.addAction(add_choice(menu, f"&{name}", choose, name == theme.appearance()))

    def _fill_train(self, menu: QMenu) -> None:
        workspace, stepper = self._workspace, self._desk.stepper
        self.play = add_action(menu, "Play", workspace.player.toggle, "Space")
        self.step = add_action(menu, "One &step", workspace.player.step, ".")
        self.reset = add_action(menu, "&Reset the weights", self._reset, "Ctrl+R")
        menu.addSeparator()
        add_action(menu, "&Faster", lambda: workspace.player.shift_speed(+1), "]")
        add_action(menu, "S&lower", lambda: workspace.player.shift_speed(-1), "[")
        menu.addSeparator()
        self._stepping = (
            add_action(menu, "&Next stage", stepper.forward, "Right", "Alt+Right", "PgDown"),
            add_action(menu, "Pre&vious stage", stepper.back, "Left", "Alt+Left", "PgUp"),
            add_action(menu, "Play the sta&ges", stepper.toggle_playing, "Shift+Space"),
            add_action(menu, "&Apply the update", stepper.apply, "Ctrl+Return", "Ctrl+Enter"),
        )

    def _fill_lessons(self, menu: QMenu, teaching: Teaching) -> None:
        tutor = self._desk.tutor
        add_action(menu, "&All lessons", tutor.show_list, "F1", Standard.HelpContents)
        each = menu.addMenu("&Go to a lesson")
        add_action(menu, "&Open a handout…", teaching.ask_open)
        menu.addSeparator()
        add_action(menu, "Add this project as a &task…", lambda: teaching.writing.add_task())
        add_action(menu, "E&dit an assignment…", lambda: teaching.writing.ask_edit())
        add_action(menu, "Make a &handout…", lambda: teaching.writing.ask_handout())
        add_action(menu, "&Mark submissions…", lambda: teaching.marking.ask_mark())
        add_action(menu, "Try the &example assignment", partial(teaching.open, asset("assignment")))

        def list_lessons() -> None:  # Reading them would slow every start.
            for number, (title, names) in enumerate(WEEKS.items(), 1):
                week = each.addMenu(f"Week {number}: {title}")
                for one in map(lesson, names):
                    add_action(week, one.title, partial(tutor.begin, one))

        menu.aboutToShow.connect(list_lessons, Qt.ConnectionType.SingleShotConnection)

    def _fill_help(self, menu: QMenu) -> None:
        add_action(menu, "&Manual", self._show_manual, "Shift+F1")
        add_action(menu, "&Glossary", partial(self._show_manual, "glossary"))
        add_action(menu, "&Keys and gestures", partial(about.show_keys, self._window), "Ctrl+/")
        add_action(menu, "&About nnviz", partial(about.show_about, self._window))

    def _show_manual(self, page: str = "") -> None:
        from nnviz.gui.dialogs.manual import window  # It would slow every start.

        window.show_manual(self._window, page or window.page_for(self._workspace))

    def _list_recent(self) -> None:
        self.recent.clear()
        for path in recent_files():
            add_action(self.recent, str(path).replace("&", "&&"), partial(self._files.open, path))
        self.recent.addSeparator()
        for name, start in self._files.unsaved():
            add_action(self.recent, name, start)
        if self.recent.isEmpty():
            self.recent.addAction("No projects yet").setEnabled(False)

    def _present(self) -> None:
        window, outlook = self._window, self._desk.outlook
        outlook.switch_presenting()
        state, full = window.windowState(), Qt.WindowState.WindowFullScreen
        window.setWindowState(state | full if outlook.is_presenting else state & ~full)
        hint = "Press Esc to stop presenting. To enlarge a panel, click its ··· button."
        self._workspace.note(hint if outlook.is_presenting else "")

    def _reset(self) -> None:
        self._workspace.player.pause()
        self._workspace.edit("Reset", edits.reset)

    def _switch_notation(self) -> None:
        separate = self._workspace.notation.separate
        self._workspace.set_notation(Notation if separate else SeparateNotation)

    def _refresh(self) -> None:
        for action in self._of_the_project:
            action.setEnabled(not self._desk.tutor.is_on_paper)
        for action in self._stepping:
            action.setEnabled(self._workspace.mode is Mode.STEPS)
        self.present.setChecked(self._desk.outlook.is_presenting)
        stack = self._workspace.undo_stack
        for action, verb, what in (
            (self.undo, "&Undo", stack.undo_label),
            (self.redo, "&Redo", stack.redo_label),
        ):
            action.setEnabled(what is not None)
            action.setText(f"{verb}: {what}" if what else verb)
        self.play.setText("&Pause" if self._workspace.player.is_running else "&Play")
