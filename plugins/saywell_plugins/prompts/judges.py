"""The prompts that ask for a verdict or a summary."""

from collections.abc import Iterator

from saywell import PromptBuilder, PromptSections
from saywell.records import CompactCase, MatchCase, MessageCase, PruneCase, Section, ToolCase
from saywell_plugins.prompts import markup
from saywell_plugins.prompts.sections import background, conversation, fixed, identity, live

Reviewer, Ranker, Pruner = PromptSections.Reviewer, PromptSections.Ranker, PromptSections.Pruner
Matching, Compacter = PromptSections.MatchingCommon, PromptSections.Compacter

PRUNER_HISTORY = 20


def message(case: MessageCase) -> Iterator[Section]:
    brief = case.brief
    yield from identity(brief.context.agent, brief.standing_terms)
    yield from fixed(Reviewer.MESSAGE_TASK_DESCRIPTION)
    yield from fixed(Reviewer.MESSAGE_INPUT_GUIDE)
    yield from fixed(Reviewer.MESSAGE_OUTPUT_FORMAT)
    yield from fixed(Reviewer.MESSAGE_STANDING_RULES, rules=markup.rules(brief.standing_rules, with_ids=True))
    yield from background(brief)
    yield from live(Reviewer.MESSAGE_FIELDS, fields=markup.data(brief.fields) if brief.fields else "")
    yield from live(Reviewer.MESSAGE_RULES, rules=markup.rules(brief.rules, with_ids=True))
    yield from live(Reviewer.MESSAGE_EXAMPLES, examples=markup.examples(case.examples))
    yield from live(Reviewer.MESSAGE_ALREADY_SENT, sent=markup.inert(case.sent))
    yield from live(Reviewer.MESSAGE_DRAFT, draft=markup.draft(case.passages))
    yield from live(Reviewer.MESSAGE_PENDING_CALLS, tools=", ".join(call.name for call in case.pending_calls))
    if case.findings:
        values = "\n".join(f"{finding.quote}: {finding.rule}" for finding in case.findings)
        yield from live(Reviewer.MESSAGE_FINDINGS, values=markup.inert(values))
    if case.findings_only:
        yield from live(Reviewer.MESSAGE_FINDINGS_ONLY)


def tools(case: ToolCase) -> Iterator[Section]:
    brief = case.brief
    standing, rules = (
        markup.rules(r, with_ids=True, with_tools=True) for r in (brief.standing_rules, brief.rules)
    )
    yield from identity(brief.context.agent, brief.standing_terms)
    yield from fixed(Reviewer.TOOLS_TASK_DESCRIPTION)
    yield from fixed(Reviewer.TOOLS_INPUT_GUIDE)
    yield from fixed(Reviewer.TOOLS_OUTPUT_FORMAT)
    yield from fixed(Reviewer.TOOLS_STANDING_RULES, rules=standing)
    yield from background(brief)
    yield from live(Reviewer.TOOLS_RULES, rules=rules)
    yield from live(Reviewer.TOOLS_CALLS, calls=markup.tool_calls(case.calls, brief.tools))


def match(case: MatchCase) -> Iterator[Section]:
    context = case.context
    yield from identity(context.agent, case.standing_terms)
    yield from fixed(Ranker.TASK_DESCRIPTION)
    yield from fixed(Matching.INPUT_GUIDE)
    yield from fixed(Ranker.OUTPUT_FORMAT)
    yield from fixed(Ranker.STANDING_RULES, rules=markup.rules(case.standing, with_ids=True))
    yield from conversation(context.summary, context.history, context.tool_results)
    yield from live(PromptBuilder.CONTEXT, context=markup.context(context, {}))
    yield from live(PromptBuilder.TERMS, terms=markup.terms(case.terms))
    yield from live(Matching.RULES, rules=markup.rules(case.candidates, with_ids=True))


def prune(case: PruneCase) -> Iterator[Section]:
    context = case.context
    yield from identity(context.agent)
    yield from fixed(Pruner.TASK_DESCRIPTION)
    yield from fixed(Matching.INPUT_GUIDE)
    yield from fixed(Pruner.OUTPUT_FORMAT, keep=str(case.keep))
    yield from conversation(context.summary, context.history[-PRUNER_HISTORY:])
    yield from live(Matching.RULES, rules=markup.rules(case.rules, with_ids=True))


def compact(case: CompactCase) -> Iterator[Section]:
    yield from identity(case.agent)
    yield from fixed(Compacter.TASK_DESCRIPTION)
    yield from fixed(Compacter.OUTPUT_FORMAT)
    yield from conversation(case.summary, case.history)
