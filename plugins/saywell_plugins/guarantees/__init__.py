"""The exit checks that keep Saywell's promises about wording, at every effort and with any model."""

from collections.abc import Iterable

from saywell.contracts import ExitCheck
from saywell.plugin import Component, hookimpl
from saywell_plugins.guarantees.disclosures import Disclosures
from saywell_plugins.guarantees.exact import ApprovedOnly, ExactWording
from saywell_plugins.guarantees.forbidden import Forbidden
from saywell_plugins.guarantees.leftovers import Leftovers


@hookimpl
def saywell_exit_checks() -> Iterable[Component[ExitCheck]]:
    yield Component("exact_wording", lambda _: ExactWording())
    yield Component("approved_only", lambda _: ApprovedOnly())
    yield Component("disclosures", lambda _: Disclosures())
    yield Component("leftovers", lambda _: Leftovers())
    yield Component("forbidden", lambda _: Forbidden())
