"""One protocol for each kind of component."""

from saywell.contracts.afterwards import Aftermath, Finalizer, Observer
from saywell.contracts.checks import ExitCheck, MessageReviewer, ToolReviewer
from saywell.contracts.edges import CatalogueReader, FrontEnd
from saywell.contracts.models import (
    CacheWarmer,
    ChatModel,
    Embedder,
    Estimator,
    Models,
    Moderator,
    Tokenizer,
    Vector,
)
from saywell.contracts.prompts import PromptLibrary, TemplateFilter
from saywell.contracts.search import Index, RuleMatcher, Selector, VectorSource, VectorStore
from saywell.contracts.stores import Change, SessionStore

__all__ = [
    "Aftermath",
    "CacheWarmer",
    "CatalogueReader",
    "Change",
    "ChatModel",
    "Embedder",
    "Estimator",
    "ExitCheck",
    "Finalizer",
    "FrontEnd",
    "Index",
    "MessageReviewer",
    "Models",
    "Moderator",
    "Observer",
    "PromptLibrary",
    "RuleMatcher",
    "Selector",
    "SessionStore",
    "TemplateFilter",
    "Tokenizer",
    "ToolReviewer",
    "Vector",
    "VectorSource",
    "VectorStore",
]
