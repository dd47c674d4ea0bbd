"""Results stay as released. One that must change raises its version in `tasks/versions.py`."""

import json

import numpy as np
import pytest
from released.record import CASES, HERE

PINS = json.loads((HERE / "pins.json").read_text())


@pytest.mark.parametrize("name", CASES)
def test_a_built_in_gives_its_pinned_result(name):
    np.testing.assert_allclose(np.ravel(CASES[name]()), PINS[name], rtol=1e-9)
