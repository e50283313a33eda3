"""A prompt builder that takes its changes from settings, so that adapting a prompt needs no code."""

from collections.abc import Mapping

from attrs import field, frozen

from saywell import VETO, ConfigurationError, PromptBuilder, Veto
from saywell.plugin import slots, suggest
from saywell.records import Section
from saywell_plugins.prompts.sections import templates


@frozen(kw_only=True)
class OverridesSettings:
    """Each by a section's name, as `saywell prompts` lists them."""

    replace: Mapping[str, str] = field(factory=dict)
    append: Mapping[str, str] = field(factory=dict)
    """Added on a line of its own, after the original or its replacement."""
    veto: tuple[str, ...] = ()


class Overrides(PromptBuilder):
    def __init__(self, settings: OverridesSettings) -> None:
        self._settings = settings
        edited = [*settings.replace, *settings.append]
        if not (edited or settings.veto):
            raise ConfigurationError(
                "The prompt builder 'overrides' has nothing to change; give it `replace`, `append` or "
                "`veto` under 'overrides' in `settings`."
            )
        for name in (*edited, *settings.veto):
            if name not in templates():
                raise ConfigurationError(f"No prompt has a section {name!r}; {suggest(name, templates())}")
            if name in edited and name in settings.veto:
                raise ConfigurationError(f"The section {name!r} is both changed and vetoed; choose one.")
            # A trial, so that a misspelt placeholder stops start-up and not a customer's turn.
            original = templates()[name]
            self.add_section(Section(name, original, dict.fromkeys(slots(original), "")))

    def adapt_section(self, name: str, template: str, props: Mapping[str, str]) -> str | Veto | None:
        if name in self._settings.veto:
            return VETO
        replaced = self._settings.replace.get(name, template)
        return f"{replaced}\n{self._settings.append[name]}" if name in self._settings.append else replaced
