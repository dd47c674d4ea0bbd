"""Both papers' figures. Each function returns a matplotlib figure, and leaves pyplot alone.

They take what `sweep`, `compete` or `open` returns, or a store's path. Keywords select labels along
any axis, as in `network=["er", "ba"]`. `ax` is an axes to draw in, or one for each panel.
"""

from spreadlab.plot.competition import head_to_head, overlap, performance, ranks
from spreadlab.plot.localization import components, css, hiding, precision
from spreadlab.plot.match import course, opinions

__all__ = [
    "components",
    "course",
    "css",
    "head_to_head",
    "hiding",
    "opinions",
    "overlap",
    "performance",
    "precision",
    "ranks",
]
