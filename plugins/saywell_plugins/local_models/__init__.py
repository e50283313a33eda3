"""Models that run in this process and need no key."""

from collections.abc import Iterable

from saywell.plugin import Provider, hookimpl
from saywell_plugins.local_models.catalogue import CatalogueModel, CatalogueSettings
from saywell_plugins.local_models.embedder import LocalEmbedder, LocalSettings
from saywell_plugins.local_models.tokenizer import TokenEstimate


@hookimpl
def saywell_route_models() -> Iterable[Provider]:
    yield Provider(
        "local",
        embedding=LocalEmbedder,
        tokenizer=lambda config, settings: TokenEstimate(),
        settings=LocalSettings,
        default=True,
    )
    yield Provider(
        "catalogue",
        generation=lambda config, settings: CatalogueModel(settings),
        settings=CatalogueSettings,
        writes=False,
    )
