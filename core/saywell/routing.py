"""The selector grammar that `models` and `prompts` share."""

import operator
import re
from collections.abc import Iterable, Mapping
from typing import Generic, TypeVar

from attrs import frozen

from saywell.errors import ConfigurationError, suggest
from saywell.records import Effort, Route

T = TypeVar("T")

_SELECTOR = re.compile(r"\s*([^\s\[]+)\s*(?:\[\s*effort\s*(!=|<=|>=|=|<|>)\s*(\w+)\s*\])?\s*")
_COMPARISONS = {
    "=": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_NAMESPACES = {f"{route.partition('.')[0]}.*" for route in Route if "." in route}


@frozen
class RouteSelector:
    text: str
    routes: frozenset[Route]
    efforts: frozenset[Effort]
    breadth: tuple[int, int]
    """Lower wins: a route, a namespace or `*`; then the number of efforts."""

    @classmethod
    def parse(cls, text: str) -> "RouteSelector":
        parsed = _SELECTOR.fullmatch(text) if isinstance(text, str) else None
        if parsed is None:
            raise ConfigurationError(
                f"{text!r} is not a route selector; write it like 'review.*' or 'react[effort>=high]'."
            )
        pattern, comparison, level = parsed.groups()
        generality, routes = _routes(pattern)
        efforts = _efforts(text, comparison, level) if comparison else frozenset(Effort)
        return cls(text, routes, efforts, (generality, len(efforts)))


def _routes(pattern: str) -> tuple[int, frozenset[Route]]:
    if pattern == "*":
        return 2, frozenset(route for route in Route if route.kind == "generation")
    if pattern in _NAMESPACES:
        return 1, frozenset(route for route in Route if route.startswith(pattern[:-1]))
    known = [*map(str, Route), *_NAMESPACES]
    if pattern not in known:
        raise ConfigurationError(f"There is no route {pattern!r}; {suggest(pattern, known)}")
    return 0, frozenset({Route(pattern)})


def _efforts(text: str, comparison: str, level: str) -> frozenset[Effort]:
    if level.upper() not in Effort.__members__:
        choices = suggest(level, (effort.name.lower() for effort in Effort))
        raise ConfigurationError(f"The selector {text!r} names no effort; {choices}")
    efforts = frozenset(
        effort for effort in Effort if _COMPARISONS[comparison](effort, Effort[level.upper()])
    )
    if not efforts:
        raise ConfigurationError(f"The selector {text!r} can never match; change or remove its qualifier.")
    return efforts


class RouteTable(Generic[T]):
    """The winning entry for every route and effort. Any entry of its own beats all that it inherits."""

    def __init__(
        self, entries: Iterable[tuple[RouteSelector, T]], inherited: "RouteTable[T] | None" = None
    ) -> None:
        ordered = sorted(entries, key=lambda entry: entry[0].breadth)
        self.winners: dict[tuple[Route, Effort], T] = dict(inherited.winners) if inherited else {}
        for route in Route:
            for effort in Effort:
                match [entry for entry in ordered if route in entry[0].routes and effort in entry[0].efforts]:
                    case [(first, _), (second, _), *_] if first.breadth == second.breadth:
                        raise ConfigurationError(
                            f"The selectors {first.text!r} and {second.text!r} tie for {route} at "
                            f"{effort.name} effort; remove one, or narrow it so that they do not overlap."
                        )
                    case [(_, value), *_]:
                        self.winners[route, effort] = value

    def get(self, route: Route, effort: Effort) -> T | None:
        return self.winners.get((route, effort))


def parse_selectors(entries: Mapping[str, T] | None, argument: str) -> list[tuple[RouteSelector, T]]:
    if entries is not None and not isinstance(entries, Mapping):
        raise ConfigurationError(
            f"`{argument}` maps route selectors to choices; write {argument}={{'*': ...}}."
        )
    return [(RouteSelector.parse(text), value) for text, value in (entries or {}).items()]
