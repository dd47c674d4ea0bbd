"""The first paper: a grid of cells, cut into blocks that pass through the five stages."""
