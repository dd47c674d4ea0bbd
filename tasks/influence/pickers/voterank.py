"""VoteRank (Zhang, Chen, Dong and Zhao, 2016)."""

import numpy as np

from spreadlab.tasks.graph.network import Network
from spreadlab.tasks.influence.pickers.greedy import greedy
from spreadlab.tasks.jit.compiled import kernel


def voterank(network: Network, k: int, rng: np.random.Generator) -> np.ndarray:
    """Each node votes for those that can reach it by one link, and the most votes win.

    A winner votes no more, and each node that it links to loses 1/⟨k⟩ of a vote. Votes are counted
    in units of 1/(N⟨k⟩), so that ties are exact. Weights play no part.
    """
    n, outgoing, incoming = network.n_nodes, network.outgoing, network.incoming
    whole = len(outgoing.indices)
    abilities, votes = np.full(n, whole), outgoing.degrees * whole

    def take(node: int) -> None:
        voters = outgoing.indices[outgoing.indptr[node] : outgoing.indptr[node + 1]]
        _weaken(incoming.indptr, incoming.indices, voters, n, abilities, votes)
        _weaken(incoming.indptr, incoming.indices, np.array([node]), whole, abilities, votes)

    return greedy(votes, k, rng.permutation(n), take)


@kernel
def _weaken(
    indptr: np.ndarray,
    candidates: np.ndarray,
    voters: np.ndarray,
    by: int,
    abilities: np.ndarray,
    votes: np.ndarray,
) -> None:
    for voter in voters:
        loss = min(by, abilities[voter])
        if loss:
            abilities[voter] -= loss
            for link in range(indptr[voter], indptr[voter + 1]):
                votes[candidates[link]] -= loss
