"""What the three readers share: their options, and an account of what was and was not converted."""

import asyncio
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Generic, TypeVar

from attrs import Factory, frozen

from saywell.plugin import response_fault, structure
from saywell.records import CannedResponse, Imported


@frozen(kw_only=True)
class Options:
    exact: bool = False
    """Import wording to be sent word for word, and not as examples."""
    fields: dict[str, str] = Factory(dict)
    """The source's placeholders, each with the field to use for it."""


OptionsT = TypeVar("OptionsT", bound=Options)


class LeftOutError(Exception):
    """One response cannot be imported. The message finishes the sentence 'Left out, as ...'."""


class Conversion:
    def __init__(self, options: Options, known_fields: Mapping[str, str]) -> None:
        self._exact = options.exact
        self._fields = {**known_fields, **options.fields}
        self._responses: list[CannedResponse] = []
        self._notices: defaultdict[str, dict[str, None]] = defaultdict(dict)
        self._origin = ""
        self._remarks: list[str] = []
        self._needed: list[str] = []
        self._to_supply: dict[str, None] = {}

    @contextmanager
    def item(self, file: str, name: str) -> Iterator[None]:
        """Converts one response. Remarks on it are kept only if it is."""
        self._origin, self._remarks, self._needed = f"{file}, {name}", [], []
        try:
            yield
        except LeftOutError as reason:
            self.notice(f"Left out, as {reason}", name)
            return
        for remark in self._remarks:
            self.notice(remark, name)
        self._to_supply |= dict.fromkeys(self._needed)

    def add(self, template: str, **options: Any) -> None:
        # JSON and YAML may spell an emoji as two halves.
        template = template.encode("utf-16", "surrogatepass").decode("utf-16", "replace").strip()
        if not template:
            raise LeftOutError("there is no text")
        response = CannedResponse(template=template, origin=self._origin, **{"exact": self._exact, **options})
        if fault := response_fault(response):
            raise LeftOutError(f"the converted response is broken ({fault})")
        self._responses.append(response)

    def field(self, name: str) -> str:
        """The field for one of the source's placeholders."""
        if name in self._fields:
            return self._fields[name]
        self._needed.append(name)
        return _as_field(name)

    def remark(self, text: str) -> None:
        self._remarks.append(text)

    def notice(self, text: str, subject: str) -> None:
        self._notices[text][subject] = None

    def result(self) -> Imported:
        fields = {name: _as_field(name) for name in self._to_supply}
        for name in (name for name in fields if fields[name] != name):
            self.notice("Placeholders renamed", f"{fields[name]} (was {name})")
        notices = [f"{text}: {'; '.join(subjects)}." for text, subjects in self._notices.items()]
        if fields:
            notices.append(
                "A tool or provider must supply some fields. For `saywell check`, declare them at the top "
                f"level of agent.yaml: fields: [{', '.join(dict.fromkeys(fields.values()))}]"
            )
        return Imported(responses=tuple(self._responses), notices=tuple(notices))


@frozen
class Reader(Generic[OptionsT]):
    options: type[OptionsT]
    recognises: Callable[[Path], bool]
    convert: Callable[[Path, OptionsT], Imported]

    async def read(self, path: Path, options: Mapping[str, Any]) -> Imported:
        settings = structure(options, self.options, f"The options for {path.name}")
        return await asyncio.to_thread(self.convert, path, settings)


def _as_field(name: str) -> str:
    return ".".join(re.sub(r"\W+|^(?=\d)|^$", "_", part) for part in name.split("."))


def literal(text: str) -> str:
    """Text that a template shows as it is, whatever follows it."""
    return re.sub(r"\{(?=[{%#]|\Z)", "{{ '{' }}", text)
