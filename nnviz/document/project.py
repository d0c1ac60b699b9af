"""A project: a network, its data, how it is trained and how far that has come."""

from collections.abc import Hashable, Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass, field, fields, replace
from functools import cached_property
from math import ceil, prod
from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike

from nnviz.data.builtin.catalog import DATA_SETS, load_data
from nnviz.data.dataset import Dataset, Origin, Provenance
from nnviz.data.denoising import denoising
from nnviz.data.features import feature_count
from nnviz.data.preprocessing import PreparedPoints, Preprocessing
from nnviz.data.split import Split
from nnviz.data.splitting import ready_for_choosing, with_validation
from nnviz.data.two_columns import both_as_inputs
from nnviz.document.defaults import Defaults, defaults_for, is_built_in
from nnviz.document.experiments.results import Experiment
from nnviz.document.history import Best, History
from nnviz.document.starting_weights import drawn
from nnviz.document.taught import NOTHING, Taught
from nnviz.engine.architecture import Architecture, checked_layers
from nnviz.engine.arrays import Matrix, as_rows
from nnviz.engine.budget import largest_batch
from nnviz.engine.frozen import head_of
from nnviz.engine.layers import AnyLayer
from nnviz.engine.layers.dense import Layer
from nnviz.engine.layers.kind import Flat, Maps, Shape
from nnviz.engine.losses import LOSSES, Loss, gives_probabilities, loss_for, target_rows
from nnviz.engine.network import Network
from nnviz.engine.settings import Settings
from nnviz.engine.trainer import Checkpoint, check_batches, needs_whole_batch
from nnviz.errors import InputError, look_up, of_type

ONE_CLASS = "All the drawings are of “{}”. Add some of a second class."
POINTS_OF_A_SHAPE = 5000
ONE_TARGET = "A network can learn to reconstruct or to denoise, but not both."


