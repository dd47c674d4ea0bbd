"""Judging rankings by what their nodes set off, on right and wrong maps."""
