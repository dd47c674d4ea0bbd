"""The science, as pure functions of arrays and a random stream.

A localization trial is five stages, a module each: `build`, `propagate`, `perturb`, `localize` and
`score`. The second paper is in `rankings` and `competition`. Nothing here knows about Dask.
"""

# Raise with any change that alters a result: stores and workers of another version are refused.
RESULTS_VERSION = 1
