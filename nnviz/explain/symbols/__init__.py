"""What formulas are written with: terms, the names of things, and named numbers."""
