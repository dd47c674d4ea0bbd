"""Which account of a spread the default locator took, as data and in plain sentences."""

from collections.abc import Iterator
from typing import Any

from spreadlab.tasks.errors import counted, listed
from spreadlab.tasks.localization.locators.robust.accounts import EXPLAINED, Account
from spreadlab.tasks.localization.locators.robust.weighing import ENOUGH_TIMES, Weighing

# A second account is named if it has this probability.
_RIVAL = 0.2

_STORIES = {
    "hops": "it spread hop by hop",
    "travel": "travellers carried it between populations",
    "cascade": "it is a cascade, and the list is everyone reached",
}
_WAYS = {
    "both": "links lead both ways",
    "along": "it followed the links' direction",
    "against": "it ran against the links' direction",
}
_MEANINGS = {"strength": "weights are strengths", "length": "weights are lengths"}


def explanation_of(weighing: Weighing) -> dict[str, Any]:
    """What `locate` keeps in its result's `attrs`."""
    labels = weighing.accounts[0].reading.network.labels
    accounts = [
        _named(each) | {"probability": float(share), "evidence": float(each.verdict.evidence)}
        for each, share in zip(weighing.accounts, weighing.shares, strict=True)
    ]
    return _named(weighing.accounts[0]) | {
        "explained": weighing.lead >= EXPLAINED,
        "explanation": " ".join(_sentences(weighing)),
        "discounted": labels[weighing.discounted].tolist(),
        "accounts": accounts,
    }


def _named(account: Account) -> dict[str, Any]:
    return {
        "account": account.name,
        "direction": account.reading.direction,
        "weights": account.reading.network.weighting or "ignore",
    }


def _sentences(weighing: Weighing) -> Iterator[str]:
    best, *others = weighing.accounts
    if weighing.lead < EXPLAINED and weighing.n_times < ENOUGH_TIMES:
        yield "These are too few reports to tell how it spread."
        yield f"The best guess is that {_story(best)}."
    elif weighing.lead < EXPLAINED:
        yield (
            "No account explains these reports clearly better than chance, so go by the set of "
            "suspects, and not by the first."
        )
        yield f"The closest is that {_story(best)}."
    else:
        yield f"The best account is that {_story(best)}."
        if others and weighing.shares[1] >= _RIVAL:
            yield f"Also possible: {_story(others[0])}."
    if len(weighing.discounted):
        names = listed(best.reading.network.labels[weighing.discounted].tolist())
        dates = counted(len(weighing.discounted), "time")
        yield f"Discounted {dates} far out of line with the others: {names}."


def _story(account: Account) -> str:
    network, details = account.reading.network, []
    if network.given is not None and network.arcs.directed:
        details.append(_WAYS[account.reading.direction])
    if network.weighting or network.has_weights:
        details.append(_MEANINGS.get(str(network.weighting), "weights play no part"))
    return _STORIES[account.name] + (f" ({'; '.join(details)})" if details else "")
