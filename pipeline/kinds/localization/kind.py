"""The localization study, as the engine sees it."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

import xarray as xr

from spreadlab.engine.kind import Axis, Kind, Request, Variant
from spreadlab.inputs.choices import checked
from spreadlab.kinds.localization.axes import AXES, DENSITY
from spreadlab.kinds.localization.metrics import METRICS, Metric
from spreadlab.kinds.localization.plan import LocalizationPlan
from spreadlab.kinds.localization.tables import precision_table
from spreadlab.storage.schema import Table
from spreadlab.tasks.errors import InputError

_DIMS = ("network", "beta", "r", "modification", "d_J", "seed", "locator")


class Localization(Kind):
    name = "localization"
    options: ClassVar = {"directed": None, "weights": None, "cpu_time": False}
    citations: ClassVar = {
        "The localization study": "Machura and Paluch, Impact of network topology changes on "
        "information source localization"
    }

    def __init__(self, axes: Sequence[Axis] = AXES, metrics: Sequence[Metric] = METRICS) -> None:
        self.axes, self.metrics = tuple(axes), list(metrics)
        variables = {metric.name: metric.variable for metric in metrics}
        self.tables = (Table("state", "cells", _DIMS, variables, trial="seed"),)

    def complete(self, request: Request) -> None:
        labels = request.labels
        if labels["r"] != [DENSITY] and None not in labels["observers"]:
            raise InputError("r and observers both say how many observers there are: give one")
        timed = {"cpu_time": request.options["cpu_time"]}
        request.options |= (
            checked(self.name, timed, {"cpu_time": bool}) if any(timed.values()) else {}
        )

    def plan(self, variant: Variant) -> LocalizationPlan:
        return LocalizationPlan(variant, self.metrics)

    def printed(self, ds: xr.Dataset) -> str:
        return precision_table(ds)

    # These load matplotlib, which a run does not need.

    def sections(self, ds: xr.Dataset) -> Iterator[Any]:
        from spreadlab.kinds.localization.sections import sections

        return sections(ds)

    def live_figure(self, ds: xr.Dataset) -> Any:
        from spreadlab.kinds.localization.figures import precision

        return precision(ds)
