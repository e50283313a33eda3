"""Every hook. Each is synchronous, takes no arguments, runs once at start-up and yields named factories.

A plugin is *enabled* if it is built in or listed in `Server(plugins=[...])`. One that is only installed
can be chosen by name, but nothing of it runs unasked.
"""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import pluggy

from saywell import contracts
from saywell.components import Component, Provider
from saywell.records import FieldProvider, Retriever

if TYPE_CHECKING:
    import click

    from saywell.prompting import PromptBuilder

hookspec = pluggy.HookspecMarker("saywell")
hookimpl = pluggy.HookimplMarker("saywell")


@hookspec
def saywell_route_models() -> Iterable[Provider]:
    """Providers of generation, embedding, tokenizer and moderation models. Chosen in `models`."""
    raise NotImplementedError


@hookspec
def saywell_prompt_builders() -> Iterable[Component["PromptBuilder"]]:
    """Builders that adapt the sections of prompts. Chosen in `prompts`."""
    raise NotImplementedError


@hookspec
def saywell_default_prompts() -> Iterable[Component[contracts.PromptLibrary]]:
    """Whole sets of prompts. Chosen with `Server(default_prompts=...)`."""
    raise NotImplementedError


@hookspec
def saywell_field_providers() -> Iterable[Component[FieldProvider]]:
    """Sources of template fields. Those of enabled plugins run on every turn."""
    raise NotImplementedError


@hookspec
def saywell_template_filters() -> Iterable[Component[contracts.TemplateFilter]]:
    """Filters for response templates. Those of enabled plugins are available under their names."""
    raise NotImplementedError


@hookspec
def saywell_retrievers() -> Iterable[Component[Retriever]]:
    """Sources of knowledge. Chosen with `attach_retriever(name, **settings)`."""
    raise NotImplementedError


@hookspec
def saywell_selectors() -> Iterable[Component[contracts.Selector]]:
    """Ways to rank responses, rules and passages. Chosen with `Server(selector=...)`."""
    raise NotImplementedError


@hookspec
def saywell_rule_matchers() -> Iterable[Component[contracts.RuleMatcher]]:
    """Ways to discover rules and decide which apply. Chosen with `Server(rule_matcher=...)`."""
    raise NotImplementedError


@hookspec
def saywell_reviewers() -> Iterable[Component[contracts.MessageReviewer | contracts.ToolReviewer]]:
    """Readers of drafts and of proposed tool calls. Chosen with `create_agent(reviewers=[...])`."""
    raise NotImplementedError


@hookspec
def saywell_exit_checks() -> Iterable[Component[contracts.ExitCheck]]:
    """Checks in code on all that an agent says. Those of enabled plugins always run, at every effort."""
    raise NotImplementedError


@hookspec
def saywell_vector_stores() -> Iterable[Component[contracts.VectorStore]]:
    """Places to keep and search vectors. Chosen with `Server(vector_store=...)`."""
    raise NotImplementedError


@hookspec
def saywell_session_stores() -> Iterable[Component[contracts.SessionStore]]:
    """Places to keep sessions, each named for its URL scheme. Chosen with `Server(store=...)`."""
    raise NotImplementedError


@hookspec
def saywell_finalizers() -> Iterable[Component[contracts.Finalizer]]:
    """Upkeep after a turn. Those of enabled plugins run in order, in the background."""
    raise NotImplementedError


@hookspec
def saywell_observers() -> Iterable[Component[contracts.Observer]]:
    """Readers of each turn's report. Those of enabled plugins run in the background."""
    raise NotImplementedError


@hookspec
def saywell_catalogue_readers() -> Iterable[Component[contracts.CatalogueReader]]:
    """Readers of files of responses. Chosen by the file, or with `load_responses(path, reader=...)`."""
    raise NotImplementedError


@hookspec
def saywell_front_ends() -> Iterable[Component[contracts.FrontEnd]]:
    """Ways to put a server on the network. Chosen with `server.serve(front_end=...)`."""
    raise NotImplementedError


@hookspec
def saywell_commands() -> Iterable[Component["click.Command"]]:
    """Subcommands of `saywell`."""
    raise NotImplementedError
