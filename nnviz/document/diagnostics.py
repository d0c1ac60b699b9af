"""Why a run goes wrong, in plain words. A healthy run gets no findings.

Each check returns its message, which is empty if it finds nothing.
"""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from nnviz.data.inputs import Text
from nnviz.data.splitting import USUAL_SHARE
from nnviz.document import baselines, edits, plateaus
from nnviz.document.dead import dead_neurons
from nnviz.document.evaluation import Scores
from nnviz.document.penalties import blame_penalty
from nnviz.document.project import Project
from nnviz.document.timeline import comparable_losses
from nnviz.engine.arrays import Matrix
from nnviz.engine.budget import MOST_VALUES, NOTICEABLE, points_within
from nnviz.engine.network import Signals
from nnviz.engine.trainer import Breathe, carry_on

SAMPLE = 500


class Offer(NamedTuple):
    """An edit that a finding proposes: a button in the window, and a flag on the command line."""

    label: str
    edit: Callable[[Project], Project]
    flag: str


class Finding(NamedTuple):
    name: str
    message: str
    offer: Offer | None = None


SET_ASIDE = Offer(
    "Add a validation set",
    partial(edits.set_validation, fraction=USUAL_SHARE),
    f"--validation-fraction {USUAL_SHARE:g}",
)
BALANCE = Offer("Balance the classes", partial(edits.change_settings, balance=True), "--balance")


@np.errstate(all="ignore")
def diagnose(project: Project, scores: Scores, breathe: Breathe = carry_on) -> list[Finding]:
    faults = _faults(project, scores, breathe)
    if not (guessing := baselines.guessing(project, scores)):
        return faults
    if baselines.could_balance(project):  # Its accuracy looks good, so this must not be missed.
        return [Finding("guessing", guessing, BALANCE), *faults]
    return [*faults, Finding("guessing", guessing)]


