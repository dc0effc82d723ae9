"""The order in which to go through a program, so that little is done twice."""

from collections import deque
from collections.abc import Callable, Container, Iterable, Iterator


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

    finished, seen = [], {0}
    path = [(0, onward(0))]
    while path:
        for target in path[-1][1]:
            if target not in seen:
                seen.add(target)
                path.append((target, onward(target)))
                break
        else:
            finished.append(path.pop()[0])
    return finished[::-1]
