"""Wording that cannot go out when it should: forbidden, expired, untranslated or out of reach."""

from collections.abc import Iterator
from datetime import timedelta

from attrs import evolve

from saywell.records import CannedResponse, best_variant, locale_chain
from saywell_plugins.projects.checking.fields import TAG
from saywell_plugins.projects.checking.findings import Finding, about
from saywell_plugins.projects.checking.survey import Survey
from saywell_plugins.projects.output import counted, listed

NOTICE = timedelta(days=30)
"""How long before a disclosure lapses its author is told."""


async def forbidden_wording(survey: Survey) -> list[Finding]:
    agent, findings = survey.project.agent, []
    for response in survey.responses if agent.profile.forbidden else ():
        if quotes := await agent.forbidden_in(TAG.sub("\ufffc", response.template)):
            is_sent = survey.is_sent_as_written(response)
            effect = "no reply with it is delivered" if is_sent else "a draft that follows it is rejected"
            problem = f"holds the forbidden {quotes[0]!r}, so {effect}."
            fix = "Reword it, or change `forbidden`."
            findings.append(about(response, "error" if is_sent else "warning", "forbidden", problem, fix))
    return findings


def expired(survey: Survey) -> Iterator[Finding]:
    for response in survey.responses:
        if not response.valid_until or response.valid_until >= survey.today:
            continue
        successor = best_variant(
            survey.catalogue.variants(response.id), survey.circumstances(response.locale)
        )
        if not (successor and successor.locale == response.locale):
            problem = f"expired after {response.valid_until}, and is no longer used."
            yield about(response, "warning", "expired", problem, "Move its `valid_until`, or retire it.")


def disclosure_gaps(survey: Survey) -> Iterator[Finding]:
    """A disclosure with no variant for a customer fails their turn."""
    locales = [None, *sorted({locale_chain(r.locale)[0] for r in survey.responses if r.locale})]
    translated = {locale_chain(r.locale)[-1] for r in survey.responses if r.locale and r.variant_of}
    translated -= set(survey.circumstances().locales)
    for family, variants in survey.catalogue.families.items():
        if family in survey.disclosures:
            original = survey.catalogue.responses[family]
            yield from _gap(survey, original, locales) or _lapse(survey, original, locales)
            languages = {locale_chain(variant.locale)[-1] for variant in variants if variant.locale}
            at = survey.circumstances
            if lacking := sorted(each for each in translated - languages if best_variant(variants, at(each))):
                problem = f"is a disclosure with no variant for {listed(lacking)}, unlike other responses."
                fix = f"Add a row with that `locale`, and `variant_of` {family}."
                yield about(original, "warning", "untranslated", problem, fix)


def _gap(survey: Survey, original: CannedResponse, locales: list[str | None]) -> list[Finding]:
    variants = survey.catalogue.variants(original.id)
    lacking = [locale for locale in locales if not best_variant(variants, survey.circumstances(locale))]
    if not lacking:
        return []
    whom = (
        "anybody" if lacking == locales else listed([each or "customers with no locale" for each in lacking])
    )
    problem = f"is a disclosure with no wording in force for {whom}, so a turn that owes it fails."
    fix = "Check its dates; or add a variant for the locale, or set `fallback_locale` to one that it has."
    return [about(original, "error", "disclosure-gap", problem, fix)]


def _lapse(survey: Survey, original: CannedResponse, locales: list[str | None]) -> list[Finding]:
    variants = survey.catalogue.variants(original.id)
    for ending in variants:
        if ending.valid_until and timedelta(0) <= ending.valid_until - survey.today <= NOTICE:
            after = ending.valid_until + timedelta(days=1)
            if not all(
                best_variant(variants, evolve(survey.circumstances(at), today=after)) for at in locales
            ):
                problem = (
                    f"is a disclosure that ends on {ending.valid_until}; then a turn that owes it fails."
                )
                fix = f"Move its `valid_until`, or add a variant that is valid from {after}."
                return [about(ending, "warning", "disclosure-gap", problem, fix)]
    return []


def unreachable(survey: Survey) -> Iterator[Finding]:
    catalogue, examples = survey.catalogue, []
    for response in survey.responses:
        if response.family in survey.disclosures:
            continue
        if response.only_with_policy and response.family not in catalogue.governing_rules:
            problem = "is `only_with_policy`, but no policy lists it and no tool names it."
            fix = "List it under a policy's `canned_responses` or `disclosures`, or clear `only_with_policy`."
            yield about(response, "warning", "unreachable", problem, fix)
        elif survey.project.agent.profile.approved_only and not response.exact:
            examples.append(response.id)
    if examples:
        yield Finding(
            "warning",
            "unreachable",
            catalogue.responses[examples[0]].origin or "",
            examples[0],
            f"This agent says only exact responses, which leaves {counted(len(examples), 'other')} unused: "
            f"{listed(examples)}.",
            "Set `exact` to yes on each that should be used.",
        )
