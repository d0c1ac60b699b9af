"""Diffusion in the plane: the data dissolves into noise, and new points flow back."""
