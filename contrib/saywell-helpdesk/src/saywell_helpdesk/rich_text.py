"""A macro's HTML as plain text, with its links, lists and placeholders."""

import re
from html.parser import HTMLParser

from saywell_helpdesk.importing import Conversion, LeftOutError

_BLOCKS = {"p", "div", "ul", "ol", "li", "blockquote", "pre", "tr", "hr", "h1", "h2", "h3", "h4", "h5", "h6"}
_MEDIA = {"img", "video", "audio", "iframe", "object", "embed"}
_HIDDEN = {"script", "style", "title"}
_UNSEEN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.IGNORECASE)


def to_text(html: str, conversion: Conversion) -> str:
    parser = _Parser(conversion)
    parser.feed(html)
    parser.close()
    lines = (re.sub(" +", " ", line).strip() for line in "".join(parser.pieces).split("\n"))
    return re.sub(r"\n{3,}", "\n\n", "\n".join(lines))


class _Parser(HTMLParser):
    def __init__(self, conversion: Conversion) -> None:
        super().__init__()
        self.pieces: list[str] = []
        self._conversion = conversion
        self._counters: list[int | None] = []
        self._link = "", 0
        self._hidden = self._after_marker = False

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        attributes = {name: value or "" for name, value in attrs}
        _refuse_if_unseen_or_struck(tag, attributes)
        self._hidden = tag in _HIDDEN
        if tag in _BLOCKS and not self._after_marker:
            self._end_line()
        match tag:
            case "br":
                self.pieces.append("\n")
            case "ul" | "ol":
                self._counters.append(0 if tag == "ol" else None)
            case "li":
                self._start_item()
            case "a":
                self._link = attributes.get("href", ""), len(self.pieces)
            case "attribute":
                self.handle_data(_placeholder(attributes.get("key", ""), attributes.get("default")))
            case "table":
                self._conversion.remark("Imported with its table as lines of text")
            case _ if tag in _MEDIA:
                self._conversion.remark(f"Imported without its <{tag}>")

    def handle_endtag(self, tag: str) -> None:
        self._hidden = False
        if tag in _BLOCKS:
            self._end_line()
        if tag in ("ul", "ol") and self._counters:
            self._counters.pop()
        elif tag in ("td", "th"):
            self.pieces.append(" ")
        elif tag == "a":
            (address, start), self._link = self._link, ("", 0)
            if address and address.removeprefix("mailto:") != "".join(self.pieces[start:]).strip():
                self.pieces.append(f" ({address.removeprefix('mailto:')})")

    def handle_data(self, data: str) -> None:
        at_line_start = not self.pieces or self.pieces[-1] == "\n"
        if not self._hidden and (data.strip() or not at_line_start or "\xa0" in data):
            self.pieces.append(re.sub(r"\s+", " ", data))
            self._after_marker = self._after_marker and not data.strip()

    def _end_line(self) -> None:
        if self.pieces and self.pieces[-1] != "\n":
            self.pieces.append("\n")

    def _start_item(self) -> None:
        if self._counters and (count := self._counters[-1]) is not None:
            self._counters[-1] = count + 1
            self.pieces.append(f"{count + 1}. ")
        else:
            self.pieces.append("- ")
        self._after_marker = True


def _refuse_if_unseen_or_struck(tag: str, attributes: dict[str, str]) -> None:
    style = attributes.get("style", "")
    if tag in ("s", "del", "strike") or "line-through" in style:
        raise LeftOutError("struck-out text would read as if it held")
    if tag not in _MEDIA and ("hidden" in attributes or _UNSEEN.search(style)):
        raise LeftOutError("hidden text would be shown")


def _placeholder(key: str, default: str | None) -> str:
    """Intercom's element for a placeholder, as the Liquid that its plain text has."""
    quote = '"' if "'" in (default or "") else "'"
    return f"{{{{{key}}}}}" if not default else f"{{{{{key} | fallback: {quote}{default}{quote}}}}}"
