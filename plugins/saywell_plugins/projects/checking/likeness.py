"""Responses and signals that resemble another response. All pairs are compared, a block at a time."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import date

import numpy as np
from attrs import frozen
from numpy.typing import NDArray
from tqdm import tqdm  # type: ignore[import-untyped]

from saywell.contracts import Vector
from saywell.records import CannedResponse, Catalogue, locale_chain
from saywell_plugins.projects.checking.findings import Finding, about
from saywell_plugins.projects.output import excerpt

Floats = NDArray[np.float32]

DUPLICATE = 0.92
"""The cosine past which two wordings say the same."""
NEAR = 0.5
LEAD = 0.3
"""A signal strays if it is NEAR another response, and so much nearer than to the rest of its own."""
FEW_SIGNALS = 100
"""In a catalogue with no more, half of LEAD will do: false alarms are then few enough to read."""
MORE_UNDER_A_RULE = 0.1
"""A rule brings its responses in, so their signals are often replies that mean little alone."""
CANDIDATES = 20
BLOCK = 512


@frozen
class Likeness:
    catalogue: Catalogue
    vectors: Mapping[str, Mapping[str, Vector]]
    """For each response, its own text and then its signals."""
    every_signal: bool = False
    """Report each signal that finds another response, however narrowly."""

    def findings(self) -> list[Finding]:
        responses = list(self.catalogue.responses.values())
        if len(responses) < 2:
            return []
        own = own_vectors(responses, self.vectors)
        sums = np.array([_unit(list(self.vectors[r.id].values())).sum(axis=0) for r in responses])
        shared = list(self._shared_signals(responses))
        told = {signal for signal, _ in shared}
        return [
            *self._duplicates(responses, own),
            *(finding for _, finding in shared),
            *self._stray_signals(responses, sums, told),
        ]

    def _duplicates(self, responses: Sequence[CannedResponse], own: Floats) -> Iterator[Finding]:
        for start in _blocks(len(responses), "Comparing wording"):
            cosines = own[start : start + BLOCK] @ own[: start + BLOCK].T
            for row, response in enumerate(responses[start : start + BLOCK]):
                if twin := self._rival(response, responses, cosines[row, : start + row], DUPLICATE):
                    yield about(
                        response,
                        "warning",
                        "near-duplicate",
                        f'says much the same as {_named(twin)}: "{excerpt(twin.template)}"',
                        "Merge them and their signals. If they differ on purpose, give each a note on when "
                        "to use it.",
                    )

    def _shared_signals(self, responses: Sequence[CannedResponse]) -> Iterator[tuple[str, Finding]]:
        owners: dict[str, CannedResponse] = {}
        for response in (r for r in responses if r.family not in self.catalogue.governing_rules):
            for signal in dict.fromkeys(map(plain_signal, response.signals)):
                if self._compete(response, other := owners.setdefault(signal, response)):
                    problem = f'shares the signal "{excerpt(signal)}" with {_named(other)}.'
                    yield (
                        signal,
                        about(response, "warning", "shared-signal", problem, "Keep it on one of them."),
                    )

    def _stray_signals(
        self, responses: Sequence[CannedResponse], sums: Floats, told: set[str]
    ) -> Iterator[Finding]:
        signals = [(row, text) for row, r in enumerate(responses) for text in list(self.vectors[r.id])[1:]]
        signals = [(row, text) for row, text in signals if plain_signal(text) not in told]
        centres, lead = _unit(sums), LEAD if len(signals) > FEW_SIGNALS else LEAD / 2
        for start in _blocks(len(signals), "Trying signals"):
            some = signals[start : start + BLOCK]
            vectors = _unit([self.vectors[responses[row].id][text] for row, text in some])
            to_own = np.vecdot(vectors, _unit(sums[[row for row, _ in some]] - vectors))
            for (row, text), cosines, at_home in zip(some, vectors @ centres.T, to_own, strict=True):
                response = responses[row]
                more = MORE_UNDER_A_RULE if response.family in self.catalogue.governing_rules else 0
                floor = at_home if self.every_signal else max(NEAR, at_home + lead + more)
                if other := self._rival(response, responses, cosines, floor):
                    yield about(
                        response,
                        "warning",
                        "stray-signal",
                        f'has the signal "{excerpt(text)}", which when left out finds {_named(other)}.',
                        f"Move it to {other.id} if it belongs there. If not, add more signals like it.",
                    )

    def _rival(
        self, response: CannedResponse, responses: Sequence[CannedResponse], cosines: Floats, floor: float
    ) -> CannedResponse | None:
        """The nearest response above the floor that could be offered beside this one."""
        above = np.flatnonzero(cosines > floor)
        if len(above) > CANDIDATES:
            above = above[np.argpartition(-cosines[above], CANDIDATES)[:CANDIDATES]]
        nearest = (responses[row] for row in above[np.argsort(-cosines[above], kind="stable")])
        return next((other for other in nearest if self._compete(response, other)), None)

    def _compete(self, one: CannedResponse, other: CannedResponse) -> bool:
        """Not if dates, locales or rules keep them apart, or if just one of them follows a look-up."""
        pair = (one, other)
        starts, ends = (r.valid_from or date.min for r in pair), (r.valid_until or date.max for r in pair)
        rules = [self.catalogue.governing_rules.get(r.family, set()) for r in pair]
        is_gated = any(r.only_with_policy for r in pair) and rules[0].isdisjoint(rules[1])
        return (
            one.family != other.family
            and max(starts) <= min(ends)
            and len({locale_chain(r.locale)[0] for r in pair if r.locale}) < 2
            and not is_gated
            and _waits_for_a_field(one) == _waits_for_a_field(other)
        )


def own_vectors(responses: Sequence[CannedResponse], vectors: Mapping[str, Mapping[str, Vector]]) -> Floats:
    return _unit([next(iter(vectors[response.id].values())) for response in responses])


def _waits_for_a_field(response: CannedResponse) -> bool:
    return any(not name.startswith("std.") for name in response.needs)


def _blocks(count: int, doing: str) -> Iterator[int]:
    with tqdm(total=count, desc=doing, leave=False, disable=None, delay=1) as bar:
        for start in range(0, count, BLOCK):
            yield start
            bar.update(min(BLOCK, count - start))


def _unit(vectors: Sequence[Vector] | Floats) -> Floats:
    rows = np.asarray(vectors, dtype=np.float32)
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-6))


def plain_signal(signal: str) -> str:
    return " ".join(signal.casefold().split()).rstrip("?.!")


def _named(response: CannedResponse) -> str:
    return f"{response.id} ({response.origin})" if response.origin else response.id
