"""How much time and memory a network takes, and so how many points any work can afford.

Seconds are estimated from the architecture and never measured, so a sample is the same on
every machine.
"""

from collections.abc import Iterator

from nnviz.engine.architecture import Architecture
from nnviz.errors import InputError

INSTANT, QUICK, NOTICEABLE, LONG = 0.002, 0.004, 0.03, 0.3
"""In seconds: what each of several views may take in a frame, what a single one may take, what
holds up the window, and what a job should not keep its view waiting for."""
PATIENT = 6
"""In seconds: what a job may take where less work would give nothing worth seeing."""
MULTIPLICATIONS_A_SECOND = 33.6e9
MOST_VALUES = 2**26
"""What one pass of training holds at most. A sample, of which there are several, holds less."""
COSTLY = 500_000_000
"""With more multiplications, one picture alone makes for large products."""


def goes_by_picture(architecture: Architecture, points: int, trains: bool) -> bool:
    """Whether convolutions take one picture after the other, rather than one pixel of them all.

    The two ways round differently, so in training the network alone decides.
    """
    return architecture.cost > COSTLY or (points <= 8 and not trains)


def seconds_for(architecture: Architecture, points: int) -> float:
    """Of a forward pass. Each value is also moved about, and a convolution gathers its patches."""
    work = architecture.cost + 40 * sum(architecture.widths)
    if architecture.reads_pictures:  # In a costly network, the products outweigh the gathering.
        work += min(work, 2 * COSTLY)
    if architecture.reads_sequences:  # Softmax, attention and normalization rework each value.
        work = architecture.cost + 100 * architecture.footprint
    return points * work / MULTIPLICATIONS_A_SECOND


def passes_within(
    architecture: Architecture, seconds: float, most: int, least: int, patience: float
) -> int:
    """How many points can go forward in so many seconds, a chunk at a time.

    It gets at `least` so many, unless they would take longer than `patience`.
    """
    each = seconds_for(architecture, 1)
    return min(most, max(2, int(max(seconds / each, min(least, patience / each)))))


def points_within(
    architecture: Architecture, seconds: float, most: int, least: int = 2, patience: float = LONG
) -> int:
    """Like `passes_within`, for one pass that keeps every z, a and δ and must fit into memory."""
    copies = 6 if architecture.reads_sequences else 3  # Each is also joined into one row a point.
    in_memory = 3 * MOST_VALUES // 8 // (architecture.widths[0] + copies * architecture.footprint)
    return min(passes_within(architecture, seconds, most, least, patience), max(2, in_memory))


def is_slow(architecture: Architecture, points: int) -> bool:
    """Whether so many points are too many for the window's own thread."""
    return seconds_for(architecture, points) > 1.2 * QUICK


def is_huge(architecture: Architecture) -> bool:
    """Whether even one point is too much for the window's own thread."""
    return seconds_for(architecture, 1) > NOTICEABLE


def check_affordable(architecture: Architecture, view: str) -> None:
    """For a view that needs hundreds of passes."""
    if is_huge(architecture):
        raise InputError(
            f"This network is too large for {view}: it would have to run hundreds of times. "
            "Try a smaller one, such as the LeNet example."
        )


def is_heavy(architecture: Architecture, points: int) -> bool:
    """Whether a pass is mostly large products, which let go of the GIL."""
    return points * architecture.cost >= 10**7


def is_large(architecture: Architecture) -> bool:
    """Whether an edit that starts or ends with it might take a tenth of a second."""
    widest = max(columns for _, columns in architecture.shapes)
    # With the layers between them removed, the widest one would read the largest.
    return (
        max(architecture.parameters, widest * max(architecture.widths)) > 2 * 10**6
        or widest > 1024
        or is_heavy(architecture, 1)
        or architecture.footprint > 10**5
    )


def largest_batch(architecture: Architecture) -> int:
    """For a network that can't train on a batch in parts."""
    return MOST_VALUES // architecture.footprint


def chunk_size(architecture: Architecture) -> int:
    """How many points one pass of training or predicting takes at most.

    A gradient is summed by these chunks, so another size would round a seed's result otherwise.
    """
    if (cost := max(architecture.cost, 1)) > COSTLY:
        return 1
    in_time = min(max(2**27 // cost, 128), 4096, 2**32 // cost)
    # Maps and positions make for many values at little cost, and those would fill memory.
    is_roomy = architecture.reads_pictures or architecture.reads_sequences
    return min(in_time, largest_batch(architecture) // (4 if is_roomy else 1))


def chunks(architecture: Architecture, points: int, most: int = 4096) -> Iterator[slice]:
    size = min(chunk_size(architecture), most)
    return (slice(start, start + size) for start in range(0, points, size))
