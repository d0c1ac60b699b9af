"""The card on which one draws or drops a digit, and the network's answer."""

from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from nnviz.data.handwriting.drawings import Drawing
from nnviz.data.handwriting.strokes import picture_of
from nnviz.document.likeness import is_unlike_a_digit
from nnviz.document.prediction import digits_in_drawing
from nnviz.engine.arrays import Matrix
from nnviz.engine.losses import gives_probabilities
from nnviz.explain.numbers import judged_text, percent_text
from nnviz.explain.probe import Probe, predict
from nnviz.gui.files.picture_input import PictureInput
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import heat_maps
from nnviz.gui.widgets.card import add_action, button, label
from nnviz.gui.widgets.class_strip import ClassStrip
from nnviz.gui.widgets.drawing_pad import DrawingPad
from nnviz.gui.widgets.layouts import row
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.panel import OUTPUT_PLACES, Panel

UNLIKE = (
    "A second, small network thinks that this is not a digit.\n"
    "The network on the canvas must pick a digit anyway, and picks {}."
)


class DrawingPanel(Panel):
    name = "Draw a digit"
    places = OUTPUT_PLACES

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        pictures = PictureInput(self, desk.workspace)
        self.pad = DrawingPad()
        self.pad.drawn.connect(self._read_pad)
        self.pad.lifted.connect(self._read_digits)
        self.clear = button("Clear", self._clear, "Wipe the pad (Delete)", "small")
        self.undo = button("Undo", self.pad.undo, "Take back the last stroke (Ctrl+Z)", "small")
        self.erase = button("Erase", self.pad.setFocus, "Rub out part of the drawing", "small")
        self.erase.setCheckable(True)
        self.erase.toggled.connect(partial(setattr, self.pad, "erasing"))
        self.answer, self.certainty = label("", "answer"), label("", "")
        fix_size(self.answer, 22, 32)
        self.answer.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        fix_size(self.certainty, 71, 32)
        self.certainty.setIndent(5)
        self.next = button(
            "Test digit", self._next_digit, "Show another digit from the data", "link"
        )
        self.open = button("Picture…", pictures.ask_open, "Read a digit from a picture", "link")
        self.output = button("", self._show_output, "Show the results on many digits", "link")
        self.centering = QCheckBox("Center")
        self.centering.setChecked(True)
        self.centering.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.centering.setToolTip(
            "Center and resize your drawing like the MNIST digits before the network sees it"
        )
        self.centering.toggled.connect(lambda: self._read_pad() if self.pad.strokes else None)
        self.strip = ClassStrip()
        self.strip.chosen.connect(self._teach)
        self.strip.opened.connect(partial(desk.outlook.show_drawings, True))
        self.body.setSpacing(3)
        self.body.setContentsMargins(13, 7, 13, 3)
        tools, links = (self.clear, self.undo, self.erase), (self.next, self.open, self.output)
        self.body.add((self.pad, 1), row(*tools, None, self.answer, self.certainty, spacing=4))
        self.body.add(self.strip)
        self.body.addLayout(row(*links, None, self.centering, spacing=5))
        for run, key in ((self._clear, "Del"), (self.pad.undo, "Backspace")):
            action = add_action(self.pad, "", run, key)
            action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        self._test_digit = 0
        self._drawing: Probe | None = None
        self._is_unlike = False
        self._several: list[Matrix] = []

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        workspace, outlook = desk.workspace, desk.outlook
        is_its_turn = workspace.mode is Mode.SPACE or not outlook.shows_output
        return workspace.project.data.input.is_handwriting and is_its_turn and not outlook.page

    def refresh(self) -> None:
        workspace = self.workspace
        data, probe, reading = workspace.project.data, workspace.probe, workspace.reading
        if not data.input.is_handwriting:
            return
        is_mine = probe and self._drawing and probe.x is self._drawing.x
        is_own = self.desk.outlook.shows_drawings or data.noun != "digit"
        self.title.setText("Draw" if is_own else self.name)
        self.strip.setVisible(data.can_be_taught and workspace.mode is Mode.TRAIN)
        offered = data.classes if self.desk.sketchbook.can_add else ()
        if self.shown.differs("offered", offered):
            self.strip.offer(offered)
        if self.shown.differs("probe", probe, probe is None and is_own) and not is_mine:
            if probe is None:
                self.pad.clear(note="Draw here" if is_own else "Draw a digit here")
            else:
                note = "Your picture"
                if probe.origin != "drawing" and probe.y is not None:
                    note = probe.title(data)
                    note += f", labeled {data.classes[probe.y[0]]}" if data.classes else ""
                self.pad.clear(heat_maps.image(data.input.image(probe.x)), f"{note}. Draw here")
            self.erase.setChecked(False)
        self.remark.setText(judged_text(workspace.player.scores, workspace.project))
        which = "Test" if workspace.project.judged_on == "test" else "Next"
        self.next.setText(f"{which} {'digit' if data.noun == 'digit' else 'one'}")
        self.output.setText("Results" if data.classes else "Output")
        self.output.setVisible(workspace.mode is not Mode.SPACE)
        if self.shown.differs("likeness", probe, self.pad.is_touched):
            self._is_unlike = self._judge(probe)
        answer = certainty = tip = ""
        if reading and data.classes:
            best = int(data.target.answered(reading.output[None])[0])
            answer = data.classes[best]
            if gives_probabilities(workspace.project.architecture):
                share = reading.output.max()
                share = share if len(reading.output) > 1 else max(share, 1 - share)
                certainty = f"{percent_text(share)} sure"
            if is_mine and len(self._several) > 1:
                read = data.target.answered(predict(workspace.project, np.vstack(self._several)))
                tip = "".join(data.classes[i] for i in read)
                certainty = f"last of\n{tip[-7:]}"
            elif self._is_unlike and answer.isdigit() and not self._is_taught(probe):
                tip = UNLIKE.format(answer)
                answer, certainty = "?", "unlike\nany digit"
            elif len(answer) > 1:  # A word has no room in large type.
                tip = answer
                short = self.certainty.fontMetrics().elidedText(
                    answer, Qt.TextElideMode.ElideRight, 64
                )
                answer, certainty = "", f"{short}\n{certainty}".strip()
            if self.desk.sketchbook.is_learning and not self.desk.outlook.shows_drawings:
                certainty = "learning…"
        for part, text in ((self.answer, answer), (self.certainty, certainty)):
            part.setText(text)
            part.setToolTip(tip)

    def _is_taught(self, probe: Probe | None) -> bool:
        """The user's word on what it is counts for more than the judge's."""
        pixels = probe and Drawing.of("", probe.x).pixels
        return any(each.pixels == pixels for each in self.workspace.project.taught.drawings)

    def _teach(self, name: str) -> None:
        self.desk.sketchbook.add(name)
        self.setFocus()  # Or the key for undo would go to the pad's strokes.

    def _judge(self, probe: Probe | None) -> bool:
        """Half a digit is unlike any, so this waits for the pen to be lifted."""
        if probe is None or probe.origin != "drawing" or self.pad.is_touched:
            return False
        centered = picture_of(self.pad.strokes)  # The shape is judged, even with Center off.
        return bool(is_unlike_a_digit(probe.x if centered is None else centered.reshape(1, -1))[0])

    def _read_pad(self) -> None:
        whole_pad = None if self.centering.isChecked() else self.pad.extent
        picture = picture_of(self.pad.from_corner(), whole_pad)
        self._several = []
        self._drawing = None if picture is None else Probe(picture.reshape(1, -1), "drawing")
        self.workspace.follow(self._drawing)

    def _read_digits(self) -> None:
        """Once the pen is lifted, of several digits the last goes through the network."""
        is_one = self.desk.outlook.shows_drawings or not self.workspace.project.data.reads_digits
        splits = self.centering.isChecked() and not is_one
        lines = digits_in_drawing(self.pad.strokes) if splits else []
        several = [digit.reshape(1, -1) for line in lines for digit in line]
        if len(several) < 2:
            self.refresh()
            return
        self._several, self._drawing = several, Probe(several[-1], "drawing")
        self.workspace.follow(self._drawing)

    def _show_output(self) -> None:
        if self.workspace.project.data.classes:
            self.workspace.set_mode(Mode.RESULTS)
        else:
            self.desk.outlook.switch_output()

    def _clear(self) -> None:
        self.workspace.follow(None)

    def _next_digit(self) -> None:
        data, origin = self.workspace.project.data, self.workspace.project.judged_on
        self._test_digit = (self._test_digit + 1) % len(data.splits[origin])
        self.workspace.follow(Probe.of(data, origin, self._test_digit))
