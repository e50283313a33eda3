"""Formal replies in one language: `Server(prompts={"react": "formal"})`."""

from collections.abc import Iterable, Mapping

from attrs import frozen

from saywell import ConfigurationError, PromptBuilder, PromptSections
from saywell.plugin import Component, hookimpl


@frozen(kw_only=True)
class FormalSettings:
    language: str = "English"


class Formal(PromptBuilder):
    def __init__(self, settings: FormalSettings) -> None:
        # It goes into a template, where braces would be read as a placeholder.
        if not settings.language.strip() or "{" in settings.language:
            raise ConfigurationError("For formal, `language` is a language's name, such as 'German'.")
        self._style = (
            f"in {settings.language} alone, whatever language the customer uses, and formally: "
            "with the polite form of address, and with no slang, contractions or emoji"
        )

    def adapt_section(self, name: str, template: str, props: Mapping[str, str]) -> str | None:
        if name == PromptSections.Responder.TASK_DESCRIPTION:
            return f"{template}\n- Above any other direction on language or tone, write {self._style}."
        if name == PromptSections.Reviewer.MESSAGE_TASK_DESCRIPTION:
            return f"{template}\nIt is a style violation unless the agent's own words are {self._style}."
        return None


@hookimpl
def saywell_prompt_builders() -> Iterable[Component[PromptBuilder]]:
    yield Component("formal", lambda setup: Formal(setup.settings), settings=FormalSettings)
