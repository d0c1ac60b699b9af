"""A network in symbols, in either notation."""
