"""The modification that moves links and keeps mean degrees: its ensemble, and its chain."""
