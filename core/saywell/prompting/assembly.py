"""Sections to the system prompt and messages of a request."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby

from attrs import frozen

from saywell.prompting.builder import PromptBuilder, fill
from saywell.records import AssistantMessage, BuiltSection, Section, Text, ToolOutput, UserMessage

logger = logging.getLogger("saywell")

Part = Text | ToolOutput | AssistantMessage


@frozen
class Prompt:
    system: str = ""
    parts: tuple[Part, ...] = ()
    sections: tuple[BuiltSection, ...] = ()

    def followed_by(self, *parts: Part, sections: Sequence[BuiltSection] = ()) -> "Prompt":
        return Prompt(self.system, (*self.parts, *parts), (*self.sections, *sections))

    @property
    def messages(self) -> tuple[UserMessage | AssistantMessage, ...]:
        messages: list[UserMessage | AssistantMessage] = []
        pending: list[Text | ToolOutput] = []
        for part in self.parts:
            if not isinstance(part, AssistantMessage):
                pending.append(part)
            elif pending:
                messages += [UserMessage(tuple(pending)), part]
                pending = []
            elif messages and isinstance(last := messages[-1], AssistantMessage):
                messages[-1] = AssistantMessage(f"{last.text}\n\n{part.text}")
        return (*messages, UserMessage(tuple(pending))) if pending else tuple(messages)


class PromptAssembler:
    """Applies one builder, and notices if it does not always give the same answer."""

    def __init__(self, builder: PromptBuilder) -> None:
        self.builder = builder
        self._last: dict[str, tuple[int, str]] = {}
        self.warnings: dict[str, str] = {}

    def assemble(self, sections: Sequence[Section]) -> Prompt:
        built = tuple(map(self._build, sections))
        system = "\n\n".join(section.text for section in built if section.in_prefix and section.text)
        pieces = (
            piece
            for section, result in zip(sections, built, strict=True)
            if not section.in_prefix
            for piece in _pieces(section, result)
        )
        return Prompt(system, tuple(_merge_texts(pieces)), built)

    def _build(self, section: Section) -> BuiltSection:
        built = self.builder.add_section(section)
        if built.builder:
            given = hash((section.template, *section.props.items()))
            last_given, last_answer = self._last.get(built.name, (None, None))
            if last_given == given and last_answer != built.template and built.name not in self.warnings:
                self.warnings[built.name] = (
                    f"{built.builder} varies between calls on the section {built.name}, "
                    "so providers cannot cache the prompt; make it depend on its arguments alone."
                )
                logger.warning(self.warnings[built.name])
            self._last[built.name] = (given, built.template)
        return built


def _pieces(section: Section, built: BuiltSection) -> Iterator[str | Part]:
    for name, dialogue in section.dialogue.items():
        before, slot, after = built.template.partition(f"{{{name}}}")
        if slot:
            yield fill(before, section.props).strip()
            yield from dialogue
            yield fill(after, section.props).strip()
            return
    yield built.text


def _merge_texts(pieces: Iterable[str | Part]) -> Iterator[Part]:
    for is_text, group in groupby(filter(None, pieces), lambda piece: isinstance(piece, str)):
        if is_text:
            yield Text("\n\n".join(map(str, group)))
        else:
            yield from group  # type: ignore[misc]
