"""Prompt builders, tried on every section that they will be given."""

import asyncio
from collections.abc import Iterator

import saywell as p
from saywell.plugin import slots
from saywell.records import BuiltSection, Route, Section
from saywell_plugins.projects.checking.findings import Code, Finding, Severity
from saywell_plugins.projects.checking.survey import Survey

PAUSE = 1.0
"""Between two trials, so that a builder which reads the clock gives itself away."""


async def builder_faults(survey: Survey) -> list[Finding]:
    trials = list(_trials(survey))
    first = [_try(builder, section) for builder, section in trials]
    await asyncio.sleep(PAUSE if trials else 0)
    findings = []
    for (builder, section), built in zip(trials, first, strict=True):
        if fault := _fault(builder, section, built):
            severity, code, problem, fix = fault
            findings.append(Finding(severity, code, _place(survey, builder), section.name, problem, fix))
    return findings


def _trials(survey: Survey) -> Iterator[tuple[p.PromptBuilder, Section]]:
    agent, library = survey.project.agent, survey.project.server.default_prompts
    seen = set()
    for route in (route for route in Route if route.kind == "generation"):
        for builder in (agent.prompt_builder(route, e) for e in p.Effort if e >= agent.profile.effort):
            for name, template in library.templates(route).items():
                if type(builder) is not p.PromptBuilder and (type(builder), name) not in seen:
                    seen.add((type(builder), name))
                    props = {slot: f"(a sample of {slot})" for slot in slots(template)}
                    yield builder, Section(name, template, props)


def _try(builder: p.PromptBuilder, section: Section) -> BuiltSection | p.PromptError:
    try:
        return builder.add_section(section)
    except p.PromptError as error:
        return error


def _fault(
    builder: p.PromptBuilder, section: Section, built: BuiltSection | p.PromptError
) -> tuple[Severity, Code, str, str] | None:
    name = type(builder).__name__
    if isinstance(built, p.PromptError):
        # What it raised itself may be the fault of the sample props.
        severity: Severity = "warning" if built.__cause__ else "error"
        return severity, "builder-fails", str(built), "Mend it: a turn that builds this section would fail."
    if any(_try(builder, section) != built for _ in range(5)):
        problem = f"{name} varies between calls on the section {section.name}, so no prompt can be cached."
        return "warning", "builder-varies", problem, "Make it depend on its arguments alone."
    if dropped := [f"{{{slot}}}" for slot, sample in section.props.items() if sample not in built.text]:
        how = "vetoes" if built.action == "vetoed" else "rewrites"
        problem = f"{name} {how} the section {section.name}, and the model loses {', '.join(dropped)}."
        return "warning", "builder-drops", problem, "Keep each placeholder in the new template."
    return None


def _place(survey: Survey, builder: p.PromptBuilder) -> str:
    references = list(survey.project.file.prompts.values())
    name = type(builder).__name__.casefold()
    likely = [r for r in references if r.name.rpartition(":")[2].casefold() == name] or references
    return likely[0].place if likely else str(survey.project.path)
