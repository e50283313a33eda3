"""A scripted model for your own tests, and a contract suite for each kind of component.

Only the suites need the `testing` extra, so each is imported when it is first asked for.
"""

import sys
from importlib import import_module
from typing import TYPE_CHECKING

from saywell.testing.making import installed, installed_model
from saywell.testing.scripted import ScriptedModel, Step, call, match, reject, say

if TYPE_CHECKING:
    from saywell.testing.catalogue_readers import CatalogueReaderContract as CatalogueReaderContract
    from saywell.testing.embedders import EmbedderContract as EmbedderContract
    from saywell.testing.exit_checks import ExitCheckContract as ExitCheckContract
    from saywell.testing.generation import ChatModelContract as ChatModelContract
    from saywell.testing.generation import PickerContract as PickerContract
    from saywell.testing.prompt_builders import PromptBuilderContract as PromptBuilderContract
    from saywell.testing.reviewers import MessageReviewerContract as MessageReviewerContract
    from saywell.testing.reviewers import ToolReviewerContract as ToolReviewerContract
    from saywell.testing.rule_matchers import RuleMatcherContract as RuleMatcherContract
    from saywell.testing.selectors import SelectorContract as SelectorContract
    from saywell.testing.session_stores import SessionStoreContract as SessionStoreContract
    from saywell.testing.sources import FieldProviderContract as FieldProviderContract
    from saywell.testing.sources import RetrieverContract as RetrieverContract
    from saywell.testing.vector_stores import VectorStoreContract as VectorStoreContract

__all__ = ["ScriptedModel", "Step", "call", "installed", "installed_model", "match", "reject", "say"]

_SUITES = {
    "CatalogueReaderContract": "catalogue_readers",
    "ChatModelContract": "generation",
    "EmbedderContract": "embedders",
    "ExitCheckContract": "exit_checks",
    "FieldProviderContract": "sources",
    "MessageReviewerContract": "reviewers",
    "PickerContract": "generation",
    "PromptBuilderContract": "prompt_builders",
    "RetrieverContract": "sources",
    "RuleMatcherContract": "rule_matchers",
    "SelectorContract": "selectors",
    "SessionStoreContract": "session_stores",
    "ToolReviewerContract": "reviewers",
    "VectorStoreContract": "vector_stores",
}

if _pytest := sys.modules.get("pytest"):
    # So that a suite's failed assertion shows its values.
    _pytest.register_assert_rewrite(*(f"{__name__}.{module}" for module in _SUITES.values()))


def __getattr__(name: str) -> object:
    if name not in _SUITES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    try:
        return getattr(import_module(f"{__name__}.{_SUITES[name]}"), name)
    except ModuleNotFoundError as error:
        raise ImportError(f"{name} needs {error.name}: pip install 'saywell[testing]'.") from error


def __dir__() -> list[str]:
    return [*__all__, *_SUITES]
