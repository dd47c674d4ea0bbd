"""What a study of influence stores."""

from spreadlab.engine.audit import CHECKSUM
from spreadlab.storage.schema import Table, Variable


def _of_scores(meaning: str) -> Variable:
    """The same for any k. A picked set has none, and no τ_b exists where all nodes tie."""
    return Variable(meaning, shared=True, optional=True)


JUDGEMENTS = Table(
    "state",
    "judgements",
    ("network", "infection", "modification", "d_J", "repeat", "ranking", "k"),
    {
        "reach": Variable("mean number of nodes that the top k reach together"),
        "imprecision": Variable("share of the true top k's influence that the top k lack"),
        "kendall": _of_scores("Kendall's τ_b between the scores and the influences"),
        "kendall_a": _of_scores("Kendall's τ_a between the scores and the influences"),
        "monotonicity": _of_scores("square of the share of pairs of nodes that are not tied"),
        "ceiling": _of_scores("τ_b between two independent estimates of the influences"),
        "ceiling_a": _of_scores("τ_a between two independent estimates of the influences"),
        "chance": _of_scores("under sir, the chance of infection that `infection` comes to"),
        CHECKSUM: Variable(
            "of what the ranking gave, to notice edits", optional=True, internal=True
        ),
    },
    trial="repeat",
)
