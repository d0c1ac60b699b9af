"""Someone who clicks, drags, types, saves and opens at random."""

import zipfile
from math import ceil, prod

from PySide6.QtCore import QPointF
from PySide6.QtWidgets import QApplication, QLineEdit

import nnviz
from nnviz.assets import asset
from nnviz.course.lessons import lessons
from nnviz.course.reading import read_assignment
from nnviz.document import storage
from nnviz.document.examples import EXAMPLES
from nnviz.document.experiments.design import Design
from nnviz.document.layer_text import read_layers
from nnviz.exports.formats import FORMATS, Style
from nnviz.gui.dialogs.layer_settings import LayerSettings
from nnviz.gui.dialogs.marks import Marks
from nnviz.gui.widgets.card import Choice
from nnviz.gui.widgets.plots import Surface
from tests.gui.ledger import Ledger
from tests.small_pictures import fresh_with

KEYS = (
    "Space Space . ] [ Ctrl+R Ctrl+Z Ctrl+Z Ctrl+Y Ctrl+T Ctrl+1 Ctrl+5 Ctrl+6 Ctrl+7 Left Right "
    "Up Down + - Del L S Return Ctrl+Left Ctrl+Right Ctrl+C Ctrl+V PgDown PgDown PgUp Ctrl+= "
    "Ctrl+0 Ctrl+2 Ctrl+3 Ctrl+4 Ctrl+8 Esc C X V D B M T H W O U K N"
)
PICTURES = (
    ("conv:3:3:relu,maxpool:2,conv:4:2:tanh,dropout:0.2,5:relu", (12, 12)),
    ("conv:2:3:identity:padding=1,batchnorm:relu,avgpool:2", (6, 9, 3)),
    ("none", (4, 4)),
)
LANGUAGE_MODELS = (
    "embed:2",
    "embed:4,context:3,8:tanh",
    "embed:4,rnn:6",
    "embed:8,position,transformer:2,layernorm",
)


