"""Data, fonts and icons that ship with nnviz."""
