"""The figures of results. Each function returns a matplotlib figure, and leaves pyplot alone.

They take what `sweep`, `compete` or `open` returns, or a store's path. Keywords select labels along
any axis, as in `network=["er", "ba"]`. `ax` is an axes to draw in, or one for each panel.
"""

from spreadlab.kinds.competition.figures import (
    challenger,
    head_to_head,
    overlap,
    performance,
    ranks,
)
from spreadlab.kinds.competition.match_figures import course, opinions
from spreadlab.kinds.influence.figures import influence
from spreadlab.kinds.localization.figures import compare, components, css, hiding, precision

__all__ = [
    "challenger",
    "compare",
    "components",
    "course",
    "css",
    "head_to_head",
    "hiding",
    "influence",
    "opinions",
    "overlap",
    "performance",
    "precision",
    "ranks",
]
