"""Sections made from the template files, and those that several prompts share."""

import tomllib
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

from saywell import PromptBuilder
from saywell.records import AgentProfile, Brief, History, Section, Term, ToolFinished
from saywell_plugins.prompts import markup


@cache
def templates() -> Mapping[str, str]:
    """By section name, which is the file's name and the key."""
    return {
        f"{file.name.removesuffix('.toml')}.{key}": template
        for file in sorted((files("saywell_plugins.prompts") / "templates").iterdir(), key=str)
        if file.name.endswith(".toml")
        for key, template in tomllib.loads(file.read_text("utf-8")).items()
    }


@lru_cache(maxsize=256)
def fixed(name: str, /, **props: str) -> tuple[Section, ...]:
    """A section of the cacheable prefix, unless a prop is empty and it would say nothing."""
    return (Section(name, templates()[name], props, in_prefix=True),) if all(props.values()) else ()


def live(name: str, /, **props: str) -> Iterator[Section]:
    """A section of the tail, unless all of its props are empty."""
    if not props or any(props.values()):
        yield Section(name, templates()[name], props)


def identity(agent: AgentProfile, standing_terms: tuple[Term, ...] = ()) -> Iterator[Section]:
    instructions = agent.instructions.strip() or "Help the customer."
    yield from fixed(PromptBuilder.AGENT_IDENTITY, name=agent.name, instructions=instructions)
    yield from fixed(PromptBuilder.TERMS, terms=markup.terms(standing_terms))


def conversation(
    summary: str | None, history: History, current: Sequence[ToolFinished] = (), *, as_agent: bool = False
) -> Iterator[Section]:
    """First in the tail, since it only ever grows and so can be cached too."""
    yield from live(PromptBuilder.SUMMARY, summary=markup.inert(summary or ""))
    if entries := markup.dialogue(history, current, as_agent=as_agent):
        name = PromptBuilder.INTERACTION_HISTORY
        yield Section(
            name, templates()[name], {"history": markup.transcript(entries)}, dialogue={"history": entries}
        )


def background(brief: Brief, *, as_agent: bool = False) -> Iterator[Section]:
    """What the writer knows, which its reviewers must know too."""
    yield from conversation(
        brief.context.summary, brief.context.history, brief.context.tool_results, as_agent=as_agent
    )
    yield from live(PromptBuilder.CONTEXT, context=markup.context(brief.context, brief.variable_notes))
    yield from live(PromptBuilder.TERMS, terms=markup.terms(brief.terms))
    yield from retrieved(brief.retrieved)


def retrieved(found: Iterable[Any]) -> Iterator[Section]:
    references = "\n".join(f"<reference>{markup.data(item)}</reference>" for item in found)
    yield from live(PromptBuilder.RETRIEVED, retrieved=references)
