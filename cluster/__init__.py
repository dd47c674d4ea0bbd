"""Getting a `distributed.Client`: on this machine, through SLURM, or at an address."""
