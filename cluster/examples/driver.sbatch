#!/usr/bin/env bash
# The driver as a job of its own, where long processes are unwelcome on the login node:
#
#     sbatch driver.sbatch papers slurm.toml results.zarr
#
# Submit it with spreadlab's environment active. It submits the workers' jobs, so your site must
# allow sbatch on compute nodes. If its time runs out, submit it again: the run resumes.

#SBATCH --job-name=spreadlab-driver
#SBATCH --cpus-per-task=2
#SBATCH --mem=4G
#SBATCH --time=12:00:00
# Progress, the ssh command for the dashboard, and at the end the tables.
#SBATCH --output=spreadlab-driver-%j.log

# With exec, SLURM's SIGTERM gives the driver time to save its results and cancel the workers.
exec spreadlab run "$1" --cluster "$2" --out "$3"
