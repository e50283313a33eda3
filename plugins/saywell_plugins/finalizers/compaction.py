"""A long history becomes a summary and the last turns. No event is deleted."""

from itertools import accumulate

from attrs import field, frozen
from attrs.validators import ge

from saywell import UnusableAnswerError
from saywell.contracts import Aftermath
from saywell.records import CompactCase, Flagged, History, Message, Summary, ToolFinished, is_customers


@frozen
class Compacted:
    summary: str


@frozen
class Compaction:
    keep_turns: int = field(default=4, validator=ge(1))
    """How many of the last turns stay word for word, as far as they fit in half of the allowance."""

    async def finalize(self, aftermath: Aftermath) -> None:
        context, models = aftermath.context, aftermath.models
        history, allowance = context.history, aftermath.report.effort.history_tokens
        texts = [context.summary or "", *map(_text, history)]
        # A tokenizer may be remote, so it is asked only once the history could be long enough.
        if models is None or sum(map(len, texts)) * 2 < allowance:
            return
        if await models.count_tokens("\n".join(texts)) <= allowance:
            return
        summary, start, cut = context.summary, 0, self._first_kept(history, allowance)
        while start < cut:
            # A piece at a time, so that a backlog never outgrows the model.
            sizes = accumulate(map(_tokens_at_most, history[start:cut]))
            end = start + max(1, sum(size <= allowance * 2 for size in sizes))
            case = CompactCase(agent=context.agent, summary=summary, history=history[start:end])
            if not (summary := (await models.ask(case, Compacted)).summary.strip()):
                raise UnusableAnswerError("The summary is empty, so the history stays as it is.")
            await aftermath.remember(summary=Summary(summary, history[end].offset))
            start = end

    def _first_kept(self, history: History, allowance: int) -> int:
        """Where the kept turns begin. The very last turn always stays."""
        starts = [
            n for n in range(1, len(history)) if is_customers(history[n]) and not is_customers(history[n - 1])
        ]
        for start in starts[-self.keep_turns : -1]:
            if sum(map(_tokens_at_most, history[start:])) <= allowance / 2:
                return start
        return starts[-1] if starts else 0


def _text(event: Message | ToolFinished | Flagged) -> str:
    if isinstance(event, ToolFinished):
        return f"{event.name} {event.arguments_json} {event.data_excerpt}"
    return event.text if isinstance(event, Message) else ""


def _tokens_at_most(event: Message | ToolFinished | Flagged) -> float:
    return len(_text(event).encode(errors="replace")) / 3
