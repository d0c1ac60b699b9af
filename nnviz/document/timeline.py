"""The earlier moments of a project, and going back to one."""

from collections.abc import Callable
from dataclasses import replace

from nnviz.data.dataset import Origin
from nnviz.document.history import BEST_WEIGHTS, EarlierRun
from nnviz.document.project import Project
from nnviz.engine.arrays import Vector


def timeline(project: Project) -> tuple[Project, ...]:
    """The moments that a project can be rewound to. The last is its present state."""
    return (*(each for each in project.history.waypoints if each.epoch < project.epoch), project)


def rewound(project: Project, epoch: float) -> Project:
    """The project as it was at the nearest moment that it remembers."""
    moments = timeline(project)
    index = min(range(len(moments)), key=lambda i: abs(moments[i].epoch - epoch))
    then, now = moments[index], project.history
    if then is project:
        return project
    marks = tuple(mark for mark in now.marks if mark.epoch <= then.epoch)
    batches = now.batches[now.batches[:, 0] < then.epoch]
    history = replace(
        now.with_only(now.points[:, 0] <= then.epoch),
        marks=marks,
        best=then.history.best,
        waypoints=moments[: index + 1],
        batches=batches,
    )
    # Rules for stopping are about what is still to come, and experiments stand apart from the run.
    names = "stop_epoch", "stop_loss", "patience", "hide_test"
    rules = {name: getattr(project.settings, name) for name in names}
    settings = replace(then.settings, **rules)
    then = replace(then, history=history, settings=settings, experiments=project.experiments)
    if then.taught is project.taught:
        return then
    return replace(then, taught=replace(project.taught, is_pending=True))


def unchanged_in(project: Project, trait: Callable[[Project], object]) -> tuple[Project, ...]:
    """The end of the timeline, since the trait was last other than it is now."""
    moments, now = timeline(project), trait(project)
    others = [i for i, moment in enumerate(moments) if trait(moment) != now]
    return moments[others[-1] + 1 :] if others else moments


def comparable_losses(project: Project, origin: Origin) -> tuple[Vector, Vector]:
    """The end of a loss curve, as far back as it is known to have its present unit."""
    epochs, losses = project.history.curve(origin)
    edits = [mark.epoch for mark in project.history.marks if mark.label != BEST_WEIGHTS]
    if not edits:
        return epochs, losses
    later = epochs > min(edits[-1], unchanged_in(project, lambda at: at.loss_unit)[0].epoch)
    return epochs[later], losses[later]


def after_run(before: Project, after: Project) -> Project:
    """If an edit has started over on the same data, its result remembers the run that it ended."""
    if len(after.history.points) or after.data is not before.data:
        return after
    history, epochs = before.history, comparable_losses(before, "train")[0]
    earlier = history.earlier
    if len(epochs) > 1 and epochs[-1] > 0:
        curves = history.curves_alone().with_only(history.points[:, 0] >= epochs[0])
        earlier = EarlierRun(curves, before.data, before.loss_unit)
    return replace(after, history=replace(after.history, earlier=earlier)) if earlier else after


def first_alike(project: Project, depth: int = 1) -> Project:
    """The earliest moment since which the first layers have had their present kinds and shapes."""

    def trait(moment: Project) -> object:
        architecture = moment.architecture
        return [layer.name for layer in architecture.layers[:depth]], architecture.shapes[:depth]

    return unchanged_in(project, trait)[0]
