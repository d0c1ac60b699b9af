"""One filter at work on the followed picture: the one pointed at, or selected, or the first."""

from functools import partial

import numpy as np
from PySide6.QtGui import QHideEvent

from nnviz.document.kernels import READY_KERNELS, use_ready_kernel
from nnviz.explain.close_up import CloseUp, Spot, channel_names, map_of, sliding_layers
from nnviz.explain.parts import Channel, Neuron, Part, Weight
from nnviz.explain.patches import pixel_of
from nnviz.explain.probe import Probe, Reading
from nnviz.gui.panels.filter.figure import Figure
from nnviz.gui.panels.filter.slide import Slide
from nnviz.gui.state.desk import Desk
from nnviz.gui.state.workspace import Mode
from nnviz.gui.widgets.card import Choice, add_action, button, passing_menu
from nnviz.gui.widgets.magnification import fix_size
from nnviz.gui.widgets.panel import Panel, Place, Side


class FilterPanel(Panel):
    name = "Filter"
    places = (Place(Mode.TRAIN, Side.BELOW, fills=True),)
    rest = 0.15  # Figures that change more often can't be read.

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        workspace = desk.workspace
        self.figure, self.slide = Figure(workspace), Slide(workspace, self)
        self.slide.stopped.connect(self.refresh_if_visible)
        self.layers = Choice("Which layer", lambda b: workspace.select(Channel(b, 1)))
        self.maps = Choice("Which of the layer's maps", workspace.select)
        self.channels = Choice("Which input channel", self._choose_channel)
        self.play = button(
            "Slide", self._switch_slide, "Slide the kernel across the picture", "small"
        )
        self.ready = button(
            "Kernels",
            self._offer_kernels,
            "Use a well-known kernel, such as an edge detector",
            "small",
        )
        fix_size(self.play, 50)
        self.readout.hide()
        self.header.setSpacing(0)
        for place, choice in enumerate((self.layers, self.maps, self.channels), 1):
            self.header.insertWidget(place, choice)
        self.header.insertSpacing(1, 4)
        for each in (self.play, self.ready):
            self.header.addWidget(each)
            self.header.addSpacing(3)
        self.body.setContentsMargins(13, 7, 13, 4)
        self.body.addWidget(self.figure, 1)
        self.body.addStretch(0)
        self._pinned: Neuron | None = None
        """The pixel that was selected last, while the selection stays within its map."""
        self._channels: dict[Channel, int] = {}

    @staticmethod
    def is_wanted(desk: Desk) -> bool:
        slides = bool(sliding_layers(desk.workspace.project.architecture))
        return slides and not desk.outlook.shows_drawings

    def refresh(self) -> None:
        workspace, project = self.workspace, self.workspace.project
        self.slide.stop_if_outdated()
        if self.shown.differs("architecture", project.architecture):
            self._pinned, self._channels = None, {}
        if not self.is_wanted(self.desk):
            return
        map_, spot = self._subject()
        channel, is_sliding = self._channels.get(map_), self.slide.map is not None
        reading = workspace.reading
        is_waiting = bool(workspace.probe and not reading)
        for control in (self.play, self.ready, self.channels):
            control.setEnabled(not is_waiting)
        self.figure.setVisible(not is_waiting)
        if is_waiting:
            self.remark.setText("Computing…  ")
            return
        state = project.network, reading, map_, spot, channel, is_sliding, workspace.lit
        if not self.shown.differs("all", *state):
            return
        reading = reading or Reading.of(
            project, Probe(np.zeros((1, project.data.inputs)), "drawing")
        )
        view = CloseUp.of(project.network, reading, map_, spot, channel)
        self._channels[map_] = view.channel
        self.figure.show_view(view, is_sliding)
        if self.shown.differs("header", project.architecture, map_, view.channel, is_sliding):
            self._fill_header(view)
        probe = workspace.probe
        self.remark.setText(f"{probe.title(project.data) if probe else 'The blank pad'}  ")

    def hideEvent(self, event: QHideEvent) -> None:
        super().hideEvent(event)
        self.slide.stop()

    def _subject(self) -> tuple[Channel, Spot | None]:
        workspace, architecture = self.workspace, self.workspace.project.architecture
        chosen = map_of(workspace.selected, architecture)
        if chosen and isinstance(workspace.selected, Neuron):
            self._pinned = workspace.selected
        elif chosen != map_of(self._pinned, architecture) or workspace.selected == chosen:
            self._pinned = None
        if self.slide.map:
            return self.slide.map, self.slide.spot
        part: Part | None = workspace.hovered
        if not map_of(part, architecture):
            part = workspace.selected
        map_ = map_of(part, architecture)
        if map_ is None:
            return Channel(sliding_layers(architecture)[0], 1), None
        if isinstance(part, Weight) and part.source:
            channels = architecture.output_shapes[part.layer - 1][2]
            self._channels[map_] = (part.source - 1) % channels
        pixel = part if isinstance(part, Neuron) else self._pinned if map_ == chosen else None
        return map_, pixel_of(architecture, pixel)[:2] if pixel else None

    def _fill_header(self, view: CloseUp) -> None:
        architecture, b = view.network.architecture, view.map.layer
        has_kernel, names = view.kernel is not None, channel_names(architecture, b)
        self.title.setText(self.name if has_kernel else view.layer.label)
        self.layers.offer([(each, f"Layer {each}") for each in sliding_layers(architecture)], b)
        noun, count = "filter" if has_kernel else "map", architecture.output_shapes[b][2]
        self.maps.offer([(Channel(b, j), f"{noun} {j}") for j in range(1, count + 1)], view.map)
        self.channels.offer([(i, f"on {name}") for i, name in enumerate(names)], view.channel)
        self.channels.setVisible(has_kernel and len(names) > 1)
        self.ready.setVisible(has_kernel)
        self.play.setText("Stop" if self.slide.map else "Slide")

    def _choose_channel(self, channel: int) -> None:
        map_ = self.figure.view.map
        if isinstance(self.workspace.selected, Weight):  # Or its channel would be shown.
            self.workspace.select(self._pinned or map_)
        self._channels[map_] = channel
        self.refresh()

    def _switch_slide(self) -> None:
        if self.slide.map:
            self.slide.stop()
        else:
            self.slide.start(self.figure.view.map)
            self.desk.tutor.notice("slide")
            self.refresh()

    def _offer_kernels(self) -> None:
        menu, view = passing_menu(self), self.figure.view
        menu.setToolTipsVisible(True)
        for name, ready in READY_KERNELS.items():
            obstacle = ready.obstacle(view.layer.window.size)
            text = f"{ready.label} ({obstacle})" if obstacle else ready.label
            action = add_action(menu, text, partial(self._use_kernel, view.map, name))
            action.setToolTip(ready.about)
            action.setEnabled(obstacle is None)
        menu.popup(self.ready.mapToGlobal(self.ready.rect().bottomLeft()))

    def _use_kernel(self, map_: Channel, name: str) -> None:
        label = f"Set filter {map_.index} to {READY_KERNELS[name].label.lower()}"
        self.workspace.edit(label, use_ready_kernel, map_.layer, map_.index, name)
