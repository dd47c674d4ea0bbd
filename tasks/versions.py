"""The results version of each built-in, by kind and name. One that is not listed is at 1.

Raise it with any change that alters what the built-in returns. A store then refuses to add to that
built-in's old results, and keeps all the others.
"""

RESULTS_VERSIONS: dict[tuple[str, str], int] = {("locator", "robust"): 4, ("ranking", "random"): 2}
