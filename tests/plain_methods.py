"""The methods as the paper writes them, on networkx graphs: slow, and easy to check by eye.

A link's length is its attribute `length`, or else 1.
"""

import math
import warnings

import networkx as nx
import numpy as np
from scipy import stats


def cropped(graph, report):
    """The nodes that reach all the observers that are kept, and those observers' times."""
    parts = nx.connected_components(graph.to_undirected())
    component = sorted(max(parts, key=lambda nodes: (len(nodes), -min(nodes))))
    heard = dict(zip(report.observers.tolist(), report.times.tolist(), strict=True))
    reach = dict.fromkeys(component, heard.keys() & set(component))
    if graph.is_directed():
        reach = {node: heard.keys() & ({node} | nx.descendants(graph, node)) for node in component}
    kept = max(reach.values(), key=len)
    suspects = [node for node in component if reach[node] == kept]
    return suspects, {node: heard[node] for node in sorted(kept)}


def paths_to_suspect(graph, suspect, observers):
    """Each observer's path in the tree of shortest paths, as the set of its links."""
    before, _ = nx.dijkstra_predecessor_and_distance(graph, suspect, weight="length")
    paths = []
    for node in observers:
        paths.append(set())
        while node != suspect:
            paths[-1].add((min(before[node]), node))
            node = min(before[node])
    return paths


def equation_6(graph, suspect, times, delay):
    def total(links, power):
        return sum(graph.edges[link].get("length", 1) ** power for link in links)

    reference, *others = paths_to_suspect(graph, suspect, times)
    first_time, *other_times = times.values()
    observed = np.array(other_times) - first_time
    expected = delay.mean * np.array([total(path, 1) - total(reference, 1) for path in others])
    to_reference = [path ^ reference for path in others]
    shared = np.array([[total(one & other, 2) for one in to_reference] for other in to_reference])
    covariance, gap = delay.variance * shared, observed - expected
    return -gap @ np.linalg.solve(covariance, gap) - np.linalg.slogdet(covariance)[1]


def for_every_suspect(graph, report, score):
    scores = np.full(len(graph), -np.inf)
    suspects, times = cropped(graph, report)
    if len(times) > 1:
        for suspect in suspects:
            scores[suspect] = score(graph, suspect, times)
    return scores


def lptva(graph, report):
    return for_every_suspect(graph, report, lambda *given: equation_6(*given, report.delay))


def gmla(graph, report, K_f=None):
    scores = np.full(len(graph), -np.inf)
    K_f = K_f or max(2, round(math.sqrt(len(graph))))
    suspects, times = cropped(graph, report)
    if len(times) < 2:
        return scores
    earliest = sorted(times, key=lambda node: (times[node], node))[:K_f]
    times, here = {node: times[node] for node in earliest}, earliest[0]

    def unscored_around(node):
        around = set(nx.all_neighbors(graph, node)) & set(suspects)
        return [other for other in around if scores[other] == -np.inf]

    hops = {node: nx.shortest_path_length(graph, node, here) for node in suspects}
    new = unscored_around(here) or [node for node in hops if hops[node] == min(hops.values())]
    while new:
        for node in new:
            scores[node] = equation_6(graph, node, times, report.delay)
        best = min(node for node in new if math.isclose(scores[node], scores[new].max()))
        if scores[best] < scores[here] or math.isclose(scores[best], scores[here]):
            break
        here, new = best, unscored_around(best)
    return scores


def distances_and_times(graph, suspect, times):
    distance = nx.single_source_dijkstra_path_length(graph, suspect, weight="length")
    return np.array([distance[node] for node in times]), np.array(list(times.values()))


def pearson(graph, report):
    def correlation(*given):
        with warnings.catch_warnings(action="ignore", category=stats.ConstantInputWarning):
            value = stats.pearsonr(*distances_and_times(*given)).statistic
        return -np.inf if np.isnan(value) else value

    return for_every_suspect(graph, report, correlation)


def trbs(graph, report):
    def agreement(*given):
        distances, times = distances_and_times(*given)
        return -np.var(times - report.delay.mean * distances)

    return for_every_suspect(graph, report, agreement)
