import json
import subprocess
import sys
from importlib.resources import files
from itertools import pairwise

import dask
import pytest

from spreadlab import cluster
from spreadlab.tasks.errors import InputError

LEAST = {"cores": 4, "memory": "8GB"}
AWKWARD = "a b; touch c $(touch d) `touch e` 'f' #g"


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def jobqueue_yaml(**values):
    return dask.config.set({f"jobqueue.slurm.{key}": value for key, value in values.items()})


def test_a_settings_file_becomes_a_script_and_nothing_is_created(tmp_path):
    file = tmp_path / "site" / "slurm.toml"
    file.parent.mkdir()
    file.write_text("""
        queue = "long"
        account = "physics"
        cores = 4
        memory = "8GiB"
        walltime = 02:00:00
        interface = "ib0"
        max_jobs = 5
        setup = ["module load python"]
        log_directory = "logs"
        job-extra-directives = ["--qos=low"]
        death_timeout = 90
    """)
    *lines, command = cluster.job_script(file).splitlines()
    directives = (
        "-p long",
        "-A physics",
        "--cpus-per-task=4",
        "--mem=8G",
        "-t 02:00:00",
        "--qos=low",
    )
    assert {f"#SBATCH {each}" for each in directives} <= set(lines)
    assert f'#SBATCH --output="{file.parent}/logs/spreadlab-RUN-%j.log"' in lines
    assert lines[-1] == "module load python"
    for part in "tls://", "--nthreads 1", "--nworkers 4", "--interface ib0", "--death-timeout 90":
        assert part in command
    assert [cluster.planned_cores(file, workers) for workers in (None, 5, 99)] == [20, 8, 20]
    assert set(tmp_path.rglob("*")) == {file.parent, file}


def test_jobqueue_yaml_fills_in_what_the_settings_leave_out():
    site = {"queue": "site", "account": "site", "processes": 2, "python": "srun python"}
    lists = {"job-script-prologue": ["module load x"], "worker-extra-args": ["--resources A=$N"]}
    with jobqueue_yaml(**LEAST, **site, **lists, name="mine", log_directory="/shared/logs"):
        script = cluster.job_script({"account": "own"})
    for part in "-p site", "-A own", "--nthreads 2", "module load x\nsrun python -m", "A=$N":
        assert part in script
    assert '--output="/shared/logs/mine-RUN-%j.log"' in script
    assert "#SBATCH -o" not in script


def test_text_reaches_the_worker_as_it_was_typed(tmp_path):
    program = tmp_path / f"{AWKWARD}.py"
    program.write_text("import json, sys; print(json.dumps(sys.argv))")
    texts = {
        "python": [sys.executable, program],
        "log_directory": AWKWARD,
        "local_directory": f"${{SCRATCH}}/{AWKWARD}",
        "worker_extra_args": ["--resources", AWKWARD],
    }
    script = cluster.job_script(LEAST | texts | {"setup": "SCRATCH='/my disk'"})
    words = json.loads(subprocess.check_output(["bash"], input=script, text=True))
    value_of = dict(pairwise(words))
    assert value_of["--resources"] == AWKWARD
    assert value_of["--local-directory"] == f"/my disk/{AWKWARD}"
    assert value_of["--tls-key"] == f"{tmp_path}/{AWKWARD}/spreadlab-RUN-keys/key.pem"
    assert list(tmp_path.iterdir()) == [program]


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"wall_time": "1:00"}, "unknown setting 'wall_time'; did you mean 'walltime'"),
        ({"cores": None}, "cores is missing"),
        ({"cores": 0}, "cores = 0, but"),
        ({"max_jobs": True}, "max_jobs = True, but"),
        ({"memory": 16}, "a size like '16GB'"),
        ({"memory": "500MB"}, "for a whole job"),
        ({"cores": 1, "memory": "250MB"}, "needs 500MB or more"),
        ({"processes": 3}, "cannot be shared by 3"),
        ({"processes": 2, "nanny": False}, "only processes = 1"),
        ({"walltime": "2 hours"}, "a time like"),
        ({"queue": "a\ntouch b"}, "one word"),
        ({"interface": "ib0;ls"}, "one word"),
        ({"job_extra_directives": ["--qos=a\ntouch b"]}, "one line"),
        ({"log_directory": 'a"b'}, "set another log_directory"),
        ({"config_name": "absent"}, "jobqueue.yaml lacks"),
    ],
)
def test_bad_settings_are_named(settings, message):
    with pytest.raises(InputError, match=message):
        cluster.check(LEAST | settings)


def test_a_bad_value_in_jobqueue_yaml_is_traced_to_it():
    with jobqueue_yaml(cores="many"), pytest.raises(InputError, match=r"from jobqueue\.yaml"):
        cluster.check({"memory": "8GB"})


def test_a_missing_or_broken_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"cannot read slurm\.toml"):
        cluster.check("slurm.toml")
    (tmp_path / "slurm.toml").write_text("cores = 4\nmemory = 8GB")
    with pytest.raises(InputError, match=r"slurm\.toml is not valid TOML.*line 2"):
        cluster.check("slurm.toml")


def test_the_examples_are_valid():
    examples = files("spreadlab.cluster") / "examples"
    for name in "slurm.toml", "slurm-advanced.toml":
        script = cluster.job_script(examples / name)
        subprocess.run(["bash", "-n"], input=script, text=True, check=True)
    subprocess.run(["bash", "-n", examples / "driver.sbatch"], check=True)


@pytest.mark.parametrize("call", ["check()", "ThreadPoolExecutor().submit(check).result()"])
def test_loading_dask_jobqueue_leaves_ctrl_c_alone(call, python):
    script = f"""if True:
        import signal
        from concurrent.futures import ThreadPoolExecutor
        from spreadlab import cluster

        before = signal.getsignal(signal.SIGINT)
        check = lambda: cluster.check({LEAST})
        {call}
        print(signal.getsignal(signal.SIGINT) is before)
    """
    assert python("-c", script).communicate() == ("True\n", "")
