"""The results store: zarr on disk or in memory, written by the driver alone."""
