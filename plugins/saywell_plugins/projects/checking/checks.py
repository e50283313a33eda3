"""Every check, on one project."""

from datetime import date, datetime
from zoneinfo import ZoneInfo

from saywell_plugins.projects.checking import availability, capacity, fields
from saywell_plugins.projects.checking.builders import builder_faults
from saywell_plugins.projects.checking.findings import Finding
from saywell_plugins.projects.checking.likeness import Likeness
from saywell_plugins.projects.checking.survey import Survey
from saywell_plugins.projects.project import Project
from saywell_plugins.projects.terminal import tell


async def check(project: Project, today: date | None, *, every_signal: bool) -> list[Finding]:
    """Errors first."""
    zone = project.agent.profile.timezone
    survey = Survey(project, today or datetime.now(ZoneInfo(zone) if zone else None).date())
    findings = [
        *fields.unknown_fields(survey),
        *fields.foreign_placeholders(survey),
        *await availability.forbidden_wording(survey),
        *availability.expired(survey),
        *availability.disclosure_gaps(survey),
        *availability.unreachable(survey),
        *capacity.unranked(survey),
        *capacity.crowded_rules(survey),
        *await builder_faults(survey),
    ]
    if (vectors := await project.agent.response_vectors()) is not None:
        findings += Likeness(survey.catalogue, vectors, every_signal).findings()
    else:
        tell("This selector keeps no vectors, so near-duplicates and signals were not checked.")
    return sorted(findings, key=lambda finding: finding.severity != "error")
