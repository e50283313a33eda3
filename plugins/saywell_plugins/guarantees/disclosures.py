"""Each disclosure is in the reply exactly once, whether the writer left it out, typed it or repeated it."""

import re
from collections.abc import Callable, Sequence

from saywell.records import Example, Outgoing, Passage, Violation, joined
from saywell_plugins.guarantees.passages import GAP, Check, holds, inserted, merged, spaced, stands_alone


class Disclosures(Check):
    async def edit(self, outgoing: Outgoing) -> Sequence[Passage]:
        passages = list(outgoing.passages)
        # The longest first, since one may hold another.
        owed = sorted((disclosure.example for disclosure in outgoing.disclosures), key=lambda e: -len(e.text))
        opening = [d.example for d in outgoing.disclosures if d.opens and not outgoing.sent]
        for example in owed:
            first = None if example in opening or holds(outgoing.sent, example.text) else example
            passages = _with_one_copy(passages, example.text, first)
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
        owed = [disclosure.example.text for disclosure in outgoing.disclosures]
        whole = outgoing.sent + outgoing.text if owed else ""
        faults = []
        for text in owed:
            # A disclosure that is part of another cannot help coming with it.
            within_others = sum(other.count(text) for other in owed if other != text)
            if whole.count(text) > max(1, outgoing.sent.count(text), within_others):
                faults.append(
                    Violation("policy", "this notice is added for you, so say it another way", text)
                )
            elif outgoing.is_last and text not in whole:
                faults.append(Violation("policy", "a notice is missing", text))
        return faults


def _with_one_copy(passages: Sequence[Passage], text: str, first: Example | None) -> list[Passage]:
    """The first copy that stands as sentences of its own becomes `first`, unless that is None. The rest go.

    A copy inside a longer sentence or text cannot be cut out, so it is the one that counts.
    """
    split: list[Passage | None] = []
    own_sentences = re.compile(rf"(?:^\s*|(?<=[.!?。！？\n])\s*){stands_alone(text).pattern}(?!\s*[,;a-z])")
    for passage in merged(passages):
        if passage.inserted:
            split.append(None if passage.text == text else passage)
            continue
        end = 0
        for copy in own_sentences.finditer(passage.text) if text in passage.text else ():
            split += [Passage(passage.text[end : copy.end() - len(text)]), None]
            end = copy.end()
        split.append(Passage(passage.text[end:]))
    if first and None in split and not any(passage and holds(passage.text, text) for passage in split):
        split[split.index(None)] = inserted(first)
    return [passage for passage in split if passage]


def _stripped(passages: Sequence[Passage], strip: Callable[[str], str], end: int) -> list[Passage]:
    kept = [passage for passage in merged(passages) if passage.text]
    if kept and kept[end].inserted is None:
        kept[end] = Passage(strip(kept[end].text))
    return kept
