"""The results store: zarr on disk or in memory, written by the driver alone.

A store describes itself, so nothing here knows any kind of study.
"""
