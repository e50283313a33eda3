import re
from collections.abc import Mapping
from enum import Enum
from types import MappingProxyType
from typing import Final, final

from saywell.errors import PromptError, suggest
from saywell.records import BuiltSection, Section

SLOT = re.compile(r"\{(?<!\{\{)([A-Za-z_]\w*)\}")
"""`{name}`. Any other brace, as in JSON or `{{ field }}`, is plain text."""


class Veto(Enum):
    VETO = "veto"


VETO: Final = Veto.VETO


class PromptBuilder:
    """Subclass this and override `adapt_section` to change what a model is told."""

    AGENT_IDENTITY: Final = "shared.agent_identity"
    TERMS: Final = "shared.terms"
    SUMMARY: Final = "shared.summary"
    INTERACTION_HISTORY: Final = "shared.interaction_history"
    CONTEXT: Final = "shared.context"
    RETRIEVED: Final = "shared.retrieved"

    def __init_subclass__(cls) -> None:
        if cls.add_section is not PromptBuilder.add_section:
            raise PromptError(
                f"{cls.__name__} overrides add_section, which is internal; override adapt_section."
            )

    def adapt_section(self, name: str, template: str, props: Mapping[str, str]) -> str | Veto | None:
        """Return None to keep the section, a new template to replace it, or `VETO` to drop it.

        Give the same answer whenever the arguments are the same, or providers cannot cache the prompt.
        """
        return None

    @final
    def add_section(self, section: Section) -> BuiltSection:
        builder = None if type(self) is PromptBuilder else type(self).__name__
        try:
            answer = self.adapt_section(section.name, section.template, MappingProxyType(section.props))
        except Exception as error:
            raise PromptError(
                f"{builder} raised {type(error).__name__} on the section {section.name}."
            ) from error
        if not (answer is None or answer is VETO or isinstance(answer, str)):
            raise PromptError(
                f"{builder} returned a {type(answer).__name__} for the section {section.name}; "
                "return None, a template or VETO."
            )
        template = section.template if answer is None else "" if answer is VETO else answer
        try:
            text = fill(template, section.props)
        except KeyError as error:
            raise PromptError(
                f"{builder or 'The default prompt'} uses {{{error.args[0]}}} in the section {section.name}, "
                f"which has no such prop; {suggest(error.args[0], section.props)}"
            ) from None
        return BuiltSection(
            name=str(section.name),
            original_template=section.template,
            props=section.props,
            action="vetoed" if answer is VETO else "kept" if template == section.template else "replaced",
            builder=builder,
            template=template,
            text=text,
            in_prefix=section.in_prefix,
        )


def slots(template: str) -> list[str]:
    """The names of a section template's placeholders."""
    return list(dict.fromkeys(SLOT.findall(template)))


def fill(template: str, props: Mapping[str, str]) -> str:
    """One pass, so that braces inside a prop are never read as a slot."""
    return SLOT.sub(lambda slot: props[slot[1]], template)
