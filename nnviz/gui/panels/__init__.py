"""The live plots around the canvas."""
