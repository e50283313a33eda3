from collections.abc import Callable, Iterable


def reachable(start: Iterable[str], neighbours: Callable[[str], Iterable[str]]) -> frozenset[str]:
    """`start` and everything that can be reached from it."""
    reached: set[str] = set()
    frontier = set(start)
    while frontier:
        reached |= frontier
        frontier = {neighbour for node in frontier for neighbour in neighbours(node)} - reached
    return frozenset(reached)
