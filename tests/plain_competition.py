"""The competition benchmark one agent and one step at a time, as oracles for the fast forms."""

import numpy as np

ONE, HALF = np.float32(1), np.float32(0.5)


def match(network, first, second, protocol, rng):
    """The opinions after each sweep. The generator is used just as `tolerance.play` uses it."""
    n, stated = network.n_nodes, protocol.rule == "stated"
    x = rng.random(n, np.float32)
    x[first], x[second] = 1, 0
    waits = rng.integers(5, 51, n)
    theta, alpha_0, alpha_1 = np.ones((3, n), np.float32)
    epsilon_0, epsilon_1 = map(np.float32, protocol.epsilons)
    stubborn, voices = {*first, *second}, [_voices(network, i) for i in range(n)]
    for sweep in range(protocol.sweeps):
        draws = rng.integers(2**64, size=(n + 1) // 2, dtype=np.uint64).view(np.uint32).tolist()
        for i in range(n):
            neighbors, shares = voices[i]
            if i in stubborn or not len(neighbors) or (not stated and sweep < waits[i]):
                continue
            if shares is not None and protocol.polling == "simple":
                y = x[neighbors[np.count_nonzero(np.cumsum(shares)[:-1] <= draws[i] / 2**32)]]
            elif shares is not None:
                y = sum(x[neighbors] * shares.astype(np.float32))
            elif protocol.polling == "simple":
                y = x[neighbors[draws[i] * len(neighbors) // 2**32]]
            else:
                y = sum(x[neighbors]) / np.float32(len(neighbors))
            if stated and y == HALF:
                continue
            old_state = x[i] >= HALF
            x[i] = theta[i] * y + (ONE - theta[i]) * x[i]
            new_state, heard_state = x[i] >= HALF, y >= HALF
            if heard_state == (old_state if stated else new_state):
                theta[i] = max(theta[i] - alpha_0[i] * epsilon_0, 0)
            else:
                theta[i] = min(theta[i] + alpha_1[i] * epsilon_1, 1)
            if old_state == (heard_state if stated else new_state):
                alpha_0[i], alpha_1[i] = alpha_0[i] + 1, 1
            else:
                alpha_0[i], alpha_1[i] = 1, alpha_1[i] + 1
        yield x.copy()


def _voices(network, i):
    """Those whose links lead to `i`, and their shares of its incoming strength."""
    links = network.outgoing
    arriving = links.indices == i
    if links.strengths is None:
        return links.owners[arriving], None
    return links.owners[arriving], links.strengths[arriving] / sum(links.strengths[arriving])


def alternate(first, second, protocol):
    """AOA by striking each pick from both lists."""
    count = int(protocol.p * len(first) + 1e-9)
    as_run = protocol.assignment == "as_run"
    lists = [list(nodes[: count + 1] if as_run else nodes) for nodes in (first, second)]
    sides = [], []
    while all(lists) and (as_run or len(sides[0]) < max(count // 2, 1)):
        for turn in (0, 1):
            if lists[turn]:
                pick = lists[turn][0]
                sides[turn].append(pick)
                lists = [[node for node in nodes if node != pick] for nodes in lists]
    return sides


def k_shell_as_run(graph):
    shells, left = dict.fromkeys(graph, 0), graph.copy()
    for k in range(len(graph)):
        while wave := [node for node, degree in left.degree if degree == k]:
            shells |= dict.fromkeys(wave, k)
            left.remove_nodes_from(wave)
    return [shells[node] for node in sorted(graph)]


def sir(graph, seeds, protocol, rng):
    """(τ, ρ), with a coin for every contact at every step."""
    infected_at, step = dict.fromkeys(seeds, 0), 0
    while True:
        step += 1
        infectious = [node for node, t in infected_at.items() if step - t <= protocol.sir_duration]
        recovered = len(infected_at) - len(infectious)
        if not infectious or recovered / len(graph) >= protocol.sir_stop:
            return step, 100 * recovered / len(graph)
        for node in infectious:
            for neighbor in graph[node]:
                if neighbor not in infected_at and rng.random() < protocol.sir_infection:
                    infected_at[neighbor] = step
