"""Reading a study from a TOML file, a built-in's name or a dict."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from spreadlab.cluster.toml_files import read_toml
from spreadlab.engine.kind import Kind
from spreadlab.engine.requests import read_request
from spreadlab.engine.study import Study
from spreadlab.io.datasets import DATASETS, Unavailable, load
from spreadlab.studies import BUILT_IN
from spreadlab.tasks.errors import InputError, unknown_name

Section = tuple[Kind, dict[str, Any]]


def read_study(
    study: str | os.PathLike[str] | Mapping[str, Any],
    kinds: Mapping[str, Kind],
    added: Mapping[str, Any],
) -> Study:
    """`added` are more methods or rankings, by keyword, for each section that takes them."""
    if isinstance(study, Mapping):
        return _study(_sections(study, kinds), Path(), added)
    if isinstance(study, str) and study in BUILT_IN:
        sections = [each for file in BUILT_IN[study] for each in _sections(read_toml(file), kinds)]
        missing = _unavailable(sections)
        return _study(_without(sections, missing), Path(), added, list(missing.values()))
    path = Path(study).expanduser()
    if path.is_dir():
        raise InputError(f"{path} is a folder, but a study is a TOML file or a built-in's name")
    if not path.exists() and not path.suffix:
        raise InputError(f"{unknown_name('study', str(study), BUILT_IN)}, or give a TOML file")
    content = read_toml(path)
    try:
        return _study(_sections(content, kinds), path.parent, added)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def _sections(content: Mapping[str, Any], kinds: Mapping[str, Kind]) -> list[Section]:
    """A key outside the sections holds for each that takes it, unless it has its own."""
    own = [(kinds[name], each) for name in kinds for each in _tables(name, content.get(name, []))]
    shared = {key: value for key, value in content.items() if key not in kinds}
    known = [*kinds, *(key for kind, _ in own for key in kind.keys)]
    for key in shared:
        if key not in known and (own or not any(key in kind.keys for kind in kinds.values())):
            raise unknown_name("section" if isinstance(shared[key], Mapping) else "key", key, known)
    if not own:
        raise InputError(f"a study needs a section: {' or '.join(f'[{name}]' for name in kinds)}")
    return [
        (kind, {key: shared[key] for key in kind.keys if key in shared} | dict(section))
        for kind, section in own
    ]


def _tables(name: str, section: Any) -> list[Mapping[str, Any]]:
    """A section is one table of keys, or a list of them."""
    tables = section if isinstance(section, list) else [section]
    for table in tables:
        if not isinstance(table, Mapping):
            raise InputError(f"{name} must be a section, as in [{name}], not {table!r}")
    return tables


def _study(
    sections: list[Section], folder: Path, added: Mapping[str, Any], missing: Sequence[str] = ()
) -> Study:
    for keyword, things in added.items():
        if things and not any(keyword in kind.keys for kind, _ in sections):
            raise InputError(f"this study has no section that takes {keyword}")
    return Study([read_request(kind, each, folder, added) for kind, each in sections], missing)


def _unavailable(sections: list[Section]) -> dict[str, str]:
    """The real networks that cannot be had, and what to do about each."""
    missing = {}
    for name in DATASETS:
        try:
            if any(name in section["networks"] for _, section in sections):
                load(name)
        except Unavailable as error:
            missing[name] = str(error)
    return missing


def _without(sections: list[Section], missing: Mapping[str, str]) -> list[Section]:
    left = []
    for kind, section in sections:
        if not any(name in section["networks"] for name in missing):
            left.append((kind, section))
        elif networks := [each for each in section["networks"] if each not in list(missing)]:
            left.append((kind, section | {"networks": networks}))
    if not left:
        raise Unavailable("\n".join(missing.values()))
    return left
