"""A study: localization grids and contests, from a TOML file, a built-in name or a dict."""

import inspect
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from spreadlab.cluster.toml_files import read_toml
from spreadlab.inputs.choices import Choice
from spreadlab.inputs.networks import NetworkModel
from spreadlab.kinds.competition.contest import PROTOCOL_OPTIONS, Contest
from spreadlab.kinds.localization.grid import Grid
from spreadlab.storage.admission import identities_of
from spreadlab.storage.schema import Axes
from spreadlab.tasks.errors import InputError, unknown_name

_FILES = Path(__file__).parents[1] / "studies"
BUILT_IN = {
    "quickstart": ["quickstart.toml"],
    "paper-localization": ["paper-localization.toml"],
    "paper-competition": ["paper-competition.toml"],
    "papers": ["paper-localization.toml", "paper-competition.toml"],
}
_SECTIONS: dict[str, Any] = {"localization": Grid, "competition": Contest}


@dataclass(frozen=True)
class Study:
    grids: list[Grid]
    contests: list[Contest]

    @classmethod
    def of(cls, study: str | os.PathLike[str] | Mapping[str, Any]) -> Self:
        """Check and resolve everything, so that bad input is refused before any work starts."""
        if isinstance(study, Mapping):
            return cls._from_sections(study, Path())
        if isinstance(study, str) and study in BUILT_IN:
            files = [read_toml(_FILES / name) for name in BUILT_IN[study]]
            return cls._from_sections({k: v for file in files for k, v in file.items()}, _FILES)
        path = Path(study).expanduser()
        if not path.exists() and not path.suffix:
            raise InputError(f"{unknown_name('study', str(study), BUILT_IN)}, or give a TOML file")
        sections = read_toml(path)
        try:
            return cls._from_sections(sections, path.parent)
        except InputError as error:
            raise InputError(f"{path}: {error}") from error

    @classmethod
    def _from_sections(cls, sections: Mapping[str, Any], folder: Path) -> Self:
        tables = {name: _tables(name, section) for name, section in sections.items()}
        if not any(tables.values()):
            raise InputError("a study needs a [localization] or a [competition] section")
        grids, contests = (
            [kind.of(folder, **table) for table in tables.get(name, [])]
            for name, kind in _SECTIONS.items()
        )
        study = cls(grids, contests)
        identities_of(study.parts)
        return study

    @property
    def parts(self) -> list[Grid | Contest]:
        return [*self.grids, *self.contests]

    @property
    def own_choices(self) -> list[Choice]:
        """The user's own callables."""
        used: list[object] = [
            each for contest in self.contests for each in contest.rankings.values()
        ]
        for grid in self.grids:
            used += [
                *grid.methods.values(),
                *grid.modifications.values(),
                grid.spread,
                grid.placement,
            ]
            used += [
                each.model for each in grid.networks.values() if isinstance(each, NetworkModel)
            ]
        return [each for each in used if isinstance(each, Choice) and not each.builtin]

    @property
    def axes(self) -> dict[str, Axes]:
        """For each half, the labels that any of its parts asks for, in order."""
        halves: dict[str, Axes] = {}
        for part in self.parts:
            axes = halves.setdefault(part.schema.name, {})
            for axis, labels in part.axes.items():
                axes[axis] = list(dict.fromkeys([*axes.get(axis, []), *labels]))
        return halves


def _tables(name: str, section: Any) -> list[Mapping[str, Any]]:
    """A section is one table of keys, or a list of them."""
    if name == "networks":
        raise InputError("networks must stand under [localization] or [competition]")
    if name not in _SECTIONS:
        raise unknown_name("section", name, _SECTIONS)
    parameters = inspect.signature(_SECTIONS[name].of).parameters.values()
    keys = [parameter.name for parameter in parameters if parameter.kind is parameter.KEYWORD_ONLY]
    keys += PROTOCOL_OPTIONS if name == "competition" else []
    tables = section if isinstance(section, list) else [section]
    for table in tables:
        if not isinstance(table, Mapping):
            raise InputError(f"{name} must be a section, as in [{name}], not {table!r}")
        for key in table:
            if key not in keys:
                raise unknown_name(f"{name} key", key, keys)
        if "networks" not in table:
            raise InputError(f'{name} needs networks, as in networks = ["er"]')
    return tables
