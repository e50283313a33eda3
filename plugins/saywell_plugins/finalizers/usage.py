"""Tokens and cost by route and model."""

from collections import defaultdict

from saywell.contracts import Aftermath
from saywell.records import ModelCall, Usage, UsageTotal, total_cost


class UsageRecorder:
    async def finalize(self, aftermath: Aftermath) -> None:
        if aftermath.models is None or not aftermath.calls:
            return
        groups: dict[tuple[str, str], list[ModelCall]] = defaultdict(list)
        for call in aftermath.calls:
            groups[call.route, call.model or call.provider].append(call)
        totals = [
            _total(aftermath.report.agent_id, route, model, calls) for (route, model), calls in groups.items()
        ]
        await aftermath.store.add_usage(aftermath.report.started_at.date(), totals)


def _total(agent_id: str, route: str, model: str, calls: list[ModelCall]) -> UsageTotal:
    usage = sum((call.usage for call in calls), Usage())
    return UsageTotal(
        agent_id=agent_id,
        route=route,
        model=model,
        calls=len(calls),
        usage=usage,
        cost=total_cost(calls),
    )
