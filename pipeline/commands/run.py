from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from spreadlab.engine.study import Study


@click.command("run")
@click.argument("study")
@click.option("--out", type=click.Path(path_type=Path), help="The store.  [default: STUDY.zarr]")
@click.option(
    "--cluster",
    "where",
    default="local",
    show_default=True,
    help="local, serial, a SLURM settings file, a scheduler's address or a scheduler file.",
)
@click.option("--workers", type=int, help="Most cores to use, here or on SLURM.  [default: all]")
@click.option(
    "--block-size", type=int, help="Most cells in a chain of tasks.  [default: automatic]"
)
@click.option("--recompute", multiple=True, metavar="LABEL", help="Drop all its stored results.")
@click.option(
    "--method",
    "methods",
    multiple=True,
    metavar="NAME",
    help="Add a locator, such as FILE.py:FUNCTION.",
)
@click.option(
    "--ranking", "rankings", multiple=True, metavar="NAME", help="Add a ranking, likewise."
)
@click.option("--dry-run", is_flag=True, help="Print the size, a time estimate and the job script.")
def command(
    study: str,
    out: Path | None,
    where: str,
    workers: int | None,
    block_size: int | None,
    recompute: tuple[str, ...],
    methods: tuple[str, ...],
    rankings: tuple[str, ...],
    dry_run: bool,
) -> None:
    """Run a study, or what is left of it.

    STUDY is a TOML file, or one of quickstart, benchmark-locators, benchmark-rankings,
    paper-localization, paper-competition and papers.
    """
    from spreadlab.cluster import ClusterError
    from spreadlab.engine.runs import Run
    from spreadlab.io.notes import note
    from spreadlab.kinds.registry import study_of

    out = out or Path(f"{Path(study).stem}.zarr")
    run = Run(
        study_of(study, methods=methods, rankings=rankings),
        out,
        where,
        workers,
        block_size,
        recompute,
    )
    if dry_run:
        _preview(run.study, where, workers)
        return
    again = "the same command, without --recompute," if recompute else "the same command"
    kept = f"What was finished is kept in {out}; {again} resumes."
    try:
        run.execute()
    except KeyboardInterrupt:
        note(f"Interrupted. {kept}")
        raise
    except (ClusterError, OSError) as error:
        raise click.ClickException(f"{error}\n{kept}") from error

    tables = []
    for name, ds in run.partial().items():
        kind = run.study.groups[name].kind
        tables.append(("" if name == kind.name else f"[{name}]\n") + kind.printed(ds))
    click.echo("\n\n".join(filter(None, tables)))
    note(f"Results are in {out}; `spreadlab report` draws them.")
    if run.failures:
        raise click.ClickException(run.failure_report())


def _preview(study: "Study", where: str, workers: int | None) -> None:
    from spreadlab import cluster
    from spreadlab.engine.runs import SERIAL

    sizes: Counter[str] = Counter()
    for plan in study.plans:
        sizes[plan.tables[0].counts] += plan.count(plan.tables[0])
    click.echo(" and ".join(f"{size:,} {what}" for what, size in sizes.items()) + ".")
    seconds = sum(plan.seconds() for plan in study.plans)
    cores = 1 if where == SERIAL else cluster.planned_cores(where, workers) or 1
    click.echo(
        f"Estimated time for all of it: {_duration(seconds / cores)} on {cores} "
        f"core{'s' * (cores > 1)} like this machine's, from a small sample."
    )
    if where != SERIAL and (script := cluster.job_script(where)):
        click.echo(f"\n{script}")


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
