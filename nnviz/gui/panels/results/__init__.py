"""The panels of the Results tab."""
