from saywell.errors import (
    ConfigurationError,
    ConflictError,
    InvalidInputError,
    ModelError,
    NotFoundError,
    PluginError,
    PromptError,
    SaywellError,
    SaywellWarning,
    StoreError,
    UnusableAnswerError,
)
from saywell.records import Effort, ModelConfig, RetrieverResult, Tool, ToolResult

__all__ = [
    "ConfigurationError",
    "ConflictError",
    "Effort",
    "InvalidInputError",
    "ModelConfig",
    "ModelError",
    "NotFoundError",
    "PluginError",
    "PromptError",
    "RetrieverResult",
    "SaywellError",
    "SaywellWarning",
    "StoreError",
    "Tool",
    "ToolResult",
    "UnusableAnswerError",
]
