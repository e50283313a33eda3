"""The HTTP API and the web console."""

from collections.abc import Iterable

from saywell.contracts import FrontEnd
from saywell.plugin import Component, Setup, hookimpl
from saywell_plugins.http.options import Options


@hookimpl
def saywell_front_ends() -> Iterable[Component[FrontEnd]]:
    yield Component("http", _front_end, settings=Options, default=True)


def _front_end(setup: Setup[Options]) -> FrontEnd:
    from saywell_plugins.http.front_end import Http

    return Http(setup.settings)
