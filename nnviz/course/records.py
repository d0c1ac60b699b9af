"""What `assignment.toml` can hold."""

from typing import Annotated, Any, Literal

from msgspec import Meta, Struct, field

FILE = "assignment.toml"
Count = Annotated[int, Meta(ge=1)]
Size = Annotated[float, Meta(ge=0, le=1e9)]


class Record(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    pass


class Recipe(Record, frozen=True):
    """A starting project in a few words. What it leaves out is as `nnviz train` has it."""

    data: str
    target: str | None = None
    size: int | None = None
    noise: float | None = None
    read_as: str | None = None
    context: int | None = None
    test_fraction: float | None = None
    validation_fraction: float | None = None
    example: str | None = field(default=None, name="from")
    """A trained example, whose layers and weights it starts from."""
    frozen: int | None = None
    hidden: str = "none"
    output: str | None = None
    degree: int = 1
    reconstruct: bool = False
    denoise: bool = False
    optimizer: str | None = None
    learning_rate: float | None = None
    batch_size: int | Literal["all"] | None = None
    balance: bool | None = None
    seed: int = 0
    stop_epoch: int | None = None
    hide_test: bool = False
    trained: bool = False


class Quantity(Record, frozen=True):
    """A number of the starting network, at one of its training points."""

    of: Literal[
        "weight", "gradient", "updated_weight", "z", "a", "delta", "output", "loss", "parameters"
    ]
    layer: Count = 1
    neuron: Count = 1
    source: Annotated[int, Meta(ge=0)] = 0
    """The neuron that a weight comes from, with 0 for the bias. It is so in either notation."""
    point: Count = 1


class Question(Record, frozen=True):
    ask: str
    choices: tuple[str, ...] = ()
    answer: str | float | Quantity | None = None
    why: str = ""
    """Explains the answer, to a student who guessed another in a lesson."""
    tolerance: Size | None = None
    digits: Annotated[int, Meta(ge=1, le=15)] | None = None
    """The significant digits that are asked for. A computed answer has its own."""
    point: Count = 1
    """Stands in a handout for the answer's, so that a task by hand can print it."""
    written: bool = False
    """Asks for an answer in words, which the teacher reads."""
    id: Count | None = None
    """The number that it had first, under which answers are kept."""


class Comparison(Record, frozen=True):
    """What the Experiments tab is set up with."""

    vary: Annotated[dict[str, list[str | int | float]], Meta(max_length=100)] = {}
    seeds: Count = 3
    epochs: Count = 100


class Task(Record, frozen=True):
    name: str = ""
    text: str = ""
    do: str = ""
    result: str = ""
    start: str | Recipe | None = None
    points: Size = 0
    require: dict[str, Any] = {}
    data: str | None = None
    unseen: bool = False
    """Stands in a handout where the mark is measured on points that it doesn't hold."""
    start_may_meet: bool = False
    """Lets the start meet all the conditions, so that it gets full marks as it is."""
    personal: bool | None = None
    """None leaves it to `Assignment.is_personal`."""
    fixed: bool | None = None
    by_hand: bool | None = None
    """Keeps the network's numbers out of the window until the task is handed in."""
    view: Literal[
        "train", "results", "why", "formulas", "steps", "landscape", "space", "experiments"
    ] = "train"
    speed: Literal["slow", "watch", "fast", "full"] = "watch"
    notation: Literal["augmented", "separate"] = "augmented"
    table: str = ""
    rival: str = "none"
    """The hidden layers that a table compares the network with."""
    experiment: Comparison | None = None
    question: tuple[Question, ...] = ()
    id: str = ""
    """The name that it had first."""
    drawn_as: str = ""
    """The ID of the task whose start it went on with, before it got a copy of that."""

    @property
    def key(self) -> str:
        """What work on it is kept and handed in under."""
        return self.id or self.name

    def question_key(self, number: int) -> int:
        return self.question[number - 1].id or number


class Contents(Record, frozen=True):
    title: str
    task: Annotated[tuple[Task, ...], Meta(min_length=1, max_length=200)]
    fixed: bool = False
    handout: bool = False
    version: Count = 1
    """A handout's, which the work on it takes over as `Answers.version`."""
    retitled: tuple[str, str] | None = None
    """Its first title and its corrected one. With yet another title it is a new assignment."""
    deleted: tuple[str, ...] = ()
    """The IDs of former tasks, and those of former questions as "task/2"."""
