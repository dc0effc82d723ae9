"""The order in which to go through a program, so that little is done twice."""

from collections import deque
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping


def reverse_postorder(
    targets_of: Callable[[int], Iterable[int]], stages: Container[int]
) -> list[int]:
    """All that node 0 leads to. Loops aside, each comes before those that it leads to."""
    depths, waiting = {0: 0}, deque([0])
    while waiting:
        node = waiting.popleft()
        for target in targets_of(node):
            if target not in depths:
                depths[target] = depths[node] + (target in stages)
                waiting.insert(len(waiting) if target in stages else 0, target)

    def onward(node: int) -> Iterator[int]:
        """A way far back would lead the numbering astray."""
        return (to for to in targets_of(node) if to not in stages or depths[to] >= depths[node] - 1)

    return _postorder(0, onward, set())[::-1]


def components(targets: Mapping[int, Collection[int]]) -> list[set[int]]:
    """The strongly connected ones, by Kosaraju's method. networkx is too slow to import."""
    sources: dict[int, list[int]] = {node: [] for node in targets}
    for node, onward in targets.items():
        for target in onward:
            sources[target].append(node)
    seen: set[int] = set()
    finished = [each for node in targets for each in _postorder(node, targets.__getitem__, seen)]
    seen.clear()
    parts = (_postorder(node, sources.__getitem__, seen) for node in reversed(finished))
    return [set(part) for part in parts if part]


def _postorder(start: int, targets_of: Callable[[int], Iterable[int]], seen: set[int]) -> list[int]:
    """Of all that `start` leads to and that is not yet `seen`."""
    finished = []
    path = [] if start in seen else [(start, iter(targets_of(start)))]
    seen.add(start)
    while path:
        for target in path[-1][1]:
            if target not in seen:
                seen.add(target)
                path.append((target, iter(targets_of(target))))
                break
        else:
            finished.append(path.pop()[0])
    return finished