class RandomUse:
    def __init__(self, user, chance, folder):
        self._user, self._window, self._chance, self._folder = user, user.window, chance, folder
        self.ledger = Ledger(user.workspace, folder)

    def act(self, haste=1):
        """Do one thing, and return its name. `haste` makes writing and opening more frequent."""
        weights = self._weights()
        for each in (
            self.save,
            self.export,
            self.cancel,
            self.reopen,
            self.open_example,
            self.sweep,
        ):
            weights[each] *= haste
        (action,) = self._chance.choices(list(weights), list(weights.values()))
        return self._do(action)

    def do_everything(self):
        """Each kind of action once, and the frequent ones more often, in a random order."""
        actions = [each for each, weight in self._weights().items() for _ in range(ceil(weight))]
        self._chance.shuffle(actions)
        for action in actions:
            self._do(action)

    def _weights(self):
        return {
            self.press: 24, self.drop: 8, self.point: 4, self.drag: 6, self.choose: 3,
            self.rewind: 2, self.save: 1, self.reopen: 0.5, self.open_example: 1,
            self.compare: 0.5, self.enlarge: 0.3, self.begin_lesson: 0.3, self.paint_data: 0.2,
            self.open_pictures: 1.5, self.open_text: 1.5, self.set_layer: 4, self.click_tile: 3,
            self.sweep: 0.5, self.import_model: 0.6, self.import_table: 0.5, self.work_on_task: 2,
            self.open_assignment: 0.4, self.mark: 0.2, self.export: 1, self.cancel: 0.4,
        }  # fmt: skip

    def _do(self, action):
        action()
        if popup := QApplication.activePopupWidget():
            popup.close()
            self._window.activateWindow()
        self._user.qtbot.wait(self._chance.choice([2, 2, 2, 30]))
        canvas = self._user.canvas
        if canvas.isVisible():
            shown = [prod(column.shape or [column.width]) for column in canvas.diagram.columns]
            shapes = self._user.project.architecture.output_shapes
            if self._user.project.data.input.is_text:  # A column has the width of one position.
                assert [c.width for c in canvas.diagram.columns[1:]] == [s[-1] for s in shapes[1:]]
            else:
                assert shown == list(self._user.widths)
        return action.__name__

    def press(self):
        self._window.canvas.setFocus()
        self._user.press(self._chance.choice(KEYS.split()))
        if isinstance(QApplication.focusWidget(), QLineEdit):
            self._user.type(self._chance.choice(["1", "3", "40", "-0,5", "1e29", "x"]))

    def drop(self):
        user, chance = self._user, self._chance
        if user.canvas.isVisible():
            column = user.column(chance.randrange(len(user.widths)))
            tile = self._tile()
            b = chance.randrange(1, len(user.widths))
            user.drop(tile.piece, user.gap(b) if tile.piece.kind == "layer" else column)

    def click_tile(self):
        self._tile().click()
        self._user.wait_for_loading()

    def set_layer(self):
        user, chance = self._user, self._chance
        if user.canvas.isVisible():
            user.click(user.head(chance.randrange(len(user.widths)), down=chance.random()))
        if isinstance(popup := QApplication.activePopupWidget(), LayerSettings):
            for box in chance.choices([*popup.numbers.values(), None], k=3):
                if box is None:
                    choice = popup.activation if popup.activation.isVisible() else popup.kind
                    user.choose(choice, choice.itemText(chance.randrange(choice.count())))
                elif chance.random() < 0.7:
                    chance.choice([box.fewer, box.more]).click()
                else:
                    user.type(chance.choice(["0", "1", "4", "0,9", "30", "x"]), box)

    def open_pictures(self):
        project = fresh_with(*self._chance.choice(PICTURES))
        self._user.workspace.open("Open", project)

    def open_text(self):
        data = nnviz.load_data("sort", size=100)
        project = nnviz.Project.create(data, read_layers(self._chance.choice(LANGUAGE_MODELS)))
        self._user.workspace.open("Open", project)

    def point(self):
        self._user.point(self._place_on(surface := self._surface()), surface)

    def drag(self):
        surface = self._surface()
        places = [self._place_on(surface) for _ in range(self._chance.randint(1, 2))]
        self._user.stroke(places, surface)

    def choose(self):
        lists = [each for each in self._window.findChildren(Choice) if each.isVisible()]
        if lists := [each for each in lists if each.count()]:  # A worksheet has none.
            choice = self._chance.choice(lists)
            self._user.choose(choice, choice.itemText(self._chance.randrange(choice.count())))

    def rewind(self):
        self._user.workspace.rewind(
            self._chance.random() * self._user.workspace.player.latest.epoch
        )

    def save(self):
        self._window.files.save_to(path := self._folder / f"{self._chance.randrange(4)}.nnviz")
        project = self._user.project
        self.ledger.expect(path, lambda path: storage.packed(project) == path.read_bytes())

    def export(self):
        chance = self._chance
        path = self._folder / chance.choice(["a.gif", "b.gif", "c.gif", "missing/d.gif"])
        contents, seconds = chance.randbytes(10**5), chance.choice([0, 0.05, 0.5])
        self._window.files.export(path, lambda job: job.rest(seconds) or contents)
        self.ledger.expect(path, lambda path: path.read_bytes() == contents)

    def cancel(self):
        notices = self._user.notices
        self._chance.choice([notices.writing, notices.writing, notices.loading]).dismiss.click()
        notices.warning.dismiss.click()

    def reopen(self):
        self._window.take(self._folder / f"{self._chance.randrange(4)}.nnviz")

    def open_example(self):
        self._window.files.open_example(
            self._chance.choice([n for n in EXAMPLES if n != "resnet18"])
        )

    def compare(self):
        loss = self._window.panels["Loss"]
        panels, lab = self._window.panels, self._window.desk.lab
        lab.set_design(Design({"width": ["1", "3"]}, 1, self._chance.choice([None, 2]), 1))
        others = [panels["Runs"].test, panels["Space"].play, panels["Loss landscape"].racing.button]
        self._chance.choice([loss.compare, loss.log, panels["Experiment"].go, *others]).click()

    def enlarge(self):
        shown = [name for name, panel in self._window.panels.items() if panel.isVisible()]
        self._user.window.desk.outlook.enlarge(self._chance.choice(shown))

    def begin_lesson(self):
        self._window.desk.tutor.begin(self._chance.choice(lessons()))

    def sweep(self):
        name, values = self._chance.choice(
            [("learning_rate", ["0.01", "30"]), ("activation", ["relu", "sine"])]
        )
        lab = self._window.desk.lab
        lab.set_design(Design({name: values}, 2, None, 1))
        lab.run()
        self._user.qtbot.wait(self._chance.choice([5, 300]))

    def import_model(self):
        project = self._chance.choice([fresh_with(*PICTURES[0]), nnviz.load("penguins")])
        model = self._folder / "models" / "model.onnx"
        model.parent.mkdir(exist_ok=True)
        model.write_bytes(FORMATS["onnx"].make(project, Style()))
        self._window.take(model)
        self._user.wait_for_loading()

    def import_table(self):
        self._window.take(asset("data/penguins.csv"))
        preview = QApplication.activeModalWidget()
        if self._chance.random() < 0.7:
            self._user.wait_until(preview.go.isEnabled)
            preview.go.click()
            self._user.wait_until(lambda: not QApplication.activeModalWidget())
        else:
            preview.reject()
        self._window.activateWindow()

    def open_assignment(self):
        self._window.desk.tutor.begin(
            read_assignment(asset("assignment")), self._chance.choice("ab")
        )

    def work_on_task(self):
        panel, attempt = self._window.lesson, self._window.desk.tutor.attempt
        if attempt and attempt.assignment.points and self._chance.random() < 0.3:
            self._window.teaching.hand_in(path := self._folder / "handed in.zip")
            self.ledger.expect(path, lambda path: zipfile.ZipFile(path).testzip() is None)
        elif attempt and attempt.task.question and self._chance.random() < 0.5:
            self._window.desk.tutor.answer(1, self._chance.choice(["0", "1", "-0,5", "x", ""]))
        elif attempt:
            self._chance.choice([panel.next, panel.next, panel.back, panel.again]).click()

    def mark(self):
        self._window.teaching.marking.mark(
            read_assignment(asset("assignment")), asset("assignment/solution")
        )
        self._user.wait_until(lambda: not self._user.workspace.writes.shown)
        for dialog in self._window.findChildren(Marks):
            table = dialog.table
            cell = table.item(0, self._chance.randrange(table.columnCount()))
            self._user.click(table.visualItemRect(cell).center().toPointF(), table.viewport())
            dialog.close()
        self._window.activateWindow()

    def paint_data(self):
        next(
            a for a in self._window.commands.own_data.actions() if "new data" in a.text()
        ).trigger()

    def close_in_mid_job(self):
        self._user.workspace.player.play()
        self._window.panels["Experiment"].go.click()
        self.save()
        self.export()
        if self._chance.random() < 0.3:
            self._user.answer("Quit anyway")
        while not self._window.close():  # It stays to show a write that has failed.
            pass
        self._user.stop_listening()
        return self.ledger.close()

    def _tile(self):
        """Those of the data come seldom, so that a network on pictures has time to grow."""
        tiles = [tile for tile in self._window.pieces.tiles.values() if not tile.isHidden()]
        weights = [{"layer": 3, "data": 0.4}.get(tile.piece.kind, 1) for tile in tiles]
        return self._chance.choices(tiles, weights)[0]

    def _surface(self):
        window = self._window
        own = (
            window.canvas,
            window.canvas,
            window.panels["Loss landscape"].surface,
            window.panels["Draw a digit"].pad,
            window.panels["Filter"].figure,
        )
        shown = [each for each in (*own, *window.findChildren(Surface)) if each.isVisible()]
        return self._chance.choice(shown or [window.toolbar])

    def _place_on(self, widget):
        return QPointF(*(self._chance.random() * side for side in widget.size().toTuple()))
