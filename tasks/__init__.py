"""The science, as pure functions of arrays and a random stream.

The first paper is in `localization`, and the second in `influence`. Nothing here knows about Dask.
"""

# Raise with any change that alters a result: stores and workers of another version are refused.
RESULTS_VERSION = 1
