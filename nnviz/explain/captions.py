"""One line about the part that the pointer rests on."""

from nnviz.document.project import Project
from nnviz.errors import counted
from nnviz.explain.figures import number_text
from nnviz.explain.notation import Notation
from nnviz.explain.parts import Neuron, Part, Softmax, Weight, WeightMatrix, WholeLayer
from nnviz.explain.probe import Reading
from nnviz.explain.terms import Formula, Term, plain, words


def caption(part: Part, project: Project, notation: Notation, reading: Reading | None) -> Formula:
    architecture = project.architecture
    match part:
        case Weight(layer):
            value = project.network.weights[layer - 1][part.cell]
            return notation.weight(part), plain(f" = {number_text(value)}")
        case Neuron(_, 0):
            return (words("The constant 1, whose weights are the biases"),)
        case Neuron(layer, index):
            if reading is None:
                return (notation.value(part),)
            return notation.value(part), plain(f" = {number_text(reading.a[layer][index - 1])}")
        case WeightMatrix(layer):
            count = counted(project.network.weights[layer - 1].size, "parameter")
            return notation.matrix(layer), words(f"  {count}, with the biases")
        case WholeLayer(0):
            return (words(counted(architecture.inputs, "input")),)
        case WholeLayer(layer):
            definition = Term(architecture.activations[layer - 1].definition)
            return notation.activation(layer), Term("(z)"), plain(" = "), definition
        case Softmax():
            return (words("Turns the last layer's values into probabilities that sum to 1"),)
    return (words("Scaling gives each column mean 0 and deviation 1. Click to switch it."),)
