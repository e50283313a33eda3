"""Reasoning that a server leaves in the answer's text, between tags."""

import re

_OPENING = ("<think>", "<thinking>", "<thought>", "[THINK]")
_CLOSING = ("</think>", "</thinking>", "</thought>", "[/THINK]")
_TAGS = _OPENING + _CLOSING
_TAG = re.compile("|".join(map(re.escape, _TAGS)))
_TAG_BEGUN = re.compile(f"(?:{'|'.join(re.escape(tag[:n]) for tag in _TAGS for n in range(1, len(tag)))})\\Z")


class ThoughtFilter:
    """Takes a text in pieces of any size, and keeps what lies outside the tags."""

    def __init__(self) -> None:
        self.began_inside = False
        """A tag closed that never opened: the chat template had opened it, and all before it was thought."""
        self._inside = False
        self._kept: list[str] = []
        self._undecided = ""

    def add(self, piece: str) -> str:
        """The part of the text that is newly known to be outside."""
        text, start, known = self._undecided + piece, 0, len(self._kept)
        for tag in _TAG.finditer(text):
            self._keep(text[start : tag.start()])
            if tag[0] in _CLOSING and not self._inside:
                self.began_inside, self._kept, known = True, [], 0
            self._inside, start = tag[0] in _OPENING, tag.end()
        begun = _TAG_BEGUN.search(text, max(start, len(text) - len("</thinking>")))
        end = begun.start() if begun else len(text)
        self._keep(text[start:end])
        self._undecided = text[end:]
        return "".join(self._kept[known:])

    def finish(self) -> str:
        """All that was outside."""
        self._keep(self._undecided)
        return "".join(self._kept)

    def _keep(self, text: str) -> None:
        if not self._inside and (text := text if self._kept else text.lstrip()):
            self._kept.append(text)
