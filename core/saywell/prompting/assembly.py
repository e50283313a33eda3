"""Sections to the system prompt and messages of a request."""

import logging
from collections.abc import Iterable, Sequence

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
        self._standing: dict[str, tuple[Section, BuiltSection]] = {}
        """The prefix as it was last built, where no builder has to be asked again."""
        self.warnings: dict[str, str] = {}

    def assemble(self, sections: Sequence[Section]) -> Prompt:
        built = tuple(map(self._build, sections))
        system = "\n\n".join(section.text for section in built if section.in_prefix and section.text)
        tail = [(s, result) for s, result in zip(sections, built, strict=True) if not s.in_prefix]
        return Prompt(system, _parts(tail), built)

    def _build(self, section: Section) -> BuiltSection:
        if (known := self._standing.get(section.name)) and known[0] is section:
            return known[1]
        built = self.builder.add_section(section)
        if section.in_prefix and not built.builder:
            self._standing[section.name] = section, built
        elif built.builder:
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


def _parts(tail: Iterable[tuple[Section, BuiltSection]]) -> tuple[Part, ...]:
    """Neighbouring sections make one text, and a dialogue stands between texts."""
    parts: list[Part] = []
    texts: list[str] = []
    for section, built in tail:
        name = next((name for name in section.dialogue if f"{{{name}}}" in built.template), None)
        if name is None:
            texts.append(built.text)
            continue
        before, _, after = built.template.partition(f"{{{name}}}")
        parts += [*_text(*texts, fill(before, section.props).strip()), *section.dialogue[name]]
        texts = [fill(after, section.props).strip()]
    return (*parts, *_text(*texts))


def _text(*texts: str) -> list[Text]:
    return [Text("\n\n".join(filter(None, texts)))] if any(texts) else []
