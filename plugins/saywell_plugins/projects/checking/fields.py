"""Placeholders that nothing will fill."""

import re
from collections.abc import Collection, Iterator
from functools import cache

from saywell.plugin import suggest
from saywell_plugins.projects.checking.findings import Finding, Severity, about
from saywell_plugins.projects.checking.survey import Survey

TAG = re.compile(r"\{\{.*?\}\}|\{%.*?%\}|\{#.*?#\}", re.DOTALL)
_FOREIGN = re.compile(
    r"\$?\{[A-Za-z_][\w. ]{0,40}\}|%[A-Za-z_]{2,40}%|<<[\w ]{1,40}>>"
    r"|\[(?:[A-Z][A-Z_ ]{2,40}|(?i:insert|enter|customer|your) [\w' ]{1,40}|(?i:name|date|amount))\](?![(\[])"
)
_STD = ("std.customer.name", "std.agent.name", "std.today")


def unknown_fields(survey: Survey) -> Iterator[Finding]:
    project, catalogue = survey.project, survey.catalogue
    declared = {reference.name for reference in project.file.fields}
    known = {
        *declared,
        *_STD,
        *(f"std.variables.{name}" for name in catalogue.variables),
        *(f"std.glossary.{name}" for name in catalogue.terms),
    }
    holders = {parent for name in known for parent in _lineage(name)}
    # Until fields are declared, code that could supply one has the benefit of the doubt.
    in_doubt = not declared and _has_suppliers(survey)

    @cache
    def fix_for(name: str) -> str:
        if name.startswith("std."):
            return f"Declare the variable or term in {project.path.name}; {suggest(name, known - declared)}"
        supply = f"Return it from a tool or provider, and list it under `fields` in {project.path.name}"
        hint = suggest(name, known)
        return f"{supply}; or {hint}" if hint.startswith("did you mean") else f"{supply}."

    for response in survey.responses:
        is_disclosure = response.family in survey.disclosures
        for name in dict.fromkeys([*response.field_dependencies, *response.placeholders]):
            if name in holders or not known.isdisjoint(_lineage(name)):
                continue
            if is_disclosure:
                effect = "each turn that must disclose it fails"
            elif name in response.needs:
                effect = "it is never used"
            else:
                effect = "the model sees the placeholder unfilled"
            is_sure = (is_disclosure or name in response.needs) and (name.startswith("std.") or not in_doubt)
            severity: Severity = "error" if is_sure else "warning"
            problem = f"uses the field {name}, which nothing declared supplies. Without it, {effect}."
            yield about(response, severity, "unknown-field", problem, fix_for(name))


def foreign_placeholders(survey: Survey) -> Iterator[Finding]:
    for response in filter(survey.is_sent_as_written, survey.responses):
        if found := _FOREIGN.search(TAG.sub(" ", response.template)):
            problem = f"holds {found[0]}, which looks like a placeholder but will not be filled."
            yield about(response, "warning", "foreign-placeholder", problem, "Write it like {{ name }}.")


def _lineage(name: str) -> Collection[str]:
    """`order.total` gives `order` and `order.total`."""
    parts = name.split(".")
    return [".".join(parts[:length]) for length in range(1, len(parts) + 1)]


def _has_suppliers(survey: Survey) -> bool:
    rules = survey.catalogue.rules.values()
    in_rules = any(rule.tools or rule.runs_code_when_matched for rule in rules)
    return bool(in_rules or survey.catalogue.retrievers or survey.project.file.plugins)
