"""The panels of a network that reads text."""
