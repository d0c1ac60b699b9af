"""The diagram of the network, and every gesture on it."""
