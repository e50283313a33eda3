"""Asking for signals, and keeping only those that are fit to review."""

import re
from collections.abc import Iterable, Sequence
from datetime import date

import numpy as np

import saywell as p
from saywell.plugin import suggest
from saywell.records import CannedResponse
from saywell_plugins.projects.checking.likeness import own_vectors, plain_signal
from saywell_plugins.projects.checking.survey import Survey
from saywell_plugins.projects.project import Project
from saywell_plugins.projects.suggesting.prompt import Proposal, prompt_for
from saywell_plugins.projects.terminal import printable

NEIGHBOURS = 5
MAX_LENGTH = 300


def in_need(project: Project, asked: Sequence[str], count: int) -> list[CannedResponse]:
    """Those asked for, or else those that relevance must find with under `count` signals, barest first."""
    survey = Survey(project, date.today())
    responses = survey.catalogue.responses
    for id in (id for id in asked if id not in responses):
        raise p.NotFoundError(f"There is no approved response {id!r}; {suggest(id, responses)}")
    if asked:
        return [responses[id] for id in dict.fromkeys(asked)]
    live = (r for r in survey.responses if (r.valid_until or date.max) >= survey.today)
    short = (r for r in live if len(r.signals) < count and r.family not in survey.disclosures)
    return sorted(short, key=lambda response: len(response.signals))


class Suggester:
    def __init__(self, agent: p.Agent, count: int) -> None:
        self._agent, self._count = agent, count
        self._responses = list(agent.catalogue.responses.values())
        self._taken = {plain_signal(text) for r in self._responses for text in (r.template, *r.signals)}
        self._vectors = np.zeros((len(self._responses), 1), np.float32)

    async def prepare(self) -> None:
        if vectors := await self._agent.response_vectors():
            self._vectors = own_vectors(self._responses, vectors)

    async def signals_for(self, response: CannedResponse) -> list[str]:
        catalogue = self._agent.catalogue
        prompt = prompt_for(
            response,
            instructions=self._agent.profile.instructions,
            rules=[
                catalogue.rules[id].content
                for id in sorted(catalogue.governing_rules.get(response.family, ()))
            ],
            neighbours=self._neighbours(response),
            count=self._count,
        )
        return self._fit((await self._agent.ask(prompt, Proposal)).signals)

    def _neighbours(self, response: CannedResponse) -> list[CannedResponse]:
        cosines = self._vectors @ self._vectors[self._responses.index(response)]
        nearest = (self._responses[row] for row in np.argsort(-cosines, kind="stable")[: NEIGHBOURS * 4])
        return [other for other in nearest if other.family != response.family][:NEIGHBOURS]

    def _fit(self, proposed: Iterable[str]) -> list[str]:
        kept: list[str] = []
        for text in proposed:
            # `|` and `;` part the signals in a cell, and a spreadsheet reads `=` or `-` as a formula's start.
            signal = printable(re.sub(r"\s*[|;]", ",", " ".join(text.split()))).lstrip("=+-@*•, ")
            is_usable = 0 < len(signal) <= MAX_LENGTH and not re.search(r"[{}]|\[\[", signal)
            if is_usable and plain_signal(signal) not in self._taken and len(kept) < self._count:
                self._taken.add(plain_signal(signal))
                kept.append(signal)
        return kept
