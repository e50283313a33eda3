"""Prompts as named sections that builders may adapt. The words themselves are a plugin's."""

from saywell.prompting.assembly import Prompt, PromptAssembler
from saywell.prompting.builder import VETO, PromptBuilder, Veto
from saywell.prompting.names import PromptSections

__all__ = ["VETO", "Prompt", "PromptAssembler", "PromptBuilder", "PromptSections", "Veto"]
