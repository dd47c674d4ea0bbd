"""Reading the TOML files that describe a cluster or a study."""

import tomllib
from pathlib import Path
from typing import Any

from spreadlab.tasks.errors import InputError

_MOST_LEVELS = 20


def read_toml(path: Path) -> dict[str, Any]:
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
        _check_depth(settings, _MOST_LEVELS)
        return settings
    except RecursionError:
        raise InputError(f"{path} nests lists or tables more than {_MOST_LEVELS} deep") from None
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text: save it as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}") from None


def _check_depth(value: Any, levels: int) -> None:
    """Dotted keys nest without troubling the parser, and would overflow a later stack."""
    if isinstance(value, dict | list):
        if levels < 0:
            raise RecursionError
        for each in value.values() if isinstance(value, dict) else value:
            _check_depth(each, levels - 1)
