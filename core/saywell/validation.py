"""A set-up that could not keep a promise is refused when it is declared, not when a customer is waiting."""

import re
import warnings
from collections.abc import Iterable
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from saywell.errors import ConfigurationError, SaywellWarning
from saywell.limits import MAX_ID, MAX_INSTRUCTIONS, check_locale, check_text
from saywell.records import Effort, Route, Rule
from saywell.turn.exit_checks import forbidden_in
from saywell.turn.runtime import Runtime


async def check_agent(runtime: Runtime) -> None:
    profile = runtime.profile
    check_text(profile.id, "An agent's id", MAX_ID)
    check_text(profile.fallback, "An agent's fallback")
    check_text(profile.no_match, "An agent's no_match")
    if profile.instructions.strip():
        check_text(profile.instructions, "An agent's `instructions`", MAX_INSTRUCTIONS)
    check_locale(profile.fallback_locale)
    _check_timezone(profile.timezone)
    _check_models(runtime)
    # Any tool may return a disclosure, and every fallback is inserted as exact wording.
    _require_checks(
        runtime, "exact_wording", "disclosures", *(["approved_only"] if profile.approved_only else [])
    )
    if profile.forbidden:
        await _check_forbidden(runtime)
    if profile.message_review and runtime.has_model:
        runtime.panel.require_message_review()
    if profile.tool_review and runtime.has_model:
        runtime.panel.require_tool_review()
    if (profile.message_review or profile.tool_review) and profile.effort is Effort.MIN:
        warning = (
            f"The agent {profile.id!r} asks for review, which does not run at MIN effort; use LOW or above."
        )
        warnings.warn(warning, SaywellWarning, stacklevel=4)


async def check_disclosures(response_ids: Iterable[str], runtime: Runtime) -> None:
    for response in map(runtime.editor.response, response_ids):
        wording = re.sub(r"\{[{%#].*?[}%#]\}", "\N{OBJECT REPLACEMENT CHARACTER}", response.template)
        for quote in await forbidden_in(wording, runtime.profile, runtime.services.exit_checks):
            raise ConfigurationError(
                f"The disclosure {response.id!r} holds the forbidden {quote!r}; change one."
            )


async def check_rule(rule: Rule, runtime: Runtime) -> None:
    await check_disclosures(rule.disclosures, runtime)
    if not runtime.has_model:
        if rule.disclosures and not rule.matcher:
            raise ConfigurationError(
                "This agent has no model to say when a rule applies, so its disclosure could be missed; "
                "give the rule a matcher, or the agent a model."
            )
        return
    if rule.trigger_message_review:
        runtime.panel.require_message_review()
    if rule.trigger_tool_review or any(tool.consequential for tool in rule.tools):
        runtime.panel.require_tool_review()


def _require_checks(runtime: Runtime, *names: str) -> None:
    for name in sorted(set(names) - {check.name for check in runtime.services.exit_checks}):
        raise ConfigurationError(
            f"This agent needs the exit check {name!r}, which is disabled; enable or replace it."
        )


def _check_models(runtime: Runtime) -> None:
    """Triggers only raise effort, so what lies below the agent's own needs no model."""
    routes = [route for route in Route if route.kind == "generation"] if runtime.has_model else [Route.REACT]
    for route in routes:
        for effort in (effort for effort in Effort if effort >= runtime.profile.effort):
            if runtime.routes.model(route, effort).writes != runtime.has_model:
                raise ConfigurationError(
                    f"An agent cannot mix a provider that does not write with models that do, as on {route} "
                    f"at {effort.name} effort; route '*' to one kind."
                )


def _check_timezone(timezone: str | None) -> None:
    try:
        if timezone is not None:
            ZoneInfo(timezone)
    except (ZoneInfoNotFoundError, ValueError, OSError):
        raise ConfigurationError(f"{timezone!r} is not a time zone; write it like 'Europe/London'.") from None


async def _check_forbidden(runtime: Runtime) -> None:
    profile = runtime.profile
    _require_checks(runtime, "forbidden")
    for phrase in profile.forbidden:
        check_text(phrase.pattern if isinstance(phrase, re.Pattern) else phrase, "A forbidden phrase")
    texts = {"fallback": profile.fallback} | ({"no_match": profile.no_match} if profile.approved_only else {})
    for name, text in texts.items():
        for quote in await forbidden_in(text, profile, runtime.services.exit_checks):
            raise ConfigurationError(f"The agent's {name} text holds the forbidden {quote!r}; set another.")
