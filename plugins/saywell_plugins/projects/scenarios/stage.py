"""What a scenario's agent has in place of the world: mocks for its tools, and a calendar."""

from collections.abc import Mapping
from contextvars import ContextVar
from datetime import date, datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from attrs import Factory, define, evolve

import saywell as p
from saywell.plugin import plain
from saywell.records import compact_json
from saywell_plugins.projects.scenarios.expectations import has_arguments
from saywell_plugins.projects.scenarios.scenario import Mock, Mocks


@define
class Stage:
    today: date | None
    timezone: str | None
    mocks: Mocks = Factory(dict)
    unmocked: list[str] = Factory(list)


STAGE: ContextVar[Stage] = ContextVar("stage")
"""Of the run in this task. A turn inherits it from the task that sent the message."""


def mocked(tool: p.Tool) -> p.Tool:
    """The tool as the model sees it, with none of its own code behind it."""

    async def run(context: p.ToolContext, arguments: Mapping[str, Any]) -> p.ToolResult:
        stage = STAGE.get()
        given = stage.mocks.get(tool.name, ())
        for mock in (given,) if isinstance(given, Mock) else given:
            if has_arguments(arguments, mock.when):
                return p.ToolResult(
                    mock.data,
                    mock.canned_responses,
                    mock.fields,
                    disclosures=mock.disclosures,
                    failed=mock.failed,
                    hand_off=mock.hand_off,
                )
        stage.unmocked.append(f"{tool.name}({compact_json(plain(arguments))})")
        return p.ToolResult("This tool is not available.", failed=True)

    return evolve(tool, run=run)


def clock() -> datetime:
    stage = STAGE.get(None)
    if stage is None or stage.today is None:
        return datetime.now()
    return datetime.combine(stage.today, time(12), ZoneInfo(stage.timezone) if stage.timezone else None)
