"""Every kind of study, by the name of its section."""

import os
from collections.abc import Mapping
from typing import Any

from spreadlab.engine.kind import Kind
from spreadlab.engine.runs import Run
from spreadlab.engine.study import Study
from spreadlab.engine.study_files import read_study
from spreadlab.kinds.competition.kind import Competition
from spreadlab.kinds.influence.kind import Influence
from spreadlab.kinds.localization.kind import Localization

KINDS: dict[str, Kind] = {kind.name: kind for kind in (Localization(), Competition(), Influence())}


def study_of(study: str | os.PathLike[str] | Mapping[str, Any], **added: Any) -> Study:
    return read_study(study, KINDS, added)


def run_of(kind: str, arguments: Mapping[str, Any]) -> Run:
    """From the arguments of a function such as `compete`. None leaves a setting at its default."""
    given = {key: value for key, value in arguments.items() if value is not None}
    how = [given.pop(key, None) for key in ("store", "client", "workers", "block_size")]
    how += [given.pop("recompute", ()), given.pop("progress", False)]
    return Run(study_of({kind: given}), *how)
