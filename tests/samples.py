"""Comparing two random samples, for tests of a fast simulation against its plain twin."""

import numpy as np


def assert_same_means(ours, plain, standard_errors=4.5):
    """Each column's mean agrees. By chance, one column in 150,000 would not."""
    ours, plain = np.asarray(ours, float), np.asarray(plain, float)
    error = np.sqrt(ours.var(axis=0, ddof=1) / len(ours) + plain.var(axis=0, ddof=1) / len(plain))
    gap = np.abs(ours.mean(axis=0) - plain.mean(axis=0))
    np.testing.assert_array_less(gap, standard_errors * error + 1e-9)


def assert_frequencies(happened, probabilities, standard_errors=4.5):
    """Each column of yes and no comes up as often as its known probability says."""
    error = np.sqrt(probabilities * (1 - probabilities) / len(happened))
    gap = np.abs(np.mean(happened, axis=0) - probabilities)
    np.testing.assert_array_less(gap, standard_errors * error + 1e-9)


def links_of(network):
    return set(map(tuple, network.edges.tolist()))
