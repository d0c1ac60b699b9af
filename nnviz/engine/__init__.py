"""The mathematics: networks, losses, backpropagation and optimizers, in NumPy alone."""
