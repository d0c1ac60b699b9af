"""Making new things: text one character after the other, and rows from codes or from noise."""

from collections.abc import Iterable, Iterator, Sequence
from math import inf

import numpy as np

from nnviz.data.dataset import Progress
from nnviz.data.inputs import ASKS, END, Text, TokenRows
from nnviz.document.decoding import code_layer, decode, drawn_codes
from nnviz.document.diffusion import STEPS, steps_back
from nnviz.document.project import Project
from nnviz.engine.arrays import Indices, Matrix, Vector, real_number
from nnviz.engine.settings import MAX_SEED
from nnviz.errors import InputError, described, of_type, whole_number

LINES, PROSE_LENGTH = 10, 300
"""Unless it is asked for others: how many lines it writes, and how many characters of prose."""
MOST_SAMPLES, MOST_CHARACTERS = 100_000, 5_000_000
PICTURES, ROWS, MOST_NUMBERS = 64, 1000, 20_000_000
AT_ONCE = 64
Heads = Iterable[tuple[int, int]]
"""The layer b and the number, from 0, of each head that is switched off."""


def generate(
    project: Project,
    count: int | None = None,
    *,
    prompt: str = "",
    temperature: float = 1,
    seed: int = 0,
    length: int | None = None,
    silenced: Heads = (),
    progress: Progress = lambda share: None,
) -> list[str] | Matrix:
    """Make `count` new things: texts that begin with the prompt, or else rows in the data's units.

    A network for text writes ten lines or one piece of prose, and each gains `length` characters at
    most. Temperature 0 always takes the likeliest character. One that has learned `question=answer`
    lines answers the prompt, or else questions from its data.
    A variational autoencoder decodes codes that are drawn from N(0, I), times the temperature.
    """
    of_type(project, Project, "generate")
    seed, temperature = whole_number(seed, "The seed", 0, MAX_SEED), _checked(temperature)
    if project.data.input.is_text:
        prompts, draws = _prompts_and_draws(project, count, prompt, length, seed)
        return _written(project, prompts, draws, temperature, silenced, progress)
    target = project.data.target
    if not (target.denoises or code_layer(project)):
        raise InputError(_why_not(project))
    if prompt != "" or length is not None or list(silenced):
        raise InputError("This network writes no text, so it takes no prompt, length or heads.")
    if count is None:
        count = PICTURES if target.image_shape else ROWS
    most = min(MOST_SAMPLES, MOST_NUMBERS // target.outputs)
    count = whole_number(count, "The number of samples", 1, most)
    if not target.denoises:
        return _decoded(project, temperature * drawn_codes(project, count, seed), progress)
    if temperature != 1:
        raise InputError("Diffusion has no temperature, so leave that out.")
    for step, cloud in enumerate(steps_back(project, count, seed)):
        progress(step / STEPS)
        points = cloud.points
    return points


def _why_not(project: Project) -> str:
    if project.data.target.reconstructs and project.architecture.sampling:
        return (
            "This network can't generate, because a skip connection jumps over its Sample layer. "
            "Remove the skip connection, so that the output depends only on the code."
        )
    return (
        f"This network for {project.data.name} can't generate anything. Use a network for text, a "
        "variational autoencoder or a diffusion model, such as the examples names-trained, vae "
        "and diffusion."
    )


def _decoded(project: Project, codes: Matrix, progress: Progress) -> Matrix:
    rows, b = np.empty((len(codes), project.data.outputs)), code_layer(project)
    for start in range(0, len(codes), ROWS):
        progress(start / len(codes))
        rows[start : start + ROWS] = decode(project, b, codes[start : start + ROWS])
    if not np.isfinite(rows).all():
        raise InputError("The network's output overflows, because its weights are too large.")
    return rows.clip(0, 1) if project.data.target.image_shape else rows


def _prompts_and_draws(
    project: Project, count: int | None, prompt: str, length: int | None, seed: int
) -> tuple[list[str], Matrix]:
    """How each text begins, and a random number for each character that it may gain."""
    text = text_of(project)
    if count is None:
        count = LINES if text.is_lines else 1
    count = whole_number(count, "The number of samples", 1, MOST_SAMPLES)
    if length is None:
        length = text.length - 1 if text.is_lines else PROSE_LENGTH
    length = whole_number(length, "The length", 1)
    if count * length > MOST_CHARACTERS:
        raise InputError(
            f"That could be {count * length:,} characters, and the limit is {MOST_CHARACTERS:,}."
        )
    _check_prompt(text, prompt)
    # Each sample has its own row of draws, so asking for more leaves the first ones as they were.
    draws = np.random.default_rng(seed).random((count, 1 + length))
    prompts = [prompt] * count
    if text.has_answers:
        prompts = [asked(prompt)] * count if prompt else _questions(project, draws[:, 0])
    return prompts, draws[:, 1:]


def answers(project: Project, questions: Sequence[str], progress: Progress) -> list[str]:
    """What follows the = when the likeliest character is always taken."""
    draws = np.zeros((len(questions), text_of(project).length - 1))
    lines = _written(project, [asked(each) for each in questions], draws, 0, (), progress)
    return [line.partition(ASKS)[2] for line in lines]


def after_each(project: Project, prompts: Sequence[str], progress: Progress) -> Matrix:
    """A row of the next character's probabilities for each prompt."""
    p = np.empty((len(prompts), project.data.outputs))
    for rows, x, done in _batches(text_of(project), prompts):
        progress(done / len(prompts))
        p[rows] = _after(project, x, ())
    return p


def asked(question: str) -> str:
    return question if ASKS in question else question + ASKS


def next_probabilities(
    project: Project, prompt: str = "", temperature: float = 1, *, silenced: Heads = ()
) -> Vector:
    """Of each character of `project.data.input.alphabet`, as the one after the prompt."""
    text = text_of(of_type(project, Project, "next_probabilities"))
    _check_prompt(text, prompt)
    p = _after(project, tokens_read(text, prompt)[None], silenced)
    return np.asarray(tempered(p, _checked(temperature))[0])


def text_of(project: Project) -> Text:
    if not isinstance(text := project.data.input, Text):
        raise InputError(
            f"A network for {project.data.name} can't write text. Use one that was trained on "
            "text, such as the example names-trained."
        )
    return text


def tokens_read(text: Text, prompt: str) -> TokenRows:
    """The prompt's last tokens that fit. Token 0 starts a line, and prose without a prompt."""
    tokens = text.encode(prompt)
    return (np.insert(tokens, 0, 0) if text.is_lines or not prompt else tokens)[-text.length :]


@np.errstate(all="ignore")
def tempered(p: Matrix, temperature: float) -> Matrix:
    """softmax(z / T) for each row p = softmax(z)."""
    if not temperature:
        return np.asarray(np.arange(p.shape[1]) == p.argmax(axis=1, keepdims=True), np.float64)
    powers = (p.astype(np.float64) / p.max(axis=1, keepdims=True)) ** (1 / temperature)
    return np.asarray(powers / powers.sum(axis=1, keepdims=True))


def _written(
    project: Project,
    prompts: Sequence[str],
    draws: Matrix,
    temperature: float,
    silenced: Heads,
    progress: Progress,
) -> list[str]:
    """Each prompt goes on by one character for each of its draws, unless its line ends first."""
    text, found, off = text_of(project), list(prompts), list(silenced)
    for rows, x, done in _batches(text, prompts):
        size, steps = len(rows), draws.shape[1]
        for step in range(steps):
            progress((done + size * step / steps) / len(prompts))
            tokens = _drawn(tempered(_after(project, x, off), temperature), draws[rows, step])
            x = np.column_stack([x, tokens])[:, -text.length :]
            if text.is_lines:
                x, rows = x[tokens > 0], rows[tokens > 0]
            for i, token in zip(rows, x[:, -1], strict=True):
                found[i] += text.alphabet[token]
            if not len(rows):
                break
    return found


def _batches(text: Text, prompts: Sequence[str]) -> Iterator[tuple[Indices, TokenRows, int]]:
    """Prompts of one length: their places, their tokens, and how many prompts came before."""
    sizes, done = np.array([min(len(each), text.length) for each in prompts]), 0
    for size in np.unique(sizes):
        alike = np.flatnonzero(sizes == size)
        for rows in np.split(alike, range(AT_ONCE, len(alike), AT_ONCE)):
            yield rows, np.array([tokens_read(text, prompts[i]) for i in rows]), done
            done += len(rows)


def _after(project: Project, x: TokenRows, silenced: Heads) -> Matrix:
    p = project.network(x, silenced=silenced)[:, -project.data.outputs :]
    if not np.isfinite(p).all():
        raise InputError("The network's output overflows, because its weights are too large.")
    return p


def _drawn(p: Matrix, draws: Vector) -> Indices:
    sums = p.cumsum(axis=1)
    return np.asarray((sums <= draws[:, None] * sums[:, -1:]).sum(axis=1))


def _questions(project: Project, draws: Vector) -> list[str]:
    """Only answers are learned, so the network can't make a question up."""
    split = project.data.splits[project.judged_on]
    some = split.picked((draws * len(split)).astype(int))
    lines = text_of(project).texts(some.stored, some.y)
    return [asked(line.partition(ASKS)[0]) for line in lines]


def _check_prompt(text: Text, prompt: object) -> None:
    if not isinstance(prompt, str):
        raise InputError(f"The prompt must be text, not {described(prompt)}.")
    if text.is_lines and END in prompt:
        raise InputError("This network writes single lines, so the prompt can't have a line break.")


def _checked(temperature: object) -> float:
    rule = "The temperature must be 0 or a positive number"
    if not 0 <= (value := real_number(temperature, rule)) < inf:
        raise InputError(f"{rule}, not {value:g}.")
    return value
