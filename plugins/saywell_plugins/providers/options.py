"""What `ModelConfig(options=...)` takes."""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen, validators


@frozen(kw_only=True)
class Options:
    max_output_tokens: int | None = field(default=None, validator=validators.optional(validators.gt(0)))
    """The longest answer, reasoning included."""
    extra_body: Mapping[str, Any] = field(factory=dict, repr=False)
    """Merged into every request."""
    extra_headers: Mapping[str, str] = field(factory=dict, repr=False)


@frozen(kw_only=True)
class CompatibleOptions(Options):
    cache_control: bool = False
    """Mark the cacheable prefix, for gateways that pass `cache_control` on to the model's maker."""
