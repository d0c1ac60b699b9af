"""The data sets that nnviz offers by name: generated, shipped or downloaded."""