def _faults(project: Project, scores: Scores, breathe: Breathe) -> list[Finding]:
    x, y = project.sample(min(SAMPLE, max(MOST_VALUES // 8 // project.data.inputs, 2)))
    is_text = project.data.input.is_text
    some = x[: points_within(project.architecture, NOTICEABLE, 64 if is_text else SAMPLE, least=32)]
    signals = project.network.signals(some, calibrated=True, frozen=project.settings.frozen)
    fits_badly = _fits_badly(project, scores, y)
    messages = {
        "divergence": _explosion(project, scores),
        "spent_schedule": _spent_schedule(project),
        "unreachable_targets": "" if is_text else _unreachable_targets(project, y),
        "no_memory": _no_memory(project),
        "linear_layers": _linear_layers(project),
        "harsh_dropout": _harsh_dropout(project),
        "symmetry": _symmetry(project),
        "dead_relus": _dead_relus(project, signals, fits_badly, breathe),
        "saturation": _saturation(project, signals) if fits_badly else "",
        "overfitting": _overfitting(project, scores),
    }
    offers = {"overfitting": None if project.data.validation else SET_ASIDE}
    findings = [Finding(name, text, offers.get(name)) for name, text in messages.items() if text]
    # A narrow code can't keep all of a point, so an autoencoder is always far from a good fit.
    # So is a language model, as many characters could come next.
    # And a point can't tell all of the noise that is in it.
    target = project.data.target
    could_fit = not (messages["divergence"] or target.reconstructs or target.denoises or is_text)
    if not (could_fit and plateaus.is_stuck(project, scores.train, x, y)):
        return findings
    stuck = "The training loss has stopped falling, but it is still high."
    if plateaus.is_held_back(project, scores.train):
        # Crushed weights also look dead or alike, and the advice for those would mislead.
        others = [each for each in findings if each.name not in ("dead_relus", "symmetry")]
        advice = "The penalty keeps the weights too close to 0. Lower it, and reset the weights."
        return [*others, Finding("plateau", f"{stuck} {advice}")]
    dead = len(dead_neurons(project, breathe))
    return findings or [Finding("plateau", f"{stuck} {plateaus.advice(project, dead)}")]


def _fits_badly(project: Project, scores: Scores, y: Matrix) -> bool:
    if project.data.input.is_text:
        return not baselines.beats_baseline(scores.train, is_balanced=False)
    if scores.train.accuracy is not None:
        return scores.train.accuracy < 0.9
    targets = (
        project.preprocessing.outputs(y) if project.data.input.image_shape else project.data.train.y
    )
    return not scores.train.quality < 0.7 * targets.std()


def _explosion(project: Project, scores: Scores) -> str:
    history = project.history
    losses = history.points[history.points[:, 0] >= history.last_edit, 1]
    if len(losses) < 3:
        return ""
    began = min(losses[:2].max(), 100 * history.points[:2, 1].max())
    if scores.train.loss < max(5 * began, 3):
        return ""
    grown = "The loss is now much higher than at the start"
    if blame := blame_penalty(project):
        return f"{grown}. {blame}. Lower it, and reset the weights."
    return (
        f"{grown}, because the updates are too large. Lower the learning rate, and reset the "
        "weights."
    )


def _spent_schedule(project: Project) -> str:
    span = project.settings.schedule_epochs
    if project.settings.schedule != "cosine" or project.epoch <= span:
        return ""
    spent = f"The cosine schedule took the learning rate to 0 at epoch {span:,}"
    return (
        f"{spent}, so the weights no longer change. Make the schedule longer, or reset the weights."
    )


def _unreachable_targets(project: Project, y: Matrix) -> str:
    h, lowest, highest = project.architecture.activations[-1], float(y.min()), float(y.max())
    name, (low, high) = ("Softmax", (0, 1)) if project.architecture.softmax else (h.label, h.values)
    slack = 0.02 * (highest - lowest)
    if not (lowest < low - slack or highest > high + slack):
        return ""
    reach = f"never goes below {low:g}" if np.isinf(high) else f"stays between {low:g} and {high:g}"
    scaled = " after scaling" if project.preprocessing.target_scaling else ""
    problem = f"{name} {reach}, but the targets run from {lowest:.3g} to {highest:.3g}{scaled}"
    return f"{problem}. Give the output the identity activation.".replace("-", "−")


def _no_memory(project: Project) -> str:
    text, layers = project.data.input, project.architecture.layers
    if not (isinstance(text, Text) and text.has_answers) or any(e.looks_back for e in layers):
        return ""
    return (
        "Each position sees only its own character, so the network can't read the question. "
        "Add attention, a recurrent layer or a context."
    )


def _linear_layers(project: Project) -> str:
    hidden = project.architecture.layers[:-1]
    bends = any(layer.activation != "identity" or not layer.is_linear for layer in hidden)
    is_meant = project.data.target.reconstructs  # A linear autoencoder is one matrix of low rank.
    if bends or is_meant or not project.architecture.mixing[:-1]:
        return ""
    problem = (
        "Every hidden layer is linear, so the whole network can do no more than a single layer."
    )
    return f"{problem} Give them an activation such as ReLU or tanh."


def _harsh_dropout(project: Project) -> str:
    for b, layer in enumerate(project.architecture.layers, 1):
        width = project.architecture.widths[b]
        if b > project.settings.frozen and (chance := layer.drop_rate**width) > 0.1:
            values = "its only value" if width == 1 else f"all {width} of its values"
            return (
                f"The dropout in layer {b} drops {values} for {chance:.0%} of the points, and "
                "then nothing gets through. Lower its rate, or put it after a wider layer."
            )
    return ""


def _symmetry(project: Project) -> str:
    for b in project.architecture.mixing[:-1]:
        following = project.architecture.layers[b : project.architecture.reader(b)]
        if any(layer.span for layer in following):
            continue  # What a skip adds to each neuron sets them apart.
        W = project.network.weights[b - 1]
        has_learned = project.checkpoint.step and b > project.settings.frozen
        if has_learned and W.shape[1] > 1 and np.allclose(W, W[:, :1]):
            alike = (
                f"The {project.architecture.layers[b - 1].unit}s of layer {b} all have the same "
                "weights."
            )
            cure = "They get the same gradient, so they stay the same. Use a random initialization."
            return f"{alike} {cure}"
    return ""


def _dead_relus(project: Project, signals: Signals, fits_badly: bool, breathe: Breathe) -> str:
    architecture = project.architecture
    for b, (layer, z) in enumerate(zip(architecture.layers, signals.z, strict=True), 1):
        *pixels, count = architecture.output_shapes[b]
        most = (0.5 if fits_badly else 0.8) * count
        off = np.sum(z.max(axis=0).reshape(-1, count).max(axis=0) <= 0)
        if b <= project.settings.frozen or layer.activation != "relu" or off <= most or not z.any():
            continue
        if (dead := sum(where == b for where, _ in dead_neurons(project, breathe))) > most:
            points = "every picture tried" if architecture.reads_pictures else "every point"
            what = f"ReLUs in layer {b} output 0 for {points}, so they"
            if architecture.reads_pictures and pixels:
                what = f"feature maps in layer {b} are all 0 for {points}, so their filters"
            cure = "Lower the learning rate and reset the weights, or use leaky ReLU."
            return f"{dead} of the {count} {what} get no gradient. {cure}"
    return ""


def _saturation(project: Project, signals: Signals) -> str:
    for b, layer in enumerate(project.architecture.layers[:-1], 1):
        if b > project.settings.frozen and layer.activation in ("tanh", "sigmoid"):
            low, high = project.architecture.activations[b - 1].values
            off_center = np.abs(2 * signals.a[b - 1] - low - high) / (high - low)
            if (share := float(np.mean(off_center > 0.98))) > 0.75:
                return (
                    f"{share:.0%} of the values in layer {b} are where {layer.activation} is "
                    "flat, so the gradient vanishes. Lower the learning rate and reset the "
                    "weights. Or try smaller initial weights, scaled inputs, or ReLU."
                )
    return ""


def _overfitting(project: Project, scores: Scores) -> str:
    """Test points may show that it happens, but only validation points may say what to choose."""
    origin = project.checked_on
    epochs, losses = comparable_losses(project, origin)
    train, unseen = scores.train, scores.of(origin)
    if len(epochs) < 3:
        return ""
    epoch, lowest = epochs[losses.argmin()], losses.min()
    train_then = np.interp(epoch, *project.history.curve("train"))
    risen, fallen = 1.3, 0.8
    if project.data.input.is_text:  # Its loss is mostly what nobody could foresee, and moves less.
        apart, risen, fallen = unseen.loss > train.loss + 0.2, 1.05, 0.95
    elif project.data.classes:
        apart = train.quality - unseen.quality > 0.06
    else:
        apart = unseen.quality > 1.25 * train.quality
    if not (apart and unseen.loss > risen * lowest and train.loss < fallen * train_then):
        return ""
    if origin == "test":
        return (
            f"Overfitting: {_gap(project, scores)}. To compare ways to reduce it, you need a "
            "validation set."
        )
    problem = f"the validation loss has risen since epoch {epoch:,.0f} while the training loss fell"
    return f"Overfitting: {problem}. Rewind to that epoch, or use {_remedies(project)}."


def _gap(project: Project, scores: Scores) -> str:
    def text(value: float) -> str:
        return f"{'≈ ' if scores.sampled else ''}{baselines.figure_text(value, project.data)}"

    figure = "accuracy" if project.data.classes else "RMSE"
    train, test = text(scores.train.quality), text(scores.test.quality)
    if project.data.input.is_text:
        figure, train, test = "loss", f"{scores.train.loss:.2f}", f"{scores.test.loss:.2f}"
    return f"the {figure} is {train} on the training set, but {test} on the test set"


def _remedies(project: Project) -> str:
    if project.settings.frozen:
        return "more data or an L2 penalty"
    dropout = "more dropout" if project.architecture.drops else "dropout"
    can_augment = project.data.input.augmentations and not project.settings.augment
    data = "augmentation" if can_augment else "more data"
    return f"{data}, {dropout}, fewer neurons or an L2 penalty"
