from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from saywell import PromptBuilder
from saywell.records import (
    Brief,
    Case,
    CompactCase,
    Correction,
    MatchCase,
    MessageCase,
    PruneCase,
    Route,
    Section,
    ToolCase,
    ToolFeedback,
    Update,
)
from saywell_plugins.prompts import judges, markup, writer
from saywell_plugins.prompts.sections import templates

_LAYOUTS: Mapping[type, Callable[[Any], Iterator[Section]]] = {
    Brief: writer.brief,
    Update: writer.update,
    Correction: writer.correction,
    ToolFeedback: writer.tool_feedback,
    MessageCase: judges.message,
    ToolCase: judges.tools,
    MatchCase: judges.match,
    PruneCase: judges.prune,
    CompactCase: judges.compact,
}
_CONVERSATION = (PromptBuilder.AGENT_IDENTITY, PromptBuilder.SUMMARY, PromptBuilder.INTERACTION_HISTORY)
_SITUATION = (PromptBuilder.TERMS, PromptBuilder.CONTEXT)
_NAMES_BEGIN_WITH: Mapping[Route, tuple[str, ...]] = {
    Route.REACT: ("responder.", "shared."),
    Route.RANK: ("ranker.", "pruner.", "matching.", *_CONVERSATION, *_SITUATION),
    Route.REVIEW_MESSAGE: ("reviewer.message_", "shared."),
    Route.REVIEW_TOOLS: ("reviewer.tools_", "shared."),
    Route.COMPACTION: ("compacter.", *_CONVERSATION),
}


class DefaultPrompts:
    tags = markup.TAGS

    def templates(self, route: Route) -> Mapping[str, str]:
        return {
            name: text
            for name, text in templates().items()
            if name.startswith(_NAMES_BEGIN_WITH.get(route, ()))
        }

    def sections(self, case: Case) -> Sequence[Section]:
        return list(_LAYOUTS[type(case)](case))
