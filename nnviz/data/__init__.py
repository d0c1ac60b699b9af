"""Data sets, and the way from the user's values to a network's inputs."""
