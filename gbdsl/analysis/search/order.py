"""The order in which to go through a program, so that little is done twice."""

from collections.abc import Callable, Iterable


def reverse_postorder(targets_of: Callable[[int], Iterable[int]]) -> list[int]:
    """All that node 0 leads to. Loops aside, each comes before those that it leads to."""
    finished, seen = [], {0}
    path = [(0, iter(targets_of(0)))]
    while path:
        for target in path[-1][1]:
            if target not in seen:
                seen.add(target)
                path.append((target, iter(targets_of(target))))
                break
        else:
            finished.append(path.pop()[0])
    return finished[::-1]
