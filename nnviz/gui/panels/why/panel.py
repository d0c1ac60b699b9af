"""Which inputs led to the answer for the followed point."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox

from nnviz.explain.analysis.attention import head_counts
from nnviz.explain.analysis.attribution import methods_for
from nnviz.explain.parts import Neuron
from nnviz.explain.probe import Probe
from nnviz.gui.panels.why import captions, maps
from nnviz.gui.panels.why.figure_panel import Drawn, FigurePanel
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets import theme
from nnviz.gui.widgets.card import button, named, paragraph
from nnviz.gui.widgets.layouts import holder, row
from nnviz.gui.widgets.panel import Place, Side
from nnviz.gui.widgets.scale import Scale

GALLERIES = {"Nearest pictures": maps.neighbors, "Distortions": maps.distortions}
NEAREST, DISTORTIONS = GALLERIES
NOT_FOR_TEXT = (
    "For text, add attention or a Transformer block on the Train tab,\n"
    "and you see here which characters the network looks at."
)


class WhyPanel(FigurePanel):
    """On the Train tab, digits have it without its sentence and its further controls."""

    name = "Why"
    places = (
        Place(Mode.TRAIN, Side.BELOW, 6, room=760, presented=False),
        Place(Mode.WHY, Side.BELOW, 7),
    )

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._before = self.workspace.project
        self.choice = self.add_choice("Method", None)
        self.about = self.add_choice("The class or the output that is asked about", None)
        self.random = QCheckBox("Random weights")
        self.random.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.random.setToolTip(
            "Show the same for an untrained copy of the network.\n"
            "What looks alike in both says nothing about what was learned."
        )
        self.random.toggled.connect(self.refresh_if_visible)
        self.scale = Scale("Each map, and each set of bars, has a scale of its own", 44)
        self.point = paragraph(2)
        self.point.setAlignment(Qt.AlignmentFlag.AlignVCenter)
        self.back, self.next = (
            named(button(sign, partial(self._step, by), role="small"), name, name)
            for sign, by, name in (("‹", -1, "Previous point"), ("›", 1, "Next point"))
        )
        self.footer = holder(row(self.back, self.next, (self.point, 1), self.random, spacing=5))
        self.body.add(self.footer)
        self.body.insertWidget(2, self.scale, alignment=Qt.AlignmentFlag.AlignHCenter)
        self.body.setSpacing(3)

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        project = desk.workspace.project
        if head_counts(project.architecture):  # Attention takes its place.
            return False
        return desk.workspace.mode is Mode.WHY or project.data.classifies_digits

    def refresh(self) -> None:
        workspace = self.workspace
        project, probe, is_whole = workspace.project, workspace.probe, workspace.mode is Mode.WHY
        data = project.data
        if self.shown.differs("figure", workspace.marks_selection):
            self.scale.fit()
        if self.shown.differs("text", data.input.is_text):
            self.choice.setVisible(not data.input.is_text)
            self.shown.differs("controls")
        if data.input.is_text:
            for each in (self.about, self.footer, self.sentence):
                each.hide()
            self.ask_for(NOT_FOR_TEXT)
            return
        was, self._before = self._before, project
        if project.settings.augment and not was.settings.augment and data is was.data:
            self.choice.value = DISTORTIONS  # Switching augmentation on shows what it does.
        method, target = self._method(), self._target()
        is_map = method not in GALLERIES
        if self.shown.differs("controls", is_whole, is_map, data):
            self.about.setVisible(is_whole and is_map and self.about.count() > 1)
            self.random.setVisible(is_map)
            self.sentence.setVisible(is_whole)
            self.footer.setVisible(is_whole)
            for each in (self.back, self.next):
                each.setEnabled(self.desk.outlook.shows_answer or not data.is_stand_in)
        self.point.setText(self._describe(probe) if probe else "")
        if probe is None:
            self.ask_for_a_point()
            return
        twice = is_whole and self.random.isChecked()
        if is_map:
            draw = partial(maps.attributions, project, probe, method, target, twice)
        else:
            draw = partial(GALLERIES[method], project, probe)
        # A drawing changes with each move of the pen, which must keep its pace.
        is_drawn = probe.origin == "drawing" and data.input.is_handwriting
        rest = 0.25 if workspace.player.is_running else 0.05 if is_drawn else 0
        self.turn_to(method, target, twice, is_drawn or probe)
        state = probe, project.network if is_map else project.settings.augment
        self.work_out(draw, state, rest)

    def show_drawn(self, drawn: Drawn) -> None:
        super().show_drawn(drawn)
        self.choice.setToolTip(drawn.sentence)
        self.scale.setVisible(bool(drawn.ends))
        if drawn.ends:
            self.scale.show_ramp(theme.colors.weights, *drawn.ends)

    def _method(self) -> str:
        project = self.workspace.project
        options = {name: each.label for name, each in methods_for(project).items()}
        if project.data.input.image_shape and not project.data.is_stand_in:
            options[NEAREST] = NEAREST
        if project.settings.augment:
            options[DISTORTIONS] = DISTORTIONS
        return str(self.choice.among(options))

    def _target(self) -> int | None:
        """None stands for the answer. Selecting an output on the canvas asks about that one."""
        project, selected = self.workspace.project, self.workspace.selected
        data, depth = project.data, project.architecture.depth
        count = len(data.classes) or data.target.outputs
        is_output = isinstance(selected, Neuron) and selected.layer == depth
        output = selected.index - 1 if isinstance(selected, Neuron) and is_output else None
        if self.shown.differs("classes", data.target):
            self.about.value = None
        if self.shown.differs("output", output) and data.target.outputs > 1:
            self.about.value = output
        if self.shown.differs("about", data.target, self.about.value):
            names = (captions.target_name(data, i) for i in range(count if count > 1 else 0))
            options = {i: f"About {captions.short(name)}" for i, name in enumerate(names)}
            self.about.among({None: "About the answer", **options})
        target: int | None = self.about.value
        return target

    def _describe(self, probe: Probe) -> str:
        data = self.workspace.project.data
        if probe.y is None or not data.classes or self.desk.outlook.shows_answer:
            return probe.title(data)
        return f"{probe.title(data)}, labeled {data.classes[probe.y[0]]}"

    def _step(self, by: int) -> None:
        project, probe = self.workspace.project, self.workspace.probe
        if probe is None or probe.origin == "drawing":
            self.workspace.follow(Probe.first(project.data, project.judged_on))
        else:
            index = (probe.index + by) % len(project.data.splits[probe.origin])
            self.workspace.follow(Probe.of(project.data, probe.origin, index))
