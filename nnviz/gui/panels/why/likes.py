"""The training points that excite the selected neuron or filter, and the input made for it."""

from functools import partial

from nnviz.document.project import Project
from nnviz.engine.architecture import Architecture
from nnviz.engine.budget import is_huge
from nnviz.engine.trainer import Breathe
from nnviz.explain.analysis.likes import favorite_points, ideal_input
from nnviz.explain.numbers import number_text
from nnviz.explain.parts import Channel, Neuron, Part, Weight, channel_of
from nnviz.explain.patches import has_maps
from nnviz.explain.probe import Probe
from nnviz.gui.panels.why import captions
from nnviz.gui.panels.why.figure import Column, Tile
from nnviz.gui.panels.why.figure_panel import Drawn, FigurePanel
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.panel import Place, Side

PICTURES, ROWS = 7, 2
"""How many training points are shown."""
MADE = "made"


class LikesPanel(FigurePanel):
    name = "What a neuron likes"
    places = (Place(Mode.WHY, Side.RIGHT, 9),)

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        return not desk.workspace.project.data.input.is_text

    def refresh(self) -> None:
        if not self.is_wanted(self.desk):
            return
        workspace, project = self.workspace, self.workspace.project
        part = _owner(workspace.selected, project.architecture)
        if part is None and not is_huge(project.architecture):
            part = _owner(Neuron(1, 1), project.architecture)
        self.title.setText(f"What {_name(part, project) if part else 'a neuron'} likes")
        if part is None:
            kinds = "a neuron" if project.architecture.is_dense else "a neuron or a map"
            self.ask_for(f"Click {kinds} on the canvas\nto see what activates it most.")
        else:
            self.turn_to(part)
            # Going through all training pictures takes a while, so the made one comes first.
            searches = self.drawn.has_value or not project.data.input.image_shape
            draw = partial(_liked, project, part, searches)
            self.work_out(
                draw, (project.network, searches), 1 if workspace.player.is_running else 0
            )


def _owner(part: Part | None, architecture: Architecture) -> Neuron | Channel | None:
    """A weight belongs to the neuron that it leads to, and a pixel of a map to its filter."""
    part = Neuron(part.layer, part.target) if isinstance(part, Weight) else part
    if not (isinstance(part, Neuron | Channel) and part.layer and part.index):
        return None
    is_map = has_maps(architecture, part.layer)
    return Channel(part.layer, channel_of(part, architecture)) if is_map else part


def _name(part: Neuron | Channel, project: Project) -> str:
    kind = "map" if isinstance(part, Channel) else "neuron"
    return f"{kind} {part.index} of layer {part.layer}"


def _liked(project: Project, part: Neuron | Channel, searches: bool, breathe: Breathe) -> Drawn:
    data, is_picture = project.data, bool(project.data.input.image_shape)
    shown = [(MADE, Probe(ideal_input(project, part, breathe), "drawing"))]
    sentence, noun = "Gradient ascent made this input to activate it.", data.noun
    if not searches:
        sentence += "" if data.is_stand_in else f" Looking through the training {noun}s…"
    elif not data.is_stand_in:
        rows, values, among = favorite_points(
            project, part, PICTURES if is_picture else ROWS, breathe
        )
        shown += [
            (f"a = {number_text(value, 2)}", Probe.of(data, "train", i))
            for i, value in zip(rows.tolist(), values.tolist(), strict=True)
        ]
        tried = f" (of the first {among:,})" if among < len(data.train) else ""
        sentence = (
            f"The training {noun}s that activate it most{tried}, and one made by gradient ascent. "
            "Click any neuron to see its own."
        )
    if is_picture:
        tiles = [Tile(captions.picture(data, p.x), text, p, text == MADE) for text, p in shown]
        return Drawn(tiles, (), sentence)
    columns = [Column(text, captions.cells(data, p.x), None, p, text == MADE) for text, p in shown]
    return Drawn((), [Column("", captions.column_names(data)), *columns], sentence)
