"""More responses than a shortlist has room for."""

from collections.abc import Iterator

import saywell as p
from saywell.records import obstacle
from saywell_plugins.projects.checking.findings import Finding
from saywell_plugins.projects.checking.survey import Survey
from saywell_plugins.projects.output import counted, listed


def unranked(survey: Survey) -> Iterator[Finding]:
    catalogue, effort = survey.catalogue, survey.project.agent.profile.effort
    if effort.ranks_responses or not survey.project.has_model:
        return
    room, at = _room(survey, effort), survey.circumstances()
    eligible = [response for response in survey.responses if not obstacle(response, catalogue, at)]
    if lost := [r for r in eligible[room:] if r.family not in catalogue.governing_rules]:
        yield Finding(
            "warning",
            "unranked",
            lost[0].origin or "",
            lost[0].id,
            f"At {effort.name} effort the writer gets the first {room} responses, unranked. That leaves out "
            f"{counted(len(lost), 'response')} from here on: {listed([response.id for response in lost])}.",
            "Set `effort: medium`, or attach them to policies.",
        )


def crowded_rules(survey: Survey) -> Iterator[Finding]:
    catalogue, baseline = survey.catalogue, survey.project.agent.profile.effort
    for rule in catalogue.rules.values():
        room = _room(survey, max(baseline, rule.trigger_effort or baseline))
        attached = len({catalogue.responses[id].family for id in rule.canned_responses})
        if attached > room or (attached == room and attached < len(catalogue.families)):
            cut = f"{attached - room:,} of its own and " if attached > room else ""
            yield Finding(
                "warning",
                "crowded-rule",
                survey.place_of(rule),
                rule.id,
                f"The rule {rule.id} has {counted(attached, 'response')}, and the writer gets {room}. "
                f"When it matches, that leaves out {cut}all of the agent's others.",
                "Split the rule, or detach those that relevance finds by itself.",
            )


def _room(survey: Survey, effort: p.Effort) -> int:
    name = "max_canned_responses" if effort.ranks_responses else "max_unranked_canned_responses"
    given: int | None = getattr(survey.project.file.limits, name)
    return getattr(p.Responder(), name) if given is None else given
