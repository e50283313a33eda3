from attrs import field, frozen, validators

KEY_VARIABLE = "GEMINI_API_KEY"


@frozen(kw_only=True)
class Options:
    max_output_tokens: int | None = field(default=None, validator=validators.optional(validators.gt(0)))
    """The longest answer, thinking included."""
    dimensions: int = field(default=768, validator=validators.gt(0))
    """The length of an embedding."""
