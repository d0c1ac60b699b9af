"""The panels of the Why tab: what an answer rests on, what flips it, what a neuron likes."""
