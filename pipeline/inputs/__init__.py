"""From what a user writes to checked values, networks and functions."""
