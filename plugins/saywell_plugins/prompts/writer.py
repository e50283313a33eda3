"""The writer's prompt, and what is appended to it as a turn goes on."""

from collections.abc import Iterator, Sequence
from typing import TypeVar

from saywell import PromptBuilder, PromptSections
from saywell.records import Brief, Correction, Disclosure, Example, Rule, Section, ToolFeedback, Update
from saywell_plugins.prompts import markup
from saywell_plugins.prompts.sections import background, fixed, identity, live, retrieved

T = TypeVar("T")
Responder = PromptSections.Responder


def brief(case: Brief) -> Iterator[Section]:
    agent = case.context.agent
    yield from identity(agent, case.standing_terms)
    yield from fixed(Responder.TASK_DESCRIPTION)
    yield from fixed(Responder.INPUT_GUIDE)
    yield from fixed(Responder.APPROVED_ONLY if agent.approved_only else Responder.EXAMPLE_GUIDE)
    if case.tools:
        yield from fixed(Responder.TOOL_GUIDE)
    yield from fixed(Responder.STANDING_RULES, rules=markup.rules(case.standing_rules, with_tools=True))
    yield from background(case, as_agent=True)
    yield from _guidance(case.rules, case.examples, case.disclosures)
    yield from live(Responder.ALREADY_SENT, sent=markup.inert(case.sent))


def update(case: Update) -> Iterator[Section]:
    before, after = case.before, case.after
    gone = [
        markup.rules(_not_in(after.rules, before.rules)),
        *(f"- {example.marker or markup.inert(example.text)}" for example in _misleading(case)),
    ]
    yield from live(Responder.WITHDRAWN, withdrawn="\n".join(filter(None, gone)))
    if after.context.variables != before.context.variables:
        yield from live(PromptBuilder.CONTEXT, context=markup.context(after.context, after.variable_notes))
    yield from live(PromptBuilder.TERMS, terms=markup.terms(_not_in(before.terms, after.terms)))
    yield from retrieved(_not_in(before.retrieved, after.retrieved))
    promoted = [e for e in after.examples if e.tier == "supplied" and e not in _supplied(before.examples)]
    yield from _guidance(
        _not_in(before.rules, after.rules),
        [*promoted, *_not_in([*before.examples, *promoted], after.examples)],
        _not_in(before.disclosures, after.disclosures),
    )


def correction(case: Correction) -> Iterator[Section]:
    rules = {
        rule.id: f"it breaks the rule: {rule.content}"
        for rule in (*case.brief.standing_rules, *case.brief.rules)
    }
    faults = (
        f"- {f'“{fault.quote}”: ' if fault.quote else ''}{rules.get(fault.rule, fault.rule)}"
        for fault in case.verdict.violations
    )
    reasoning = markup.inert(case.verdict.corrected_reasoning)
    yield from live(Responder.CORRECTION, faults=markup.inert("\n".join(faults)), reasoning=reasoning)
    yield from live(Responder.ALREADY_SENT, sent=markup.inert(case.sent))


def tool_feedback(case: ToolFeedback) -> Iterator[Section]:
    if case.repeated:
        yield from live(Responder.TOOL_REPEATED)
    if case.result is None:
        yield from live(Responder.TOOL_REFUSED, reason=markup.inert(case.refusal or ""))
    elif case.result.status == "unknown":
        yield from live(Responder.TOOL_OUTCOME_UNKNOWN)
    else:
        name = Responder.TOOL_FAILED if case.result.status == "failed" else Responder.TOOL_RESULT
        yield from live(name, result=markup.tool_data(case.result))


def _guidance(
    rules: Sequence[Rule], examples: Sequence[Example], disclosures: Sequence[Disclosure]
) -> Iterator[Section]:
    yield from live(Responder.RULES, rules=markup.rules(rules, with_tools=True))
    yield from live(Responder.EXAMPLES, examples=markup.examples(e for e in examples if not e.handle))
    yield from live(
        Responder.EXACT_RESPONSES, responses=markup.exact_responses(e for e in examples if e.handle)
    )
    texts = (f"<approved>{markup.inert(disclosure.example.text)}</approved>" for disclosure in disclosures)
    yield from live(Responder.DISCLOSURES, disclosures="\n".join(texts))


def _misleading(case: Update) -> Iterator[Example]:
    """Examples that have left the shortlist and could now do harm. A plain one that was outranked cannot."""
    handles = {example.handle for example in case.after.examples}
    for example in _not_in(case.after.examples, case.before.examples):
        response = example.response
        if example.handle:
            if example.handle not in handles:
                yield example
        elif (
            response is None
            or response.only_with_policy
            or response.needs
            or example.text != response.template
        ):
            yield example


def _supplied(examples: Sequence[Example]) -> list[Example]:
    return [example for example in examples if example.tier == "supplied"]


def _not_in(others: Sequence[T], items: Sequence[T]) -> list[T]:
    return [item for item in items if item not in others]
