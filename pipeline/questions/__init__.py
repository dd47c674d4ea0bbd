"""Answers about one network, computed in this process: no cluster, no store."""
