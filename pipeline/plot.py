"""The figures of results. Each function returns a matplotlib figure, and leaves pyplot alone.

Their other keywords select labels along any axis of the results, as in `network=["er", "ba"]`.
Figure numbers are those of the two papers.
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
