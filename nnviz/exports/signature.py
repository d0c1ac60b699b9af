"""What an exported model takes and gives. Users' names are data here, and never part of prose."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nnviz.data.features import monomials
from nnviz.data.inputs import ASKS, RARE, Numbers, Pictures, Text
from nnviz.data.targets import Noise
from nnviz.document.layer_text import layers_text
from nnviz.document.project import Project
from nnviz.engine.arrays import Indices
from nnviz.engine.losses import gives_probabilities


def names(project: Project) -> dict[str, Any]:
    """The lists that `explanation` speaks of."""
    data = project.data
    found: dict[str, Any] = {}
    if isinstance(text := data.input, Text):
        found = {"ALPHABET": list(text.alphabet), "LENGTH": text.length}
        found["READ_AS"] = "lines" if text.is_lines else "prose"
        return found | ({"ANSWER_AFTER": ASKS} if text.has_answers else {})
    if isinstance(data.input, Numbers):
        found["INPUTS"] = list(data.input.names) or data.input.header
    if categories := {c.name: list(c.categories) for c in data.input.encoding if c.categories}:
        found["CATEGORIES"] = categories
    if fills := {each.name: each.fill for each in data.input.encoding if each.is_number}:
        found["FILLS"] = fills
    if words := {each.name: list(each.words) for each in data.input.encoding if each.words}:
        found["WORDS"] = words
    found["TARGET"] = data.target.name
    if isinstance(data.target, Noise):
        found |= {"CENTER": list(data.target.center), "SPREAD": list(data.target.spread)}
        clean = data.without_noise.train.x
        found["CORNERS"] = [clean.min(axis=0).tolist(), clean.max(axis=0).tolist()]
    if data.classes:
        found["CLASSES"] = list(data.classes)
    return found


def explanation(project: Project) -> list[str]:
    data, found = project.data, names(project)
    if isinstance(data.input, Text):
        return list(_about_text(data.input))
    if isinstance(data.input, Pictures):
        height, width, *colors = data.input.image_shape
        each = ", each as red, green and blue" if colors else ""
        lines = [f"Input: one row for each picture, with its {height} x {width} pixels row by row"]
        lines[0] += f"{each}, from 0 (black) to 1."
    else:
        lines = ["Input: one row for each case, in the data's own units and the order of INPUTS."]
    if data.input.is_handwriting:
        lines.append("A digit is light on black, fitted into 20 x 20 pixels and centered by mass.")
    if "CATEGORIES" in found:
        lines.append(
            "A column in CATEGORIES has an input for each category, in that order: 1 for the "
            "case's category and 0 for the others. All are 0 if it is missing or unknown."
        )
    if "WORDS" in found:
        lines.append(
            "A column in WORDS has an input for each word, in that order: how often its text has "
            "the word, in lower case and without punctuation."
        )
    if "FILLS" in found:
        lines.append("For a missing number, put in the value from FILLS.")
    what = "probability" if gives_probabilities(project.architecture) else "score"
    if data.target.reconstructs:
        lines.append("Output: the input again, as the network reconstructs it.")
    elif data.target.denoises:
        lines.append(
            "Output: the noise in the point, in units of SPREAD. The last input is the time, from "
            "0 for a clean point to 1 for pure noise around CENTER. The training points lie in the "
            "box between the two CORNERS."
        )
    elif not data.classes:
        lines.append("Output: one row for each case, with TARGET in its own units.")
    elif data.outputs == 1:
        lines.append(f"Output: one column, the {what} of CLASSES[1]. Up to 0.5 means CLASSES[0].")
    else:
        lines.append(f"Output: column k, counted from 0, is the {what} of CLASSES[k].")
    return lines


def _about_text(text: Text) -> Iterator[str]:
    yield "Input: one row for each text, with 1 to LENGTH tokens. Token k stands for ALPHABET[k]."
    if text.is_lines:
        yield "A line starts with token 0, and ends when token 0 comes again."
    if text.has_answers:
        yield "The network has only learned what follows ANSWER_AFTER, so give it all up to there."
    if RARE in text.alphabet:
        yield (
            f"Token {text.alphabet.index(RARE)} stands for every character that ALPHABET doesn't "
            "have."
        )
    yield "Output: for each text and each position, the probability of each token to come next."


def title(project: Project) -> str:
    architecture = project.architecture
    if architecture.is_dense:
        return f"A {'-'.join(map(str, architecture.widths))} network, exported from nnviz."
    return f"A network exported from nnviz: {layers_text(architecture.layers).replace(',', ', ')}."


def feature_factors(project: Project) -> Indices:
    """For each polynomial feature, the entries of (1, x₁, x₂, …) whose product it is."""
    degree = project.preprocessing.degree
    features = monomials(project.data.inputs, degree)
    rows = [[i + 1 for i in factors] + [0] * (degree - len(factors)) for factors in features]
    return np.array(rows, np.int64)
