"""One run of `saywell suggest-signals`."""

from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import Path
from typing import Any

from tqdm import tqdm  # type: ignore[import-untyped]

import saywell as p
from saywell.records import CannedResponse
from saywell_plugins.projects.opening import open_trial
from saywell_plugins.projects.output import counted, listed, say
from saywell_plugins.projects.project import WAYS_TO_SET_A_MODEL
from saywell_plugins.projects.suggesting.review_file import ReviewFile
from saywell_plugins.projects.suggesting.suggester import Suggester, in_need
from saywell_plugins.projects.terminal import tell


async def suggest_signals(
    path: Path,
    overrides: Mapping[str, Any],
    asked: Sequence[str],
    count: int,
    limit: int,
    output: Path | None,
) -> bool:
    """Whether the model gave a readable answer for every response."""
    no_model = p.NoModelError(f"Suggesting signals takes a chat model: {WAYS_TO_SET_A_MODEL}.")
    async with AsyncExitStack() as stack:
        try:
            project = await stack.enter_async_context(open_trial(path, overrides))
        except p.NoModelError:
            raise no_model from None
        if not project.has_model:
            raise no_model
        file = ReviewFile(output or project.folder / ReviewFile.name_for(list(project.imports)))
        responses = in_need(project, asked, count)
        if not responses:
            say(f"No response has under {count} signals; raise --count, or name one with --response.")
            return True
        if len(responses) > limit:
            tell(f"Asking about {limit:,} of {len(responses):,} responses; --limit allows more.")
        suggester = Suggester(project.agent, count)
        await suggester.prepare()
        try:
            return await _ask_each(suggester, responses[:limit], file)
        finally:
            if file.rows:
                say(
                    f"Wrote suggestions for {counted(file.rows, 'response')} to {file.path}. None is in use: "
                    "copy those that you accept into the response's `signals`, then run `saywell check`."
                )


async def _ask_each(suggester: Suggester, responses: Sequence[CannedResponse], file: ReviewFile) -> bool:
    unreadable, empty = [], []
    with tqdm(responses, unit=" responses", leave=False, disable=None) as progress:
        for response in progress:
            try:
                if signals := await suggester.signals_for(response):
                    file.add(response, signals)
                else:
                    empty.append(response.id)
            except p.UnusableAnswerError:
                unreadable.append(response.id)
    if empty:
        tell(f"The model had nothing new for {listed(empty, 30)}.")
    if unreadable:
        tell(f"The model's answer was unreadable for {listed(unreadable, 30)}; ask again with --response.")
    return not unreadable
