"""Each disclosure is in the reply exactly once, whether the writer left it out, typed it or repeated it."""

from collections.abc import Callable, Iterator, Sequence

from saywell.records import Example, Outgoing, Passage, Violation, joined
from saywell_plugins.guarantees.passages import GAP, Check, holds, inserted, merged, spaced, stands_alone


class Disclosures(Check):
    async def edit(self, outgoing: Outgoing) -> Sequence[Passage]:
        passages = list(outgoing.passages)
        # The longest first, since one may hold another.
        owed = sorted((disclosure.example for disclosure in outgoing.disclosures), key=lambda e: -len(e.text))
        for text in outgoing.spent:
            passages = list(_with_one_copy(passages, text, None))
        opening = [d.example for d in outgoing.disclosures if d.opens and not outgoing.sent]
        for example in owed:
            first = None if example in opening or holds(outgoing.sent, example.text) else example
            passages = list(_with_one_copy(passages, example.text, first))
        if not owed or not (outgoing.is_last or joined(passages).strip()):
            return passages

        due = [d.example for d in outgoing.disclosures] if outgoing.is_last else opening
        texts = [outgoing.sent + joined(passages)]
        for example in (example for example in owed if example in due):
            if not any(holds(text, example.text) for text in texts):
                texts.append(example.text)
        missing = [example for example in due if example.text in texts[1:]]
        if before := spaced(example for example in missing if example in opening):
            passages = [*before, GAP, *_stripped(passages, str.lstrip, 0)]
        if after := spaced(example for example in missing if example not in opening):
            passages = [*_stripped(passages, str.rstrip, -1), GAP, *after]
        return passages

    async def inspect(self, outgoing: Outgoing) -> Sequence[Violation]:
        whole = outgoing.sent + outgoing.text
        owed = [disclosure.example.text for disclosure in outgoing.disclosures]
        faults = []
        for text, allowed in (*((text, 1) for text in owed), *((text, 0) for text in outgoing.spent)):
            # A disclosure that is part of another cannot help coming with it.
            allowed = max(
                allowed, outgoing.sent.count(text), sum(other.count(text) for other in owed if other != text)
            )
            if whole.count(text) > allowed:
                faults.append(
                    Violation(
                        "policy", "this notice is added for you, or was given already; leave it out", text
                    )
                )
        if outgoing.is_last:
            faults += [Violation("policy", "a notice is missing", text) for text in owed if text not in whole]
        return faults


def _with_one_copy(passages: Sequence[Passage], text: str, first: Example | None) -> Iterator[Passage]:
    """The first copy of `text` becomes `first`, unless that is None; every other copy goes."""
    if any(passage.inserted and passage.text != text and holds(passage.text, text) for passage in passages):
        first = None
    for passage in merged(passages):
        if passage.text == text or (passage.inserted is None and text in passage.text):
            head, *rest = stands_alone(text).split(passage.text)
            yield Passage(head)
            for piece in rest:
                yield from [inserted(first), Passage(piece)] if first else [Passage(piece)]
                first = None
        else:
            yield passage


def _stripped(passages: Sequence[Passage], strip: Callable[[str], str], end: int) -> list[Passage]:
    kept = [passage for passage in merged(passages) if passage.text]
    if kept and kept[end].inserted is None:
        kept[end] = Passage(strip(kept[end].text))
    return kept
