"""A user's SLURM settings, checked, with their jobqueue.yaml behind them."""

import math
import os
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

from dask.utils import parse_bytes
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from spreadlab.cluster.slurm.jobqueue import configured
from spreadlab.cluster.toml_files import read_toml
from spreadlab.tasks.errors import InputError, unknown_name

# On a small study, a worker that compiles its kernels peaks at about 370 MB.
_LEAST_MEMORY = "500MB"


def _matching(pattern: str, expected: str) -> AfterValidator:
    def check(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f"it should be {expected}")
        return text

    return AfterValidator(check)


def _as_list(value: Any) -> Any:
    return [value] if isinstance(value, str | os.PathLike) else value


Count = Annotated[int, Field(ge=1, strict=True)]
Word = Annotated[str, _matching(r"[\w.,:@+=/-]+", "one word, without spaces or quotes")]
Name = Annotated[str, _matching(r"\w[\w.-]*", "made of letters, digits, '.', '_' and '-'")]
Line = Annotated[str, BeforeValidator(str), _matching(r"[^\x00-\x1f]+", "one line of text")]
Lines = Annotated[list[Line], BeforeValidator(_as_list)]
Size = Annotated[
    str, BeforeValidator(str), _matching(r"(?i)\d+(\.\d+)? ?[kMGT](i?B)?", "a size like '16GB'")
]
# TOML reads an unquoted 02:00:00 as a time of day, which prints the same.
Duration = Annotated[
    str, BeforeValidator(str), _matching(r"(\d+-)?\d+(:\d+){0,2}", "a time like '02:00:00'")
]


class Settings(BaseModel):
    """Apart from `max_jobs` and `setup`, these are the options of `dask_jobqueue.SLURMCluster`."""

    model_config = ConfigDict(frozen=True)

    cores: Count
    memory: Size
    max_jobs: Count = 1
    queue: Word | None = None
    account: Word | None = None
    walltime: Duration | None = None
    interface: Word | None = None
    setup: Annotated[list[str], BeforeValidator(_as_list)] = []
    log_directory: Line = "spreadlab-logs"

    processes: Count | None = None
    python: Lines | None = None
    job_name: Name = "spreadlab"
    job_cpu: Count | None = None
    job_mem: Annotated[Word, BeforeValidator(str)] | None = None
    job_extra_directives: Lines = []
    job_directives_skip: Lines = []
    shebang: Line | None = None
    nanny: bool = True
    death_timeout: Count | None = None
    local_directory: Line | None = None
    shared_temp_directory: Line | None = None
    worker_command: Word | None = None
    worker_extra_args: Lines | None = None
    scheduler_options: dict[str, Any] = {}
    config_name: Name = "slurm"

    @property
    def worker_processes(self) -> int:
        """One for each core unless set, so that a pure-Python callable gets them all."""
        return self.processes or (self.cores if self.nanny else 1)

    def jobs_for(self, cores: int | None) -> int:
        return min(self.max_jobs, math.ceil(cores / self.cores)) if cores else self.max_jobs

    @model_validator(mode="after")
    def _check_processes(self) -> "Settings":
        processes = self.worker_processes
        if self.cores % processes:
            raise ValueError(f"cores = {self.cores} cannot be shared by {processes} processes")
        if processes > 1 and not self.nanny:
            raise ValueError("nanny = false allows only processes = 1")
        if parse_bytes(self.memory) < processes * parse_bytes(_LEAST_MEMORY):
            raise ValueError(
                f"memory = {self.memory!r} is for a whole job, "
                f"and each of its {processes} processes needs {_LEAST_MEMORY} or more"
            )
        return self


def read_settings(source: Mapping[str, Any] | str | os.PathLike[str]) -> Settings:
    """From a dict or a TOML file. Folders in a file are relative to that file."""
    if isinstance(source, Mapping):
        origin, folder, given = "SLURM settings", Path(), dict(source)
    else:
        path = Path(source).expanduser()
        origin, folder, given = str(source), path.parent, read_toml(path)
    given = {_own_name(key): value for key, value in given.items() if value is not None}
    for key in given:
        if key not in Settings.model_fields:
            raise InputError(f"{origin}: {unknown_name('setting', key, Settings.model_fields)}")
    values = _from_jobqueue_yaml(str(given.get("config_name", "slurm"))) | given
    try:
        settings = Settings(**values)
    except ValidationError as error:
        raise InputError(f"{origin}: {_first_fault(error, given)}") from None
    folders = {
        key: _absolute(getattr(settings, key), folder if key in given else Path())
        for key in ("log_directory", "shared_temp_directory")
        if getattr(settings, key)
    }
    return settings.model_copy(update=folders)


def _own_name(key: str) -> str:
    """What is copied from jobqueue.yaml works too, and so does SLURM's word for a queue."""
    key = str(key).replace("-", "_")
    return {"job_script_prologue": "setup", "name": "job_name", "partition": "queue"}.get(key, key)


def _from_jobqueue_yaml(config_name: str) -> dict[str, Any]:
    """The values that we work with. dask-jobqueue reads the others itself."""
    keys = (
        "cores memory processes interface name job-script-prologue job-extra-directives "
        "job-directives-skip log-directory local-directory shared-temp-directory scheduler-options"
    )
    values = {key: configured(config_name, key) for key in keys.split()}
    if values["name"] == "dask-worker":  # dask-jobqueue's default, not the user's choice
        del values["name"]
    return {_own_name(key): value for key, value in values.items() if value}


def _first_fault(error: ValidationError, given: Mapping[str, Any]) -> str:
    fault = error.errors()[0]
    reason = fault["msg"].removeprefix("Value error, ").replace("Input", "it", 1)
    if not fault["loc"]:
        return reason
    key = fault["loc"][0]
    if fault["type"] == "missing":
        return f"{key} is missing. Say what one job gets, as in cores = 8 and memory = '16GB'"
    where = "" if key in given else " (from jobqueue.yaml)"
    return f"{key} = {fault['input']!r}{where}, but {reason}"


def _absolute(path: str, folder: Path) -> str:
    return str((folder / Path(os.path.expandvars(path)).expanduser()).absolute())
