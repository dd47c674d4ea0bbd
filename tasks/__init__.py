"""The science, as pure functions of arrays and a random stream.

The first paper is in `localization`, and the second in `influence`. Nothing here knows about Dask.
"""
