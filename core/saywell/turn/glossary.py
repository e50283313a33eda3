"""Which terms a model is shown: a small glossary whole, and of a large one those that are mentioned."""

import re
from collections.abc import Collection, Iterable

from saywell.records import Term

SMALL_GLOSSARY = 20
_FIRST_UNSPACED_SCRIPT = "\u0e00"


class Glossary:
    def __init__(self, terms: Collection[Term]) -> None:
        self.is_large = len(terms) > SMALL_GLOSSARY
        self.standing = () if self.is_large else tuple(terms)
        self._spellings: dict[str | None, list[tuple[str, Term]]] = {}
        """By first word, or under None in scripts that are written without spaces."""
        for term in terms if self.is_large else ():
            for spelling in map(str.casefold, (term.name, *term.synonyms)):
                first = re.search(r"\w+", spelling)
                key = first[0] if first and first[0][0] < _FIRST_UNSPACED_SCRIPT else None
                self._spellings.setdefault(key, []).append((spelling, term))

    def mentioned_in(self, texts: Iterable[str]) -> tuple[Term, ...]:
        if not self.is_large:
            return ()
        text = "\n".join(texts).casefold()
        words = set(re.findall(r"\w+", text))
        words |= {word.removesuffix("s") for word in words}
        candidates = (pair for key in (*words, None) for pair in self._spellings.get(key, ()))
        return tuple(
            sorted({term for spelling, term in candidates if spelling in text}, key=lambda t: t.name)
        )
