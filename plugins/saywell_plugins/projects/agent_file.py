"""What agent.yaml may hold. Keys have the names of the SDK's arguments, and None leaves the SDK's default."""

import re
from collections.abc import Mapping
from typing import Any, ClassVar

from attrs import field, frozen

from saywell import ConfigurationError, Effort, Price, Weight


@frozen(kw_only=True)
class Placed:
    place: str = field(default="", eq=False)
    """The file and line, for messages."""


@frozen(kw_only=True)
class Reference(Placed):
    """An import path, `module:name`, or the name under which a plugin registered something."""

    SHORTHAND: ClassVar = "name"

    name: str

    @property
    def is_import(self) -> bool:
        return ":" in self.name


@frozen(kw_only=True)
class RetrieverEntry(Reference):
    REST: ClassVar = "settings"

    settings: Mapping[str, Any] = field(factory=dict)


@frozen(kw_only=True)
class ModelEntry(Placed):
    SHORTHAND: ClassVar = "model"
    MISTAKES: ClassVar = {
        "api_key": "keep the key in an environment variable, and name that in `api_key_env`."
    }

    model: str
    base_url: str | None = field(default=None, repr=False)
    api_key_env: str | None = None
    reasoning: str | None = None
    rate_limit: float | None = None
    fallback: "ModelEntry | None" = None
    timeout: float | None = None
    retries: int | None = None
    price: Price | None = None
    early_start: bool | None = None
    options: Mapping[str, Any] | None = field(default=None, repr=False)

    def __attrs_post_init__(self) -> None:
        # Not quoted, since it may well be the key itself.
        if self.api_key_env is not None and not re.fullmatch(r"[A-Z_][A-Z0-9_]*", self.api_key_env):
            raise ConfigurationError(
                "`api_key_env` is a variable's name in capitals, such as MY_KEY, not a key."
            )


@frozen(kw_only=True)
class ResponsesEntry(Placed):
    SHORTHAND: ClassVar = "path"
    REST: ClassVar = "options"

    path: str
    reader: str | None = None
    options: Mapping[str, Any] = field(factory=dict)


@frozen(kw_only=True)
class RuleEntry(Placed):
    id: str | None = None
    signals: tuple[str, ...] = ()
    weight: Weight | None = None
    matcher: Reference | None = None
    canned_responses: tuple[Reference, ...] = ()
    canned_response_field_provider: Reference | None = None
    disclosures: tuple[Reference, ...] = ()
    retrievers: tuple[RetrieverEntry, ...] = ()
    trigger_effort: Effort | None = None
    trigger_message_review: bool = False
    trigger_tool_review: bool = False
    prioritize_over: tuple[Reference, ...] = ()
    depend_on: tuple[Reference, ...] = ()
    entail: tuple[Reference, ...] = ()


@frozen(kw_only=True)
class PolicyEntry(RuleEntry):
    SHORTHAND: ClassVar = "content"

    content: str
    tools: tuple[Reference, ...] = ()


@frozen(kw_only=True)
class ObservationEntry(RuleEntry):
    condition: str


@frozen(kw_only=True)
class TermEntry(Placed):
    name: str
    description: str
    synonyms: tuple[str, ...] = ()


@frozen(kw_only=True)
class VariableEntry(Placed):
    name: str
    description: str | None = None
    default: Any = None
    load: Reference | None = None


@frozen(kw_only=True)
class PatternEntry:
    pattern: str

    def __attrs_post_init__(self) -> None:
        try:
            re.compile(self.pattern)
        except (re.error, OverflowError) as error:
            raise ConfigurationError(f"`pattern` is not a regular expression: {error}.") from None


@frozen(kw_only=True)
class Limits:
    max_canned_responses: int | None = None
    max_unranked_canned_responses: int | None = None
    max_tool_steps: int | None = None
    max_reviewer_canned_responses: int | None = None


@frozen(kw_only=True, slots=False)
class ServerPart:
    """What takes a restart to change."""

    model: ModelEntry | None = None
    """The same as `"*"` under `models`."""
    models: Mapping[str, ModelEntry] = field(factory=dict)
    without_model: Mapping[str, Any] = field(factory=dict)
    """Options of the `catalogue` provider, for when it stands in because no model is set."""
    plugins: tuple[Reference, ...] = ()
    disable: tuple[str, ...] = ()
    settings: Mapping[str, Mapping[str, Any]] = field(factory=dict, repr=False)
    store: str | None = field(default=None, repr=False)
    retention_days: float | None = None
    vector_store: str | None = None
    selector: str | None = None
    rule_matcher: str | None = None
    default_prompts: str | None = None
    limits: Limits = Limits()


@frozen(kw_only=True, slots=False)
class AgentPart:
    """What takes a new agent to change."""

    name: str
    instructions: str
    id: str | None = None
    effort: Effort | None = None
    message_review: bool | None = None
    tool_review: bool | None = None
    reviewers: tuple[str, ...] | None = None
    prompts: Mapping[str, Reference] = field(factory=dict)
    approved_only: bool | None = None
    fallback: str | None = None
    no_match: str | None = None
    forbidden: tuple[str | PatternEntry, ...] = ()
    fallback_locale: str | None = None
    timezone: str | None = None
    on_giving_up: Reference | None = None


@frozen(kw_only=True, slots=False)
class AgentFile(ServerPart, AgentPart):
    MISTAKES: ClassVar = {"tools": "list each tool under the policy that says when to use it."}

    responses: tuple[ResponsesEntry, ...] = ()
    fields: tuple[Reference, ...] = ()
    """The fields that tools, retrievers and providers supply. Only `saywell check` reads it."""
    opening_disclosures: tuple[Reference, ...] = ()
    policies: tuple[PolicyEntry, ...] = ()
    observations: tuple[ObservationEntry, ...] = ()
    terms: tuple[TermEntry, ...] = ()
    variables: tuple[VariableEntry, ...] = ()
    retrievers: tuple[RetrieverEntry, ...] = ()

    def __attrs_post_init__(self) -> None:
        if self.model and "*" in self.models:
            raise ConfigurationError('`model` and "*" under `models` set the same thing; keep one.')
        # Elsewhere 0 often means for ever, and here it would delete every session.
        if self.retention_days is not None and self.retention_days <= 0:
            raise ConfigurationError("`retention_days` must be above 0; to keep every session, leave it out.")

    def differences(self, other: "AgentFile", part: type) -> list[str]:
        """The keys of a part in which two files differ."""
        return [key for key in part.__annotations__ if getattr(self, key) != getattr(other, key)]