@dataclass(frozen=True, eq=False, repr=False)
class Project:
    """It never changes: training and edits give a new one."""

    data: Dataset
    preprocessing: Preprocessing
    settings: Settings
    checkpoint: Checkpoint
    history: History["Project"] = field(default_factory=History)
    experiments: tuple[Experiment["Project"], ...] = ()
    title: str = ""
    """Such as that of the example which it began as. A file has its own name instead."""
    given_to: str = ""
    """A code for the student whose start of a task it came from. Edits and training keep it."""
    taught: Taught = NOTHING
    """The user's own drawings."""
    note: str = field(default="", init=False)
    """What the edit that gave this project has to tell. Projects made from it don't inherit it."""

    def __post_init__(self) -> None:
        architecture, data = self.architecture, self.data
        features = feature_count(data.inputs, self.preprocessing.degree)
        outputs = prod(architecture.output_shapes[-1].row)
        if (architecture.widths[0], outputs) != (features, data.outputs) or (
            architecture.inputs not in (features, data.input.shape)
        ):
            raise InputError("The network's inputs and outputs don't match the data's.")
        if not isinstance(architecture.layers[-1], Layer):
            raise InputError("A project's last layer must be a dense one, which gives the outputs.")
        _check_loss(architecture, data, self.settings.loss)
        if self.settings.frozen >= architecture.depth:
            raise InputError(
                f"The last layer has to learn, so at most {architecture.depth - 1} of the "
                f"{architecture.depth} can be frozen, not {self.settings.frozen:,}."
            )
        check_batches(architecture, self.settings, len(data.train))
        if self.settings.balance and not data.classes:
            raise InputError(
                f"Only classes can be balanced, and the target of {data.name} has no classes."
            )
        if self.settings.augment and not data.input.augmentations:
            raise InputError(f"Augmentation changes pictures, and {data.name} has none.")
        if self.settings.augment == "photos" and "photos" not in data.input.augmentations:
            raise InputError("Digits can't be augmented as photos, because photos get mirrored.")

    @classmethod
    def create(
        cls,
        data: Dataset,
        hidden: Sequence[AnyLayer] | None = None,
        *,
        optimizer: str = "adam",
        learning_rate: float | None = None,
        batch_size: int | Literal["all"] | None = None,
        loss: str | None = None,
        degree: int = 1,
        seed: int = 0,
        reconstruct: bool = False,
        denoise: bool = False,
        **more: Any,
    ) -> Self:
        """Start an untrained project. The output layer, and all that is None, suit the data.

        `more` takes the other fields of `Settings`.
        """
        of_type(data, Dataset, "Project.create")
        hidden = None if hidden is None else checked_layers(hidden, "hidden")
        check_setting_names(more)
        if data.from_pen and len(data.classes) == 1:
            raise InputError(ONE_CLASS.format(*data.classes))
        if reconstruct and denoise:
            raise InputError(ONE_TARGET)
        data = data.reconstructing() if reconstruct else data
        data = data if more.get("patience") is None else for_stopping_early(data)
        data = for_denoising(data) if denoise else data
        hidden = defaults_for(data).hidden if hidden is None else hidden
        defaults = defaults_for(data, hidden)
        last, usual_loss = ending_for(data, hidden)
        if learning_rate is None:
            learning_rate = look_up(defaults.learning_rates, optimizer, "optimizer")
        size = defaults.batch_size if batch_size is None else batch_size
        more = {"initialization": defaults.initialization, **more}
        settings = Settings(
            loss=usual_loss if loss is None else loss,
            optimizer=optimizer,
            learning_rate=learning_rate,
            batch_size=None if size == "all" else size,
            seed=seed,
            **(more if "schedule" in more else {**defaults.schedule, **more}),
        )
        layers = [*hidden, last]
        preprocessing = Preprocessing.fit(data, bool(data.input.names), degree)
        inputs = inputs_for(data, preprocessing.degree, layers)
        architecture = Architecture(inputs, layers, data.target.softmax)
        return cls(data, preprocessing, settings, drawn(architecture, settings, np.float32))

    def noting(self, *sentences: str) -> Self:
        noted = replace(self)
        object.__setattr__(noted, "note", " ".join(filter(None, (self.note, *sentences))))
        return noted

    def with_checkpoint(self, **changes: Any) -> Self:
        return replace(self, checkpoint=replace(self.checkpoint, **changes))

    def at_same_epoch(self, data: Dataset) -> Self:
        """With more or fewer points of its data."""
        return replace(self, data=data).with_checkpoint(seen=ceil(self.epoch * len(data.train)))

    @property
    def network(self) -> Network:
        """It takes its inputs after preprocessing."""
        return self.checkpoint.network

    @property
    def architecture(self) -> Architecture:
        return self.network.architecture

    @cached_property
    def nbytes(self) -> int:
        return self.checkpoint.nbytes

    @cached_property
    def epoch(self) -> float:
        """How many times training has been through the training points."""
        return self.checkpoint.seen / len(self.data.train)

    @property
    def defaults(self) -> Defaults:
        """What suits its data and its layers."""
        return defaults_for(self.data, self.architecture.layers, self.settings.frozen)

    @property
    def batch_size(self) -> int:
        """As it is set, or else that of all the training points."""
        return self.settings.batch_size or len(self.data.train)

    @property
    def steps_per_epoch(self) -> int:
        return ceil(len(self.data.train) / self.batch_size)

    @property
    def width(self) -> int:
        """The most neurons or filters that a hidden layer has."""
        return max((layer.units for layer in self.architecture.layers[:-1]), default=0)

    @property
    def best(self) -> Best | None:
        """The history's best weights, unless the architecture has changed since."""
        best = self.history.best
        return best if best and best.network.architecture == self.architecture else None

    @property
    def learning_rate(self) -> float:
        """γ of the next update."""
        return self.settings.rate_at(self.epoch)

    @property
    def judged_on(self) -> Origin:
        """The split whose figures and mistakes the views show."""
        if not (self.settings.hide_test or self.data.provenance is Provenance.FEW):
            return "test"
        return "validation" if self.data.validation else "train"

    @property
    def checked_on(self) -> Origin:
        """The split that results and advice go by: the validation points, if there are any."""
        return "validation" if self.data.validation else self.judged_on

    @property
    def shown_splits(self) -> dict[Origin, Split]:
        """Test points count only if they are held out, and while they aren't hidden."""
        hides = self.settings.hide_test or not self.data.has_test
        return {k: split for k, split in self.data.splits.items() if k != "test" or not hides}

    @property
    def losses(self) -> list[str]:
        return suitable_losses(self.architecture, self.data)

    @cached_property
    def class_weights(self) -> tuple[float, ...]:
        """With `balance`, n / (k n_c) for a class with n_c of the n training points in k classes.

        A class without training points gets 1.
        """
        if not self.settings.balance:
            return ()
        counts = self.data.class_counts.tolist()
        even = sum(counts) / sum(map(bool, counts))
        return tuple(even / count if count else 1.0 for count in counts)

    @property
    def loss(self) -> Loss:
        """ℓ, as it is trained on and measured."""
        return loss_for(self.architecture, self.settings.loss, self.class_weights)

    @property
    def loss_unit(self) -> Hashable:
        """All that sets the scale of a measured loss. Two losses compare only if this is equal.

        A penalty on the weights is no part of it, since no measured loss includes one.
        """
        scaling = self.preprocessing.target_scaling
        deviations = tuple(scaling.deviation.tolist()) if scaling else None
        target = self.data.target.name, self.data.outputs
        has_divergence = bool(self.architecture.sampling)
        return self.settings.loss, self.class_weights, *target, deviations, has_divergence

    def predict(self, X: ArrayLike) -> Matrix:
        """Return f(x) for each row of X, both in the user's units: probabilities, or values.

        For text, X has rows of tokens, and f(x) the probabilities after each of them.
        """
        if self.architecture.reads_sequences:
            return self.network(X)
        x = self.preprocessing.inputs(self.data.input.filled(as_rows(X, self.data.inputs, "X")))
        with np.errstate(all="ignore"):
            return self.preprocessing.outputs(self.network(x))

    def prepared(self, split: Split) -> PreparedPoints:
        dtype, augment = self.network.theta.dtype, self.settings.augment
        return PreparedPoints(
            self.data, split, self.preprocessing, dtype, augment, self.class_weights
        )

    def sample(self, most: int) -> tuple[Matrix, Matrix]:
        """The inputs and the targets of the first training points, as the network takes them."""
        points = self.prepared(self.data.train.first(most))
        return points.take(np.arange(len(points)))

    def __repr__(self) -> str:
        return f"<Project {self.data.name}, {self.network!r}, epoch {self.epoch:g}>"


