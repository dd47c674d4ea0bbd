"""Random streams keyed on values, so that a draw never depends on its place in a grid."""

import hashlib
import json

import numpy as np


def stream(kind: str, *key: str | int | float) -> np.random.Generator:
    """The generator for one kind of draw. Pass Python numbers: 1 and 1.0 are different keys.

    >>> stream("spread", "er", 7, 0.5).random() == stream("spread", "er", 7, 0.5).random()
    True
    """
    entropy = hashlib.sha256(json.dumps([kind, *key]).encode()).digest()
    return np.random.default_rng(np.random.SeedSequence(np.frombuffer(entropy, "<u4")))


def digest(content: bytes) -> str:
    """A short name for some content, to key a stream on or to recognize it by."""
    return hashlib.sha256(content).hexdigest()[:16]
