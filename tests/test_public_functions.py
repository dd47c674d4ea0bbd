"""What every public function owes its readers."""

import inspect
import re

import pytest

import spreadlab as sl

PUBLIC = {name: getattr(sl, name) for name in sl.__all__}
PUBLIC |= {f"plot.{name}": getattr(sl.plot, name) for name in sl.plot.__all__}
FUNCTIONS = {name: each for name, each in PUBLIC.items() if inspect.isfunction(each)}


@pytest.mark.parametrize("name", FUNCTIONS)
def test_it_explains_its_parameters_result_and_errors_with_an_example(name):
    function = FUNCTIONS[name]
    sections = dict(re.findall(r"(?m)^(\w+):\n((?:(?:    .*)?\n?)*)", inspect.getdoc(function)))
    assert {"Args", "Returns", "Raises", "Example"} <= sections.keys()
    explained = re.findall(r"(?m)^    \**(\w+):", sections["Args"])
    assert explained == list(inspect.signature(function).parameters)
