"""How the clusters that we start differ from Dask's defaults."""

LOOPBACK = "127.0.0.1"

DASK_CONFIG = {
    # These wake a thread up to 100 times a second, and each time it takes the GIL from a task.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "500ms",
    "distributed.admin.system-monitor.interval": "1s",
    "distributed.admin.system-monitor.disk": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    # Results are small and fetched at once. A paused worker would have nothing to free, and hang.
    "distributed.worker.memory.target": False,
    "distributed.worker.memory.spill": False,
    "distributed.worker.memory.pause": False,
    # It would drop the copies of a network that each worker needs again for its next block.
    "distributed.scheduler.active-memory-manager.start": False,
}

WORKER_ENVIRONMENT = {
    # There is a worker for each core already.
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "VECLIB_MAXIMUM_THREADS": "1",
    # glibc keeps freed arrays for reuse. Dask's own setting has each one paged in afresh.
    "MALLOC_MMAP_THRESHOLD_": str(32 * 2**20),
    "MALLOC_TRIM_THRESHOLD_": str(64 * 2**20),
}
