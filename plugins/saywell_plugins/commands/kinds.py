"""What `saywell new plugin` can write. Each kind's code is in `starters/plugin/`, in a folder of its name."""

from attrs import frozen


@frozen
class Kind:
    hook: str
    """Without `saywell_`."""
    usage: str
    """How an application chooses the plugin."""
    dependencies: tuple[str, ...] = ()


KINDS = {
    "provider": Kind(
        "route_models",
        'p.Server(models={"*": p.ModelConfig("$name:MODEL", base_url=..., api_key=...)})',
        ("httpx2",),
    ),
    "embedder": Kind("route_models", 'p.Server(models={"embedding.*": "$name"})'),
    "prompt-builder": Kind("prompt_builders", 'p.Server(prompts={"react": "$name"})'),
    "field-provider": Kind("field_providers", 'p.Server(plugins=["$name"])'),
    "retriever": Kind("retrievers", 'await agent.attach_retriever("$name")'),
    "selector": Kind("selectors", 'p.Server(selector="$name")'),
    "rule-matcher": Kind("rule_matchers", 'p.Server(rule_matcher="$name")', ("attrs",)),
    "reviewer": Kind(
        "reviewers",
        'await server.create_agent(..., message_review=True, reviewers=["grounding", "$name", "message"])',
    ),
    "tool-reviewer": Kind(
        "reviewers", 'await server.create_agent(..., reviewers=["grounding", "message", "$name", "tools"])'
    ),
    "exit-check": Kind("exit_checks", 'p.Server(plugins=["$name"])'),
    "vector-store": Kind("vector_stores", 'p.Server(vector_store="$name")'),
    "session-store": Kind("session_stores", 'p.Server(store="$name://")', ("attrs",)),
}