def check_setting_names(names: Iterable[str]) -> None:
    for name in names:
        look_up({each.name: each for each in fields(Settings)}, name, "setting")


def fitting_batch_size(architecture: Architecture, settings: Settings, points: int) -> Settings:
    """With a smaller batch, if batch normalization that learns couldn't hold it in memory."""
    if not needs_whole_batch(architecture, settings):
        return settings
    most = largest_batch(head_of(architecture, settings.frozen))
    fits = min(settings.batch_size or points, points) <= most
    return settings if fits else replace(settings, batch_size=most)


def for_stopping_early(data: Dataset) -> Dataset:
    """With validation points. Where none can be spared, the training loss is watched."""
    return data if not data.has_test or len(data.train) < 2 else ready_for_choosing(data)


def ending_for(data: Dataset, hidden: Sequence[AnyLayer]) -> tuple[Layer, str]:
    """The output layer and the loss. With a drawn code, each pixel is a probability."""
    if _draws_pictures(data, hidden):
        return Layer(data.outputs, "sigmoid"), "cross_entropy"
    return data.target.output_layer, data.target.loss


def loss_for_imported(architecture: Architecture, data: Dataset) -> str:
    """The usual loss for the data, unless the network's outputs don't suit it."""
    last, loss = ending_for(data, architecture.layers[:-1])
    is_usual = data.target.reconstructs and last == architecture.layers[-1]
    return loss if is_usual or gives_probabilities(architecture) else "squared"


def _draws_pictures(data: Dataset, layers: Sequence[AnyLayer]) -> bool:
    has_pixels = data.target.reconstructs and bool(data.target.image_shape)
    return has_pixels and any(layer.samples for layer in layers)


def for_denoising(data: Dataset) -> Dataset:
    """A generated set of the usual size gets more points, or they would be learned by heart."""
    noisy, size = denoising(both_as_inputs(data)), data.options.size
    if data.target.denoises or not (size and is_built_in(data.reconstructing(False))):
        return noisy
    if size != DATA_SETS[data.name].options.size:
        return noisy
    more = load_data(data.name, **asdict(data.options) | {"size": POINTS_OF_A_SHAPE})
    return denoising(with_validation(more, float(f"{data.validation_share:.2g}")))


def inputs_for(data: Dataset, degree: int, layers: Sequence[AnyLayer]) -> int | Shape:
    """What these layers read of the data: a dense first layer takes a picture as a plain list."""
    shape = input_shape(data, degree)
    is_list = isinstance(shape, Flat) or (isinstance(shape, Maps) and layers[0].takes_list)
    return prod(shape) if is_list else shape


def input_shape(data: Dataset, degree: int = 1) -> Shape:
    """What a first layer is given."""
    return data.input.shape if degree == 1 else Flat((feature_count(data.inputs, degree),))


def suitable_losses(architecture: Architecture, data: Dataset) -> list[str]:
    names = []
    for name in LOSSES:
        with suppress(InputError):
            _check_loss(architecture, data, name)
            names.append(name)
    return names


def _check_loss(architecture: Architecture, data: Dataset, name: str) -> None:
    loss = look_up(LOSSES, name, "loss")
    may_be_shares = data.is_typed or _draws_pictures(data, architecture.layers)
    if loss.needs_probabilities and data.target.measure == "rmse" and not may_be_shares:
        target = f"the target of {data.name} is a number"
        if data.target.reconstructs:
            target = "an autoencoder's target is its input"
        raise InputError(
            f"{loss.label} is for classes, and {target}. Use the squared or the absolute loss."
        )
    loss_for(architecture, name)
    if data.is_typed:
        target_rows(data.train.y, len(data.train), data.outputs, loss)
