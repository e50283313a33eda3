"""The contract of a prompt builder."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

from hypothesis import strategies as st

from saywell.prompting import PromptBuilder
from saywell.prompting.builder import slots
from saywell.records import Route, Section
from saywell.testing.contract import Blocking, Contract, for_all, opened
from saywell.testing.making import installed
from saywell.testing.samples import PLANTED, TEXTS


class PromptBuilderContract(Contract[PromptBuilder]):
    """Give `make`. The builder meets every section of the default prompts, on every route."""

    @for_all(text=TEXTS)
    def test_it_uses_only_known_placeholders(self, subject: Blocking, text: str) -> None:
        _templates(subject, _sections(text))

    @for_all(name=st.sampled_from(["", "other", "responder.new", "plugin.own"]), text=TEXTS)
    def test_it_copes_with_a_section_that_it_does_not_know(
        self, subject: Blocking, name: str, text: str
    ) -> None:
        _templates(subject, [Section(name, "Judge this: {subject}", {"subject": text})])

    def test_props_stay_out_of_templates(self, subject: Blocking) -> None:
        for name, template in _templates(subject, _sections(PLANTED)).items():
            assert PLANTED not in template, f"Write a {{placeholder}} in {name}, so that text stays text."

    def test_it_depends_on_its_arguments_alone(self, subject: Blocking, tmp_path: Path) -> None:
        sections = _sections("Hello")
        first = _templates(subject, sections)
        _templates(subject, _sections("Another customer's words"))
        for _ in range(20):
            assert _templates(subject, sections) == first, "Providers cannot cache a prompt that varies."
        with opened(self._another(tmp_path)) as other:
            assert _templates(other, sections[::-1]) == first, "Another worker must build the same prompt."

    def test_it_changes_something(self, subject: Blocking) -> None:
        assert _templates(subject, _sections("Hello")) != _originals(), "Is a section's name misspelt?"


def _templates(builder: Blocking, sections: list[Section]) -> dict[str, str]:
    """Raises `PromptError` where a turn would."""
    return {section.name: builder.component.add_section(section).template for section in sections}


def _sections(text: str) -> list[Section]:
    return [Section(name, t, dict.fromkeys(slots(t), text)) for name, t in _originals().items()]


@cache
def _originals() -> Mapping[str, str]:
    library = installed("default_prompts", "default")
    return {name: template for route in Route for name, template in library.templates(route).items()}
