"""Topîrceanu's benchmark: two rankings choose stubborn agents, whose opinions then compete."""
