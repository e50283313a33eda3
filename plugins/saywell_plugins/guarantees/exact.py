"""Approved text, byte for byte, where the writer put its marker."""

from collections.abc import Sequence

from saywell.records import MARKER, Example, Outgoing, Passage
from saywell_plugins.guarantees.passages import Check, holds, inserted, merged, spaced


class ExactWording(Check):
    async def edit(self, outgoing: Outgoing) -> Sequence[Passage]:
        # Whatever an earlier editor calls inserted is only written: nothing but a marker inserts.
        text = outgoing.text
        passages: list[Passage] = []
        used: set[str] = set()
        end = 0
        for marker in MARKER.finditer(text):
            if example := outgoing.offered.get(marker[1]):
                before, end = text[end : marker.start()], marker.end()
                if example.text in used or holds(outgoing.sent, example.text):
                    passages.append(Passage(before.rstrip(" ")))
                else:
                    passages += [Passage(before or (" " if used else "")), inserted(example)]
                    used.add(example.text)
        return [passage for passage in merged([*passages, Passage(text[end:])]) if passage.text]


class ApprovedOnly(Check):
    async def edit(self, outgoing: Outgoing) -> Sequence[Passage]:
        if not outgoing.agent.approved_only:
            return outgoing.passages
        chosen = [passage.inserted for passage in outgoing.passages if passage.inserted]
        if not chosen and outgoing.is_last:
            chosen = [Example(text=outgoing.agent.no_match)]
        return spaced(chosen)
