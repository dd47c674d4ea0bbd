"""The methods as the paper writes them, on networkx graphs: slow, and easy to check by eye."""

import math
import warnings

import networkx as nx
import numpy as np
from scipy import stats


def cropped(graph, report):
    """The largest component, and the times of the observers in it."""
    component = max(nx.connected_components(graph), key=lambda nodes: (len(nodes), -min(nodes)))
    times = zip(report.observers.tolist(), report.times.tolist(), strict=True)
    return graph.subgraph(component).copy(), {
        node: time for node, time in times if node in component
    }


def paths_to_suspect(graph, suspect, observers):
    """Each observer's path in the breadth-first tree, as the set of its links' lower ends."""
    distance = nx.single_source_shortest_path_length(graph, suspect)
    paths = []
    for node in observers:
        paths.append(set())
        while node != suspect:
            paths[-1].add(node)
            node = min(other for other in graph[node] if distance[other] == distance[node] - 1)
    return paths


def equation_6(graph, suspect, times, delay):
    reference, *others = paths_to_suspect(graph, suspect, times)
    first_time, *other_times = times.values()
    observed = np.array(other_times) - first_time
    expected = delay.mean * np.array([len(path) - len(reference) for path in others])
    to_reference = [path ^ reference for path in others]
    shared = np.array([[len(one & other) for one in to_reference] for other in to_reference])
    covariance, gap = delay.variance * shared, observed - expected
    return -gap @ np.linalg.solve(covariance, gap) - np.linalg.slogdet(covariance)[1]


def for_every_suspect(graph, report, score):
    scores = np.full(len(graph), -np.inf)
    component, times = cropped(graph, report)
    if len(times) > 1:
        for suspect in component:
            scores[suspect] = score(component, suspect, times)
    return scores


def lptva(graph, report):
    return for_every_suspect(graph, report, lambda *given: equation_6(*given, report.delay))


def gmla(graph, report, K_f=None):
    scores = np.full(len(graph), -np.inf)
    K_f = K_f or max(2, round(math.sqrt(len(graph))))
    graph, times = cropped(graph, report)
    if len(times) < 2:
        return scores
    earliest = sorted(times, key=lambda node: (times[node], node))[:K_f]
    times, here = {node: times[node] for node in earliest}, earliest[0]
    while new := [node for node in graph[here] if scores[node] == -np.inf]:
        for node in new:
            scores[node] = equation_6(graph, node, times, report.delay)
        best = min(node for node in new if math.isclose(scores[node], scores[new].max()))
        if scores[best] < scores[here] or math.isclose(scores[best], scores[here]):
            break
        here = best
    return scores


def distances_and_times(graph, suspect, times):
    distance = nx.single_source_shortest_path_length(graph, suspect)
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
