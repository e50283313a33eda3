"""A fate in words: why, and what an author can change."""

from attrs import frozen

from saywell.plugin import suggest
from saywell.records import CannedResponse, Fate, RuleFate, Shortlist, TurnReport, best_variant
from saywell_plugins.projects.output import listed

_ADD_A_SIGNAL = "If it belongs here, add a signal like the message to it."
_RULE_REASONS = {
    ("matcher", True): "matched by its matcher",
    ("matcher", False): "not matched, by its matcher",
    ("model", True): "matched by the model",
    ("model", False): "not matched, by the model",
    ("entailed", True): "matched, as a matched rule entails it",
    ("outranked", False): "not matched, as a rule with priority over it applied",
    ("dependency_unmet", False): "not matched, as a rule that it depends on was not",
    ("not_judged", True): "taken as matched",
    ("not_judged", False): "not judged",
    ("not_discovered", False): "not found among the rules near this message",
}


@frozen
class Reason:
    why: str
    fix: str | None = None

    def __str__(self) -> str:
        return f"{self.why} {self.fix}" if self.fix else self.why


def rule_reasons(report: TurnReport) -> dict[str, str]:
    """Of the rules that were matched or judged."""
    return {
        r.id: rule_reason(r, report) for r in report.rules if r.matched or _verdict(r, report) != "not_judged"
    }


def _verdict(fate: RuleFate, report: TurnReport) -> str:
    """A preview asks no model, whatever it was told to suppose."""
    return "not_judged" if fate.reason == "model" and not report.turn_id else fate.reason


def rule_reason(fate: RuleFate, report: TurnReport) -> str:
    return _RULE_REASONS.get((_verdict(fate, report), fate.matched), fate.reason)


def was_inserted(response_id: str, report: TurnReport) -> bool:
    return any(insertion.id == response_id for insertion in report.inserted)


def reason_for(fate: Fate, report: TurnReport) -> Reason:
    responses, shortlist = report.catalogue.responses, report.shortlist(fate.reader)
    if fate.response_id not in responses:
        return Reason(
            "It is not among the agent's approved responses.",
            f"Check its id and its status; {suggest(fate.response_id, responses)}",
        )
    if shortlist is None:
        return Reason(f"No {fate.reader} was asked in this turn.")
    response = responses[fate.response_id]
    if fate.status in ("shown", "capped", "crowded_out", "outranked"):
        return _by_place(fate, response, shortlist, report)
    if fate.status == "field_missing":
        return _by_fields(fate, shortlist)
    if fate.status in ("rule_not_matched", "governed"):
        return _by_rules(fate, report)
    if fate.status == "not_exact" and shortlist.circumstances.ungoverned_only:
        is_governed = response.family in report.catalogue.governing_rules
        return Reason(
            "It is an example for a model to follow, and there was no model.",
            "Give the agent a model."
            if is_governed
            else "Set its `exact` to yes, or give the agent a model.",
        )
    if fate.status == "other_locale":
        return _by_locale(response, shortlist, report)
    return {
        "expired": Reason(
            f"It expired after {response.valid_until}, and the day was {shortlist.circumstances.today}.",
            "Move its `valid_until`, or replace it.",
        ),
        "not_yet_valid": Reason(
            f"It starts on {response.valid_from}, and the day was {shortlist.circumstances.today}.",
            "Move its `valid_from` if it is needed sooner.",
        ),
        "already_said": Reason(
            "It goes out once in a session, and had already.", "Clear `once_per_session` to let it repeat."
        ),
        "not_exact": Reason(
            "It is only an example, and this agent says nothing but exact responses.",
            "Set its `exact` to yes.",
        ),
        "unrenderable": Reason(
            "Its template gave no whole text with this turn's fields.",
            "Check that each field's value suits its filter.",
        ),
    }[fate.status]


def _by_place(fate: Fate, response: CannedResponse, shortlist: Shortlist, report: TurnReport) -> Reason:
    if fate.status == "shown":
        tier = next(shown.tier for shown in shortlist.shown if shown.id == response.id)
        how = {"supplied": ", as a tool or retriever supplied it", "rule": ", ahead as its rule matched"}
        why = f"Shown, in place {fate.rank} of {len(shortlist.shown)}{how.get(tier, '')}."
        if (
            shortlist.circumstances.ungoverned_only
            and report.outcome
            and not was_inserted(response.id, report)
        ):
            why += " With no model, a response is sent only when it is near and clearly first."
            return Reason(why, _ADD_A_SIGNAL)
        return Reason(why)
    if fate.status == "capped":
        return Reason(
            f"At {report.effort.name} effort nothing is ranked, and it is not among the first {fate.limit}.",
            "Use MEDIUM effort, attach it to a policy, or move it up the file.",
        )
    place = (
        f"Rank {fate.rank}, and the {fate.reader} gets {fate.limit}"
        if fate.rank
        else f"Not in the first {len(shortlist.shown) + len(shortlist.runners_up)}"
    )
    if fate.status == "crowded_out":
        return Reason(
            f"{place}: crowded out by the responses of matched rules and tools ({listed(fate.because)}).",
            "Attach it to the same rule, or attach fewer responses to that rule.",
        )
    fix = (
        _ADD_A_SIGNAL
        if fate.reader == "writer"
        else "The reviewer gets the wording most like the draft; attach it to a policy to put it first."
    )
    return Reason(f"{place}: others were nearer ({listed(fate.because, 3)}).", fix)


def _by_fields(fate: Fate, shortlist: Shortlist) -> Reason:
    if disputed := [name for name in fate.because if name in shortlist.circumstances.disputed]:
        return Reason(
            f"Tool calls in this turn gave different values for {listed(disputed)}.",
            "Make it exact, so that the writer can name the call.",
        )
    return Reason(
        f"It needs {listed(fate.because)}, which nothing supplied in this turn.",
        "Return that from a tool in `canned_response_fields`, or from a field provider.",
    )


def _by_rules(fate: Fate, report: TurnReport) -> Reason:
    if fate.status == "governed":
        return Reason(
            f"It is attached to {listed(fate.because)}, and with no model nothing can honour a rule.",
            "Give the agent a model, or detach it.",
        )
    if not fate.because:
        return Reason(
            "It is `only_with_policy` and no policy lists it, so it can go out only as a tool's or an "
            "opening disclosure.",
            "To offer it, list it under a policy's `canned_responses`.",
        )
    rules = [rule for rule in report.rule_fates() if rule.id in fate.because]
    states = "; ".join(f"{rule.id} was {rule_reason(rule, report)}" for rule in rules)
    if any(rule.reason == "not_discovered" for rule in rules):
        fix = "Add a signal like the message to the rule."
    elif all(_verdict(rule, report) == "not_judged" for rule in rules):
        fix = "It comes in when the rule matches."
    else:
        fix = "Reword the rule, or clear `only_with_policy`."
    return Reason(f"It is `only_with_policy`, and {states}.", fix)


def _by_locale(response: CannedResponse, shortlist: Shortlist, report: TurnReport) -> Reason:
    at = shortlist.circumstances
    locale = f"the locale was {at.locales[0]}" if at.locales else "the customer had no locale"
    if chosen := best_variant(report.catalogue.variants(response.id), at):
        return Reason(f"Its variant {chosen.id} stood in its place, as {locale}.")
    return Reason(
        f"It is for {response.locale}, and {locale}.",
        "Add a variant for that locale, or set the agent's `fallback_locale`.",
    )
