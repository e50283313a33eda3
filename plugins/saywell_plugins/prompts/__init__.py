"""The default prompts. Their words are in `templates/`, one file for each reader."""

from collections.abc import Iterable

from saywell import PromptBuilder
from saywell.contracts import PromptLibrary
from saywell.plugin import Component, hookimpl
from saywell_plugins.prompts.builders import Overrides, OverridesSettings
from saywell_plugins.prompts.library import DefaultPrompts


@hookimpl
def saywell_default_prompts() -> Iterable[Component[PromptLibrary]]:
    yield Component("default", lambda _: DefaultPrompts(), default=True)


@hookimpl
def saywell_prompt_builders() -> Iterable[Component[PromptBuilder]]:
    yield Component("overrides", lambda setup: Overrides(setup.settings), settings=OverridesSettings)
