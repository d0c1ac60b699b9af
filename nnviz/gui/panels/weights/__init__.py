"""The weights, as colored cells and as charts."""
